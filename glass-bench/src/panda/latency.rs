//! The gradient timed call by call, from the angles on the host to the answer on the host.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};
use glass_panda::{Flange, Kinematics};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Pose, numbers, poses, with_nalgebra};
use crate::race::{OURS, wait_until_quiet};
use crate::statistics::quantile;
use crate::{Bench, GpuTimer};

/// The poses in a call, and the calls in each round.
const SIZES: [(usize, usize); 3] = [(1, 4000), (64, 1000), (100_000, 20)];
const ROUNDS: usize = 5;
/// In metres, for an arm about a metre long in f32. nalgebra rounds twice where we round once.
const TOLERANCE: f32 = 1e-5;

/// How long one step takes, as a controller sees it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Latency {
    /// The poses in one call.
    pub poses: usize,
    /// Whose code ran.
    pub code: String,
    /// Seconds.
    pub median: f64,
    /// The seconds that 99 in 100 calls stayed within.
    pub p99: f64,
    /// How many calls were timed.
    pub calls: usize,
}

impl Latency {
    fn of(poses: usize, code: &str, times: Vec<f64>) -> Self {
        let (calls, median) = (times.len(), quantile(times.clone(), 0.5));
        Self {
            poses,
            code: code.to_owned(),
            median,
            p99: quantile(times, 0.99),
            calls,
        }
    }
}

/// Times the library and nalgebra at each number of poses, after checking that they agree.
pub fn measure(bench: &Bench, quick: bool) -> Result<Vec<Latency>> {
    if bench.is_emulated() {
        return emulated(bench);
    }
    let mut latencies = Vec::new();
    for (count, calls) in SIZES {
        let (rounds, calls) = if quick {
            (1, calls / 10)
        } else {
            (ROUNDS, calls)
        };
        latencies.extend(race(bench, &poses(count), rounds, calls)?);
    }
    Ok(latencies)
}

fn checked(bench: &Bench, poses: &[Pose]) -> Result<Kinematics<f32>> {
    let mut kinematics = Kinematics::new(&bench.stream, poses.len())?;
    for (ours, pose) in kinematics.evaluate(&bench.stream, poses)?.iter().zip(poses) {
        let close = numbers(ours)
            .zip(numbers(&with_nalgebra(pose)))
            .all(|(a, b)| (a - b).abs() <= TOLERANCE);
        ensure!(
            close,
            "the Panda gradient at {pose:?} differs from nalgebra's"
        );
    }
    Ok(kinematics)
}

/// The host's clock would time the emulator itself, so this goes by its events, with no peer.
fn emulated(bench: &Bench) -> Result<Vec<Latency>> {
    let poses = poses(2);
    let (mut kinematics, mut timer) = (checked(bench, &poses)?, GpuTimer::new(&bench.stream)?);
    let seconds =
        timer.seconds(&mut || Ok(kinematics.evaluate(&bench.stream, &poses).map(drop)?))?;
    Ok(vec![Latency::of(poses.len(), OURS, vec![seconds])])
}

fn race(bench: &Bench, poses: &[Pose], rounds: usize, calls: usize) -> Result<Vec<Latency>> {
    let mut kinematics = checked(bench, poses)?;
    let mut ours = || {
        Ok(kinematics
            .evaluate(&bench.stream, black_box(poses))
            .map(black_box)
            .map(drop)?)
    };
    let (mut alone, mut shared) = (Vec::<Flange<f32>>::new(), Vec::new());
    let mut serial = || {
        alone.clear();
        alone.extend(black_box(poses).iter().map(with_nalgebra));
        black_box(&alone);
        Ok(())
    };
    let mut parallel = || {
        black_box(poses)
            .par_iter()
            .map(with_nalgebra)
            .collect_into_vec(&mut shared);
        black_box(&shared);
        Ok(())
    };
    let mut field: Vec<(&str, &mut dyn FnMut() -> Result<()>)> =
        vec![(OURS, &mut ours), ("nalgebra", &mut serial)];
    if poses.len() > 1 {
        field.push(("nalgebra under rayon", &mut parallel));
    }

    let mut times = vec![Vec::new(); field.len()];
    for _ in 0..rounds {
        for ((_, call), times) in field.iter_mut().zip(&mut times) {
            wait_until_quiet();
            (0..calls.div_ceil(20)).try_for_each(|_| call())?;
            for _ in 0..calls {
                let start = Instant::now();
                call()?;
                times.push(start.elapsed().as_secs_f64());
            }
        }
    }
    Ok(field
        .iter()
        .zip(times)
        .map(|((code, _), times)| Latency::of(poses.len(), code, times))
        .collect())
}
