//! An update of matrices or batches as a nest of loops, and the tiles that both devices cut it into.

use std::array::from_fn;

use glass_core::backend::{RawBatch, RawMat, RawVec};

/// Rows, columns, and a batch's two.
pub const AXES: usize = 4;

/// One loop, and how far each operand moves in a turn of it.
#[derive(Clone, Copy)]
pub struct Axis<const N: usize> {
    pub count: usize,
    pub strides: [isize; N],
}

/// The corresponding elements of `N` operands. The first is the source and the last is the output.
///
/// The axes are in the order of the output's memory, along which they all run forwards. Those that
/// could be joined have been, and those of one turn come last.
#[derive(Clone, Copy)]
pub struct Nest<T, const N: usize> {
    pub first: [*mut T; N],
    pub axes: [Axis<N>; AXES],
}

// SAFETY: these are plain numbers; whoever dereferences them answers for data races.
unsafe impl<T, const N: usize> Sync for Nest<T, N> {}

impl<const N: usize> Axis<N> {
    const ONCE: Self = Self {
        count: 1,
        strides: [0; N],
    };
}

impl<T: Copy, const N: usize> Nest<T, N> {
    /// The elements of matrices of one shape, unless there are none.
    pub fn of_matrices(matrices: [RawMat<T>; N]) -> Option<Self> {
        Self::of_members(matrices, [Axis::ONCE; 2])
    }

    fn of_members(matrices: [RawMat<T>; N], [outer, inner]: [Axis<N>; 2]) -> Option<Self> {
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
                first = moved(first, axis.strides, axis.count - 1);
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

    /// The extents of a tile of at most `side * side` elements. As far as the counts allow, it has
    /// runs of about `side` in the source's order and in the output's.
    pub fn tile(&self, side: usize) -> [usize; AXES] {
        let mut extents = [1; AXES];
        for order in [from_fn(|axis| axis), self.source_order()] {
            let mut wanted = side;
            for axis in order {
                let count = self.axes[axis].count;
                extents[axis] = extents[axis].max(even_extent(count, wanted));
                wanted = (wanted / count).max(1);
            }
        }
        for axis in 0..AXES {
            let others = extents.iter().product::<usize>() / extents[axis];
            let longest = even_extent(self.axes[axis].count, side * side / others);
            extents[axis] = extents[axis].max(longest);
        }
        extents
    }
}

impl<T: Copy> Nest<T, 2> {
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

/// A matrix whose every row is `values`.
pub fn in_every_row<T>(values: RawVec<T>, rows: usize) -> RawMat<T> {
    RawMat {
        ptr: values.ptr,
        rows,
        cols: values.len,
        row_stride: 0,
        col_stride: values.inc as usize,
    }
}

/// The addresses after `turns` of a loop.
#[inline(always)]
pub fn moved<T, const N: usize>(
    first: [*mut T; N],
    strides: [isize; N],
    turns: usize,
) -> [*mut T; N] {
    from_fn(|i| first[i].wrapping_offset(strides[i].wrapping_mul(turns as isize)))
}

/// The extent, up to `most`, that cuts `count` into few and even parts. Long ones keep alignment.
fn even_extent(count: usize, most: usize) -> usize {
    let grain = if most >= 32 { 8 } else { 1 };
    match count <= most {
        true => count,
        false => (count.div_ceil(count.div_ceil(most - most % grain))).next_multiple_of(grain),
    }
}
