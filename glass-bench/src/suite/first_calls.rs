//! What the first call of each kind costs on a GPU, where the driver compiles its kernel.

use super::context::Place;
use super::{Case, Platform, Task};
use crate::compare::Clock;

const GROUP: &str = "first-calls";
const CALLS: [&str; 5] = [
    "sum/f32/100000",
    "sum_batched/f32/r/33x1000",
    "gemm/f32/cc/512x512x512",
    "strided/f32/7x7x7/1000",
    "solvers/gesv/f32/7x1/1000",
];

/// Each time includes making the small operands. `preload` comes last, and loads all the other kernels.
pub(super) fn cases(platform: Platform) -> Vec<Case> {
    let call = |name: &'static str| {
        Case::custom(GROUP, name, move |context| {
            let (stream, mut ours) = (context.stream(), None);
            let first_call = Clock::UntilIdle(stream).time(&mut || {
                Task::ours(name, stream, context.clock()).map(|call| ours = Some(call))
            })?;
            let mut comparison =
                context.comparison(Place::Device, ours.expect("it has just been set"));
            comparison.found.first_call = Some(first_call);
            Ok(comparison)
        })
    };
    let preload = Case::custom(GROUP, "preload", |context| {
        let (stream, clock) = (context.stream(), Clock::UntilIdle(context.stream()));
        let mut both = || Ok(glass_l1::preload(stream).and(glass_l3::preload(stream))?);
        let first_call = clock.time(&mut both)?;
        let mut comparison = context.comparison(Place::Device, clock.calling(both));
        comparison.found.first_call = Some(first_call);
        Ok(comparison)
    });
    CALLS
        .map(call)
        .into_iter()
        .chain([preload])
        .filter(|_| platform == Platform::Gpu)
        .collect()
}
