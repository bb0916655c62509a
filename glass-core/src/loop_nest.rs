//! A copy or an update of matrices as a nest of loops, and the tiles that both devices cut it into.

use std::array::from_fn;

use crate::view::raw::{RawBatch, RawMat, RawVec};

/// Rows, columns, and a batch's two.
pub const AXES: usize = 4;

/// One loop of a nest.
#[derive(Clone, Copy)]
pub struct Axis<const N: usize> {
    /// Its iterations.
    pub count: usize,
    /// The elements by which each operand advances in one.
    pub strides: [isize; N],
}

/// The corresponding elements of `N` operands. The first is the source and the last is the output.
///
/// The axes are in the order of the output's memory, along which they all run forwards. Those that
/// could be merged have been, and those of one iteration come last.
#[derive(Clone, Copy)]
pub struct LoopNest<T, const N: usize> {
    /// Each operand's element in the first iteration.
    pub first: [*mut T; N],
    /// Innermost first.
    pub axes: [Axis<N>; AXES],
}

// SAFETY: these are plain numbers; whoever dereferences them answers for data races.
unsafe impl<T, const N: usize> Sync for LoopNest<T, N> {}

impl<const N: usize> Axis<N> {
    const ONCE: Self = Self {
        count: 1,
        strides: [0; N],
    };

    /// The operands' addresses in each iteration.
    #[inline(always)]
    pub fn steps<T>(self, first: [*mut T; N]) -> impl Iterator<Item = [*mut T; N]> {
        (0..self.count).map(move |step| advanced(first, self.strides, step))
    }
}

impl<T: Copy, const N: usize> LoopNest<T, N> {
    /// The elements of matrices of one shape, unless there are none.
    pub fn of_matrices(matrices: [RawMat<T>; N]) -> Option<Self> {
        Self::of_members(matrices, [Axis::ONCE; 2])
    }

    /// The same for batches of such matrices, with an outer and an inner axis of members.
    pub fn of_members(matrices: [RawMat<T>; N], [outer, inner]: [Axis<N>; 2]) -> Option<Self> {
        let down = Axis {
            count: matrices[0].rows,
            strides: matrices.map(|x| x.row_stride as isize),
        };
        let across = Axis {
            count: matrices[0].cols,
            strides: matrices.map(|x| x.col_stride as isize),
        };
        let (mut first, mut given) = (matrices.map(|x| x.ptr), [down, across, inner, outer]);
        if given.iter().any(|axis| axis.count == 0) {
            return None;
        }
        for axis in &mut given {
            if axis.count > 1 && axis.strides[N - 1] < 0 {
                first = advanced(first, axis.strides, axis.count - 1);
                axis.strides = axis.strides.map(isize::wrapping_neg);
            }
        }
        given.sort_unstable_by_key(|axis| axis.strides[N - 1]);

        let (mut axes, mut used) = ([Axis::ONCE; AXES], 0);
        for axis in given.into_iter().filter(|axis| axis.count > 1) {
            let whole = |last: &Axis<N>| last.strides.map(|s| s.wrapping_mul(last.count as isize));
            match axes[..used].last_mut() {
                Some(last) if whole(last) == axis.strides => last.count *= axis.count,
                _ => (axes[used], used) = (axis, used + 1),
            }
        }
        Some(Self { first, axes })
    }

    /// How many elements each operand has.
    #[inline(always)]
    pub fn elements(&self) -> usize {
        self.axes.iter().map(|axis| axis.count).product()
    }

    /// The same loops over other matrices of the same layouts: those at `to` in place of those at `from`.
    #[inline(always)]
    #[must_use]
    pub fn shifted(mut self, to: [*mut T; N], from: [*mut T; N]) -> Self {
        let offset = |i: usize| self.first[i].addr().wrapping_sub(from[i].addr());
        self.first = from_fn(|i| to[i].wrapping_byte_add(offset(i)));
        self
    }

    /// The start of each pass of the innermost loop.
    #[inline(always)]
    pub fn lines(&self) -> impl Iterator<Item = [*mut T; N]> {
        let ([_, second, third, fourth], mut places) = (self.axes, [0; 3]);
        let mut starts = [self.first; 3];
        std::iter::from_fn(move || {
            if places[0] == second.count {
                places = [0, places[1] + 1, places[2]];
                starts[1] = advanced(starts[1], third.strides, 1);
                if places[1] == third.count {
                    places = [0, 0, places[2] + 1];
                    starts[2] = advanced(starts[2], fourth.strides, 1);
                    starts[1] = starts[2];
                }
                starts[0] = starts[1];
            }
            let line = starts[0];
            (places[0], starts[0]) = (places[0] + 1, advanced(line, second.strides, 1));
            (places[2] < fourth.count).then_some(line)
        })
    }

    /// The operands as vectors, if one loop covers them.
    pub fn vectors(&self) -> Option<[RawVec<T>; N]> {
        let Axis { count, strides } = self.axes[0];
        (self.axes[1].count == 1).then(|| {
            from_fn(|i| RawVec {
                ptr: self.first[i],
                len: count,
                inc: if count == 1 { 1 } else { strides[i] },
            })
        })
    }

    /// The axes in the order of the source's memory. Those along which it stands still come last.
    pub fn source_order(&self) -> [usize; AXES] {
        let mut order = from_fn(|axis| axis);
        let distance = |axis: usize| self.axes[axis].strides[0].unsigned_abs();
        order.sort_unstable_by_key(|&axis| (distance(axis).wrapping_sub(1), axis));
        order
    }

    /// Cuts it into tiles of at most the product of two `runs`. As far as the counts allow, a tile has about the
    /// first in the output's order, and the second in the source's.
    pub fn tiles(&self, runs: [usize; 2]) -> Tiles<'_, T, N> {
        let mut extents = [1; AXES];
        for (order, mut wanted) in [from_fn(|axis| axis), self.source_order()]
            .into_iter()
            .zip(runs)
        {
            for axis in order {
                let count = self.axes[axis].count;
                extents[axis] = extents[axis].max(even_extent(count, wanted));
                wanted = (wanted / count).max(1);
            }
        }
        for axis in 0..AXES {
            let others = extents.iter().product::<usize>() / extents[axis];
            let longest = even_extent(self.axes[axis].count, runs[0] * runs[1] / others);
            extents[axis] = extents[axis].max(longest);
        }
        Tiles {
            nest: self,
            extents,
            counts: from_fn(|axis| self.axes[axis].count.div_ceil(extents[axis])),
        }
    }
}

/// A loop nest, cut into tiles.
pub struct Tiles<'n, T, const N: usize> {
    nest: &'n LoopNest<T, N>,
    /// A whole tile's iterations along each axis.
    pub extents: [usize; AXES],
    /// The tiles along each axis.
    pub counts: [usize; AXES],
}

impl<T: Copy, const N: usize> Tiles<'_, T, N> {
    /// How many there are.
    pub fn count(&self) -> usize {
        self.counts.iter().product()
    }

    /// One of them, in the order of the output's memory.
    pub fn get(&self, mut index: usize) -> LoopNest<T, N> {
        let mut tile = *self.nest;
        for ((axis, count), extent) in tile.axes.iter_mut().zip(self.counts).zip(self.extents) {
            let start = index % count * extent;
            tile.first = advanced(tile.first, axis.strides, start);
            (axis.count, index) = (extent.min(axis.count - start), index / count);
        }
        tile
    }
}

impl<T: Copy> LoopNest<T, 2> {
    /// Visits nests that together pair off two batches of one shape and count, member by member.
    ///
    /// There is only one, unless each batch has groups of its own size. Then each of the larger
    /// groups meets the end of one smaller group, some whole ones, and the start of another.
    pub fn for_batches<E>(
        batches: [RawBatch<T>; 2],
        mut visit: impl FnMut(Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let (count, matrix) = (batches[1].count(), batches[1].first);
        if count == 0 || matrix.rows == 0 || matrix.cols == 0 {
            return Ok(());
        }
        let sizes = batches.map(|batch| batch.counts[1]);
        let (small, large) = (sizes[0].min(sizes[1]), sizes[0].max(sizes[1]));
        let group_strides = batches.map(|batch| match batch.counts[1] == small {
            true => batch.strides[0] as isize,
            false => batch.strides[1].wrapping_mul(small) as isize,
        });
        let mut start = 0;
        while start < count {
            let left = match small == large {
                true => count,
                false => large - start % large,
            };
            let members = left.min(small - start % small);
            let outer = Axis {
                count: if members == small { left / small } else { 1 },
                strides: group_strides,
            };
            let inner = Axis {
                count: members,
                strides: batches.map(|batch| batch.strides[1] as isize),
            };
            let first = batches.map(|x| x.at(start / x.counts[1], start % x.counts[1]));
            Self::of_members(first, [outer, inner]).map_or(Ok(()), &mut visit)?;
            start += outer.count * members;
        }
        Ok(())
    }
}

/// The addresses after `steps` of a loop.
#[inline(always)]
pub fn advanced<T, const N: usize>(
    first: [*mut T; N],
    strides: [isize; N],
    steps: usize,
) -> [*mut T; N] {
    from_fn(|i| first[i].wrapping_offset(strides[i].wrapping_mul(steps as isize)))
}

/// The extent, up to `most`, that cuts `count` into few and even parts. Long ones keep alignment.
fn even_extent(count: usize, most: usize) -> usize {
    let grain = if most >= 32 { 8 } else { 1 };
    match count <= most {
        true => count,
        false => (count.div_ceil(count.div_ceil(most - most % grain))).next_multiple_of(grain),
    }
}
