//! gemv: a large matrix A, read once, times a few vectors.
//!
//! A panel is summed into accumulators in scratch memory, one for each row of each vector, and those are then
//! applied to C.

pub mod col_major;
mod row_major;

use glass_core::backend::simd::{Element, InstructionSet, Isa};
use glass_core::backend::{RawMat, Region, Write};

use super::blocked::packed_b_ld;
use super::parts::{
    self, block, copy_matrix, has_closer_columns, is_col_major, is_row_major, output_block, panel,
    steps,
};
use super::run::Run;
use super::tuning::Tuning;
use super::update;
use crate::product::{PANEL, Product};
pub use row_major::padded_cols;

/// It serves any part of the product that it was chosen for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Gemv {
    /// The rows in a block, whose accumulators stay in L1. They are whole vectors.
    pub rows: usize,
    pub is_row_major: bool,
    /// A has general strides, so it is copied a few rows or columns at a time.
    pub packs_a: bool,
    /// The scratch elements for the accumulators, for a row-major copy of a panel of B, and for A's copy.
    pub regions: [usize; 3],
}

/// Whether gemv reads this matrix, or its copy, as row-major.
pub fn reads_rows<T>(a: &RawMat<T>) -> bool {
    !is_col_major(a) && (is_row_major(a) || has_closer_columns(a))
}

impl Gemv {
    /// # Safety
    /// The run is valid, and its members are parts of the product that this was chosen for.
    #[inline(never)]
    pub unsafe fn multiply<S: Isa, T: Element>(
        &self,
        simd: S,
        isa: InstructionSet,
        run: &Run<T>,
        scratch: Region<T>,
    ) {
        let (Run { m, n, k, .. }, [sums, b_room, a_room]) = (*run, scratch.split(self.regions));
        let sums = sums.ptr(self.rows * padded_cols(n));
        // SAFETY: the caller's promise, and a block's padded columns fit the accumulators.
        unsafe {
            for member in run.members() {
                for depth in steps(k, PANEL) {
                    let product = panel(&run.product(member), depth);
                    let x = self.is_row_major.then(|| packed_rows(&product.b, b_room));
                    for rows in steps(m, self.rows) {
                        let ld = const { Tuning::of(S::KIND) }.padded::<T>(rows.len());
                        let Product { a, b, c, .. } = output_block(&product, rows, 0..n);
                        match x {
                            Some(x) if self.packs_a => {
                                let copy = packed(isa, a.t(), packed_b_ld::<T>(a.cols), a_room).t();
                                row_major::sum(simd, &copy, x, n, sums, ld)
                            }
                            Some(x) => row_major::sum(simd, &a, x, n, sums, ld),
                            None => sums.write_bytes(0, ld * n),
                        }
                        if x.is_none() && !self.packs_a {
                            col_major::accumulate(simd, &a, &b, sums, ld);
                        } else if x.is_none() {
                            for cols in
                                steps(a.cols, const { Tuning::of(S::KIND) }.gemv_packed_lines[0])
                            {
                                let copy =
                                    packed(isa, block(&a, 0..a.rows, cols.clone()), ld, a_room);
                                col_major::accumulate(
                                    simd,
                                    &copy,
                                    &block(&b, cols, 0..n),
                                    sums,
                                    ld,
                                );
                            }
                        }
                        update::apply(isa, [product.alpha, product.beta], sums, ld, c);
                    }
                }
            }
        }
    }
}

/// A column-major copy of a valid matrix.
unsafe fn packed<T: Element>(
    isa: InstructionSet,
    matrix: RawMat<T>,
    ld: usize,
    room: Region<T>,
) -> RawMat<T> {
    let copy = parts::col_major(room.ptr(ld * matrix.cols), matrix.rows, matrix.cols, ld);
    // SAFETY: the caller's promise, and the copy has its room.
    unsafe { copy_matrix(isa, matrix, copy, Write::Copy) };
    copy
}

/// The rows of a valid `b`, padded and one after another: where they are, or else copied to `room`.
unsafe fn packed_rows<T: Copy>(b: &RawMat<T>, room: Region<T>) -> *const T {
    let cols = padded_cols(b.cols);
    if b.cols == cols && b.row_stride == cols && is_row_major(b) {
        return b.ptr;
    }
    let copy = room.ptr(b.rows * cols);
    for col in 0..cols {
        for row in 0..b.rows {
            // SAFETY: the caller vouches for `b`, and the copy has its room.
            unsafe { *copy.add(row * cols + col) = *b.at(row, col.min(b.cols - 1)) };
        }
    }
    copy
}
