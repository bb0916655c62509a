//! Random matrices of one shape, stored with offsets and gaps, and the views of them.

use std::fmt::Display;

use glass_cpu_ref::Matrix;
use glass_l3::{BatchMut, BatchRef, Buffer, Layout, ListMut, ListRef, Stream};
use glass_testkit::{Placement, Rng, StoredMatrix, TestScalar, Values, assert_same_bits};
use proptest::prelude::*;

/// Where a pool's matrices lie in its memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spacing {
    pub placement: Placement,
    /// Elements between matrices.
    pub gap: usize,
}

pub fn spacings() -> impl Strategy<Value = Spacing> + Clone {
    let gaps = prop_oneof![Just(0), 0..6usize];
    (glass_testkit::placements(), gaps).prop_map(|(placement, gap)| Spacing { placement, gap })
}

/// Which of a pool's matrices a batch takes: member `(o, i)` is `o * steps[0] + i * steps[1]`.
#[derive(Clone, Copy, Debug)]
pub struct Axes {
    pub counts: [usize; 2],
    pub steps: [usize; 2],
}

impl Axes {
    pub fn plain(count: usize) -> Self {
        Self {
            counts: [1, count],
            steps: [0, 1],
        }
    }

    pub fn members(self) -> impl Iterator<Item = usize> + Clone {
        let Self { counts, steps } = self;
        let places = (0..counts[0]).flat_map(move |o| (0..counts[1]).map(move |i| (o, i)));
        places.map(move |(o, i)| o * steps[0] + i * steps[1])
    }

    /// The fewest matrices that the pool can have, and at least one.
    pub fn span(self) -> usize {
        self.members().max().unwrap_or(0) + 1
    }
}

/// The ways to lay two axes over a pool. The first four repeat no matrix.
#[derive(Clone, Copy, Debug)]
pub enum Nesting {
    Plain,
    InOrder,
    WithSpares,
    Interleaved,
    OnePerGroup,
    SameInEachGroup,
    OneForAll,
}

impl Nesting {
    pub fn outputs() -> impl Strategy<Value = Self> + Clone {
        use Nesting::*;
        proptest::sample::select(vec![Plain, InOrder, WithSpares, Interleaved])
    }

    pub fn inputs() -> impl Strategy<Value = Self> + Clone {
        use Nesting::*;
        let repeating = proptest::sample::select(vec![OnePerGroup, SameInEachGroup, OneForAll]);
        prop_oneof![Self::outputs(), repeating]
    }

    pub fn over(self, counts @ [outer, inner]: [usize; 2]) -> Axes {
        let steps = match self {
            Self::Plain => return Axes::plain(outer * inner),
            Self::InOrder => [inner, 1],
            Self::WithSpares => [inner + 1, 1],
            Self::Interleaved => [1, outer],
            Self::OnePerGroup => [1, 0],
            Self::SameInEachGroup => [0, 1],
            Self::OneForAll => [0, 0],
        };
        Axes { counts, steps }
    }
}

#[derive(Clone)]
pub struct Pool<T> {
    pub members: Vec<Matrix<T>>,
    pub spacing: Spacing,
}

impl<T: TestScalar> Pool<T> {
    pub fn random(
        rng: &mut Rng,
        values: Values,
        [rows, cols]: [usize; 2],
        count: usize,
        spacing: Spacing,
    ) -> Self {
        let mut matrix = || {
            let elements = rng.fill::<T>(rows * cols, values);
            Matrix::from_fn(rows, cols, |i, j| elements[i + j * rows])
        };
        let members = (0..count).map(|_| matrix()).collect();
        Self { members, spacing }
    }

    pub fn stored(&self) -> StoredMatrix<T> {
        let Spacing { placement, gap } = self.spacing;
        let layout = placement.layout(self.members[0].rows(), self.members[0].cols());
        StoredMatrix::batch(&self.members, layout, placement.offset, gap)
    }

    pub fn upload(&self, stream: &Stream) -> Uploaded<T> {
        let stored = self.stored();
        Uploaded {
            buffer: stream.upload(&stored.memory).unwrap(),
            offset: stored.offset,
            layout: stored.layout,
            stride: stored.stride,
        }
    }
}

pub struct Uploaded<T> {
    pub buffer: Buffer<T>,
    pub offset: usize,
    pub layout: Layout,
    stride: usize,
}

impl<T: TestScalar> Uploaded<T> {
    pub fn batch(&self, axes: Axes) -> BatchRef<'_, T> {
        let memory = self.buffer.slice(self.offset..).unwrap();
        BatchRef::nested(memory, self.layout, axes.counts, self.strides(axes)).unwrap()
    }

    pub fn batch_mut(&mut self, axes: Axes) -> BatchMut<'_, T> {
        let strides = self.strides(axes);
        let memory = self.buffer.slice_mut(self.offset..).unwrap();
        BatchMut::nested(memory, self.layout, axes.counts, strides).unwrap()
    }

    pub fn list(&self, stream: &Stream, axes: Axes) -> ListRef<'_, T> {
        let member = |index| self.buffer.slice(self.start(index)..).unwrap();
        ListRef::new(stream, self.layout, axes.members().map(member)).unwrap()
    }

    /// The members are disjoint mutable views of the one buffer.
    pub fn list_mut(&mut self, stream: &Stream, axes: Axes) -> ListMut<'_, T> {
        let starts: Vec<_> = (0..axes.span()).map(|index| self.start(index)).collect();
        let mut rest = self.buffer.slice_mut(..).unwrap();
        let mut pieces = Vec::new();
        for &start in starts.iter().rev() {
            let (before, piece) = rest.split_at_mut(start).unwrap();
            pieces.push(Some(piece));
            rest = before;
        }
        pieces.reverse();
        let members = axes.members().map(|index| pieces[index].take().unwrap());
        ListMut::new(stream, self.layout, members).unwrap()
    }

    /// Compares all of the memory, so a write to a gap fails too.
    #[track_caller]
    pub fn assert_holds(&self, stream: &Stream, expected: &Pool<T>, what: impl Display) {
        let got = stream.download(&self.buffer).unwrap();
        let what = format_args!("{what} in {} on {stream:?}", T::NAME);
        assert_same_bits(&got, &expected.stored().memory, what);
    }

    fn strides(&self, axes: Axes) -> [usize; 2] {
        axes.steps.map(|step| step * self.stride)
    }

    /// Empty matrices have no memory, so they all start at its end.
    fn start(&self, index: usize) -> usize {
        self.buffer.len().min(self.offset + index * self.stride)
    }
}
