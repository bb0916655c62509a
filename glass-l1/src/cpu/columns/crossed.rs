//! A chunk of two matrices of which one is row-major and the other column-major. Squares of the second are
//! transposed in registers, which gives a SIMD lane to each column of both.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Vector, load_partial_square, prefetch};

use super::block::Block;
use super::fold::Fold;
use super::states::States;
use crate::order::LANE_BYTES;

const MOST_WIDTH: usize = 16;
const MOST_LANES: usize = LANE_BYTES / size_of::<f32>();
/// The hardware follows neither a column of short runs nor so many columns at once.
const ROWS_AHEAD: usize = 64;

/// Which input is column-major, if the other is row-major and they fill over a quarter of a register each way.
#[inline(always)]
pub fn col_major_input<S: Isa, T: Element, const N: usize>(x: &Block<T, N>) -> Option<usize> {
    let is_crossed =
        |&i: &usize| x.row_strides[i] == 1 && x.col_strides[i] > 1 && x.col_strides[N - 1 - i] == 1;
    (0..N)
        .find(is_crossed)
        .filter(|_| 4 * x.rows.min(x.cols) > <T::Vector<S>>::LEN)
}

/// Leaves the columns' states in the first row.
///
/// # Safety
/// `x` is readable, is at most a chunk, and has input `transposed` [column-major](col_major_input). `states` has room for its
/// columns in whole registers. The reduction keeps no positions, and its inputs may change places.
#[inline(always)]
pub unsafe fn chunk<S: Isa, T: Element, F: Fold<T, N>, const N: usize>(
    simd: S,
    op: F,
    (x, transposed): (Block<T, N>, usize),
    states: States<T>,
) {
    let (width, count) = (<T::Vector<S>>::LEN, LANE_BYTES / size_of::<T>());
    let (zero, other) = (<T::Vector<S>>::splat(simd, T::zero()), N - 1 - transposed);
    let (across, down) = (x.col_strides[transposed], x.row_strides[other]);
    let (rows, cols) = (x.rows.min(width), x.cols.min(width));
    let present = <T::Vector<S>>::first(simd, cols);
    // SAFETY: each square is within `x`, since the last on each axis overlaps its neighbour.
    unsafe {
        states.store::<S, F, N>((x.cols - 1) / width * width, [zero; 2]);
        for col in (0..x.cols).step_by(width).map(|col| col.min(x.cols - cols)) {
            let mut lanes = [zero; MOST_LANES];
            for done in (0..x.rows).step_by(width) {
                let row = done.min(x.rows - rows);
                let (corner, mut square) = (x.at(row, col), [zero; MOST_WIDTH]);
                match rows == width && cols == width {
                    true => Vector::load_transposed(
                        simd,
                        corner[transposed],
                        across as usize,
                        &mut square,
                    ),
                    false => {
                        square = load_partial_square::<S, T>(
                            simd,
                            corner[transposed],
                            across as usize,
                            [cols, rows],
                        )
                    }
                }
                for (i, &values) in square[..width].iter().enumerate() {
                    let line = corner[other].wrapping_offset(i as isize * down);
                    prefetch(line.wrapping_offset(down.wrapping_mul(ROWS_AHEAD as isize)));
                    prefetch(
                        corner[transposed]
                            .wrapping_offset(i as isize * across + ROWS_AHEAD as isize),
                    );
                    if row + i >= done && i < rows {
                        let (mut inputs, lane) = ([values; N], &mut lanes[(row + i) % count]);
                        inputs[0] = Vector::load_lanes(simd, line, present);
                        *lane = op.take([*lane; 2], inputs, zero)[0];
                    }
                }
            }
            for half in (0..count.ilog2()).rev().map(|bit| 1 << bit) {
                for low in 0..half {
                    lanes[low] = F::join([lanes[low]; 2], [lanes[low + half]; 2])[0];
                }
            }
            states.store::<S, F, N>(col, [lanes[0]; 2]);
        }
    }
}
