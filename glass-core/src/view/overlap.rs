//! Whether axes that interleave give two indices one offset: whether some steps along them, not all
//! zero, cancel out.
//!
//! The two longest axes are solved as an equation, for each choice of steps along the others. So the
//! work is constant for a matrix, and at most the square root of the element count for a batch.

use std::cmp::Reverse;

/// No memory is large enough to need more: it would hold over 2^40 elements.
const MOST_TRIALS: i128 = 1 << 22;

/// Each axis is a count and a stride. None is empty, and their span fits a `usize`. A view that
/// would take too long to clear counts as overlapping.
#[inline(never)]
pub fn repeats(axes: &mut [(usize, usize)]) -> bool {
    if axes.iter().any(|&(count, stride)| count > 1 && stride == 0) {
        return true;
    }
    axes.sort_unstable_by_key(|&(count, stride)| (count == 1, stride));
    // An axis that steps past all of the lesser ones takes no part in a collision.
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
    // Steps that cancel still do with every sign changed, so half of them need no trial.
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
    /// Of the first stride, modulo the second.
    inverse: i128,
}

impl Pair {
    fn new(mut first: Steps, mut second: Steps) -> Self {
        // Euclid's algorithm. Each remainder is its factor times the first stride, modulo the second.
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
        // The steps along the first that leave the rest within the second's reach,
        let least = (-(reach - offset).div_euclid(first.stride)).max(-first.most);
        let most = (reach + offset).div_euclid(first.stride).min(first.most);
        // and those that leave a multiple of its stride.
        let product = offset.rem_euclid(second.stride) as u128 * self.inverse as u128;
        let residue = (product % second.stride as u128) as i128;
        least + (residue - least).rem_euclid(second.stride) <= most
    }
}
