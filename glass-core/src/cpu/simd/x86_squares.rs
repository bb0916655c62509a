//! Transposes squares on their way from memory.
//!
//! Shuffles across 128-bit lanes are the slow ones. Loading each register as two halves, from
//! different rows, saves one round of them.

use std::arch::x86_64::*;

/// `[a, b, c, d]` in each 128-bit lane, as a 4x4 square, transposed.
macro_rules! transpose_lanes {
    ($rows:expr, $low:ident, $high:ident, $shuffle:ident) => {{
        let [a, b, c, d] = $rows;
        let (low_ab, low_cd, high_ab, high_cd) = ($low(a, b), $low(c, d), $high(a, b), $high(c, d));
        [
            $shuffle::<0x44>(low_ab, low_cd),
            $shuffle::<0xee>(low_ab, low_cd),
            $shuffle::<0x44>(high_ab, high_cd),
            $shuffle::<0xee>(high_ab, high_cd),
        ]
    }};
}

/// Selects lanes 0 and 2 of each of two registers.
const EVEN_LANES: i32 = 0x88;
/// Selects lanes 1 and 3.
const ODD_LANES: i32 = 0xdd;

/// The left and the right halves of the rows at `from` and `from + gap`, each pair in one register.
#[inline(always)]
unsafe fn pair_512<T>(from: *const T, gap: usize) -> [__m512; 2] {
    // SAFETY: the caller vouches for AVX-512, and for 64 bytes in both rows.
    unsafe {
        let (upper, lower) = (from.cast::<f32>(), from.add(gap).cast::<f32>());
        let left = _mm512_castps256_ps512(_mm256_loadu_ps(upper));
        let right = _mm512_castps256_ps512(_mm256_loadu_ps(upper.add(8)));
        [
            _mm512_insertf32x8::<1>(left, _mm256_loadu_ps(lower)),
            _mm512_insertf32x8::<1>(right, _mm256_loadu_ps(lower.add(8))),
        ]
    }
}

/// As [`pair_512`].
#[inline(always)]
unsafe fn pair_256<T>(from: *const T, gap: usize) -> [__m256; 2] {
    // SAFETY: the caller vouches for AVX2, and for 32 bytes in both rows.
    unsafe {
        let (upper, lower) = (from.cast::<f32>(), from.add(gap).cast::<f32>());
        [
            _mm256_loadu2_m128(lower, upper),
            _mm256_loadu2_m128(lower.add(4), upper.add(4)),
        ]
    }
}

#[inline(always)]
pub(super) unsafe fn f32x16(from: *const f32, stride: usize) -> [__m512; 16] {
    // SAFETY: the caller vouches for AVX-512 and for the square, whose rows are each read once.
    unsafe {
        let mut halves = [[[_mm512_setzero_ps(); 4]; 2]; 2];
        for i in 0..8 {
            let (group, row) = (i / 4, i % 4);
            [halves[0][group][row], halves[1][group][row]] =
                pair_512(from.add((8 * group + row) * stride), 4 * stride);
        }
        let mut columns = [_mm512_setzero_ps(); 16];
        for (half, [top, bottom]) in halves.into_iter().enumerate() {
            let top = transpose_lanes!(
                top,
                _mm512_unpacklo_ps,
                _mm512_unpackhi_ps,
                _mm512_shuffle_ps
            );
            let bottom = transpose_lanes!(
                bottom,
                _mm512_unpacklo_ps,
                _mm512_unpackhi_ps,
                _mm512_shuffle_ps
            );
            for j in 0..4 {
                columns[8 * half + j] = _mm512_shuffle_f32x4::<EVEN_LANES>(top[j], bottom[j]);
                columns[8 * half + j + 4] = _mm512_shuffle_f32x4::<ODD_LANES>(top[j], bottom[j]);
            }
        }
        columns
    }
}

#[inline(always)]
pub(super) unsafe fn f64x8(from: *const f64, stride: usize) -> [__m512d; 8] {
    // SAFETY: as in `f32x16`.
    unsafe {
        let mut halves = [[_mm512_setzero_pd(); 4]; 2];
        for (i, row) in [0, 1, 4, 5].into_iter().enumerate() {
            let [left, right] = pair_512(from.add(row * stride), 2 * stride);
            (halves[0][i], halves[1][i]) = (_mm512_castps_pd(left), _mm512_castps_pd(right));
        }
        let mut columns = [_mm512_setzero_pd(); 8];
        for (half, [a, b, c, d]) in halves.into_iter().enumerate() {
            let top = [_mm512_unpacklo_pd(a, b), _mm512_unpackhi_pd(a, b)];
            let bottom = [_mm512_unpacklo_pd(c, d), _mm512_unpackhi_pd(c, d)];
            for j in 0..2 {
                columns[4 * half + j] = _mm512_shuffle_f64x2::<EVEN_LANES>(top[j], bottom[j]);
                columns[4 * half + j + 2] = _mm512_shuffle_f64x2::<ODD_LANES>(top[j], bottom[j]);
            }
        }
        columns
    }
}

#[inline(always)]
pub(super) unsafe fn f32x8(from: *const f32, stride: usize) -> [__m256; 8] {
    // SAFETY: the caller vouches for AVX2 and for the square, whose rows are each read once.
    unsafe {
        let mut halves = [[_mm256_setzero_ps(); 4]; 2];
        let [left, right] = &mut halves;
        for (row, (left, right)) in left.iter_mut().zip(right).enumerate() {
            [*left, *right] = pair_256(from.add(row * stride), 4 * stride);
        }
        let mut columns = [_mm256_setzero_ps(); 8];
        for (half, four) in halves.into_iter().zip(columns.chunks_exact_mut(4)) {
            four.copy_from_slice(&transpose_lanes!(
                half,
                _mm256_unpacklo_ps,
                _mm256_unpackhi_ps,
                _mm256_shuffle_ps
            ));
        }
        columns
    }
}

#[inline(always)]
pub(super) unsafe fn f64x4(from: *const f64, stride: usize) -> [__m256d; 4] {
    // SAFETY: as in `f32x8`.
    unsafe {
        let (even, odd) = (
            pair_256(from, 2 * stride),
            pair_256(from.add(stride), 2 * stride),
        );
        let mut columns = [_mm256_setzero_pd(); 4];
        for half in 0..2 {
            let (a, b) = (_mm256_castps_pd(even[half]), _mm256_castps_pd(odd[half]));
            columns[2 * half] = _mm256_unpacklo_pd(a, b);
            columns[2 * half + 1] = _mm256_unpackhi_pd(a, b);
        }
        columns
    }
}
