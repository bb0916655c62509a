//! Checked batches of products, as the back ends receive them.
//!
//! Each has at least one product, and `m` and `n` are not 0. `k` and `alpha` may be.

use glass_core::backend::{Access, Backend, RawBatch};
use glass_core::{Result, Scalar, Stream, error};

use crate::product::{Product, check_shapes};
use crate::{cpu, cuda};

/// Product `(o, i)` is `first` with each operand moved by `o * strides[0] + i * strides[1]`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Strided<T> {
    pub first: Product<T>,
    /// Outer and inner. The outer count of a plain batch is 1.
    pub counts: [usize; 2],
    /// An inner stride of 0 is a shared A.
    pub a_strides: [usize; 2],
    pub b_strides: [usize; 2],
    pub c_strides: [usize; 2],
}

/// Product `i` is `shape` at the addresses `a[i]`, `b[i]` and `c[i]`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Listed<T> {
    /// Its pointers are null.
    pub shape: Product<T>,
    pub count: usize,
    pub a: *const *mut T,
    pub b: *const *mut T,
    pub c: *const *mut T,
    /// For each list, a power of two that divides its members' addresses.
    pub alignments: [usize; 3],
}

/// Products over pools, grouped by output. A group's terms apply in order: the first with `beta`
/// and the rest with 1. No two groups have the same output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Indexed<T> {
    /// Member 0 of each pool.
    pub first: Product<T>,
    /// Between the members of the pools of A, B and C.
    pub strides: [usize; 3],
    pub group_count: usize,
    pub term_count: usize,
    /// `[c, start]` for each group, and one more entry whose `start` ends the last group.
    pub groups: *const [u32; 2],
    /// `[a, b]` for each term.
    pub terms: *const [u32; 2],
}

/// Running products of square matrices. Both batches have the counts `[chains, links]`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Chain<T> {
    pub links: RawBatch<T>,
    pub out: RawBatch<T>,
    /// If false, `out[0]` is a copy of `links[0]` and `out[i] = out[i - 1] * links[i]`. If true,
    /// the last is the copy and `out[i] = links[i] * out[i + 1]`. Alpha is 1 and beta 0.
    pub from_end: bool,
}

// SAFETY: the tables are only read, and are borrowed for as long as the call runs.
unsafe impl<T: Sync> Sync for Listed<T> {}
// SAFETY: as for `Listed`.
unsafe impl<T: Sync> Sync for Indexed<T> {}

impl<T: Scalar> Strided<T> {
    /// Checks the operands' shapes and counts, and computes the products.
    ///
    /// A small batch takes only tens of nanoseconds, so it matters that the operands stay in
    /// registers on their way: they pass through no `Result`, and only a GPU gets their address.
    ///
    /// # Safety
    /// The batches are those of views on this device with these accesses, and `c`'s is unique.
    #[inline(always)]
    pub unsafe fn compute(
        stream: &Stream,
        operation: &str,
        [alpha, beta]: [T; 2],
        [a, b, c]: [RawBatch<T>; 3],
        operands: [Access<'_>; 3],
    ) -> Result<()> {
        crate::product::check_rising(operation, &[a, b, c])?;
        check_shapes(operation, &a.first, &b.first, &c.first)?;
        let (mut counts, mut strides) = (c.counts, [a.strides, b.strides, c.strides]);
        let is_like_c = |[outer, inner]: [usize; 2]| outer == c.counts[0] && inner == c.counts[1];
        if !(is_like_c(a.counts) && is_like_c(b.counts)) {
            let operands = [("c", c.counts), ("b", b.counts), ("a", a.counts)];
            counts = common_counts(operation, operands)?;
            let nested = |batch| nested_as(batch, counts).strides;
            strides = [nested(a), nested(b), nested(c)];
        }
        if c.count() == 0 || c.first.rows == 0 || c.first.cols == 0 {
            return Ok(());
        }
        let [a, b, c] = [a.first, b.first, c.first];
        let [a_strides, b_strides, c_strides] = strides;
        let first = Product {
            alpha,
            beta,
            a,
            b,
            c,
        };
        let batch = || Self {
            first,
            counts,
            a_strides,
            b_strides,
            c_strides,
        };
        // SAFETY: the caller's promise, and the shapes and counts agree.
        unsafe {
            match stream.backend() {
                Backend::Cpu(cpu) => cpu::batch::strided(cpu, &batch()),
                Backend::Cuda(gpu) => cuda::strided(gpu, &{ operands }, &batch()),
            }
        }
    }
}

/// Refuses an `a`, `b` or `c` that is not on the stream's device.
#[inline(always)]
pub(crate) fn check_devices(
    stream: &Stream,
    operation: &str,
    [a, b, c]: [Access<'_>; 3],
) -> Result<()> {
    if matches!(stream.backend(), Backend::Cpu(_)) && a.is_host() && b.is_host() && c.is_host() {
        return Ok(());
    }
    check_each_device(stream, operation, [a, b, c])
}

#[inline(never)]
fn check_each_device(stream: &Stream, operation: &str, [a, b, c]: [Access<'_>; 3]) -> Result<()> {
    stream.check(operation, "a", a)?;
    stream.check(operation, "b", b)?;
    stream.check(operation, "c", c)
}

#[inline(always)]
pub(crate) fn same_count(
    operation: &str,
    (name, count): (&str, usize),
    (other, other_count): (&str, usize),
) -> Result<()> {
    if count == other_count {
        return Ok(());
    }
    Err(different_counts(
        operation,
        [(name, count), (other, other_count)],
    ))
}

#[cold]
fn different_counts(
    operation: &str,
    [(name, count), (other, other_count)]: [(&str, usize); 2],
) -> glass_core::Error {
    error!(
        Shape,
        "{operation}: {name} has {count} matrices but {other} has {other_count}"
    )
}

/// The counts that the nested batches among these share. The plain ones have the same total.
#[inline]
pub(crate) fn common_counts<const N: usize>(
    operation: &str,
    batches: [(&str, [usize; 2]); N],
) -> Result<[usize; 2]> {
    let (mut source, mut common) = batches[0];
    for (name, counts) in batches {
        if counts == common {
            continue;
        }
        let total = |[outer, inner]: [usize; 2]| outer * inner;
        same_count(operation, (name, total(counts)), (source, total(common)))?;
        match (counts[0], common[0]) {
            (1, _) => {}
            (_, 1) => (source, common) = (name, counts),
            _ => {
                return Err(error!(
                    Shape,
                    "{operation}: {name} is nested as {counts:?} but {source} as {common:?}"
                ));
            }
        }
    }
    Ok(common)
}

/// The same members on the axes that [`common_counts`] chose.
#[inline(always)]
pub(crate) fn nested_as<T>(batch: RawBatch<T>, counts: [usize; 2]) -> RawBatch<T> {
    if batch.counts == counts {
        return batch;
    }
    let stride = batch.strides[1];
    RawBatch {
        counts,
        // Only an empty batch, whose strides are never used, can wrap.
        strides: [stride.wrapping_mul(counts[1]), stride],
        ..batch
    }
}
