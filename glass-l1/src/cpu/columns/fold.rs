//! Reductions whose lanes end as results of their own, so that a register can hold several columns.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Vector};

use crate::cpu::sums::{ScaledSquare, Term, Total};
use crate::kinds::End;
use crate::order::Rescaling;

/// A value in each lane, and its position if the reduction keeps one. All zeros stand for no elements.
pub type State<V> = [V; 2];

pub trait Fold<T: Element, const N: usize>: Copy + Sync {
    /// How much of a [`State`] it uses.
    const PLANES: usize = 1;
    /// Whether the result depends on which lane an element goes to.
    const ORDERED: bool = false;

    /// An element that changes no result, bar the sign of a zero sum. `None` stands for +0.
    fn padding(self) -> Option<T>;

    /// A lane's positions rise.
    fn take<S: Isa, V: Vector<S, Element = T>>(
        self,
        state: State<V>,
        inputs: [V; N],
        positions: V,
    ) -> State<V>;

    fn join<S: Isa, V: Vector<S, Element = T>>(a: State<V>, b: State<V>) -> State<V>;

    fn finish<S: Isa, V: Vector<S, Element = T>>(self, state: State<V>) -> V;
}

/// The element whose bits are a position, which is below 2^32.
#[inline(always)]
pub fn from_position<T: Element>(position: usize) -> T {
    match T::IS_F64 {
        true => bytemuck::cast(position as u64),
        false => bytemuck::cast(position as u32),
    }
}

impl<T: Element, F: Term<T, N>, const N: usize> Fold<T, N> for Total<F> {
    const ORDERED: bool = true;

    #[inline(always)]
    fn padding(self) -> Option<T> {
        None
    }

    #[inline(always)]
    fn take<S: Isa, V: Vector<S, Element = T>>(self, sum: State<V>, x: [V; N], _: V) -> State<V> {
        [self.0.add_to(sum[0], x); 2]
    }

    #[inline(always)]
    fn join<S: Isa, V: Vector<S, Element = T>>(a: State<V>, b: State<V>) -> State<V> {
        [a[0] + b[0]; 2]
    }

    #[inline(always)]
    fn finish<S: Isa, V: Vector<S, Element = T>>(self, sum: State<V>) -> V {
        sum[0] + T::zero()
    }
}

/// An order of floats as one of unsigned integers. The worst infinity is 0, and every NaN is above
/// the best one.
#[derive(Clone, Copy)]
pub struct Ranks<T> {
    /// Each element is XORed with this: -0 to find the least, which then ranks highest, and +0 to find the greatest.
    flip: T,
}

impl<T: Element> Ranks<T> {
    pub fn new(end: End) -> Self {
        let flip = match end {
            End::Least => T::neg_zero(),
            End::Greatest => T::zero(),
        };
        Self { flip }
    }

    #[inline(always)]
    fn worst(self) -> T {
        T::infinity().copysign(-self.flip)
    }

    /// The bits of the sign, of the fraction, and of the flip.
    #[inline(always)]
    fn masks<S: Isa, V: Vector<S, Element = T>>(self, simd: S) -> [V::Bits; 3] {
        [
            V::splat(simd, T::neg_zero()).to_bits(),
            !V::splat(simd, T::neg_infinity()).to_bits(),
            V::splat(simd, self.flip).to_bits(),
        ]
    }

    /// The subtraction wraps the negative NaNs round to the top.
    #[inline(always)]
    fn rank<S: Isa, V: Vector<S, Element = T>>(self, x: V) -> V::Bits {
        let [sign, fraction, flip] = self.masks::<S, V>(x.token());
        let bits = x.to_bits() ^ flip;
        (bits ^ (spread_sign::<S, V>(bits) | sign)) - fraction
    }
}

#[inline(always)]
fn spread_sign<S: Isa, V: Vector<S>>(bits: V::Bits) -> V::Bits {
    let top = 8 * size_of::<V::Element>() as u32 - 1;
    (bits.cast_signed() >> top).cast_unsigned()
}

/// The element of the highest rank.
#[derive(Clone, Copy)]
pub struct Best<T>(pub Ranks<T>);

impl<T: Element> Fold<T, 1> for Best<T> {
    #[inline(always)]
    fn padding(self) -> Option<T> {
        Some(self.0.worst())
    }

    #[inline(always)]
    fn take<S: Isa, V: Vector<S, Element = T>>(self, best: State<V>, x: [V; 1], _: V) -> State<V> {
        Self::join(best, [V::from_bits(self.0.rank(x[0])); 2])
    }

    #[inline(always)]
    fn join<S: Isa, V: Vector<S, Element = T>>(a: State<V>, b: State<V>) -> State<V> {
        [V::from_bits(a[0].to_bits().max(b[0].to_bits())); 2]
    }

    #[inline(always)]
    fn finish<S: Isa, V: Vector<S, Element = T>>(self, [best, _]: State<V>) -> V {
        let [sign, fraction, flip] = self.0.masks::<S, V>(best.token());
        let bits = best.to_bits() + fraction;
        V::from_bits(bits ^ (spread_sign::<S, V>(!bits) | sign) ^ flip)
    }
}

/// The first position of the highest rank. The empty state names position 0, which can win only if
/// every element has the lowest rank, and then it is right.
#[derive(Clone, Copy)]
pub struct FirstBest<T>(pub Ranks<T>);

impl<T: Element> Fold<T, 1> for FirstBest<T> {
    const PLANES: usize = 2;

    #[inline(always)]
    fn padding(self) -> Option<T> {
        Some(self.0.worst())
    }

    #[inline(always)]
    fn take<S: Isa, V: Vector<S, Element = T>>(self, old: State<V>, x: [V; 1], at: V) -> State<V> {
        // All NaNs rank alike, just above the best infinity, so that the first one wins.
        let one = V::splat(at.token(), from_position(1)).to_bits();
        let nan = self.0.rank(V::splat(at.token(), -self.0.worst())) + one;
        let (rank, best) = (self.0.rank(x[0]).min(nan), old[0].to_bits());
        [
            V::from_bits(rank.max(best)),
            rank.simd_gt(best).select(at, old[1]),
        ]
    }

    #[inline(always)]
    fn join<S: Isa, V: Vector<S, Element = T>>(a: State<V>, b: State<V>) -> State<V> {
        let (a_rank, b_rank) = (a[0].to_bits(), b[0].to_bits());
        let earlier = V::from_bits(a[1].to_bits().min(b[1].to_bits()));
        let higher = a_rank.simd_gt(b_rank).select(a[1], b[1]);
        [
            V::from_bits(a_rank.max(b_rank)),
            a_rank.simd_eq(b_rank).select(earlier, higher),
        ]
    }

    #[inline(always)]
    fn finish<S: Isa, V: Vector<S, Element = T>>(self, [_, positions]: State<V>) -> V {
        positions
    }
}

/// The norm with every element scaled. Unscaled, a sum that is out of range gives minus the scale that it needs.
#[derive(Clone, Copy)]
pub struct Norm<T>(pub T);

impl<T: Element + Rescaling> Fold<T, 1> for Norm<T> {
    const ORDERED: bool = true;

    #[inline(always)]
    fn padding(self) -> Option<T> {
        None
    }

    #[inline(always)]
    fn take<S: Isa, V: Vector<S, Element = T>>(self, sum: State<V>, x: [V; 1], _: V) -> State<V> {
        [ScaledSquare(self.0).add_to(sum[0], x); 2]
    }

    #[inline(always)]
    fn join<S: Isa, V: Vector<S, Element = T>>(a: State<V>, b: State<V>) -> State<V> {
        [a[0] + b[0]; 2]
    }

    #[inline(always)]
    fn finish<S: Isa, V: Vector<S, Element = T>>(self, [squares, _]: State<V>) -> V {
        let (norms, simd) = (squares.sqrt(), squares.token());
        if self.0 != T::one() {
            return norms / self.0;
        }
        let is_tiny = squares.simd_lt(V::splat(simd, T::LEAST_SQUARES));
        let norms = is_tiny.select(V::splat(simd, -T::FACTOR), norms);
        let is_huge = squares.simd_eq(V::splat(simd, T::infinity()));
        is_huge.select(V::splat(simd, -T::FACTOR.recip()), norms)
    }
}
