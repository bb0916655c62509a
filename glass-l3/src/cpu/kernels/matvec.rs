//! Kernels for a matrix times a vector, which read the matrix once and in place.
//!
//! Both run one panel's chains into scratch memory: a value per row, padded to whole vectors.

use fearless_simd::prelude::*;
use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::lanes::lanes;
use super::rows::Rows;
use super::transpose::{load_block, load_square};
use crate::cpu::parts::{CACHE_LINE, block, steps};

/// Columns added in one sweep over the chains (`gemm/cc/2048x1x2048`).
const SWEPT_COLS: usize = 8;
/// The bytes by which each vector of rows trails the one above. Rows a power of two apart would
/// otherwise all compete for one set of the L1 cache (`gemm/f32/rc/2048x1x2048`).
const LAG: usize = 256;
/// The vectors of rows in flight. Half as many suffice when each is a whole cache line.
const MOST_GROUPS: usize = 4;

/// Extends the chains, whose columns are `ld` apart, by a column-major `a` times each column of `b`.
///
/// The chains pause in memory between sweeps, so that A is read down its columns.
///
/// # Safety
/// The matrices are valid and agree, and `chains` has `b.cols` columns of `ld` elements, a multiple of
/// the lanes and at least `a.rows`.
pub unsafe fn by_columns<S: Isa, T: Element>(
    simd: S,
    a: &RawMat<T>,
    b: &RawMat<T>,
    chains: *mut T,
    ld: usize,
) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the sweeps cover A's columns once, and the caller vouches for the memory.
        move || unsafe {
            let mut first = 0;
            while first < a.cols {
                let is_full = a.cols - first >= SWEPT_COLS;
                for j in 0..b.cols {
                    let (x, chains) = (b.at(first, j), chains.add(j * ld));
                    match is_full {
                        true => sweep::<S, T, SWEPT_COLS>(simd, a, first, x, b.row_stride, chains),
                        false => sweep::<S, T, 1>(simd, a, first, x, b.row_stride, chains),
                    }
                }
                first += if is_full { SWEPT_COLS } else { 1 };
            }
        },
    );
}

/// Extends every chain by `COLS` columns of `a`, from column `first`.
#[inline(always)]
unsafe fn sweep<S: Isa, T: Element, const COLS: usize>(
    simd: S,
    a: &RawMat<T>,
    first: usize,
    x: *const T,
    x_stride: usize,
    chains: *mut T,
) {
    let (source, col_stride, side) = (a.at(0, first), a.col_stride, lanes::<S, T>());
    let (whole, odd) = (a.rows / side * side, a.rows % side);
    // SAFETY: loads of A are cut to its rows, and the chains are padded to whole vectors.
    unsafe {
        let mut factors = [T::Vector::<S>::splat(simd, T::zero()); COLS];
        for (j, factor) in factors.iter_mut().enumerate() {
            *factor = T::Vector::<S>::splat(simd, *x.add(j * x_stride));
        }
        for row in (0..whole).step_by(side) {
            let mut chain = T::Vector::<S>::load(simd, chains.add(row));
            for (j, &factor) in factors.iter().enumerate() {
                let column = T::Vector::<S>::load(simd, source.add(j * col_stride + row));
                chain = column.mul_add_precise(factor, chain);
            }
            chain.store(chains.add(row));
        }
        if odd > 0 {
            let rows = Rows::<S, T, 1>::new(simd, odd);
            let mut chain = T::Vector::<S>::load(simd, chains.add(whole));
            for (j, &factor) in factors.iter().enumerate() {
                let [column] = rows.load(source.add(j * col_stride + whole));
                chain = column.mul_add_precise(factor, chain);
            }
            chain.store(chains.add(whole));
        }
    }
}

/// Writes the chains of a row-major `a` times the vector `x`.
///
/// A chain cannot be spread over lanes, so each lane takes a row, through a transpose. A few
/// vectors of rows go together, as one would wait for its multiply-adds.
///
/// # Safety
/// `a` is valid, `x` has `a.cols` elements, and `chains` has `a.rows`, rounded up to whole vectors.
pub unsafe fn by_rows<S: Isa, T: Element>(simd: S, a: &RawMat<T>, x: *const T, chains: *mut T) {
    simd.vectorize(
        #[inline(always)]
        move || {
            for rows in steps(a.rows, groups::<S, T>() * lanes::<S, T>()) {
                let chains = chains.wrapping_add(rows.start);
                // SAFETY: the bands are parts of A, with their own chains.
                unsafe { run_band(simd, block(a, rows, 0..a.cols), x, chains) };
            }
        },
    );
}

const fn groups<S: Isa, T: Element>() -> usize {
    match size_of::<T::Vector<S>>() {
        CACHE_LINE => MOST_GROUPS / 2,
        _ => MOST_GROUPS,
    }
}

/// At most [`groups`] vectors of rows: the whole squares of a full band together, then the edges.
#[inline(always)]
unsafe fn run_band<S: Isa, T: Element>(simd: S, a: RawMat<T>, x: *const T, chains: *mut T) {
    let (side, groups) = (lanes::<S, T>(), groups::<S, T>());
    let squares = usize::from(a.rows == groups * side) * (a.cols / side);
    let lag = (LAG / size_of::<T::Vector<S>>()).min(squares / 8);
    // SAFETY: each square is cut to A, and extends the chains of its own rows.
    unsafe {
        let mut running = [T::Vector::<S>::splat(simd, T::zero()); MOST_GROUPS];
        for step in 0..squares + lag * (groups - 1) {
            let [first, second, third, fourth] = &mut running;
            let square = |group: usize| {
                Some(step.wrapping_sub(group * lag))
                    .filter(|&square| group < groups && square < squares)
            };
            // The compiler would not unroll a loop of these, and would keep the chains in memory.
            extend_by_square(simd, first, &a, x, 0, square(0));
            extend_by_square(simd, second, &a, x, 1, square(1));
            extend_by_square(simd, third, &a, x, 2, square(2));
            extend_by_square(simd, fourth, &a, x, 3, square(3));
        }
        for (rows, mut chain) in steps(a.rows, side).zip(running) {
            let offset = |row: usize| row.min(rows.len() - 1) * a.row_stride;
            for col in (squares * side..a.cols).step_by(side) {
                let (from, count) = (a.at(rows.start, col), side.min(a.cols - col));
                let present = T::Vector::<S>::first(simd, count);
                let columns = match count == side && rows.len() == side {
                    true => load_square(simd, from, a.row_stride),
                    false => load_block::<S, T, 1>(simd, from, offset, present),
                };
                extend::<S, T>(&mut chain, &columns, count, x.add(col));
            }
            chain.store(chains.add(rows.start));
        }
    }
}

#[inline(always)]
unsafe fn extend_by_square<S: Isa, T: Element>(
    simd: S,
    chain: &mut T::Vector<S>,
    a: &RawMat<T>,
    x: *const T,
    group: usize,
    square: Option<usize>,
) {
    let (Some(square), side) = (square, lanes::<S, T>()) else {
        return;
    };
    // SAFETY: the caller vouches for the square, and for `x`.
    unsafe {
        let columns = load_square(simd, a.at(group * side, square * side), a.row_stride);
        extend::<S, T>(chain, &columns, side, x.add(square * side));
    }
}

#[inline(always)]
unsafe fn extend<S: Isa, T: Element>(
    chain: &mut T::Vector<S>,
    columns: &[T::Vector<S>],
    count: usize,
    x: *const T,
) {
    for (j, column) in columns[..lanes::<S, T>()].iter().enumerate() {
        if j < count {
            // SAFETY: the caller vouches for `count` elements of `x`.
            *chain = column.mul_add_precise(unsafe { *x.add(j) }, *chain);
        }
    }
}
