//! The primitives: one table of their types and their meaning.
//!
//! Constant folding and the CPU's interpreter both run this table. A GPU has a PTX template for each row, in `gpu/templates.rs`.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use bytemuck::Pod;
use glass_core::backend::simd::Element;
use glass_core::backend::software_fma;

/// What a scalar in a program is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    /// The kernel's `T`.
    Real,
    /// A `u32`.
    Int,
    /// True or false.
    Mask,
}

/// `f32` or `f64`, with what the table needs to compute in it.
pub trait Real: Element {
    /// An integer of the same width, which holds a scalar of any [`Type`]: a real's bits, a zero-extended
    /// `u32`, or a mask of all ones or all zeros.
    type Word: Pod
        + Eq
        + Into<u64>
        + From<u32>
        + Not<Output = Self::Word>
        + BitAnd<Output = Self::Word>
        + BitOr<Output = Self::Word>
        + BitXor<Output = Self::Word>;
    /// The words in 64 bytes.
    type Line: Pod + AsRef<[Self::Word]> + AsMut<[Self::Word]>;

    /// The low bits of `bits`.
    fn word(bits: u64) -> Self::Word;
    fn of_int(int: u32) -> Self;
    fn as_int(self) -> u32;
}

macro_rules! reals {
    ($($real:ty: [$word:ty; $len:literal]),+) => {$(
        impl Real for $real {
            type Word = $word;
            type Line = [$word; $len];

            #[inline(always)]
            fn word(bits: u64) -> $word {
                bits as $word
            }

            #[inline(always)]
            fn of_int(int: u32) -> Self {
                int as Self
            }

            #[inline(always)]
            fn as_int(self) -> u32 {
                self as u32
            }
        }
    )+};
}
reals!(f32: [u32; 16], f64: [u64; 8]);

/// Receives one primitive's function as a closure, so that it is inlined into the visitor's loop.
pub trait Visitor<W> {
    type Output;
    fn visit<const ARITY: usize>(self, function: impl Fn([W; ARITY]) -> W) -> Self::Output;
}

/// Converts between a word and the Rust value that a row of the table computes with.
#[rustfmt::skip]
macro_rules! convert {
    (from Real $word:expr) => { bytemuck::cast::<T::Word, T>($word) };
    (from Int $word:expr) => { Into::<u64>::into($word) as u32 };
    (from $bits:ident $word:expr) => { $word };
    (to Real $value:expr) => { bytemuck::cast::<T, T::Word>($value) };
    (to Int $value:expr) => { T::Word::from($value) };
    (to Test $value:expr) => { if $value { !T::Word::from(0) } else { T::Word::from(0) } };
    (to $bits:ident $value:expr) => { $value };
    (type Real) => { Some(Type::Real) };
    (type RealBits) => { Some(Type::Real) };
    (type Int) => { Some(Type::Int) };
    (type Any) => { None };
    (type $mask:ident) => { Some(Type::Mask) };
}

macro_rules! primitives {
    (with $fma:ident; $($(#[$doc:meta])* $name:ident($($arg:ident: $from:ident),+) -> $to:ident = $value:expr;)+) => {
        /// An operation on up to three scalars. Each has one exactly defined result, but for a NaN's payload.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $($(#[$doc])* $name),+
        }

        impl Op {
            pub fn arity(self) -> usize {
                match self {
                    $(Self::$name => [$(stringify!($arg)),+].len()),+
                }
            }

            /// `None` stands for the type of the last argument.
            pub fn result(self) -> Option<Type> {
                match self {
                    $(Self::$name => convert!(type $to)),+
                }
            }

            /// `fma` is the multiply-add of the caller's instruction set.
            #[inline(always)]
            pub fn dispatch<T: Real, V: Visitor<T::Word>>(
                self,
                $fma: impl Fn(T, T, T) -> T,
                visitor: V,
            ) -> V::Output {
                match self {
                    $(Self::$name => visitor.visit(
                        #[inline(always)]
                        |[$($arg),+]| {
                            $(let $arg = convert!(from $from $arg);)+
                            convert!(to $to $value)
                        },
                    )),+
                }
            }
        }
    };
}

primitives! {
    with fma;

    Add(a: Real, b: Real) -> Real = a + b;
    Sub(a: Real, b: Real) -> Real = a - b;
    Mul(a: Real, b: Real) -> Real = a * b;
    Div(a: Real, b: Real) -> Real = a / b;
    /// `a * b + c`, rounded once.
    Fma(a: Real, b: Real, c: Real) -> Real = fma(a, b, c);
    /// `c - a * b`, rounded once.
    Fnma(a: Real, b: Real, c: Real) -> Real = fma(-a, b, c);
    Neg(a: Real) -> Real = -a;
    Abs(a: Real) -> Real = a.abs();
    Sqrt(a: Real) -> Real = a.sqrt();
    Floor(a: Real) -> Real = a.floor();
    /// NaN if either is, and -0 is below +0.
    Min(a: RealBits, b: RealBits) -> RealBits = minimum::<T>(a, b);
    Max(a: RealBits, b: RealBits) -> RealBits = minimum::<T>(a ^ sign::<T>(), b ^ sign::<T>()) ^ sign::<T>();
    /// `a` with the sign of `b`.
    CopySign(a: RealBits, b: RealBits) -> RealBits = (a & !sign::<T>()) | (b & sign::<T>());

    Lt(a: Real, b: Real) -> Test = a < b;
    Le(a: Real, b: Real) -> Test = a <= b;
    Eq(a: Real, b: Real) -> Test = a == b;
    /// True if either is NaN.
    Ne(a: Real, b: Real) -> Test = a != b;
    IntLt(a: Int, b: Int) -> Test = a < b;
    IntEq(a: Int, b: Int) -> Test = a == b;
    MaskAnd(a: Mask, b: Mask) -> Mask = a & b;
    MaskOr(a: Mask, b: Mask) -> Mask = a | b;
    MaskXor(a: Mask, b: Mask) -> Mask = a ^ b;
    Select(mask: Mask, yes: Any, no: Any) -> Any = (mask & yes) | (!mask & no);
    Copy(a: Any) -> Any = a;

    IntAdd(a: Int, b: Int) -> Int = a.wrapping_add(b);
    IntSub(a: Int, b: Int) -> Int = a.wrapping_sub(b);
    IntMul(a: Int, b: Int) -> Int = a.wrapping_mul(b);
    /// The high half of the 64-bit product.
    IntMulHigh(a: Int, b: Int) -> Int = ((u64::from(a) * u64::from(b)) >> 32) as u32;
    IntDiv(a: Int, b: Int) -> Int = a.checked_div(b).unwrap_or(u32::MAX);
    And(a: Int, b: Int) -> Int = a & b;
    Or(a: Int, b: Int) -> Int = a | b;
    Xor(a: Int, b: Int) -> Int = a ^ b;
    /// The distance is taken modulo 32.
    Shl(a: Int, b: Int) -> Int = a.wrapping_shl(b);
    Shr(a: Int, b: Int) -> Int = a.wrapping_shr(b);

    /// Rounded to nearest.
    ToReal(a: Int) -> Real = T::of_int(a);
    /// Rounded towards zero and saturated. NaN gives 0.
    ToInt(a: Real) -> Int = a.as_int();
    /// The 32 bits that start with the sign. Those are all of an `f32`'s.
    HighWord(a: RealBits) -> Int = (Into::<u64>::into(a) >> low_bits::<T>()) as u32;
    /// The least significant 32 bits.
    LowWord(a: RealBits) -> Int = Into::<u64>::into(a) as u32;
    /// `a` with its high word replaced.
    WithHighWord(a: RealBits, high: Int) -> RealBits =
        T::word(u64::from(high) << low_bits::<T>()) | (a & T::word((1 << low_bits::<T>()) - 1));
}

#[inline(always)]
fn low_bits<T>() -> usize {
    8 * size_of::<T>() - 32
}

#[inline(always)]
fn sign<T: Real>() -> T::Word {
    T::word(1 << (8 * size_of::<T>() - 1))
}

/// Selects in both orders and ORs the results, so that -0 wins over +0 and a NaN stays a NaN.
#[inline(always)]
fn minimum<T: Real>(a: T::Word, b: T::Word) -> T::Word {
    let lesser = |a, b| match convert!(from Real a) < convert!(from Real b) {
        true => a,
        false => b,
    };
    lesser(a, b) | lesser(b, a)
}

impl Op {
    /// The result for constant arguments.
    pub fn evaluate<T: Real>(self, args: [u64; 3]) -> u64 {
        struct Apply<W>([W; 3]);

        impl<W: Copy> Visitor<W> for Apply<W> {
            type Output = W;

            fn visit<const ARITY: usize>(self, function: impl Fn([W; ARITY]) -> W) -> W {
                function(std::array::from_fn(|i| self.0[i]))
            }
        }
        self.dispatch::<T, _>(software_fma, Apply(args.map(T::word)))
            .into()
    }
}
