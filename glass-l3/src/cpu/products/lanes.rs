//! Which lane holds what when short columns share a vector, and permutes of two vectors.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use glass_core::backend::simd::{Element, Isa, MOST_LANES, Vector};

pub type Lanes<S, T> = <<T as Element>::Vector<S> as Vector<S>>::Lanes;

pub const fn lanes<S: Isa, T: Element>() -> usize {
    T::Vector::<S>::LEN
}

/// The row and column of each lane.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Places {
    pub rows: [u32; MOST_LANES],
    pub columns: [u32; MOST_LANES],
}

/// By the height of a column, less one.
const PLACES: &[Places; MOST_LANES / 2] = &{
    let (rows, columns) = ([0; MOST_LANES], [0; MOST_LANES]);
    let (mut table, mut cell) = ([Places { rows, columns }; MOST_LANES / 2], 0);
    while cell < table.len() * MOST_LANES {
        let (height, lane) = (cell / MOST_LANES + 1, cell % MOST_LANES);
        table[height - 1].rows[lane] = (lane % height) as u32;
        table[height - 1].columns[lane] = (lane / height) as u32;
        cell += 1;
    }
    table
};

/// For columns of 1 to 8 rows.
#[inline(always)]
pub fn places(height: usize) -> &'static Places {
    &PLACES[(height - 1) % PLACES.len()]
}

/// For each `i` below `K`, what to [`pick`] from a matrix with these strides so that every lane gets
/// element `i` of its own column, when columns take `height` lanes each.
#[inline(always)]
pub fn picks<S: Isa, V: Vector<S>, const K: usize>(
    simd: S,
    height: usize,
    [row_stride, col_stride]: [usize; 2],
) -> [u32x16<S>; K] {
    let words = size_of::<V::Element>() / 4;
    let columns = u32x16::load_array_ref(simd, &places(height * words).columns);
    let within_element = u32x16::load_array_ref(simd, &places(words).rows);
    let mut picks = [columns * (col_stride * words) as u32 + within_element; K];
    for (i, pick) in picks.iter_mut().enumerate() {
        *pick += (i * row_stride * words) as u32;
    }
    picks
}

/// What to [`pick`] from a matrix that is packed by rows, for its first column over and over.
#[inline(always)]
pub fn row_picks<S: Isa, T: Element>(simd: S, rows: usize, cols: usize) -> u32x16<S> {
    let words = size_of::<T>() / 4;
    let within_column = u32x16::load_array_ref(simd, &places(rows * words).rows);
    let within_element = u32x16::load_array_ref(simd, &places(words).rows);
    (within_column - within_element) * cols as u32 + within_element
}

/// Loads `elements` into two vectors, and touches no memory past them.
///
/// # Safety
/// They are readable.
#[inline(always)]
pub unsafe fn load_pair<S: Isa, V: Vector<S>>(
    simd: S,
    from: *const V::Element,
    elements: usize,
) -> [V; 2] {
    let (low, high) = (
        V::first(simd, elements),
        V::first(simd, elements.saturating_sub(V::LEN)),
    );
    // SAFETY: the lanes hold no more than `elements`.
    unsafe {
        [
            V::load_lanes(simd, from, low),
            V::load_lanes(simd, from.wrapping_add(V::LEN), high),
        ]
    }
}

/// The 32-bit words of `pair` at the indices `words`. Only AVX-512 has this instruction, and only
/// its kernels use it.
#[inline(always)]
#[allow(unused_variables, reason = "other targets have no such kernels")]
pub fn pick<S: Isa, V: Vector<S>>(pair: [V; 2], words: u32x16<S>) -> V {
    #[cfg(target_arch = "x86_64")]
    if S::KIND == glass_core::backend::simd::Kind::Avx512 {
        use std::arch::x86_64::_mm512_permutex2var_epi32 as permute;
        use std::mem::transmute_copy as cast;
        // SAFETY: the vectors' token proves AVX-512, where each is 64 bytes of any value.
        return unsafe { cast(&permute(cast(&pair[0]), cast(&words), cast(&pair[1]))) };
    }
    unreachable!("only AVX-512 picks from two vectors")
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
