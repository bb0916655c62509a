//! Traced integers.

use std::fmt;
use std::ops::{
    Add, AddAssign, BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Div, DivAssign,
    Mul, MulAssign, Not, Rem, RemAssign, Shl, ShlAssign, Shr, ShrAssign, Sub, SubAssign,
};

use super::array::{Array, NodeMatrix};
use super::builder::Zeros;
use super::{Mask, Mat, Tracer};
use crate::fused::ir::{Kind, Op, Place, Type};

/// A `u32` in one problem: an index, a count or a status.
///
/// It has the operators of `u32`, and they wrap: a shift's distance is taken modulo 32. `x / 0` is
/// `u32::MAX`, and `x % 0` is `x`.
#[derive(Clone, Copy)]
pub struct Int<'k>(pub(in crate::fused) Array<'k>);

/// An [`Int`], or a `u32` that stands for a constant one.
#[diagnostic::on_unimplemented(
    message = "a kernel's integers are `Int`s and `u32` constants, not `{Self}`",
    note = "convert a `usize` with `as u32`, and a `Mat` with `to_int()`"
)]
pub trait IntoInt<'k>: Copy {
    #[doc(hidden)]
    fn into_int(self, k: &'k Tracer) -> Int<'k>;
}

impl<'k> IntoInt<'k> for Int<'k> {
    fn into_int(self, _: &'k Tracer) -> Self {
        self
    }
}

impl<'k> IntoInt<'k> for u32 {
    #[track_caller]
    fn into_int(self, k: &'k Tracer) -> Int<'k> {
        k.int(self)
    }
}

impl Tracer {
    /// A constant integer.
    #[track_caller]
    pub fn int(&self, value: u32) -> Int<'_> {
        Int(self.filled([1, 1], Type::Int, value.into()))
    }

    /// The problem's position in its batch, from 0.
    #[track_caller]
    pub fn problem(&self) -> Int<'_> {
        let [problem] = self.shared("problem", &[], || {
            [self.array(|recording| {
                let builder = &mut recording.builder;
                let id = builder.fresh(Kind::Problem, Type::Int, Place::default());
                builder.end_statement([1, 1]);
                Ok(NodeMatrix::scalar(id))
            })]
        });
        Int(problem)
    }
}

impl<'k> Int<'k> {
    #[track_caller]
    pub(in crate::fused) fn with(self, op: Op, other: impl IntoInt<'k>) -> Array<'k> {
        let other = other.into_int(self.0.tracer());
        Array::map(op, Zeros::Ordinary, [self.0, other.0])
    }

    /// The nearest number of the kernel's element type, as a 1x1.
    #[track_caller]
    pub fn to_real(self) -> Mat<'k> {
        Mat(Array::map(Op::ToReal, Zeros::Ordinary, [self.0]))
    }

    /// Whether `self < other`.
    #[track_caller]
    pub fn lt(self, other: impl IntoInt<'k>) -> Mask<'k> {
        Mask(self.with(Op::IntLt, other))
    }

    /// Whether `self <= other`.
    #[track_caller]
    pub fn le(self, other: impl IntoInt<'k>) -> Mask<'k> {
        !self.gt(other)
    }

    /// Whether `self > other`.
    #[track_caller]
    pub fn gt(self, other: impl IntoInt<'k>) -> Mask<'k> {
        other.into_int(self.0.tracer()).lt(self)
    }

    /// Whether `self >= other`.
    #[track_caller]
    pub fn ge(self, other: impl IntoInt<'k>) -> Mask<'k> {
        !self.lt(other)
    }

    /// Whether `self == other`.
    #[track_caller]
    pub fn eq(self, other: impl IntoInt<'k>) -> Mask<'k> {
        Mask(self.with(Op::IntEq, other))
    }

    /// Whether `self != other`.
    #[track_caller]
    pub fn ne(self, other: impl IntoInt<'k>) -> Mask<'k> {
        !self.eq(other)
    }

    /// The lesser of the two.
    #[track_caller]
    pub fn min(self, other: impl IntoInt<'k>) -> Self {
        let other = other.into_int(self.0.tracer());
        self.lt(other).choose(self, other)
    }

    /// The greater of the two.
    #[track_caller]
    pub fn max(self, other: impl IntoInt<'k>) -> Self {
        let other = other.into_int(self.0.tracer());
        self.lt(other).choose(other, self)
    }
}

macro_rules! operators {
    ($($trait:ident::$method:ident, $assign_trait:ident::$assign:ident = |$a:ident, $b:ident| $value:expr;)+) => {$(
        impl<'k> $trait for Int<'k> {
            type Output = Self;

            #[track_caller]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                Self($value)
            }
        }

        impl $trait<u32> for Int<'_> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: u32) -> Self {
                self.$method(self.0.tracer().int(other))
            }
        }

        impl<'k> $trait<Int<'k>> for u32 {
            type Output = Int<'k>;

            #[track_caller]
            fn $method(self, other: Int<'k>) -> Int<'k> {
                other.0.tracer().int(self).$method(other)
            }
        }

        impl<'k, I: IntoInt<'k>> $assign_trait<I> for Int<'k> {
            #[track_caller]
            fn $assign(&mut self, other: I) {
                *self = self.$method(other.into_int(self.0.tracer()));
            }
        }
    )+};
}

operators! {
    Add::add, AddAssign::add_assign = |a, b| a.with(Op::IntAdd, b);
    Sub::sub, SubAssign::sub_assign = |a, b| a.with(Op::IntSub, b);
    Mul::mul, MulAssign::mul_assign = |a, b| a.with(Op::IntMul, b);
    Div::div, DivAssign::div_assign = |a, b| a.with(Op::IntDiv, b);
    Rem::rem, RemAssign::rem_assign = |a, b| a.with(Op::IntSub, a.div(b).mul(b));
    BitAnd::bitand, BitAndAssign::bitand_assign = |a, b| a.with(Op::And, b);
    BitOr::bitor, BitOrAssign::bitor_assign = |a, b| a.with(Op::Or, b);
    BitXor::bitxor, BitXorAssign::bitxor_assign = |a, b| a.with(Op::Xor, b);
    Shl::shl, ShlAssign::shl_assign = |a, b| a.with(Op::Shl, b);
    Shr::shr, ShrAssign::shr_assign = |a, b| a.with(Op::Shr, b);
}

impl Not for Int<'_> {
    type Output = Self;

    #[track_caller]
    fn not(self) -> Self {
        self ^ u32::MAX
    }
}

impl fmt::Debug for Int<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Int")
    }
}
