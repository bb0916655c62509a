//! Fits cases to a GPU's memory and speed.
//!
//! A GPU that drives a display has any launch killed after about two seconds, and the suite's largest
//! product would take a small card twenty.

use anyhow::Result;
use glass_peers::{Dims, Work};

use super::Limits;
use crate::Bench;
use crate::gpu::harness::gpu_of;
use crate::suite::{Case, Precision, Systems, Task, Variant, Workload};

/// The most that a case may take by its estimate, which leaves a factor of eight for a slow kernel.
const LONGEST_SECONDS: f64 = 0.25;
/// The timer's buffer for emptying the cache, the pool's idle memory and the peers' workspaces.
const OVERHEAD_BYTES: usize = 640 << 20;
/// A peer may give the smallest product a whole tile, of these sizes, and one SM.
const TILE: Dims = Dims {
    m: 64,
    n: 64,
    k: 16,
};
/// Divisions and idle lanes keep a batched solver at about this share of the peak rate, or more.
const SOLVER_SHARE: f64 = 0.05;

/// What one GPU can do.
pub(crate) struct Capacity {
    free_bytes: usize,
    sm_count: usize,
    f32_flops: f64,
    f64_flops: f64,
    bytes_per_second: f64,
}

impl Capacity {
    pub fn measure(bench: &Bench) -> Result<Self> {
        let limits = Limits::measure(bench)?;
        Ok(Self {
            free_bytes: bench.free_gpu_bytes()?,
            sm_count: gpu_of(&bench.stream)?.sm_count() as usize,
            f32_flops: limits.f32_flops,
            f64_flops: limits.f64_flops,
            bytes_per_second: limits.bandwidths[0].mixed,
        })
    }

    /// The case, or a shorter one that fits. One that sets itself up is small enough as it is.
    pub fn fit(&self, case: &Case) -> Option<Case> {
        let name = match case.task {
            Task::Workload(workload) => self.fit_workload(workload)?.to_string(),
            Task::Systems(systems) => self.fit_systems(systems)?.to_string(),
            Task::Custom(_) => return Some(case.clone()),
        };
        Case::parse(&case.group, &name)
    }

    /// The workload, with its batch halved until it fits. The suite has smaller vectors and single
    /// products already, so those are not shrunk.
    fn fit_workload(&self, case: Workload) -> Option<Workload> {
        let halved = |case: &Workload| {
            let Work::Batch(dims, form, members) = case.work else {
                return None;
            };
            let unit = match case.variant {
                Variant::Chain { links, .. } => links,
                _ => 1,
            };
            let mut half = *case;
            half.work = Work::Batch(dims, form, members / unit / 2 * unit);
            (members / unit > 1).then_some(half)
        };
        std::iter::successors(Some(case), halved).find(|&case| self.holds(case))
    }

    /// The same for a batch of systems.
    fn fit_systems(&self, case: Systems) -> Option<Systems> {
        let halved = |&case: &Systems| {
            let count = case.count / 2;
            (count > 0).then_some(Systems { count, ..case })
        };
        std::iter::successors(Some(case), halved).find(|case| {
            let elements = case.n * (case.n + case.rhs) * case.count;
            // The inputs, their working copies, and the copy baseline's output.
            let bytes = 3 * elements * case.precision.bytes();
            let flops = 2.0 * case.n as f64 * elements as f64;
            self.admits(bytes, flops / SOLVER_SHARE, case.precision)
        })
    }

    fn holds(&self, case: Workload) -> bool {
        let in_tiles = |Dims { m, n, k }, count: usize| {
            let tiles = m.div_ceil(TILE.m) * n.div_ceil(TILE.n) * count;
            let each = 2 * TILE.m * TILE.n * k.next_multiple_of(TILE.k);
            tiles.max(self.sm_count) as f64 * each as f64
        };
        let flops = match case.work {
            Work::Vector(..) => case.flops(),
            Work::Gemm(dims, _) => in_tiles(dims, 1),
            Work::Batch(dims, _, count) => in_tiles(dims, count),
        };
        // Ours, cuBLAS and the copy baseline each have tables.
        let bytes = case.footprint() + 3 * case.table_bytes();
        self.admits(bytes, flops, case.precision)
    }

    fn admits(&self, bytes: usize, flops: f64, precision: Precision) -> bool {
        let peak = match precision {
            Precision::F32 => self.f32_flops,
            Precision::F64 => self.f64_flops,
        };
        // An operand is at most read and written.
        let seconds = (flops / peak).max(2.0 * bytes as f64 / self.bytes_per_second);
        let room = self.free_bytes - OVERHEAD_BYTES.min(self.free_bytes / 2);
        bytes <= room && seconds <= LONGEST_SECONDS
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suite::{DEFAULT_SEED, Platform, gpu_workloads};

    // The makers' figures, less what a display takes of the small card.
    const H100: Capacity = Capacity {
        free_bytes: 78 << 30,
        sm_count: 132,
        f32_flops: 60e12,
        f64_flops: 30e12,
        bytes_per_second: 3e12,
    };
    const GTX_1050: Capacity = Capacity {
        free_bytes: 1700 << 20,
        sm_count: 5,
        f32_flops: 1.8e12,
        f64_flops: 58e9,
        bytes_per_second: 100e9,
    };

    #[test]
    fn an_h100_runs_the_suite_as_it_is() {
        for case in Platform::Gpu.cases(DEFAULT_SEED) {
            assert_eq!(H100.fit(&case).map(|fitted| fitted.name), Some(case.name));
        }
    }

    #[test]
    fn a_small_card_gets_every_batch_and_no_case_that_is_too_long_or_too_large() {
        for whole in gpu_workloads(&["gpu"]).unwrap() {
            let Some(case) = GTX_1050.fit_workload(whole) else {
                assert!(!matches!(whole.work, Work::Batch(..)), "{whole}");
                continue;
            };
            let peak = [GTX_1050.f32_flops, GTX_1050.f64_flops][case.precision.bytes() / 8];
            assert!(case.flops() / peak <= LONGEST_SECONDS, "{case}");
            assert!(case.footprint() < GTX_1050.free_bytes, "{case}");
            assert_eq!(Workload::parse(&case.to_string()), Some(case));
        }
        let fit = |name| GTX_1050.fit_workload(Workload::parse(name).unwrap());
        assert_eq!(fit("gemm/f64/cc/8192x8192x8192"), None);
        assert_eq!(fit("axpy/f32/268435456"), None);
        assert!(fit("gemm/f64/cc/1024x1024x1024").is_some());

        let inverses = Systems::parse("solvers/inv/f64/32x32/100000").unwrap();
        assert_eq!(GTX_1050.fit_systems(inverses).unwrap().count, 3125);
    }
}
