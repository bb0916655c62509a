//! Moving matrices to and from the compact (interleaved) layout, where a *cell* holds one element of them all.
//!
//! The matrices have one layout, so it is cut into [`Piece`]s once. A piece of a register's worth
//! of matrices is a square, and its transpose is a run of cells.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, MOST_LANES, Vector};

use super::grid::Grid;
use super::number::Wide;
use crate::solve::system::Triangle;

/// From one line's cells to the next's. At a multiple of 16, a row's cells would share cache sets.
#[inline(always)]
fn line_cells(length: usize) -> usize {
    length + usize::from(length.is_multiple_of(16))
}

/// The room for a matrix in either order, and for the square of its last piece.
#[inline(always)]
pub fn cells_for(rows: usize, cols: usize) -> usize {
    rows * cols + rows * cols / 16 + MOST_LANES
}

/// Elements that lie within one register's width, both in memory and in the cells.
#[derive(Clone, Copy)]
pub struct Piece {
    /// From a matrix's first element.
    offset: isize,
    cell: u32,
    /// Bit `i` stands for the element at `offset + i`, and the cell `cell + i`.
    wanted: u32,
}

/// How one operand is interleaved.
pub struct Interleaver<S: Isa, T: Element, const G: usize> {
    pub cells: Grid<Wide<S, T, G>>,
    pieces: *const Piece,
    count: usize,
}

impl<S: Isa, T: Element, const G: usize> Interleaver<S, T, G> {
    const WIDTH: usize = Wide::<S, T, G>::WIDTH;

    /// For matrices laid out like `like`, or for one triangle of them.
    ///
    /// # Safety
    /// `pieces` has room for one for each element, and `cells` for [`cells_for`].
    #[inline(always)]
    pub unsafe fn new(
        like: Grid<T>,
        [rows, cols]: [usize; 2],
        triangle: Option<Triangle>,
        cells: *mut Wide<S, T, G>,
        pieces: *mut Piece,
    ) -> Self {
        let is_by_rows = cols > 1 && like.across == 1 && (like.down != 1 || rows == 1);
        let (lines, shape) = match is_by_rows {
            false => (like, [rows, cols]),
            true => (like.t(), [cols, rows]),
        };
        let cells = Grid::by_columns(cells, line_cells(shape[0]));
        let cells = if is_by_rows { cells.t() } else { cells };
        let part =
            triangle.map(|part| (part.is_lower() != is_by_rows, usize::from(part.is_unit())));
        // SAFETY: the caller's promise.
        let count = unsafe { cut(Self::WIDTH, [lines.down, lines.across], shape, part, pieces) };
        Self {
            cells,
            pieces,
            count,
        }
    }

    /// A piece's offset, its lanes and its first cell.
    #[inline(always)]
    unsafe fn piece(&self, index: usize) -> (isize, u32, *mut Wide<S, T, G>) {
        // SAFETY: the caller's index is below `count`.
        let piece = unsafe { *self.pieces.add(index) };
        (
            piece.offset,
            piece.wanted,
            self.cells.first.wrapping_add(piece.cell as usize),
        )
    }

    /// # Safety
    /// `matrices` holds the start of one for each lane.
    #[inline(always)]
    pub unsafe fn load(&self, simd: S, matrices: &[*mut T]) {
        for g in 0..G {
            let matrices = &matrices[g * Self::WIDTH..][..Self::WIDTH];
            let are_adjacent = are_adjacent(matrices);
            for index in 0..self.count {
                // SAFETY: the caller's promise, and that of `new`. What is written past a piece's
                // last cell is spare, or is written again by a later piece.
                unsafe {
                    let (offset, wanted, cells) = self.piece(index);
                    if wanted == 1 && are_adjacent {
                        (*cells).0[g] = Vector::load(simd, matrices[0].offset(offset));
                        continue;
                    } else if wanted == 1 {
                        (*cells).0[g] =
                            SimdBase::from_fn(simd, |lane| *matrices[lane].offset(offset));
                        continue;
                    }
                    let mut square = [T::Vector::<S>::splat(simd, T::zero()); MOST_LANES];
                    if wanted == (1 << Self::WIDTH) - 1 {
                        for (row, matrix) in square.iter_mut().zip(matrices) {
                            *row = Vector::load(simd, matrix.offset(offset));
                        }
                    } else {
                        let lanes = T::Vector::<S>::lanes(simd, wanted);
                        for (row, matrix) in square.iter_mut().zip(matrices) {
                            *row = Vector::load_lanes(simd, matrix.offset(offset), lanes);
                        }
                    }
                    Vector::transpose(&mut square);
                    for (i, &register) in square[..Self::WIDTH].iter().enumerate() {
                        (*cells.add(i)).0[g] = register;
                    }
                }
            }
        }
    }

    /// # Safety
    /// As for `load`. Lanes that have the same matrix have the same values.
    #[inline(always)]
    pub unsafe fn store(&self, simd: S, matrices: &[*mut T]) {
        for g in 0..G {
            let matrices = &matrices[g * Self::WIDTH..][..Self::WIDTH];
            let are_adjacent = are_adjacent(matrices);
            for index in 0..self.count {
                // SAFETY: the caller's promise, and that of `new`.
                unsafe {
                    let (offset, wanted, cells) = self.piece(index);
                    if wanted == 1 && are_adjacent {
                        (*cells).0[g].store(matrices[0].offset(offset));
                        continue;
                    } else if wanted == 1 {
                        let values = (&raw const (*cells).0[g]).cast::<T>();
                        (0..Self::WIDTH)
                            .for_each(|lane| *matrices[lane].offset(offset) = *values.add(lane));
                        continue;
                    }
                    let mut square = [T::Vector::<S>::splat(simd, T::zero()); MOST_LANES];
                    for (i, register) in square[..Self::WIDTH].iter_mut().enumerate() {
                        *register = (*cells.add(i)).0[g];
                    }
                    Vector::transpose(&mut square);
                    if wanted == (1 << Self::WIDTH) - 1 {
                        for (row, matrix) in square.iter().zip(matrices) {
                            row.store(matrix.offset(offset));
                        }
                    } else {
                        let lanes = T::Vector::<S>::lanes(simd, wanted);
                        for (row, matrix) in square.iter().zip(matrices) {
                            row.store_lanes(matrix.offset(offset), lanes);
                        }
                    }
                }
            }
        }
    }
}

/// Whether each matrix starts one element after the last, so that a cell is a plain register.
#[inline(always)]
fn are_adjacent<T>(matrices: &[*mut T]) -> bool {
    let mut places = matrices.iter().enumerate();
    places.all(|(lane, &matrix)| matrix == matrices[0].wrapping_add(lane))
}

/// Cuts `lines` of `length` into pieces, in rising order of their cells, and counts them. `part` is
/// whether a line starts at the diagonal or ends there, and 1 if it leaves the diagonal out.
#[inline(never)]
unsafe fn cut(
    width: usize,
    [step, gap]: [isize; 2],
    [length, lines]: [usize; 2],
    part: Option<(bool, usize)>,
    pieces: *mut Piece,
) -> usize {
    let (mut count, mut last) = (0, None::<Piece>);
    for line in 0..lines {
        let (mut i, end) = match part {
            None => (0, length),
            Some((true, skipped)) => (line + skipped, length),
            Some((false, skipped)) => (0, line + 1 - skipped),
        };
        while i < end {
            let (offset, cell) = (
                i as isize * step + line as isize * gap,
                (line * line_cells(length) + i) as u32,
            );
            let reaches = |piece: &Piece| {
                let distance = (cell - piece.cell) as isize;
                distance < width as isize && offset - piece.offset == distance
            };
            let mut piece = last.filter(reaches).unwrap_or_else(|| {
                count += 1;
                Piece {
                    offset,
                    cell,
                    wanted: 0,
                }
            });
            let lane = (cell - piece.cell) as usize;
            let taken = if step == 1 {
                (end - i).min(width - lane)
            } else {
                1
            };
            piece.wanted |= ((1 << taken) - 1) << lane;
            // SAFETY: each piece has an element of its own.
            unsafe { *pieces.add(count - 1) = piece };
            (i, last) = (i + taken, Some(piece));
        }
    }
    count
}
