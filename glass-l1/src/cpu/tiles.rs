//! Updates matrices and batches a tile at a time, so that no operand leaves the cache between its lines.

use std::array::from_fn;

use fearless_simd::prelude::*;
use glass_core::backend::Cpu;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::assign::Assign;
use super::operands::{Operands, Strided};
use super::registers::vectorized;
use super::shares::{for_each_share, tasks};
use super::update::update;
use crate::nest::{AXES, Nest, moved};

const SIDE: usize = 64;
/// Shorter lines cost more in calls than their elements would one at a time.
const SHORT_LINE: usize = 16;

/// Calls `line` on vectors that together are the nest's elements, each once.
#[inline(always)]
pub fn for_each_line<T: Element, const N: usize>(
    cpu: Cpu,
    nest: &Nest<T, N>,
    line: &(dyn Fn(Cpu, Operands<T, N>) + Sync),
) {
    match nest.vectors() {
        Some(all) => line(cpu, Operands::new(all.map(Strided::from), all[0].len)),
        None => for_each_tile(cpu, nest, &|tile| lines_of(cpu.serial(), tile, line)),
    }
}

/// # Safety
/// The source is readable; the output is writable, and aliases nothing.
#[inline(always)]
pub unsafe fn copy<T: Element>(cpu: Cpu, nest: &Nest<T, 2>) {
    // SAFETY: the caller's promise.
    let line = |cpu, operands| unsafe { update(cpu, Assign, operands) };
    let (along, across) = (nest.axes[0].strides, nest.source_order()[0]);
    if across == 0 || along[0] < 0 || (along[1], nest.axes[across].strides[0]) != (1, 1) {
        return for_each_line(cpu, nest, &line);
    }
    for_each_tile(cpu, nest, &|tile| {
        let mut tile = *tile;
        tile.axes.swap(1, across);
        // SAFETY: the caller's promise, and the strides were just checked.
        if !vectorized!(cpu, simd => unsafe { transpose(simd, &tile) }) {
            lines_of(cpu.serial(), &tile, &line);
        }
    });
}

#[inline(never)]
fn for_each_tile<T: Element, const N: usize>(
    cpu: Cpu,
    nest: &Nest<T, N>,
    work: &(dyn Fn(&Nest<T, N>) + Sync),
) {
    let extents = nest.tile(SIDE);
    let counts: [usize; AXES] = from_fn(|axis| nest.axes[axis].count.div_ceil(extents[axis]));
    let elements: usize = nest.axes.iter().map(|axis| axis.count).product();
    let (tiles, bytes) = (
        counts.iter().product(),
        elements.saturating_mul(N * size_of::<T>()),
    );
    for_each_share(cpu, tasks(cpu, bytes).min(tiles), tiles, bytes, |share| {
        for mut rest in share {
            let mut tile = *nest;
            for ((axis, count), extent) in tile.axes.iter_mut().zip(counts).zip(extents) {
                let start = rest % count * extent;
                tile.first = moved(tile.first, axis.strides, start);
                (axis.count, rest) = (extent.min(axis.count - start), rest / count);
            }
            work(&tile);
        }
    });
}

#[inline(never)]
fn lines_of<T: Element, const N: usize>(
    cpu: Cpu,
    tile: &Nest<T, N>,
    line: &dyn Fn(Cpu, Operands<T, N>),
) {
    let mut axes = tile.axes;
    if axes[0].count < SHORT_LINE {
        let longest = (0..AXES).rev().max_by_key(|&axis| axes[axis].count);
        axes[..=longest.unwrap_or(0)].rotate_right(1);
    }
    let [along, a, b, c] = axes;
    for k in 0..c.count {
        for j in 0..b.count {
            let plane = moved(moved(tile.first, c.strides, k), b.strides, j);
            for i in 0..a.count {
                let first = moved(plane, a.strides, i);
                let vectors = from_fn(|operand| Strided {
                    first: first[operand],
                    inc: along.strides[operand],
                });
                line(cpu, Operands::new(vectors, along.count));
            }
        }
    }
}

/// Copies a tile by squares of registers, and says so, if it has room for one. The last on each axis
/// overlaps its neighbour.
///
/// # Safety
/// As for [`copy`]. The output is contiguous along the first axis, where the source runs forwards,
/// and the source along the second.
#[inline(always)]
unsafe fn transpose<S: Isa, T: Element>(simd: S, tile: &Nest<T, 2>) -> bool {
    const MOST_LANES: usize = 16;
    let (side, [along, across, b, c]) = (<T::Vector<S>>::LEN, tile.axes);
    if along.count < side || across.count < side {
        return false;
    }
    let starts = |count: usize| (0..count).step_by(side).map(move |at| at.min(count - side));
    for (j, k) in (0..c.count).flat_map(|k| (0..b.count).map(move |j| (j, k))) {
        let plane = moved(moved(tile.first, c.strides, k), b.strides, j);
        for line in starts(across.count) {
            for at in starts(along.count) {
                let [from, to] = moved(moved(plane, across.strides, line), along.strides, at);
                let mut square = [<T::Vector<S>>::splat(simd, T::zero()); MOST_LANES];
                // SAFETY: the square is within the tile.
                unsafe {
                    Vector::load_transposed(simd, from, along.strides[0] as usize, &mut square);
                    for (i, register) in square[..side].iter().enumerate() {
                        register.store(to.offset(i as isize * across.strides[1]));
                    }
                }
            }
        }
    }
    true
}
