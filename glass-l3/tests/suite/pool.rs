//! Random matrices of one shape, stored with offsets and gaps, and the views of them.

use std::fmt::Display;

use glass_cpu_ref::Matrix;
use glass_l3::backend::{slice_mut_of, slice_of};
use glass_l3::{
    BatchMut, BatchRef, Buffer, Layout, ListMut, ListRef, MatMut, MatRef, Slice, SliceMut, Stream,
};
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
        self.stored_with(self.spacing)
    }

    pub fn stored_with(&self, Spacing { placement, gap }: Spacing) -> StoredMatrix<T> {
        let layout = placement.layout(self.members[0].rows(), self.members[0].cols());
        StoredMatrix::batch(&self.members, layout, placement.offset, gap)
    }

    pub fn upload(&self, stream: &Stream) -> Uploaded<T> {
        Uploaded::new(&self.stored(), Some(stream))
    }
}

enum Owner<T> {
    Buffer(Buffer<T>),
    Vec(Vec<T>),
}

pub struct Uploaded<T> {
    owner: Owner<T>,
    offset: usize,
    layout: Layout,
    stride: usize,
}

impl<T: TestScalar> Uploaded<T> {
    /// A copy in a buffer of this stream's, or else in a `Vec`.
    pub fn new(stored: &StoredMatrix<T>, home: Option<&Stream>) -> Self {
        Self {
            owner: match home {
                Some(stream) => Owner::Buffer(stream.upload(&stored.memory).unwrap()),
                None => Owner::Vec(stored.memory.clone()),
            },
            offset: stored.offset,
            layout: stored.layout,
            stride: stored.stride,
        }
    }

    pub fn memory(&self) -> Slice<'_, T> {
        match &self.owner {
            Owner::Buffer(buffer) => slice_of(buffer),
            Owner::Vec(vec) => slice_of(vec),
        }
    }

    pub fn memory_mut(&mut self) -> SliceMut<'_, T> {
        match &mut self.owner {
            Owner::Buffer(buffer) => slice_mut_of(buffer),
            Owner::Vec(vec) => slice_mut_of(vec),
        }
    }

    pub fn first(&self) -> MatRef<'_, T> {
        MatRef::new(self.memory().slice(self.offset..).unwrap(), self.layout).unwrap()
    }

    pub fn first_mut(&mut self) -> MatMut<'_, T> {
        let (offset, layout) = (self.offset, self.layout);
        MatMut::new(self.memory_mut().slice_mut(offset..).unwrap(), layout).unwrap()
    }

    pub fn batch(&self, axes: Axes) -> BatchRef<'_, T> {
        let memory = self.memory().slice(self.offset..).unwrap();
        BatchRef::nested(memory, self.layout, axes.counts, self.strides(axes)).unwrap()
    }

    pub fn batch_mut(&mut self, axes: Axes) -> BatchMut<'_, T> {
        let (offset, layout, strides) = (self.offset, self.layout, self.strides(axes));
        let memory = self.memory_mut().slice_mut(offset..).unwrap();
        BatchMut::nested(memory, layout, axes.counts, strides).unwrap()
    }

    pub fn list(&self, stream: &Stream, members: &[usize]) -> ListRef<'_, T> {
        let member = |&index| self.memory().slice(self.start(index)..).unwrap();
        ListRef::new(stream, self.layout, members.iter().map(member)).unwrap()
    }

    /// The members are disjoint mutable views of the one memory.
    pub fn list_mut(&mut self, stream: &Stream, members: &[usize]) -> ListMut<'_, T> {
        let (last, layout) = (members.iter().max().unwrap_or(&0), self.layout);
        let starts: Vec<_> = (0..=*last).map(|index| self.start(index)).collect();
        let mut rest = self.memory_mut();
        let mut pieces = Vec::new();
        for &start in starts.iter().rev() {
            let (before, piece) = rest.split_at_mut(start).unwrap();
            pieces.push(Some(piece));
            rest = before;
        }
        pieces.reverse();
        let members = members.iter().map(|&index| pieces[index].take().unwrap());
        ListMut::new(stream, layout, members).unwrap()
    }

    /// Compares all of the memory, so a write to a gap fails too.
    #[track_caller]
    pub fn assert_holds(&self, stream: &Stream, expected: &StoredMatrix<T>, what: impl Display) {
        let got = stream.download(self.memory()).unwrap();
        let what = format_args!("{what} in {} on {stream:?}", T::NAME);
        assert_same_bits(&got, &expected.memory, what);
    }

    fn strides(&self, axes: Axes) -> [usize; 2] {
        axes.steps.map(|step| step * self.stride)
    }

    /// Empty matrices have no memory, so they all start at its end.
    fn start(&self, index: usize) -> usize {
        self.memory().len().min(self.offset + index * self.stride)
    }
}
