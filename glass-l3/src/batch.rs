//! Checked batches of products, as the back ends receive them.
//!
//! Each has at least one product, and `m` and `n` are not 0. `k` and `alpha` may be. Strides are
//! signed, as in a view.

use glass_core::backend::RawBatch;

use crate::product::Product;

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
    /// How many members of each pool there are, up to the last that is named.
    pub lengths: [usize; 3],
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
