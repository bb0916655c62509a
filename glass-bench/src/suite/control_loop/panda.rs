//! The Panda gradient timed call by call, from the angles on the host to the answer on the host.

use std::hint::black_box;

use anyhow::{Result, ensure};
use glass_core::Stream;
use glass_panda::{Flange, Kinematics};
use nalgebra::Matrix4;
use rayon::prelude::*;

use crate::compare::{Clock, Comparison, Contender, Role, Runner};
use crate::panda::{Pose, TOLERANCE, numbers, poses, products};
use crate::stopwatch::Pace;
use crate::suite::context::Place;
use crate::suite::{Case, Context};

pub(super) fn cases(counts: &[usize]) -> Vec<Case> {
    let case = |&count: &usize| {
        Case::custom("panda", format!("f32/{count}"), move |context| {
            set_up(context, count)
        })
    };
    counts.iter().map(case).collect()
}

fn with_nalgebra(pose: &Pose) -> Flange<f32> {
    let matrices = products(
        pose,
        |columns| Matrix4::from_column_slice(&columns),
        |a, b| a * b,
    );
    Flange::from_results(
        matrices
            .map(|matrix| matrix.data.0)
            .as_flattened()
            .as_flattened(),
    )
}

/// It fails unless we agree with nalgebra.
fn ours<'c>(stream: &'c Stream, clock: Clock<'c>, poses: Vec<Pose>) -> Result<Runner<'c>> {
    let mut kinematics = Kinematics::new(stream, poses.len())?;
    for (ours, pose) in kinematics.evaluate(stream, &poses)?.iter().zip(&poses) {
        let close = numbers(ours)
            .zip(numbers(&with_nalgebra(pose)))
            .all(|(a, b)| (a - b).abs() <= TOLERANCE);
        ensure!(
            close,
            "the Panda gradient at {pose:?} differs from nalgebra's"
        );
    }
    Ok(clock.calling(move || {
        kinematics
            .evaluate(stream, black_box(&poses))
            .map(black_box)
            .map(drop)
    }))
}

fn set_up<'c>(context: &'c Context<'c>, count: usize) -> Result<Comparison<'c>> {
    let clock = context.unless_emulated(Clock::Host);
    let mut comparison = Comparison::new(Pace::TICKS, ours(context.stream(), clock, poses(count))?);
    if context.bench.is_emulated() {
        return Ok(comparison);
    }
    if context.bench.is_gpu() {
        let on_cpu = ours(context.stream_at(Place::Threads)?, clock, poses(count))?;
        comparison = comparison.against(Role::Baseline, "ours on the CPU", on_cpu);
    }
    for variant in ["", "under rayon"].into_iter().take(count) {
        let (poses, mut flanges) = (poses(count), Vec::new());
        let runner = clock.running(move || {
            if variant.is_empty() {
                flanges.clear();
                flanges.extend(black_box(&poses).iter().map(with_nalgebra));
            } else {
                black_box(&poses)
                    .par_iter()
                    .map(with_nalgebra)
                    .collect_into_vec(&mut flanges);
            }
            black_box(&flanges);
        });
        comparison
            .peers
            .push(Contender::new(Role::Rival, ["nalgebra", variant], runner));
    }
    Ok(comparison)
}
