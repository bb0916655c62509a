//! The kernels. Each takes a valid run whose A and C have contiguous columns, with `alpha` not 0
//! and `k` from 1 to one panel, so that each element of C is a single chain of multiply-adds.
//!
//! | Kernel   | A is                                | A vector of C holds     | `m` is up to  |
//! |----------|-------------------------------------|-------------------------|---------------|
//! | `spread` | in registers, each column repeated  | several columns         | half a vector |
//! | `held`   | in registers                        | a column                | a vector      |
//! | `tall`   | in registers                        | half a column           | two vectors   |
//! | `tile`   | read from memory for each tile of C | part of a column        | any           |
//!
//! The kernels prefetch for themselves, as the hardware does not keep up with masked loads, and
//! cannot follow a list.

mod held;
mod lanes;
mod output;
mod rows;
mod spread;
mod table;
mod tall;
mod tile;

use glass_core::backend::simd::prefetch;

use super::run::Run;
pub use table::Kernels;
pub use tile::Patch;

/// A kernel is compiled once for each mode, so that the commonest calls
/// carry no instruction that they do not need.
pub mod mode {
    /// Alpha is 1, beta is 0, and there is nothing to prefetch. Except in tiles, B and C are packed.
    pub const PLAIN: usize = 0;
    /// B and C are packed and beta is 0.
    pub const STREAMING: usize = 1;
    /// Any run.
    pub const GENERAL: usize = 2;
}

/// Prefetches a packed stretch of up to `elements`.
#[inline(always)]
fn prefetch_packed<T>(first: *const T, elements: usize) {
    let line = 64 / size_of::<T>();
    prefetch_columns(first, line, elements.div_ceil(line));
}

/// Prefetches `columns` columns of at most one vector each.
#[inline(always)]
fn prefetch_columns<T>(first: *const T, col_stride: usize, columns: usize) {
    for column in 0..columns {
        prefetch(first.wrapping_add(column.wrapping_mul(col_stride)));
    }
}

/// `total / size` for `total` to 4096 and `size` from 1 to 16, quicker than a division.
#[inline(always)]
pub fn times_in(total: usize, size: usize) -> usize {
    const SHIFT: usize = 20;
    const RECIPROCALS: [u32; 16] = {
        let (mut table, mut size) = ([0; 16], 1);
        while size <= 16 {
            table[size % 16] = (1u32 << SHIFT).div_ceil(size as u32);
            size += 1;
        }
        table
    };
    (total * RECIPROCALS[size % 16] as usize) >> SHIFT
}

#[cfg(test)]
mod tests {
    #[test]
    fn times_in_is_division_over_its_whole_range() {
        for (total, size) in (0..=4096).flat_map(|total| (1..=16).map(move |size| (total, size))) {
            assert_eq!(super::times_in(total, size), total / size);
        }
    }
}
