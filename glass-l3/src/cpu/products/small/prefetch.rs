//! Prefetching parts of a member that is yet to come.

use glass_core::backend::CACHE_LINE;
use glass_core::backend::simd::prefetch;

/// Prefetches a packed stretch of up to `elements`.
#[inline(always)]
pub fn prefetch_packed<T>(first: *const T, elements: usize) {
    let line = CACHE_LINE / size_of::<T>();
    prefetch_columns(first, line, elements.div_ceil(line));
}

/// Prefetches `columns` columns of at most one vector each.
#[inline(always)]
pub fn prefetch_columns<T>(first: *const T, col_stride: usize, columns: usize) {
    for column in 0..columns {
        prefetch(first.wrapping_add(column.wrapping_mul(col_stride)));
    }
}
