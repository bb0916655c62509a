//! Updates matrices and batches a tile at a time, so that no operand leaves the cache between its lines.

use std::array::from_fn;

use glass_core::backend::simd::Element;
use glass_core::backend::{AXES, Cpu, LoopNest, TILE_SIDE, Write, strided_copy};

use super::assign::Assign;
use super::operands::{Operands, Strided};
use super::shares::Shares;
use super::update::update;

/// Shorter lines cost more in calls than a longer axis does in strides: if they are contiguous, and if not.
const SHORT_LINE: [usize; 2] = [16, 32];

/// Calls `line` on vectors that together are the nest's elements, each once.
#[inline(always)]
pub fn for_each_line<T: Element, const N: usize>(
    cpu: Cpu,
    nest: &LoopNest<T, N>,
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
pub unsafe fn copy<T: Element>(cpu: Cpu, nest: &LoopNest<T, 2>) {
    // SAFETY: the caller's promise, and the tiles are disjoint.
    unsafe {
        match nest.vectors() {
            Some(all) => update(
                cpu,
                Assign,
                Operands::new(all.map(Strided::from), all[0].len),
            ),
            None => for_each_tile(cpu, nest, &|tile| {
                strided_copy(cpu.instruction_set(), tile, Write::Copy)
            }),
        }
    }
}

#[inline(never)]
fn for_each_tile<T: Element, const N: usize>(
    cpu: Cpu,
    nest: &LoopNest<T, N>,
    work: &(dyn Fn(&LoopNest<T, N>) + Sync),
) {
    /// A strided pass takes about as long as a contiguous one over this many times the bytes.
    const SLOWNESS: usize = 2;

    let elements = nest.elements();
    if elements <= TILE_SIDE * TILE_SIDE {
        return work(nest);
    }
    let shares = Shares::new(cpu, elements.saturating_mul(SLOWNESS * N * size_of::<T>()));
    // Threads that have only a few tiles each would meet in the cache lines at the ends of short output runs.
    let has_few = shares.tasks > 1 && elements < 16 * shares.tasks * TILE_SIDE * TILE_SIDE;
    let tiles = nest.tiles(if has_few {
        [4 * TILE_SIDE, TILE_SIDE / 4]
    } else {
        [TILE_SIDE; 2]
    });
    shares.for_each(tiles.count(), |share| {
        share.for_each(|index| work(&tiles.get(index)))
    });
}

#[inline(never)]
fn lines_of<T: Element, const N: usize>(
    cpu: Cpu,
    tile: &LoopNest<T, N>,
    line: &dyn Fn(Cpu, Operands<T, N>),
) {
    let mut axes = tile.axes;
    if axes[0].count
        < SHORT_LINE[usize::from(axes[0].strides.iter().any(|stride| stride.abs() > 1))]
    {
        let longest = (0..AXES).rev().max_by_key(|&axis| axes[axis].count);
        axes[..=longest.unwrap_or(0)].rotate_right(1);
    }
    let along = axes[0];
    for first in (LoopNest { axes, ..*tile }).lines() {
        let vectors = from_fn(|operand| Strided {
            first: first[operand],
            inc: along.strides[operand],
        });
        line(cpu, Operands::new(vectors, along.count));
    }
}
