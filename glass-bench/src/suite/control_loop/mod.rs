//! What a control loop pays the host, tick by tick: for launches, allocations, copies and whole steps.

mod conjugate_gradient;
mod graphs;
mod memory;
mod panda;

use super::{Case, Platform};

const GROUP: &str = "control-loop";

/// They go by the host's clock, which would time the emulator itself.
pub(super) fn cases(platform: Platform) -> Vec<Case> {
    let steps = match platform {
        Platform::Emulator => return panda::cases(&[2]),
        Platform::Cpu => [conjugate_gradient::cases(), panda::cases(&[1, 64, 100_000])],
        Platform::Gpu => [
            conjugate_gradient::cases(),
            panda::cases(&[1, 64, 1024, 16_384, 100_000]),
        ],
    };
    let on_gpu = [graphs::cases(), memory::cases()]
        .into_iter()
        .filter(|_| platform == Platform::Gpu);
    on_gpu
        .chain(steps)
        .flatten()
        .map(|case| case.with_alias(GROUP))
        .collect()
}
