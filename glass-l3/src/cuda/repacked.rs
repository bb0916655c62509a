//! Tiles need operands with contiguous rows or columns. Any other is copied to memory that lasts for
//! the call, and an output is copied back.

use glass_core::backend::{Access, Axis, Gpu, LoopNest, RawMat, TileUpdate};
use glass_core::{Result, Scalar};
use glass_ptx::catalogue::strided_copy::COPY_TILES;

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

    /// Whether copying pays even for the kernels that take any strides. A block of theirs holds too few
    /// large members to use whole sectors of an interleaved batch. The bounds were measured on an H200.
    pub fn is_quicker_copied(&self) -> bool {
        let (size, [outer, inner]) = (self.shape[0] * self.shape[1], self.distinct());
        let is_long = size > 32 && size.saturating_mul(outer * inner) >= 1 << 20;
        is_long && !self.is_list && !self.operand.has_unit_stride() && self.operand.is_interleaved()
    }

    /// The bytes of the copy, and of the table that a list's copy has after it. They saturate.
    fn bytes<T>(&self) -> [usize; 2] {
        if self.operand.has_unit_stride() {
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
        let [row_stride, col_stride] = match self.operand.is_col_major() {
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

    /// The distinct matrices of a source and a destination, unless they are empty.
    fn loop_nest<T: Scalar>(&self, ends: [Operand; 2]) -> Option<LoopNest<T, 2>> {
        let ([rows, cols], [outer, inner]) = (self.shape, self.distinct());
        let matrices = ends.map(|end| RawMat {
            ptr: std::ptr::without_provenance_mut(end.address as usize),
            rows,
            cols,
            row_stride: end.row_stride as usize,
            col_stride: end.col_stride as usize,
        });
        let axis = |count, stride: fn(Operand) -> i64| Axis {
            count,
            strides: ends.map(|end| stride(end) as isize),
        };
        let members = [
            axis(outer, |end| end.outer_stride),
            axis(inner, |end| end.inner_stride),
        ];
        LoopNest::of_members(matrices, members)
    }

    /// Fills the `copy` and the `table` of a list, or else copies back.
    ///
    /// # Safety
    /// As for this crate's back end. The copy is [packed](Self::packed), and it and the table have their room.
    unsafe fn transfer<T: Scalar>(
        &self,
        gpu: &Gpu,
        accesses: &[Access<'_>],
        (copy, table): (Operand, u64),
        is_back: bool,
    ) -> Result<()> {
        let [rows, cols] = match self.is_read || is_back {
            true => self.shape,
            // A list that is only written still needs its table, which copying one element makes.
            false if self.is_list => [1, 1],
            false => return Ok(()),
        };
        if !self.is_list {
            let ends = match is_back {
                true => [copy, self.operand],
                false => [self.operand, copy],
            };
            // SAFETY: the caller's promise.
            return self.loop_nest::<T>(ends).map_or(Ok(()), |nest| unsafe {
                gpu.update_tiles(TileUpdate::Copy(COPY_TILES), &nest, accesses)
            });
        }
        let table = Operand {
            address: if is_back { 0 } else { table },
            ..Operand::default()
        };
        let ([outer, inner], operands) = (self.distinct(), [self.operand, table, copy]);
        // Neighbouring threads copy a column, so a row-major operand is copied as its transpose.
        let ([m, n], operands) = match self.operand.is_col_major() {
            true => ([rows, cols], operands),
            false => ([cols, rows], operands.map(Operand::t)),
        };
        let mut batch = Batch {
            sizes: [m as u64, n as u64, 0],
            count: (outer * inner) as u64,
            inner_count: inner as u64,
            operands,
            ..Batch::default()
        };
        if is_back {
            batch.operands.swap(0, 2);
        }
        let lists = Lists {
            from: !is_back,
            to: is_back,
        };
        // SAFETY: the caller's promise.
        unsafe { elements::copy::<T>(gpu, accesses, batch, lists) }
    }
}

/// Calls `compute` with each operand or, if it has no unit stride, with its copy. Nothing is written if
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
    gpu.with_temporary(total, |memory| {
        // A call has at most three pools and an index list.
        let mut with_memory = [memory.access(); 5];
        with_memory[1..=accesses.len()].copy_from_slice(accesses);
        let accesses = &with_memory[..=accesses.len()];

        let (mut next, mut output) = (memory.raw().ptr.addr() as u64, None);
        let mut stand_ins = all.map(|matrices| matrices.operand);
        for ((matrices, [bytes, table_bytes]), stand_in) in
            all.iter().zip(sizes).zip(&mut stand_ins)
        {
            if bytes == 0 {
                continue;
            }
            let (copy, table) = (
                matrices.packed(next),
                u64::from(matrices.is_list) * (next + bytes as u64),
            );
            next += (bytes + table_bytes) as u64;
            *stand_in = copy;
            if matrices.is_list {
                stand_in.address = table;
            }
            // SAFETY: the caller's promise, and the copy and its table have their room.
            unsafe { matrices.transfer::<T>(gpu, accesses, (copy, table), false)? };
            if matrices.is_written {
                output = Some((matrices, (copy, table)));
            }
        }
        compute(accesses, stand_ins)?;
        // SAFETY: as above, and the output overlaps nothing.
        output.map_or(Ok(()), |(matrices, copy)| unsafe {
            matrices.transfer::<T>(gpu, accesses, copy, true)
        })
    })
}
