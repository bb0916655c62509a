//! Seeded random operands.

use crate::TestScalar;

/// What a vector or a matrix is filled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Values {
    /// Uniform in (-1, 1), with full mantissas, so that any change of order changes bits.
    Uniform,
    /// Magnitudes from 2^-20 to 2^20.
    Wide,
    /// Zeros of both signs, ones, and numbers whose products are subnormal or round to -0.
    Tiny,
    /// Uniform, with now and then a NaN, an infinity, a huge value or a zero.
    Special,
}

/// SplitMix64: operands are too long to draw through proptest one element at a time.
pub struct Rng(pub u64);

impl Rng {
    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// A number below `limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }

    /// `len` values of one kind.
    pub fn fill<T: TestScalar>(&mut self, len: usize, values: Values) -> Vec<T> {
        (0..len).map(|_| self.value(len, values)).collect()
    }

    fn value<T: TestScalar>(&mut self, len: usize, values: Values) -> T {
        let uniform = T::of(self.bits() as i64 as f64 / 2f64.powi(63));
        let tiny = T::min_positive_value();
        match values {
            Values::Wide => uniform * T::of(2f64.powi(self.below(41) as i32 - 20)),
            Values::Tiny => {
                let scales = [T::zero(), tiny, tiny, tiny.sqrt(), tiny.sqrt()];
                scales
                    .get(self.below(6))
                    .map_or(uniform.signum(), |&scale| uniform * scale)
            }
            Values::Special if self.below(len) < 2 => {
                uniform * [T::nan(), T::infinity(), T::max_value(), T::zero()][self.below(4)]
            }
            Values::Uniform | Values::Special => uniform,
        }
    }
}
