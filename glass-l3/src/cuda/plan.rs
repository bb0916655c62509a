//! Chooses a kind of kernel for a job: by the tuning table, or else by estimates of their times.

use glass_core::backend::tuning::{Choice, Problem};
use glass_core::backend::{Access, Backend, Gpu};
use glass_core::{Result, Scalar, Stream, error};

use super::arguments::Operand;
use super::direct::Granularity;
use super::job::Job;
use super::operation::Operation;
use super::speeds::{FITTED, Speeds};
use super::{direct, elements, repacked, small, tiled, tuned};
use crate::product::PANEL;

// These are stored in users' tables, so none may take a new meaning. `warp`, `direct` and `staged`
// are taken too, by kernels that no longer exist.
const DIRECT: [(&str, Granularity); 2] = [
    ("elements", Granularity::Thread),
    ("terms", Granularity::Warp),
];
const SMALL: &str = "small";
const SMALL_SETTINGS: [&str; 3] = ["side", "threads", "kilobytes"];
/// Suffixes of a tile's name, for no split-k and for split-k. With neither, the built-in estimate decides.
const WHOLE: &str = "_whole";
const SPLIT: &str = "_split";

#[derive(Clone, Copy)]
enum Plan {
    Direct(direct::DirectLaunch),
    Small(small::SmallConfig),
    Tiled(tiled::TileConfig),
}

/// # Safety
/// As for this crate's back end. The job has an output with elements, and its C is column-major.
pub unsafe fn run<T: Scalar>(gpu: &Gpu, accesses: &[Access<'_>], job: &Job<T>) -> Result<()> {
    tiled::prepare_tiles()?;
    // SAFETY: the caller's promise.
    unsafe {
        if job.sizes()[2] == 0 {
            return elements::scale(gpu, accesses, job);
        } else if !job.has_unit_stride() {
            return run_at_any_strides(gpu, accesses, job);
        }
    }
    // A batch that shares an operand may be one wide product, which leaves fewer tiles partly empty.
    let joined = job.joined();
    let wide = joined.as_ref().unwrap_or(job);
    let plan = Plan::choose(gpu, job, wide);
    let plan =
        plan.ok_or_else(|| error!(Unavailable, "no kernel fits this GPU's shared memory"))?;
    // SAFETY: the caller's promise, and a plan is only ever one that suits its job.
    unsafe { plan.run(gpu, accesses, job, wide) }
}

/// Only the tiled kernels need a unit stride. So operands are copied only if one of those is the best for
/// the copies, if the strides are too long for any other kernel, or if a long batch is interleaved.
#[cold]
unsafe fn run_at_any_strides<T: Scalar>(
    gpu: &Gpu,
    accesses: &[Access<'_>],
    job: &Job<T>,
) -> Result<()> {
    let operands = [0, 1, 2].map(|i| job.matrices(i));
    let packed = job.with_copies(operands.map(|matrices| matrices.packed(0)));
    let for_copies = Plan::choose(gpu, &packed, &packed.joined().unwrap_or(packed));
    let is_copied = matches!(for_copies, Some(Plan::Tiled(_)))
        || !job.is_indexed() && operands.iter().any(repacked::Matrices::is_quicker_copied);
    if !is_copied && let Some(plan) = Plan::choose(gpu, job, job) {
        // SAFETY: the caller's promise, and the plan is the job's.
        return unsafe { plan.run(gpu, accesses, job, job) };
    }
    // SAFETY: the caller's promise, and the copies are of the job's own operands. They differ from those
    // that were planned for only in their addresses, of which a plan for tiles asks only their alignment.
    unsafe {
        repacked::run::<T, 3>(gpu, accesses, operands, |accesses, copies| {
            let job = job.with_copies(copies);
            match for_copies {
                Some(Plan::Tiled(plan)) => {
                    tiled::run(gpu, accesses, plan, &job.joined().unwrap_or(job))
                }
                _ => run(gpu, accesses, &job),
            }
        })
    }
}

impl Plan {
    fn choose<T: Scalar>(gpu: &Gpu, job: &Job<T>, wide: &Job<T>) -> Option<Self> {
        let named = |choice: &Choice| Self::named(gpu, job, wide, choice);
        let tuned = gpu.with_tuning(|table| tuned::nearest(table, &job.problem(), named));
        tuned.or_else(|| Self::built_in(gpu, job, wide))
    }

    unsafe fn run<T: Scalar>(
        self,
        gpu: &Gpu,
        accesses: &[Access<'_>],
        job: &Job<T>,
        wide: &Job<T>,
    ) -> Result<()> {
        // SAFETY: the caller's promise, and the plan is the job's.
        unsafe {
            match self {
                Self::Direct(plan) => plan.run(gpu, accesses, job),
                Self::Small(plan) => small::run(gpu, accesses, plan, job),
                Self::Tiled(plan) => tiled::run(gpu, accesses, plan, wide),
            }
        }
    }

    fn built_in<T: Scalar>(gpu: &Gpu, job: &Job<T>, wide: &Job<T>) -> Option<Self> {
        let [by_threads, by_warps] = DIRECT.map(|(_, granularity)| {
            let plan = direct::DirectLaunch::new(job, granularity)?;
            Some((
                plan.time(&FITTED, gpu.sm_count() as usize, job),
                Self::Direct(plan),
            ))
        });
        let small = small::quickest(gpu, job).map(|(time, plan)| (time, Self::Small(plan)));
        let admit = |tile: &tiled::Tile, _| !tile.is_thin() || is_thin(wide.sizes());
        let tiled = (small.is_none() || !is_too_small_for_tiles(job.sizes()))
            .then(|| tiled::TileConfig::quickest(gpu, wide, admit))
            .flatten()
            .map(|(time, plan)| (time, Self::Tiled(plan)));
        let timed = [by_threads, by_warps, small, tiled].into_iter().flatten();
        timed
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, plan)| plan)
    }

    /// A table's choice, if it is one of this release's that suits the job.
    fn named<T: Scalar>(gpu: &Gpu, job: &Job<T>, wide: &Job<T>, choice: &Choice) -> Option<Self> {
        let (name, problem) = (choice.kernel(), job.problem());
        if let Some(&(_, granularity)) = DIRECT.iter().find(|known| known.0 == name) {
            return direct::DirectLaunch::new(job, granularity).map(Self::Direct);
        } else if name == SMALL {
            let [tile_size, threads, kilobytes] = SMALL_SETTINGS.map(|name| choice.setting(name));
            let plan = small::SmallConfig {
                tile_size: tile_size?,
                threads: threads?,
                kilobytes: kilobytes?,
            };
            let is_known = small::SmallConfig::candidates(&problem).any(|known| known == plan);
            let suits = small::holds(gpu, &problem) && small::reaches(job);
            return (is_known && suits).then_some(Self::Small(plan));
        }
        let (name, mode) = name.split_at(name.find('_').unwrap_or(name.len()));
        let wanted = if mode == SPLIT {
            tiled::most_split(gpu, wide)
        } else {
            1
        };
        let admit =
            |tile: &tiled::Tile, split| tile.name == name && (mode.is_empty() || split == wanted);
        let is_known = ["", WHOLE, SPLIT].contains(&mode);
        is_known
            .then(|| tiled::TileConfig::quickest(gpu, wide, admit))?
            .map(|(_, plan)| Self::Tiled(plan))
    }
}

fn is_thin([m, n, k]: [usize; 3]) -> bool {
    m.min(n) <= 16 && k > 16
}

fn is_too_small_for_tiles(sizes: [usize; 3]) -> bool {
    sizes.iter().all(|&size| size <= 12)
}

/// Every choice that is worth timing for a problem, the built-in one among them.
pub fn tuning_candidates(stream: &Stream, problem: &Problem) -> Vec<Choice> {
    let Backend::Cuda(gpu) = stream.backend() else {
        return Vec::new();
    };
    let ([m, n, k], mut choices) = (problem.shape, Vec::new());
    let direct = DIRECT
        .iter()
        .filter(|(_, granularity)| granularity.takes(problem));
    choices.extend(direct.map(|(name, _)| Choice::new(name, &[])));
    if small::holds(gpu, problem) {
        choices.extend(small::SmallConfig::candidates(problem).map(|plan| {
            let values = [plan.tile_size, plan.threads, plan.kilobytes];
            Choice::new(SMALL, &[0, 1, 2].map(|i| (SMALL_SETTINGS[i], values[i])))
        }));
    }
    let modes = if k > PANEL {
        &[WHOLE, SPLIT][..]
    } else {
        &[""]
    };
    for tile in tiled::tiles(gpu, problem.element_bytes) {
        let [rows, cols] = tile.shape;
        let n = if problem.operation == Operation::Shared.word() {
            n * problem.count
        } else {
            n
        };
        let suits = match tile.is_thin() {
            true => is_thin([m, n, k]),
            false => {
                !is_too_small_for_tiles(problem.shape)
                    && rows <= 4 * m.max(8)
                    && cols <= 4 * n.max(8)
                    && (rows * cols >= 2048 || ((m * n) as u64).saturating_mul(k as u64) < 1 << 32)
            }
        };
        if suits {
            choices.extend(
                modes
                    .iter()
                    .map(|mode| Choice::new(&format!("{}{mode}", tile.name), &[])),
            );
        }
    }
    choices
}

/// A choice's estimated microseconds, as a function of the cost model's coefficients.
pub type Estimate = Box<dyn Fn(&Speeds) -> f32>;

/// The estimate for a problem with packed operands and a column-major C, if the choice suits it.
/// `is_row_major` is for A and B.
pub fn tuning_estimate(
    stream: &Stream,
    problem: &Problem,
    is_row_major: [bool; 2],
    choice: &Choice,
) -> Option<Estimate> {
    match (stream.backend(), problem.element_bytes) {
        (Backend::Cpu(_), _) => None,
        (Backend::Cuda(gpu), 4) => estimate::<f32>(gpu, problem, is_row_major, choice),
        (Backend::Cuda(gpu), _) => estimate::<f64>(gpu, problem, is_row_major, choice),
    }
}

fn estimate<T: Scalar>(
    gpu: &Gpu,
    problem: &Problem,
    is_row_major: [bool; 2],
    choice: &Choice,
) -> Option<Estimate> {
    let is = |operation: Operation| problem.operation == operation.word();
    let packed = |rows: usize, cols: usize, is_row_major: bool, is_shared: bool| Operand {
        row_stride: if is_row_major { cols as i64 } else { 1 },
        col_stride: if is_row_major { 1 } else { rows as i64 },
        inner_stride: if is_shared || is(Operation::Gemm) {
            0
        } else {
            (rows * cols) as i64
        },
        ..Operand::default()
    };
    let [m, n, k] = problem.shape;
    let operands = [
        packed(m, k, is_row_major[0], is(Operation::Shared)),
        packed(k, n, is_row_major[1], false),
        packed(m, n, false, false),
    ];
    let mut job = Job::new(
        [T::one(), T::zero()],
        problem.shape,
        operands,
        [1, problem.count],
    );
    job.is_gemm = is(Operation::Gemm);
    if is(Operation::List) {
        job.batch.inner_count = 0;
    }
    let (wide, sms) = (job.joined().unwrap_or(job), gpu.sm_count() as usize);
    let plan = Plan::named(gpu, &job, &wide, choice)?;
    Some(Box::new(move |speeds| match plan {
        Plan::Direct(plan) => plan.time(speeds, sms, &job),
        Plan::Small(plan) => small::time(speeds, sms, plan, &job),
        Plan::Tiled(plan) => plan.time(speeds, sms, &wide),
    }))
}
