//! The two floating-point types, and their correctly rounded operations.
//!
//! Rounding to nearest uses the CPU; the other modes use software.

use rustc_apfloat::{Float as _, Round, ieee};

use crate::syntax::Type;

pub(super) const ROUNDINGS: [(&str, Round); 4] = [
    ("rn", Round::NearestTiesToEven),
    ("rz", Round::TowardZero),
    ("rm", Round::TowardNegative),
    ("rp", Round::TowardPositive),
];

pub(super) trait Real: num_traits::Float + Into<f64> + Send + Sync + 'static {
    type Soft: rustc_apfloat::Float;
    const TYPE: Type;
    fn read(bits: u64) -> Self;
    /// The bits of a result.
    fn bits(self) -> u64;
    fn nearest(value: f64) -> Self;

    fn flushed(self, flush: bool) -> Self {
        if flush && self.is_subnormal() {
            Self::zero().copysign(self)
        } else {
            self
        }
    }

    /// Clamped to [+0, 1], with NaN as +0.
    fn saturated(self, saturate: bool) -> Self {
        match saturate {
            true if self > Self::zero() => self.min(Self::one()),
            true => Self::zero(),
            false => self,
        }
    }
}

impl Real for f32 {
    type Soft = ieee::Single;
    const TYPE: Type = Type::F32;

    #[inline(always)]
    fn read(bits: u64) -> Self {
        Self::from_bits(bits as u32)
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        // A GPU's single-precision arithmetic keeps no NaN payload.
        u64::from(if self.is_nan() {
            0x7fff_ffff
        } else {
            self.to_bits()
        })
    }

    fn nearest(value: f64) -> Self {
        value as Self
    }
}

impl Real for f64 {
    type Soft = ieee::Double;
    const TYPE: Type = Type::F64;

    #[inline(always)]
    fn read(bits: u64) -> Self {
        Self::from_bits(bits)
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        self.to_bits()
    }

    fn nearest(value: f64) -> Self {
        value
    }
}

/// The operations that IEEE 754 rounds correctly.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Exact {
    Add,
    Sub,
    Mul,
    Fma,
    Div,
    Rcp,
    Sqrt,
}

impl Exact {
    pub fn apply<T: Real>(self, round: Round, [a, b, c]: [T; 3]) -> T {
        if round == Round::NearestTiesToEven {
            return match self {
                Self::Add => a + b,
                Self::Sub => a - b,
                Self::Mul => a * b,
                Self::Fma => a.mul_add(b, c),
                Self::Div => a / b,
                Self::Rcp => a.recip(),
                Self::Sqrt => a.sqrt(),
            };
        }
        let [x, y, z, one] = [a, b, c, T::one()].map(|v| T::Soft::from_bits(v.bits().into()));
        let result = match self {
            Self::Add => x.add_r(y, round),
            Self::Sub => x.sub_r(y, round),
            Self::Mul => x.mul_r(y, round),
            Self::Fma => x.mul_add_r(y, z, round),
            Self::Div => x.div_r(y, round),
            Self::Rcp => one.div_r(x, round),
            Self::Sqrt => return directed_sqrt(a, round == Round::TowardPositive),
        };
        T::read(result.value.to_bits() as u64)
    }
}

fn directed_sqrt<T: Real>(a: T, upward: bool) -> T {
    let root = a.sqrt();
    if !root.is_normal() {
        return root;
    }
    // Scaling keeps the residual from underflowing, so that its sign is right.
    let scale = if a < T::one() {
        T::epsilon().powi(-2)
    } else {
        T::one()
    };
    let excess = (root * scale).mul_add(root * scale, -(a * scale * scale));
    match upward {
        true if excess < T::zero() => T::read(root.bits() + 1),
        false if excess > T::zero() => T::read(root.bits() - 1),
        _ => root,
    }
}
