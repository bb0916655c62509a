//! Printing and forcing the CPU's plans, for tests and benchmarks. It is not public API.

use glass_core::backend::Backend;
use glass_core::{BatchMut, BatchRef, Result, Scalar, Stream, error};

use super::entries;
use super::plan::Kernel;
pub use super::plan::Plan;
use super::run::Run;
use super::split::Split;
use crate::product::Product;

/// A family of kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// No product at all: `k` or alpha is 0.
    Scale,
    /// A, or a micro-tile of C, in registers, with nothing blocked for the caches.
    Small,
    /// A matrix, read once, times a few vectors.
    Gemv,
    /// A SIMD lane for each member.
    Compact,
    /// Packed blocks under the micro-kernel.
    Blocked,
}

/// A way of dividing work among threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SplitKind {
    /// One task.
    No,
    /// Whole members.
    Members,
    /// Blocks of each member's C.
    Blocks,
    /// Blocks of C over one packed copy of B.
    SharedB,
    /// Panels of `k`.
    K,
    /// Blocks of rows that pass from thread to thread.
    Wavefront,
}

/// Code that exists only because it is faster than what would run without it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is described in the module of that name")]
pub enum SpecialPath {
    Merging,
    Exchanging,
    MultiColumn,
    AStationary,
    TwoVectors,
    SquareGemv,
    NonTemporal,
    Gemv,
    Compact,
    FusedPacking,
    SharedB,
    SplitK,
    Wavefront,
}

/// Decisions that are taken out of the planner's hands. The default takes none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Force {
    /// The kernels.
    pub family: Option<Family>,
    /// Whether those compute `Cᵀ = Bᵀ * Aᵀ`.
    pub is_transposed: Option<bool>,
    /// The kind of tasks.
    pub split: Option<SplitKind>,
    /// The threads to plan for. The tasks run on as many as the stream has.
    pub threads: Option<usize>,
    /// One path not to take.
    pub without: Option<SpecialPath>,
}

impl Force {
    /// Whether to split in this way, which the planner would if it `pays`.
    pub(super) fn decides(&self, kind: SplitKind, pays: bool) -> bool {
        self.split.map_or(pays, |forced| forced == kind)
    }

    pub(super) fn admits(&self, split: &Split) -> bool {
        self.split.is_none_or(|forced| forced == split.kind())
    }
}

impl Plan {
    /// Its kernels.
    pub fn family(&self) -> Family {
        match self.kernel {
            Kernel::Scale => Family::Scale,
            Kernel::Small(_) => Family::Small,
            Kernel::Gemv(_) => Family::Gemv,
            Kernel::Compact { .. } => Family::Compact,
            Kernel::Blocked(_) => Family::Blocked,
        }
    }

    /// Its kind of tasks.
    pub fn split_kind(&self) -> SplitKind {
        self.split.kind()
    }
}

/// [`gemm_batched`](crate::gemm_batched) under these decisions. It gives the plan that it followed, or does
/// nothing and gives none if they cannot be carried out.
///
/// # Errors
/// As `gemm_batched`, and if the stream is not the CPU's or a batch is nested or empty.
pub fn gemm_batched_forced<T: Scalar>(
    stream: &Stream,
    force: Force,
    [alpha, beta]: [T; 2],
    [a, b]: [BatchRef<'_, T>; 2],
    c: BatchMut<'_, T>,
) -> Result<Option<Plan>> {
    const NAME: &str = "gemm_batched_forced";
    stream.check_all(NAME, &["a", "b", "c"], [a.access(), b.access(), c.access()])?;
    let all @ [a, b, c] = [a.raw(), b.raw(), c.raw()];
    let (first, count) = (
        Product::new(NAME, alpha, a.first, b.first, beta, c.first)?,
        c.count(),
    );
    let is_plain = all.iter().all(|batch| batch.counts == [1, count])
        && count * c.first.rows * c.first.cols > 0;
    let (Backend::Cpu(cpu), true) = (stream.backend(), is_plain) else {
        return Err(error!(
            Shape,
            "{NAME}: it takes plain batches of one count, on the CPU"
        ));
    };
    let mut run = Run::strided(&first, all.map(|batch| batch.strides[1]), count);
    // SAFETY: the views are host memory, their shapes and counts agree, and `c` is unique and not empty.
    unsafe { (entries().forced)(cpu, &mut run, force) }
}
