//! Tiles need operands with contiguous rows or columns. Any other is copied to memory that lasts for
//! the call, and an output is copied back.

use glass_core::backend::{Access, Gpu, slice_mut_of};
use glass_core::{Result, Scalar};

use super::arguments::{Batch, Operand};
use super::elements::{self, Lists};

/// Each copy starts on such a boundary, as an allocation would.
const ALIGNMENT: usize = 256;

/// All the matrices of one operand.
#[derive(Clone, Copy)]
pub struct Matrices {
    pub operand: Operand,
    pub shape: [usize; 2],
    /// Outer and inner.
    pub counts: [usize; 2],
    pub is_list: bool,
    pub is_read: bool,
    pub is_written: bool,
}

impl Matrices {
    /// The counts without the members that a stride of 0 repeats.
    fn distinct(&self) -> [usize; 2] {
        let strides = [self.operand.outer_stride, self.operand.inner_stride];
        [0, 1].map(|axis| match strides[axis] {
            0 if !self.is_list => 1,
            _ => self.counts[axis],
        })
    }

    /// A block of the other kernels holds too few large members to use whole sectors of interleaved
    /// ones. The bounds are from the `layouts` benchmark on an H200.
    pub fn is_quicker_copied(&self) -> bool {
        let (size, [outer, inner]) = (self.shape[0] * self.shape[1], self.distinct());
        let is_long = size > 32 && size.saturating_mul(outer * inner) >= 1 << 20;
        is_long && !self.is_list && !self.operand.is_in_lines() && self.operand.is_interleaved()
    }

    /// The bytes of the copy, and of the table that a list's copy has after it. They saturate.
    fn bytes<T>(&self) -> [usize; 2] {
        if self.operand.is_in_lines() {
            return [0, 0];
        }
        let ([rows, cols], [outer, inner]) = (self.shape, self.distinct());
        let entry = usize::from(self.is_list) * size_of::<u64>();
        [(rows * cols).saturating_mul(size_of::<T>()), entry].map(|each| {
            let bytes = each.saturating_mul(outer * inner);
            bytes
                .checked_next_multiple_of(ALIGNMENT)
                .unwrap_or(usize::MAX)
        })
    }

    /// A copy at `address`, which keeps the order of the elements in memory, and what is repeated.
    /// That of a list has the strides of its members too.
    pub fn packed(&self, address: u64) -> Operand {
        let ([rows, cols], [outer, inner]) = (self.shape, self.distinct());
        let [row_stride, col_stride] = match self.operand.is_by_columns() {
            true => [1, rows as i64],
            false => [cols as i64, 1],
        };
        let size = (rows * cols) as i64;
        let repeats = |count: usize, axis: usize| count < self.counts[axis];
        Operand {
            address,
            row_stride,
            col_stride,
            outer_stride: if repeats(outer, 0) {
                0
            } else {
                size.wrapping_mul(inner as i64)
            },
            inner_stride: if repeats(inner, 1) { 0 } else { size },
        }
    }

    /// The arguments of a copy from `from` to `to`, with the threads side by side along memory.
    fn copy(&self, [from, to]: [Operand; 2], shape: [usize; 2], table: u64) -> Batch {
        let ([outer, inner], by_columns) = (self.distinct(), self.operand.is_by_columns());
        let [m, n] = if by_columns {
            shape
        } else {
            [shape[1], shape[0]]
        };
        let table = Operand {
            address: table,
            ..Operand::default()
        };
        Batch {
            sizes: [m as u64, n as u64, 0],
            count: (outer * inner) as u64,
            inner_count: inner as u64,
            operands: [from, table, to]
                .map(|operand| if by_columns { operand } else { operand.t() }),
            ..Batch::default()
        }
    }
}

/// Calls `compute` with each operand or, if it is not in lines, with its copy. Nothing is written if
/// there is no memory for the copies.
///
/// # Safety
/// As for this crate's back end, for the operands and for what `compute` does with them.
pub unsafe fn run<T: Scalar, const N: usize>(
    gpu: &Gpu,
    accesses: &[Access<'_>],
    all: [Matrices; N],
    compute: impl FnOnce(&[Access<'_>], [Operand; N]) -> Result<()>,
) -> Result<()> {
    let sizes = all.map(|matrices| matrices.bytes::<T>());
    let total = sizes.into_iter().flatten().fold(0, usize::saturating_add);
    let mut memory = gpu.temporary::<T>(total / size_of::<T>())?;
    let memory = slice_mut_of(&mut memory);
    // A call has at most three pools and an index list.
    let mut with_memory = [memory.access(); 5];
    with_memory[1..=accesses.len()].copy_from_slice(accesses);
    let accesses = &with_memory[..=accesses.len()];

    let (mut next, mut stand_ins) = (memory.raw().ptr.addr() as u64, all.map(|each| each.operand));
    let mut output = None;
    for ((matrices, [bytes, table_bytes]), stand_in) in all.iter().zip(sizes).zip(&mut stand_ins) {
        if bytes == 0 {
            continue;
        }
        let (original, packed) = (matrices.operand, matrices.packed(next));
        let table = u64::from(matrices.is_list) * (next + bytes as u64);
        next += (bytes + table_bytes) as u64;
        *stand_in = Operand {
            address: if matrices.is_list {
                table
            } else {
                packed.address
            },
            ..packed
        };
        if matrices.is_read || matrices.is_list {
            // A list that is only written still needs its table, which copying one element makes.
            let shape = if matrices.is_read {
                matrices.shape
            } else {
                [1, 1]
            };
            let lists = Lists {
                from: matrices.is_list,
                to: false,
            };
            // SAFETY: the caller's promise, and the copy and its table have their room.
            unsafe {
                elements::copy::<T>(
                    gpu,
                    accesses,
                    matrices.copy([original, packed], shape, table),
                    lists,
                )?
            };
        }
        if matrices.is_written {
            let lists = Lists {
                from: false,
                to: matrices.is_list,
            };
            output = Some((matrices.copy([packed, original], matrices.shape, 0), lists));
        }
    }
    compute(accesses, stand_ins)?;
    // SAFETY: as above, and the output overlaps nothing.
    output.map_or(Ok(()), |(batch, lists)| unsafe {
        elements::copy::<T>(gpu, accesses, batch, lists)
    })
}
