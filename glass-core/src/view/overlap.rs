//! The overlap test for views whose axes interleave. Two indices share an offset exactly when `Σ
//! steps[axis] * stride[axis] = 0` has a solution that is not all zeros, with `|steps[axis]| <
//! count[axis]`.
//!
//! For each choice of steps along the shorter axes, the two longest are solved as a linear
//! Diophantine equation. So the work is constant for a matrix, and at most the square root of the
//! element count for a batch.

use std::cmp::Reverse;

/// A bound on the search. Only a view of over 2^40 elements could need more.
const MOST_TRIALS: i128 = 1 << 22;

/// Whether two indices share an offset. Each axis is a count and a stride. None is empty, and their
/// span fits a `usize`. A view that would take too long to decide counts as overlapping.
#[inline(never)]
pub fn repeats(axes: &mut [(usize, usize)]) -> bool {
    if axes.iter().any(|&(count, stride)| count > 1 && stride == 0) {
        return true;
    }
    axes.sort_unstable_by_key(|&(count, stride)| (count == 1, stride));
    // Outer axes whose strides clear the whole span of the inner ones cannot be part of a
    // collision.
    let (mut span, mut interleaved) = (1, 0);
    for (place, &(count, stride)) in axes.iter().enumerate() {
        if count > 1 && stride < span {
            interleaved = place + 1;
        }
        span += stride * (count - 1);
    }
    let axes = &mut axes[..interleaved];
    axes.sort_unstable_by_key(|&(count, _)| Reverse(count));
    let mut steps = axes.iter().map(|&(count, stride)| Steps {
        most: count as i128 - 1,
        stride: stride as i128,
    });
    let (Some(first), Some(second)) = (steps.next(), steps.next()) else {
        return false;
    };
    let pair = Pair::new(first, second);
    let [third, fourth] = [(); 2].map(|()| steps.next().unwrap_or(Steps { most: 0, stride: 0 }));
    debug_assert!(steps.next().is_none());
    if pair.cancels_itself() || (2 * third.most + 1) * (fourth.most + 1) > MOST_TRIALS {
        return true;
    }
    // A solution stays one when negated, so only half of the choices are tried.
    (0..=fourth.most).any(|outer| {
        let least = if outer == 0 { 1 } else { -third.most };
        (least..=third.most).any(|inner| pair.reaches(outer * fourth.stride + inner * third.stride))
    })
}

/// Up to `most` strides, in either direction.
#[derive(Clone, Copy)]
struct Steps {
    most: i128,
    stride: i128,
}

/// Two axes, with their strides in units of their greatest common divisor.
struct Pair {
    first: Steps,
    second: Steps,
    unit: i128,
    /// The modular inverse of the first stride, modulo the second.
    inverse: i128,
}

impl Pair {
    fn new(mut first: Steps, mut second: Steps) -> Self {
        // The extended Euclidean algorithm: `unit ≡ factor * first.stride`, modulo the second
        // stride.
        let ([mut unit, mut factor], [mut next, mut next_factor]) =
            ([first.stride, 1], [second.stride, 0]);
        while next != 0 {
            let times = unit / next;
            (unit, next) = (next, unit - times * next);
            (factor, next_factor) = (next_factor, factor - times * next_factor);
        }
        first.stride /= unit;
        second.stride /= unit;
        Self {
            first,
            second,
            unit,
            inverse: factor.rem_euclid(second.stride),
        }
    }

    /// Whether the two axes collide with no help from any other.
    fn cancels_itself(&self) -> bool {
        self.second.stride <= self.first.most && self.first.stride <= self.second.most
    }

    /// Whether some steps along the two add up to `offset`.
    fn reaches(&self, offset: i128) -> bool {
        let Self { first, second, .. } = self;
        if offset % self.unit != 0 {
            return false;
        }
        let (offset, reach) = (offset / self.unit, second.most * second.stride);
        // The range of steps along the first axis for which the second can cover the remaining
        // distance.
        let least = (-(reach - offset).div_euclid(first.stride)).max(-first.most);
        let most = (reach + offset).div_euclid(first.stride).min(first.most);
        // That distance must also be a multiple of the second stride, which fixes the steps modulo
        // it.
        let product = offset.rem_euclid(second.stride) as u128 * self.inverse as u128;
        let residue = (product % second.stride as u128) as i128;
        least + (residue - least).rem_euclid(second.stride) <= most
    }
}
