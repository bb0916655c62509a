//! A move, as four nested loops.

use glass_core::backend::RawBatch;

pub const MOST_LANES: usize = 16;

/// The counts without the members that a stride of 0 repeats.
#[inline(always)]
pub fn distinct<T>(batch: &RawBatch<T>) -> [usize; 2] {
    [0, 1].map(|axis| match batch.strides[axis] {
        0 => 1,
        _ => batch.counts[axis],
    })
}

/// What happens to each pair of elements.
#[derive(Clone, Copy)]
pub enum Way<T> {
    Pack,
    Unpack,
    /// `strided = fma(alpha, packed, beta * strided)`.
    Update {
        alpha: T,
        beta: T,
    },
}

/// A count, and the strides in the strided batch and in the packed one.
#[derive(Clone, Copy)]
pub struct Axis {
    pub count: usize,
    pub strides: [isize; 2],
}

/// The loops of a move, innermost first. They follow the strided batch through memory.
#[derive(Clone, Copy)]
pub struct Walk(pub [Axis; 4]);

impl Walk {
    pub const UNUSED: Axis = Axis {
        count: 1,
        strides: [0; 2],
    };

    #[inline]
    pub fn new<T>(strided: &RawBatch<T>, packed: &RawBatch<T>) -> Self {
        let (from, to, [outer, inner]) = (&strided.first, &packed.first, distinct(strided));
        let axes = [
            (from.rows, from.row_stride, to.row_stride),
            (from.cols, from.col_stride, to.col_stride),
            (inner, strided.strides[1], packed.strides[1]),
            (outer, strided.strides[0], packed.strides[0]),
        ];
        let (mut sorted, mut used) = ([Self::UNUSED; 4], 0);
        for (count, from, to) in axes.into_iter().filter(|axis| axis.0 > 1) {
            let (strides, mut place) = ([from as isize, to as isize], used);
            while place > 0 && sorted[place - 1].strides[0].abs() > strides[0].abs() {
                sorted[place] = sorted[place - 1];
                place -= 1;
            }
            (sorted[place], used) = (Axis { count, strides }, used + 1);
        }
        // An axis that carries on where the one before it ends only makes that one longer.
        let (mut walk, mut last) = ([sorted[0], Self::UNUSED, Self::UNUSED, Self::UNUSED], 0);
        for axis in sorted.into_iter().take(used).skip(1) {
            let Axis { count, strides } = walk[last];
            if axis.strides == strides.map(|stride| stride.wrapping_mul(count as isize)) {
                walk[last].count *= axis.count;
            } else {
                last += 1;
                walk[last] = axis;
            }
        }
        Self(walk)
    }
}

#[inline(always)]
pub fn moved<T>(pair: [*mut T; 2], axis: &Axis, places: usize) -> [*mut T; 2] {
    let offset = |side: usize| axis.strides[side].wrapping_mul(places as isize);
    [
        pair[0].wrapping_offset(offset(0)),
        pair[1].wrapping_offset(offset(1)),
    ]
}

#[inline(always)]
pub fn places<T>(start: [*mut T; 2], axis: &Axis) -> impl Iterator<Item = [*mut T; 2]> {
    (0..axis.count).map(move |place| moved(start, axis, place))
}
