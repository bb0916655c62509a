//! The structs that every kernel takes, as in `ptx/kernels/l3/batch.cuh`.

use bytemuck::{Pod, Zeroable};
use glass_core::backend::{Launch, Param, RawMat};
use glass_core::{Result, error, param_struct};

/// The threads of a warp.
pub const WARP: usize = 32;

param_struct! {
    /// Matrices along two axes, or those of a table of pointers. Strides count elements.
    #[derive(Debug, Default)]
    pub struct Operand {
        /// The first matrix, or the table.
        pub address: u64,
        pub row_stride: i64,
        pub col_stride: i64,
        pub outer_stride: i64,
        pub inner_stride: i64,
    }
}

impl Operand {
    pub fn strided<T>(first: RawMat<T>, [outer, inner]: [usize; 2]) -> Self {
        Self {
            address: first.ptr.addr() as u64,
            row_stride: first.row_stride as i64,
            col_stride: first.col_stride as i64,
            outer_stride: outer as i64,
            inner_stride: inner as i64,
        }
    }

    pub fn listed<T>(shape: RawMat<T>, table: *const *mut T) -> Self {
        Self {
            address: table.addr() as u64,
            ..Self::strided(shape, [0, 0])
        }
    }

    /// Whether its columns or its rows are contiguous, as tiles need. The other stride may be any.
    pub fn has_unit_stride(&self) -> bool {
        self.row_stride == 1 || self.col_stride == 1
    }

    /// Whether its members lie closer together than the elements of one do, as in a structure of arrays.
    pub fn is_interleaved(&self) -> bool {
        let within = self
            .row_stride
            .unsigned_abs()
            .min(self.col_stride.unsigned_abs());
        (1..within).contains(&self.inner_stride.unsigned_abs())
    }

    /// Whether the elements of a column are closer together than those of a row. A unit stride decides it.
    pub fn is_col_major(&self) -> bool {
        match self.has_unit_stride() {
            true => self.row_stride == 1,
            false => self.row_stride.abs() <= self.col_stride.abs(),
        }
    }

    /// Each matrix from this element on.
    pub fn from<T>(self, row: usize, col: usize) -> Self {
        let down = (row as i64).wrapping_mul(self.row_stride);
        let offset = down.wrapping_add((col as i64).wrapping_mul(self.col_stride));
        Self {
            address: (self.address).wrapping_add_signed(offset.wrapping_mul(size_of::<T>() as i64)),
            ..self
        }
    }

    /// Each matrix's first `rows` rows, last first.
    pub fn rows_reversed<T>(self, rows: usize) -> Self {
        Self {
            row_stride: self.row_stride.wrapping_neg(),
            ..self.from::<T>(rows.saturating_sub(1), 0)
        }
    }

    /// Each n x n matrix with both its rows and its columns reversed, so that its upper triangle is a lower one.
    pub fn reversed<T>(self, n: usize) -> Self {
        self.rows_reversed::<T>(n).t().rows_reversed::<T>(n).t()
    }

    pub fn t(self) -> Self {
        Self {
            row_stride: self.col_stride,
            col_stride: self.row_stride,
            ..self
        }
    }
}

param_struct! {
    #[derive(Debug, Default)]
    pub struct Batch {
        /// m, n and k.
        pub sizes: [u64; 3],
        /// The outputs.
        pub count: u64,
        /// The length of the inner axis, or 0 if the operands are lists.
        pub inner_count: u64,
        /// A, B and C.
        pub operands: [Operand; 3],
        /// In an indexed call, the addresses of each output's `[c, start]` and of each product's `[a, b]`.
        pub groups: u64,
        pub terms: u64,
        /// 1 if A and B have changed places, so that a term is `[b, a]`.
        pub swapped: u64,
    }
}

/// Lets a kernel divide numbers below `2^BITS` by a multiplication. `BITS` is 15 or 31.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Divisor<const BITS: u32> {
    pub value: u32,
    magic: u32,
    shift: u32,
}

impl<const BITS: u32> Divisor<BITS> {
    /// `value` is from 1 to `2^BITS`.
    pub fn new(value: usize) -> Self {
        let (value, power) = (value as u64, value.next_power_of_two() as u64);
        let (magic, shift) = match BITS {
            15 => ((power << BITS).div_ceil(value), power.ilog2() + BITS),
            _ => (((power - value) << 32) / value + 1, power.ilog2()),
        };
        Self {
            value: value as u32,
            magic: magic as u32,
            shift,
        }
    }

    /// A length that may be out of that range, in which case the kernel does not divide by it.
    pub fn if_in_range(value: usize) -> Self {
        match (1..=1 << BITS).contains(&value) {
            true => Self::new(value),
            false => Self {
                value: value as u32,
                ..Self::default()
            },
        }
    }
}

// SAFETY: it is `repr(C)` and three `u32`s, so it has no padding, and any bytes are a value.
unsafe impl<const BITS: u32> Pod for Divisor<BITS> {}
// SAFETY: as for `Pod`.
unsafe impl<const BITS: u32> Zeroable for Divisor<BITS> {}
impl<const BITS: u32> Param for Divisor<BITS> {}

/// The length of a grid's x axis.
pub fn grid_length(blocks: usize) -> Result<u32> {
    match u32::try_from(blocks) {
        Ok(blocks @ ..=Launch::MAX_BLOCKS) => Ok(blocks),
        _ => Err(error!(
            Overflow,
            "the matrices need {blocks} blocks, which is more than one launch can have"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_divisor_is_exact_below_2_to_the_31() {
        const TOP: u32 = i32::MAX as u32;
        for value in (1..700).chain([65_535, 65_537, 1 << 30, (1 << 30) + 1, TOP]) {
            let Divisor { magic, shift, .. } = Divisor::<31>::new(value as usize);
            let last = TOP / value * value;
            for number in [0, value - 1, value, last - 1, last, TOP] {
                let high = ((u64::from(number) * u64::from(magic)) >> 32) as u32;
                assert_eq!(
                    (high + number) >> shift,
                    number / value,
                    "{number} / {value}"
                );
            }
        }
    }

    #[test]
    fn a_short_divisor_is_exact_below_2_to_the_15() {
        for value in 1..=1 << 15 {
            let Divisor { magic, shift, .. } = Divisor::<15>::new(value as usize);
            // The quotient never falls as the number rises, so each step's two sides settle it.
            let steps = (value..1 << 15).step_by(value as usize);
            for number in steps
                .flat_map(|step| [step - 1, step])
                .chain([(1 << 15) - 1])
            {
                assert_eq!(
                    (number * magic) >> shift,
                    number / value,
                    "{number} / {value}"
                );
            }
        }
    }

    #[test]
    fn a_batch_too_long_for_the_grid_is_an_error() {
        assert!(matches!(
            grid_length(1 << 31),
            Err(glass_core::Error::Overflow(_))
        ));
    }
}
