//! Packing row-major matrices by columns, in blocks of registers that are no larger than a matrix needs. Unlike
//! the strided copy, it may write past a column, which spares it every masked store.

use fearless_simd::prelude::*;
use glass_core::backend::CACHE_LINE;
use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, InstructionSet, Isa, MOST_LANES, Vector, prefetch_l2};
use glass_core::with_simd;

use super::lanes::{Lanes, lanes, places};
use super::opaque::opaque;
use super::run::Operand;

/// Row-major matrices of one shape, and the place for their column-major copies.
///
/// `ld` is whole vectors and at least the rows, and the rows past the last get arbitrary values. Or it is the
/// rows, if they fit half a vector, and each copy then overwrites up to a vector's worth after it.
#[derive(Clone, Copy)]
pub struct Transposition<T> {
    pub from: Operand<T>,
    pub listed: bool,
    pub count: usize,
    pub to: *mut T,
    pub ld: usize,
    /// From one copy to the next.
    pub to_step: usize,
    /// How far along each row to prefetch, or 0 not to.
    pub ahead: usize,
}

impl<T> Transposition<T> {
    /// Of the first member alone.
    #[inline(always)]
    pub fn one(from: Operand<T>, to: *mut T, ld: usize) -> Self {
        Self {
            from,
            listed: false,
            count: 1,
            to,
            ld,
            to_step: 0,
            ahead: 0,
        }
    }
}

/// Copies one matrix, as [`Transposition`] describes.
///
/// # Safety
/// The matrix is readable, and the copy's place is writable.
pub unsafe fn matrix<T: Element>(isa: InstructionSet, from: &RawMat<T>, to: *mut T, ld: usize) {
    let job = Transposition::one(Operand::strided(*from, 0), to, ld);
    // SAFETY: the caller's promise.
    with_simd!(isa, simd => unsafe { members(simd, &job, [from.rows, from.cols]) })
}

/// # Safety
/// The matrices are readable, and their copies' places are writable.
#[inline(always)]
pub unsafe fn members<S: Isa, T: Element>(
    simd: S,
    job: &Transposition<T>,
    [rows, cols]: [usize; 2],
) {
    let (side, by_size) = (lanes::<S, T>(), &const { blocks_by_size::<S, T>() });
    let halvings = |len: usize| usize::from(2 * len <= side) + usize::from(4 * len <= side);
    let (odd_rows, odd_cols) = (rows % side, cols % side);
    let (rows, cols) = (rows - odd_rows, cols - odd_cols);
    // SAFETY: the four parts divide the caller's matrices, and their blocks are large enough.
    unsafe {
        if rows > 0 && cols > 0 {
            squares(simd, job, rows, cols);
        }
        if odd_rows > 0 && cols > 0 {
            by_size[halvings(odd_rows)][0](simd, job, rows, 0, odd_rows, cols);
        }
        if rows > 0 && odd_cols > 0 {
            by_size[0][halvings(odd_cols)](simd, job, 0, cols, rows, odd_cols);
        }
        if odd_rows > 0 && odd_cols > 0 {
            by_size[halvings(odd_rows)][halvings(odd_cols)](
                simd, job, rows, cols, odd_rows, odd_cols,
            );
        }
    }
}

/// It takes a part's first row and column, and its rows and columns.
type Blocks<S, T> = unsafe fn(S, &Transposition<T>, usize, usize, usize, usize);

/// By the times that a block's rows and its columns are halved.
const fn blocks_by_size<S: Isa, T: Element>() -> [[Blocks<S, T>; 3]; 3] {
    const fn of<S: Isa, T: Element, const DOWN: usize, const ACROSS: usize>() -> Blocks<S, T> {
        // Vectors of a few lanes gain too little from small blocks to be worth compiling.
        match lanes::<S, T>() >= 2 * DOWN && lanes::<S, T>() >= 2 * ACROSS {
            true => blocks::<S, T, DOWN, ACROSS>,
            false => blocks::<S, T, 1, 1>,
        }
    }
    [
        [of::<S, T, 1, 1>(), of::<S, T, 1, 2>(), of::<S, T, 1, 4>()],
        [of::<S, T, 2, 1>(), of::<S, T, 2, 2>(), of::<S, T, 2, 4>()],
        [of::<S, T, 4, 1>(), of::<S, T, 4, 2>(), of::<S, T, 4, 4>()],
    ]
}

/// # Safety
/// As for [`members`], and the rows and the columns are whole vectors.
unsafe fn squares<S: Isa, T: Element>(simd: S, job: &Transposition<T>, rows: usize, cols: usize) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the squares divide each matrix, and each goes to its own place.
        move || unsafe {
            let (job, side, row_stride, ld) = (*job, lanes::<S, T>(), job.from.row_stride, job.ld);
            for index in 0..job.count {
                let from = job.from.member(index, job.listed);
                for row in (0..rows).step_by(side) {
                    let mut to = job.to.add(index * job.to_step + row);
                    for col in (0..cols).step_by(side) {
                        let from = from.add(row * row_stride + col);
                        if job.ahead != 0 && (col * size_of::<T>()).is_multiple_of(CACHE_LINE) {
                            for row in 0..side {
                                prefetch_l2(from.wrapping_add(job.ahead + row * row_stride));
                            }
                        }
                        let square = load_square(simd, from, row_stride);
                        for column in &square[..side] {
                            column.store(to);
                            to = to.wrapping_add(ld);
                        }
                    }
                }
            }
        },
    );
}

/// Transposes blocks whose dimensions are a vector's lanes over `DOWN` and over `ACROSS`.
///
/// # Safety
/// As for [`members`]. Each dimension of the matrices is whole vectors, or else fits one block.
unsafe fn blocks<S: Isa, T: Element, const DOWN: usize, const ACROSS: usize>(
    simd: S,
    job: &Transposition<T>,
    first_row: usize,
    first_col: usize,
    rows: usize,
    cols: usize,
) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: each block is cut to its matrix, and only vectors that hold its columns are stored.
        move || unsafe {
            let (job, side, ld) = (*job, lanes::<S, T>(), job.ld);
            let (height, width) = (side / DOWN, side / ACROSS);
            let offsets = row_offsets(rows, job.from.row_stride);
            let present = T::Vector::<S>::first(simd, cols);
            // A transposed vector has `DOWN` columns. They are stored together with the gaps removed, or else each is moved to
            // the first lanes and stored alone.
            let closes_up = ld <= height;
            let mut moves = [T::Vector::<S>::permutation(simd, &[0; MOST_LANES]); DOWN];
            for (column, permutation) in moves.iter_mut().enumerate() {
                let mut sources = [0; MOST_LANES];
                let places = places(if closes_up && DOWN > 1 { ld } else { side / 2 });
                for (lane, source) in sources.iter_mut().enumerate() {
                    *source = match closes_up {
                        true => places.columns[lane] * height as u32 + places.rows[lane],
                        false => (column * height + lane) as u32,
                    };
                }
                *permutation = T::Vector::<S>::permutation(simd, &sources);
            }

            let from_offset = first_row * job.from.row_stride + first_col;
            let to_offset = first_col * ld + first_row;
            let (row_blocks, col_blocks) = (rows.div_ceil(side), cols.div_ceil(side));
            let (from_step, to_step) = match row_blocks {
                1 => (side, side * ld),
                _ => (side * job.from.row_stride, side),
            };
            for index in 0..job.count {
                let mut from = job.from.member(index, job.listed).add(from_offset);
                let mut to = job.to.add(index * job.to_step + to_offset);
                for _ in 0..row_blocks * col_blocks {
                    (from, to) = (opaque(from), opaque(to));
                    let transposed = load_block::<S, T, DOWN>(simd, from, |i| offsets[i], present);
                    // A loop of fixed length is unrolled, and what it never stores is never computed.
                    for column in 0..width {
                        let (vector, within) = (transposed[column / DOWN], column % DOWN);
                        if column >= cols {
                            break;
                        } else if DOWN == 1 {
                            vector.store(to.add(column * ld));
                        } else if within == 0 || !closes_up {
                            vector.permute(moves[within]).store(to.add(column * ld));
                        }
                    }
                    (from, to) = (from.wrapping_add(from_step), to.wrapping_add(to_step));
                }
            }
        },
    );
}

/// The columns of a square of a row-major matrix, in the first entries.
///
/// # Safety
/// The square is readable.
#[inline(always)]
pub unsafe fn load_square<S: Isa, T: Element>(
    simd: S,
    from: *const T,
    row_stride: usize,
) -> [T::Vector<S>; MOST_LANES] {
    let mut square = [T::Vector::<S>::splat(simd, T::zero()); MOST_LANES];
    // SAFETY: the caller's promise.
    unsafe { Vector::load_transposed(simd, from, row_stride, &mut square) };
    square
}

/// Where each row of a block starts. Past the last of `rows`, that one is repeated.
#[inline(always)]
pub fn row_offsets(rows: usize, row_stride: usize) -> [usize; MOST_LANES] {
    let mut offsets = [0usize; MOST_LANES];
    for row in 1..MOST_LANES {
        offsets[row] = offsets[row - 1].wrapping_add(if row < rows { row_stride } else { 0 });
    }
    offsets
}

/// The columns, one after another, of a block of a vector's lanes over `DOWN` rows. Each round of
/// interleaving moves one bit of the row's number from the top of an element's index to the bottom.
///
/// # Safety
/// The `present` lanes of each row, at its `offset`, are readable.
#[inline(always)]
pub unsafe fn load_block<S: Isa, T: Element, const DOWN: usize>(
    simd: S,
    from: *const T,
    offset: impl Fn(usize) -> usize,
    present: Lanes<S, T>,
) -> [T::Vector<S>; MOST_LANES] {
    let height = lanes::<S, T>() / DOWN;
    let mut block = [T::Vector::<S>::splat(simd, T::zero()); MOST_LANES];
    for (i, row) in block[..height].iter_mut().enumerate() {
        // SAFETY: the caller's promise.
        *row = unsafe { Vector::load_lanes(simd, from.wrapping_add(offset(i)), present) };
    }
    if DOWN == 1 {
        Vector::transpose(&mut block);
        return block;
    }
    for _ in 0..height.ilog2() {
        let rows = block;
        for i in 0..height / 2 {
            (block[2 * i], block[2 * i + 1]) = rows[i].interleave(rows[i + height / 2]);
        }
    }
    block
}
