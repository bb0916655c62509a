//! AVX2 and AVX-512.

use std::arch::x86_64::*;

use fearless_simd::prelude::*;
use fearless_simd::{Avx2, Avx512, f32x8, f32x16, f64x4, f64x8};

use super::{Isa, Kind, Vector, x86_squares};

impl Isa for Avx2 {
    const KIND: Kind = Kind::Avx2;
    const REGISTERS: usize = 16;
    type F32 = f32x8<Self>;
    type F64 = f64x4<Self>;
}

impl Isa for Avx512 {
    const KIND: Kind = Kind::Avx512;
    const REGISTERS: usize = 32;
    type F32 = f32x16<Self>;
    type F64 = f64x8<Self>;
}

impl Vector<Avx512> for f32x16<Avx512> {
    type Lanes = __mmask16;
    type Permutation = __m512i;

    #[inline(always)]
    fn lanes(_: Avx512, bits: u32) -> __mmask16 {
        bits as __mmask16
    }

    #[inline(always)]
    unsafe fn load_lanes(simd: Avx512, from: *const f32, lanes: __mmask16) -> Self {
        // SAFETY: the token proves AVX-512, and the caller vouches for the lanes.
        unsafe { _mm512_maskz_loadu_ps(lanes, from) }.simd_into(simd)
    }

    #[inline(always)]
    unsafe fn store_lanes(self, to: *mut f32, lanes: __mmask16) {
        // SAFETY: the vector's token proves AVX-512, and the caller vouches for the lanes.
        unsafe { _mm512_mask_storeu_ps(to, lanes, self.into()) }
    }

    #[inline(always)]
    fn permutation(_: Avx512, sources: &[u32]) -> __m512i {
        // SAFETY: the token proves AVX-512, and the slice was cut to the 64 bytes that are read.
        unsafe { _mm512_loadu_si512(sources[..16].as_ptr().cast()) }
    }

    #[inline(always)]
    fn permute(self, sources: __m512i) -> Self {
        // SAFETY: the vector's token proves AVX-512.
        unsafe { _mm512_permutexvar_ps(sources, self.into()) }.simd_into(self.simd)
    }

    #[inline(always)]
    unsafe fn load_transposed(simd: Avx512, from: *const f32, stride: usize, columns: &mut [Self]) {
        // SAFETY: the token proves the instructions, and the caller vouches for the square.
        wrap(simd, unsafe { x86_squares::f32x16(from, stride) }, columns);
    }
}

impl Vector<Avx512> for f64x8<Avx512> {
    type Lanes = __mmask8;
    type Permutation = __m512i;

    #[inline(always)]
    fn lanes(_: Avx512, bits: u32) -> __mmask8 {
        bits as __mmask8
    }

    #[inline(always)]
    unsafe fn load_lanes(simd: Avx512, from: *const f64, lanes: __mmask8) -> Self {
        // SAFETY: the token proves AVX-512, and the caller vouches for the lanes.
        unsafe { _mm512_maskz_loadu_pd(lanes, from) }.simd_into(simd)
    }

    #[inline(always)]
    unsafe fn store_lanes(self, to: *mut f64, lanes: __mmask8) {
        // SAFETY: the vector's token proves AVX-512, and the caller vouches for the lanes.
        unsafe { _mm512_mask_storeu_pd(to, lanes, self.into()) }
    }

    #[inline(always)]
    fn permutation(_: Avx512, sources: &[u32]) -> __m512i {
        // SAFETY: the token proves AVX-512, and the slice was cut to the 32 bytes that are read.
        unsafe { _mm512_cvtepu32_epi64(_mm256_loadu_si256(sources[..8].as_ptr().cast())) }
    }

    #[inline(always)]
    fn permute(self, sources: __m512i) -> Self {
        // SAFETY: the vector's token proves AVX-512.
        unsafe { _mm512_permutexvar_pd(sources, self.into()) }.simd_into(self.simd)
    }

    #[inline(always)]
    unsafe fn load_transposed(simd: Avx512, from: *const f64, stride: usize, columns: &mut [Self]) {
        // SAFETY: the token proves the instructions, and the caller vouches for the square.
        wrap(simd, unsafe { x86_squares::f64x8(from, stride) }, columns);
    }
}

impl Vector<Avx2> for f32x8<Avx2> {
    type Lanes = __m256i;
    type Permutation = __m256i;

    #[inline(always)]
    fn lanes(_: Avx2, bits: u32) -> __m256i {
        // SAFETY: the token proves AVX2.
        unsafe {
            let to_sign = _mm256_setr_epi32(31, 30, 29, 28, 27, 26, 25, 24);
            _mm256_sllv_epi32(_mm256_set1_epi32(bits as i32), to_sign)
        }
    }

    #[inline(always)]
    unsafe fn load_lanes(simd: Avx2, from: *const f32, lanes: __m256i) -> Self {
        // SAFETY: the token proves AVX2, and the caller vouches for the lanes.
        unsafe { _mm256_maskload_ps(from, lanes) }.simd_into(simd)
    }

    #[inline(always)]
    unsafe fn store_lanes(self, to: *mut f32, lanes: __m256i) {
        // SAFETY: the vector's token proves AVX2, and the caller vouches for the lanes.
        unsafe { _mm256_maskstore_ps(to, lanes, self.into()) }
    }

    #[inline(always)]
    fn permutation(_: Avx2, sources: &[u32]) -> __m256i {
        // SAFETY: the token proves AVX2, and the slice was cut to the 32 bytes that are read.
        unsafe { _mm256_loadu_si256(sources[..8].as_ptr().cast()) }
    }

    #[inline(always)]
    fn permute(self, sources: __m256i) -> Self {
        // SAFETY: the vector's token proves AVX2.
        unsafe { _mm256_permutevar8x32_ps(self.into(), sources) }.simd_into(self.simd)
    }

    /// 24 shuffles, where interleaving across the two halves of a register would take 48.
    #[inline(always)]
    fn transpose(rows: &mut [Self]) {
        let (simd, rows) = (rows[0].simd, &mut rows[..8]);
        // SAFETY: the vectors' token proves AVX2.
        unsafe {
            let mut quads = [[_mm256_setzero_ps(); 4]; 2];
            for (quad, four) in quads.iter_mut().zip(rows.chunks_exact(4)) {
                let [a, b, c, d] = [
                    four[0].into(),
                    four[1].into(),
                    four[2].into(),
                    four[3].into(),
                ];
                let (low_ab, low_cd) = (_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d));
                let (high_ab, high_cd) = (_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d));
                *quad = [
                    _mm256_shuffle_ps::<0x44>(low_ab, low_cd),
                    _mm256_shuffle_ps::<0xee>(low_ab, low_cd),
                    _mm256_shuffle_ps::<0x44>(high_ab, high_cd),
                    _mm256_shuffle_ps::<0xee>(high_ab, high_cd),
                ];
            }
            for i in 0..4 {
                rows[i] = _mm256_permute2f128_ps::<0x20>(quads[0][i], quads[1][i]).simd_into(simd);
                rows[i + 4] =
                    _mm256_permute2f128_ps::<0x31>(quads[0][i], quads[1][i]).simd_into(simd);
            }
        }
    }

    #[inline(always)]
    unsafe fn load_transposed(simd: Avx2, from: *const f32, stride: usize, columns: &mut [Self]) {
        // SAFETY: the token proves the instructions, and the caller vouches for the square.
        wrap(simd, unsafe { x86_squares::f32x8(from, stride) }, columns);
    }
}

impl Vector<Avx2> for f64x4<Avx2> {
    type Lanes = __m256i;
    type Permutation = __m256i;

    #[inline(always)]
    fn lanes(_: Avx2, bits: u32) -> __m256i {
        // SAFETY: the token proves AVX2.
        unsafe {
            _mm256_sllv_epi64(
                _mm256_set1_epi64x(bits.into()),
                _mm256_setr_epi64x(63, 62, 61, 60),
            )
        }
    }

    #[inline(always)]
    unsafe fn load_lanes(simd: Avx2, from: *const f64, lanes: __m256i) -> Self {
        // SAFETY: the token proves AVX2, and the caller vouches for the lanes.
        unsafe { _mm256_maskload_pd(from, lanes) }.simd_into(simd)
    }

    #[inline(always)]
    unsafe fn store_lanes(self, to: *mut f64, lanes: __m256i) {
        // SAFETY: the vector's token proves AVX2, and the caller vouches for the lanes.
        unsafe { _mm256_maskstore_pd(to, lanes, self.into()) }
    }

    /// AVX2 permutes only 32-bit lanes by a register, so each source becomes a pair of those.
    #[inline(always)]
    fn permutation(_: Avx2, sources: &[u32]) -> __m256i {
        // SAFETY: the token proves AVX2, and the slice was cut to the 16 bytes that are read.
        unsafe {
            let wide = _mm256_cvtepu32_epi64(_mm_loadu_si128(sources[..4].as_ptr().cast()));
            let twice = _mm256_slli_epi32::<1>(_mm256_shuffle_epi32::<0xa0>(wide));
            _mm256_or_si256(twice, _mm256_set1_epi64x(1 << 32))
        }
    }

    #[inline(always)]
    fn permute(self, halves: __m256i) -> Self {
        // SAFETY: the vector's token proves AVX2.
        unsafe {
            _mm256_castps_pd(_mm256_permutevar8x32_ps(
                _mm256_castpd_ps(self.into()),
                halves,
            ))
        }
        .simd_into(self.simd)
    }

    /// 8 shuffles, where interleaving across the two halves of a register would take 16.
    #[inline(always)]
    fn transpose(rows: &mut [Self]) {
        let simd = rows[0].simd;
        let [a, b, c, d] = [
            rows[0].into(),
            rows[1].into(),
            rows[2].into(),
            rows[3].into(),
        ];
        // SAFETY: the vectors' token proves AVX2.
        unsafe {
            let (even_ab, even_cd) = (_mm256_unpacklo_pd(a, b), _mm256_unpacklo_pd(c, d));
            let (odd_ab, odd_cd) = (_mm256_unpackhi_pd(a, b), _mm256_unpackhi_pd(c, d));
            rows[0] = _mm256_permute2f128_pd::<0x20>(even_ab, even_cd).simd_into(simd);
            rows[1] = _mm256_permute2f128_pd::<0x20>(odd_ab, odd_cd).simd_into(simd);
            rows[2] = _mm256_permute2f128_pd::<0x31>(even_ab, even_cd).simd_into(simd);
            rows[3] = _mm256_permute2f128_pd::<0x31>(odd_ab, odd_cd).simd_into(simd);
        }
    }

    #[inline(always)]
    unsafe fn load_transposed(simd: Avx2, from: *const f64, stride: usize, columns: &mut [Self]) {
        // SAFETY: the token proves the instructions, and the caller vouches for the square.
        wrap(simd, unsafe { x86_squares::f64x4(from, stride) }, columns);
    }
}

#[inline(always)]
fn wrap<S: Isa, R: SimdInto<V, S>, V, const N: usize>(
    simd: S,
    registers: [R; N],
    vectors: &mut [V],
) {
    for (vector, register) in vectors[..N].iter_mut().zip(registers) {
        *vector = register.simd_into(simd);
    }
}
