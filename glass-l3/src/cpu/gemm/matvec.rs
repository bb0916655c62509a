//! Kernels for a matrix times a vector, which read the matrix once and in place.
//!
//! Both run one panel's chains into scratch memory: a value per row, padded to whole vectors.

use fearless_simd::prelude::*;
use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::cache::CACHE_LINE;
use super::parts::{block, steps};
use super::vector::{lanes, load, load_edge, load_square, splat, store, token};

/// Columns added in one sweep over the chains (`gemm/cc/2048x1x2048`).
const SWEPT_COLS: usize = 8;
/// The bytes by which each vector of rows trails the one above. Rows a power of two apart would
/// otherwise all compete for one set of the L1 cache (`gemm/f32/rc/2048x1x2048`).
const LAG: usize = 256;
/// The vectors of rows in flight. Half as many suffice when each is a whole cache line.
const MOST_GROUPS: usize = 4;

/// Writes the chains of a column-major `a` times each column of `b`, `ld` apart.
///
/// The chains pause in memory between sweeps, so that A is read down its columns.
///
/// # Safety
/// The CPU supports `S`, the matrices are valid and agree, and `chains` has `b.cols` columns of
/// `ld` elements, a multiple of the lanes and at least `a.rows`.
pub(super) unsafe fn by_columns<T: Element, S: Isa>(
    a: &RawMat<T>,
    b: &RawMat<T>,
    chains: *mut T,
    ld: usize,
) {
    // SAFETY: the sweeps cover A's columns once, and the caller vouches for the memory.
    unsafe {
        token::<S>().vectorize(
            #[inline(always)]
            move || {
                chains.write_bytes(0, ld * b.cols);
                let mut first = 0;
                while first < a.cols {
                    let is_full = a.cols - first >= SWEPT_COLS;
                    for j in 0..b.cols {
                        let (x, chains) = (b.at(first, j), chains.add(j * ld));
                        if is_full {
                            sweep::<T, S, SWEPT_COLS>(a, first, x, b.row_stride, chains);
                        } else {
                            sweep::<T, S, 1>(a, first, x, b.row_stride, chains);
                        }
                    }
                    first += if is_full { SWEPT_COLS } else { 1 };
                }
            },
        );
    }
}

/// Extends every chain by `COLS` columns of `a`, from column `first`.
#[inline(always)]
unsafe fn sweep<T: Element, S: Isa, const COLS: usize>(
    a: &RawMat<T>,
    first: usize,
    x: *const T,
    x_stride: usize,
    chains: *mut T,
) {
    let (source, rows, col_stride) = (a.at(0, first), a.rows, a.col_stride);
    // SAFETY: loads of A are cut to its rows, and the chains are padded to whole vectors.
    unsafe {
        let mut factors = [splat::<T, S>(T::zero()); COLS];
        for (j, factor) in factors.iter_mut().enumerate() {
            *factor = splat::<T, S>(*x.add(j * x_stride));
        }
        let mut row = 0;
        while row + lanes::<T, S>() <= rows {
            extend::<T, S, COLS>(
                chains.add(row),
                source.add(row),
                col_stride,
                lanes::<T, S>(),
                &factors,
            );
            row += lanes::<T, S>();
        }
        if row < rows {
            extend::<T, S, COLS>(
                chains.add(row),
                source.add(row),
                col_stride,
                rows - row,
                &factors,
            );
        }
    }
}

#[inline(always)]
unsafe fn extend<T: Element, S: Isa, const COLS: usize>(
    chains: *mut T,
    a: *const T,
    col_stride: usize,
    count: usize,
    factors: &[T::Vector<S>; COLS],
) {
    // SAFETY: the caller vouches for a vector of chains and for `lanes x COLS` of A.
    unsafe {
        let mut chain = load::<T, S>(chains, lanes::<T, S>());
        for (j, &factor) in factors.iter().enumerate() {
            chain = load::<T, S>(a.add(j * col_stride), count).mul_add_precise(factor, chain);
        }
        chain.store(chains);
    }
}

/// Writes the chains of a row-major `a` times the vector `x`.
///
/// A chain cannot be spread over lanes, so each lane takes a row, through a transpose. A few
/// vectors of rows go together, as one would wait for its multiply-adds.
///
/// # Safety
/// The CPU supports `S`, `a` is valid, `x` has `a.cols` elements, and `chains` has `a.rows`,
/// rounded up to whole vectors.
pub(super) unsafe fn by_rows<T: Element, S: Isa>(a: &RawMat<T>, x: *const T, chains: *mut T) {
    // SAFETY: the bands are parts of A, with their own chains.
    unsafe {
        token::<S>().vectorize(
            #[inline(always)]
            move || {
                for rows in steps(a.rows, groups::<T, S>() * lanes::<T, S>()) {
                    let chains = chains.add(rows.start);
                    run_band::<T, S>(block(a, rows, 0..a.cols), x, chains);
                }
            },
        );
    }
}

const fn groups<T: Element, S: Isa>() -> usize {
    if size_of::<T::Vector<S>>() == CACHE_LINE {
        MOST_GROUPS / 2
    } else {
        MOST_GROUPS
    }
}

/// At most [`groups`] vectors of rows: the whole squares of a full band together, then the edges.
#[inline(always)]
unsafe fn run_band<T: Element, S: Isa>(a: RawMat<T>, x: *const T, chains: *mut T) {
    let (side, groups) = (lanes::<T, S>(), groups::<T, S>());
    let squares = if a.rows == groups * side {
        a.cols / side
    } else {
        0
    };
    let lag = (LAG / size_of::<T::Vector<S>>()).min(squares / 8);
    // SAFETY: each square is cut to A, and extends the chains of its own rows.
    unsafe {
        let mut running = [splat::<T, S>(T::zero()); MOST_GROUPS];
        for step in 0..squares + lag * (groups - 1) {
            for (i, chain) in running[..groups].iter_mut().enumerate() {
                let square = step.wrapping_sub(i * lag);
                if square < squares {
                    let columns = load_square::<T, S>(a.at(i * side, square * side), a.row_stride);
                    extend_by_square::<T, S>(chain, &columns, side, x.add(square * side));
                }
            }
        }
        let done = squares * side;
        for (rows, mut chain) in steps(a.rows, side).zip(running) {
            for cols in steps(a.cols - done, side) {
                let (from, x) = (
                    a.at(rows.start, done + cols.start),
                    x.add(done + cols.start),
                );
                let columns = load_edge::<T, S>(from, a.row_stride, rows.len(), cols.len());
                extend_by_square::<T, S>(&mut chain, &columns, cols.len(), x);
            }
            chain.store(chains.add(rows.start));
        }
    }
}

#[inline(always)]
unsafe fn extend_by_square<T: Element, S: Isa>(
    chain: &mut T::Vector<S>,
    columns: &[T::Vector<S>],
    count: usize,
    x: *const T,
) {
    for (j, column) in columns[..lanes::<T, S>()].iter().enumerate() {
        if j < count {
            // SAFETY: the caller vouches for `count` elements of `x`.
            *chain = column.mul_add_precise(unsafe { splat::<T, S>(*x.add(j)) }, *chain);
        }
    }
}

/// Applies one panel's finished chains, whose columns are `ld` apart, to a C of any layout.
///
/// # Safety
/// The CPU supports `S`, `c` is valid, and `chains` holds a value for each of its elements.
pub(super) unsafe fn apply<T: Element, S: Isa>(
    alpha: T,
    chains: *const T,
    ld: usize,
    beta: T,
    c: &RawMat<T>,
) {
    let c = *c;
    let step = if c.row_stride == 1 {
        lanes::<T, S>()
    } else {
        1
    };
    // SAFETY: each step touches adjacent elements of one column of C, and their chains.
    unsafe {
        token::<S>().vectorize(
            #[inline(always)]
            move || {
                for j in 0..c.cols {
                    for rows in steps(c.rows, step) {
                        let to = c.at(rows.start, j);
                        let chain = load::<T, S>(chains.add(j * ld + rows.start), rows.len());
                        let value = if beta.is_zero() {
                            splat::<T, S>(alpha) * chain
                        } else {
                            let old = splat::<T, S>(beta) * load::<T, S>(to, rows.len());
                            splat::<T, S>(alpha).mul_add_precise(chain, old)
                        };
                        store::<T, S>(value, to, rows.len());
                    }
                }
            },
        );
    }
}
