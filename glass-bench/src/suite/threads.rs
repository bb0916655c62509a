//! What the CPU's threads cost a program that has its own, or that mostly waits.

use std::sync::Barrier;
use std::thread;

use anyhow::{Result, anyhow};
use glass_core::Stream;

use super::context::Place;
use super::{Case, Context, Element, Job, Precision, Workload, for_type};
use crate::compare::{Comparison, Role, Runner, runner};
use crate::stopwatch::{Pace, on_host};

/// Each is large enough for the threaded stream to share it.
const CALLED: [&str; 5] = [
    "gemm/{}/cc/128x128x128",
    "gemm/{}/cc/384x384x384",
    "strided/{}/8x8x8/4000",
    "sum/{}/1000000",
    "axpy/{}/300000",
];
/// A sample outlasts starting its threads, and a few of the scheduler's time slices.
const CALLERS: Pace = Pace {
    rounds: 5,
    warm_up: 10e-3,
    sample: 10e-3,
    timed: 20e-3,
    samples: usize::MAX,
};

pub(super) fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for precision in Precision::ALL {
        for name in CALLED.map(|name| name.replace("{}", &precision.to_string())) {
            let workload = Workload::parse(&name).expect("the suite's names are well formed");
            cases.push(Case::custom("callers", name, move |context| {
                for_type!(precision, callers(context, workload))
            }));
        }
        #[cfg(unix)]
        cases.push(Case::custom(
            "cpu-time",
            format!("posv/{precision}/7x1/8000"),
            move |context| idle::set_up(context, precision),
        ));
    }
    cases
}

/// A thread on each core makes the same call, on operands of its own.
fn callers<'c, T: Element>(context: &'c Context<'c>, workload: Workload) -> Result<Comparison<'c>> {
    let contender = |stream: &'c Stream| -> Result<Runner<'c>> {
        let jobs = (0..rayon::current_num_threads()).map(|_| Job::<T>::new(stream, workload));
        let mut jobs = jobs.collect::<Result<Vec<_>>>()?;
        Ok(runner(move |calls| {
            let start = &Barrier::new(jobs.len());
            thread::scope(|scope| {
                let threads = Vec::from_iter(jobs.iter_mut().map(|job| {
                    scope.spawn(move || {
                        start.wait();
                        on_host(|| job.ours()?(calls))
                    })
                }));
                threads.into_iter().try_fold(0.0, |longest: f64, thread| {
                    Ok(longest.max(thread.join().map_err(|_| anyhow!("a caller panicked"))??))
                })
            })
        }))
    };
    let comparison = Comparison::new(CALLERS, contender(context.stream())?);
    Ok(comparison.against(
        Role::Baseline,
        "serial streams",
        contender(context.stream_at(Place::Serial)?)?,
    ))
}

/// The whole process's CPU time for each tick of a loop that mostly sleeps.
#[cfg(unix)]
mod idle {
    use std::thread;
    use std::time::{Duration, Instant};

    use anyhow::Result;

    use super::{Comparison, Context, Pace, Place, Precision, Role, Runner};
    use crate::compare::Clock;
    use crate::suite::Task;

    const PERIOD: Duration = Duration::from_millis(2);
    const TICKS: u32 = 50;

    fn seconds_of(clock: libc::clockid_t) -> f64 {
        let mut time = libc::timespec {
            tv_sec: 0,
            tv_nsec: 0,
        };
        // SAFETY: `time` is the `timespec` that it writes.
        unsafe { libc::clock_gettime(clock, &mut time) };
        time.tv_sec as f64 + 1e-9 * time.tv_nsec as f64
    }

    fn others_seconds() -> f64 {
        seconds_of(libc::CLOCK_PROCESS_CPUTIME_ID) - seconds_of(libc::CLOCK_THREAD_CPUTIME_ID)
    }

    pub fn set_up<'c>(context: &'c Context<'c>, precision: Precision) -> Result<Comparison<'c>> {
        let contender = |place| -> Result<Runner<'c>> {
            let name = format!("solvers/posv/{precision}/7x1/8000");
            let mut solve = Task::ours(&name, context.stream_at(place)?, Clock::Host)?;
            // The calling thread counts for as long as the call lasts, which leaves out restoring the operands.
            Ok(Box::new(move |sampler| {
                solve(&mut |timed| {
                    sampler(&mut |calls| {
                        let (start, before, mut own) = (Instant::now(), others_seconds(), 0.0);
                        for tick in 1..=TICKS * u32::try_from(calls)? {
                            own += timed(1)?;
                            thread::sleep((tick * PERIOD).saturating_sub(start.elapsed()));
                        }
                        Ok((own + (others_seconds() - before).max(0.0)) / f64::from(TICKS))
                    })
                })
            }))
        };
        let comparison = Comparison::new(
            Pace {
                rounds: 5,
                samples: 1,
                ..Pace::GPU
            },
            contender(Place::Device)?,
        );
        Ok(comparison.against(
            Role::Baseline,
            "the serial stream",
            contender(Place::Serial)?,
        ))
    }
}
