//! Every case of each kind of device, in the order in which they run.

use super::{
    Case, calls, columns, control_loop, cpu_groups, first_calls, fused, gpu_groups, header,
    layouts, neighbours, random, solvers, threads,
};
use crate::Bench;

/// The filter for the work that a CPU's threads share, which is a suite of its own.
pub const MANY_CORES: &str = "many-cores";
/// The first word of the name of each fused kernel's case.
pub const FUSED: &str = "fused";
/// What a GPU's random products are drawn from, unless `--seed` says otherwise.
pub const DEFAULT_SEED: u32 = 1;

/// A kind of device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Platform {
    Cpu,
    Gpu,
    Emulator,
}

impl Platform {
    /// The kind that `bench` is on.
    pub fn of(bench: &Bench) -> Self {
        match (bench.is_gpu(), bench.is_emulated()) {
            (_, true) => Self::Emulator,
            (true, _) => Self::Gpu,
            _ => Self::Cpu,
        }
    }

    /// Its whole suite.
    pub fn cases(self, seed: u32) -> Vec<Case> {
        match self {
            Self::Cpu => vec![
                cpu_groups::cases(),
                solvers::small_on_cpu(),
                solvers::large(&[500, 1000, 2000]),
                shared_by_threads(),
                neighbours::awkward(),
                columns::cases(),
                layouts::cases(),
                calls::cases(),
                control_loop::cases(self),
                fused::cases(self),
            ],
            Self::Gpu | Self::Emulator => vec![
                // Nothing may have loaded their kernels.
                first_calls::cases(self),
                gpu_groups::cases(),
                random::cases(seed),
                solvers::batches_on_gpu(),
                solvers::large(&[500, 1000, 2000, 4000]),
                neighbours::right_hand_sides(),
                neighbours::known_cliffs(self),
                header::cases(self),
                layouts::cases(),
                calls::cases(),
                control_loop::cases(self),
                fused::cases(self),
            ],
        }
        .concat()
    }
}

fn shared_by_threads() -> Vec<Case> {
    [
        threads::cases(),
        neighbours::product_or_batch(),
        neighbours::right_hand_sides(),
        neighbours::known_cliffs(Platform::Cpu),
    ]
    .concat()
}

pub(super) fn many_cores() -> Vec<Case> {
    let cases = [
        cpu_groups::many_cores(),
        shared_by_threads(),
        solvers::large(&[500, 1000, 2000, 4000]),
        fused::cases(Platform::Cpu),
    ];
    cases
        .into_iter()
        .flatten()
        .map(|case| case.with_alias(MANY_CORES))
        .collect()
}
