//! Small products whose A lies in rows, which are copied into columns on the stack.

use std::mem::MaybeUninit;

use glass_core::backend::RawMat;
use glass_core::backend::simd::{Element, Level};

use super::plan;
use super::run::Run;

/// The largest A that can be copied: a quarter of the stack that a call may use.
pub const MOST_BYTES: usize = 8 << 10;
/// Members are copied in blocks, as a vector load straight after scalar stores must wait for them.
const MOST_MEMBERS: usize = 32;
/// Up to this size, a table of offsets is quicker than a loop for each column.
const MOST_TABULATED: usize = 256;

#[repr(align(64))]
struct Aligned([MaybeUninit<u8>; MOST_BYTES]);

/// # Safety
/// The run suits the [kernels](super::kernels), but that A's rows are contiguous. A is not too large.
#[inline(never)]
pub unsafe fn multiply<T: Element>(level: Level, run: &Run<T>) {
    let mut storage = Aligned([MaybeUninit::uninit(); MOST_BYTES]);
    let copies = storage.0.as_mut_ptr().cast::<T>();
    let mut table = [copies; MOST_MEMBERS];
    let (size, is_shared) = (run.m * run.k, run.a.step == 0);
    let mut offsets = [MaybeUninit::uninit(); MOST_TABULATED];
    let offsets = offsets.get_mut(..size).unwrap_or_default();
    for (column, offsets) in offsets.chunks_mut(run.m).enumerate() {
        for (row, offset) in offsets.iter_mut().enumerate() {
            offset.write(row * run.a.row_stride + column);
        }
    }
    let block = match is_shared {
        true => run.count,
        false => MOST_MEMBERS.min(MOST_BYTES / size_of::<T>() / size),
    };
    for start in (0..run.count).step_by(block) {
        let mut part = run.part(start, block);
        let distinct = if is_shared { 1 } else { part.count };
        // SAFETY: the part is valid, the offsets are those of A's elements, and `distinct` copies
        // fit the storage. A listed run has no shared A, so `table` has all of its members.
        unsafe {
            for (i, member) in part.members().take(distinct).enumerate() {
                table[i] = copies.add(i * size);
                for (place, offset) in offsets.iter().enumerate() {
                    *table[i].add(place) = *member.a.add(offset.assume_init());
                }
                if offsets.is_empty() {
                    let a = run.product(member).a;
                    transpose(a, table[i]);
                }
            }
            (part.a.row_stride, part.a.col_stride, part.following) = (1, run.m, 0);
            if run.listed {
                part.a.at = table.as_mut_ptr().cast();
            } else {
                part.a.at = copies;
                part.a.step = if is_shared { 0 } else { size * size_of::<T>() };
            }
            plan::multiply(level, &mut part);
        }
    }
}

/// Copies a row-major matrix into packed columns, with the inner loop along a side that is long.
#[inline(always)]
unsafe fn transpose<T: Copy>(a: RawMat<T>, to: *mut T) {
    // SAFETY: the caller vouches for the matrix, and for room for it.
    let copy = |row: usize, col: usize| unsafe { *to.add(col * a.rows + row) = *a.at(row, col) };
    match a.rows >= 8 {
        true => (0..a.cols).for_each(|col| (0..a.rows).for_each(|row| copy(row, col))),
        false => (0..a.rows).for_each(|row| (0..a.cols).for_each(|col| copy(row, col))),
    }
}
