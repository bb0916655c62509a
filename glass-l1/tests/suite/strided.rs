//! Matrices and batches on a device, with any strides.

use glass_cpu_ref::Matrix;
use glass_l1::{BatchMut, BatchRef, Buffer, Layout, MatMut, MatRef, Stream};
use glass_testkit::{TestScalar, assert_same_bits};
use proptest::prelude::*;

/// So large that reading a gap spoils a result.
const GAP: f64 = -7.7e30;

/// How the elements lie along four axes: rows, columns, and a batch's inner and outer counts.
#[derive(Clone, Copy, Debug)]
pub struct Arrangement {
    /// The axes, from the one whose elements are closest.
    pub order: [usize; 4],
    /// What each of those adds to the stride that would pack it.
    pub gaps: [usize; 4],
    /// Whether the rows, and the columns, run backwards.
    pub reversed: [bool; 2],
    pub offset: usize,
    /// An axis along which an input has a stride of 0.
    pub repeated: Option<usize>,
}

pub const BY_COLUMNS: Arrangement = Arrangement {
    order: [0, 1, 2, 3],
    gaps: [0; 4],
    reversed: [false; 2],
    offset: 0,
    repeated: None,
};
pub const BY_ROWS: Arrangement = Arrangement {
    order: [1, 0, 2, 3],
    ..BY_COLUMNS
};

/// Arrangements of distinct elements. Many are packed, or have only a leading dimension.
pub fn outputs() -> impl Strategy<Value = Arrangement> + Clone {
    let plain = prop::sample::select(vec![BY_COLUMNS, BY_ROWS]);
    let padded =
        (plain.clone(), 0..6usize, 0..6usize).prop_map(|(plain, gap, offset)| Arrangement {
            gaps: [0, gap, gap / 2, 0],
            offset,
            ..plain
        });
    let order = Just([0, 1, 2, 3]).prop_shuffle();
    let parts = (order, prop::array::uniform4(0..2usize), any::<[bool; 2]>());
    let any = parts.prop_map(|(order, gaps, reversed)| Arrangement {
        order,
        gaps,
        reversed,
        ..BY_COLUMNS
    });
    prop_oneof![plain, padded, any]
}

pub fn inputs() -> impl Strategy<Value = Arrangement> + Clone {
    let repeated = prop::option::weighted(0.25, 0..4usize);
    (outputs(), repeated).prop_map(|(own, repeated)| Arrangement { repeated, ..own })
}

/// The host's copy of an operand's memory, which ends with its last element.
#[derive(Clone)]
pub struct Arranged<T> {
    counts: [usize; 4],
    strides: [usize; 4],
    how: Arrangement,
    memory: Vec<T>,
}

impl<T: TestScalar> Arranged<T> {
    /// `members` in groups of `inner`. Along a repeated axis, the last element stands for all.
    pub fn new(members: &[Matrix<T>], inner: usize, how: Arrangement) -> Self {
        let (rows, cols) = (members[0].rows(), members[0].cols());
        let counts = [rows, cols, inner, members.len() / inner];
        let (mut strides, mut packed) = ([0; 4], 1);
        for (axis, gap) in how.order.into_iter().zip(how.gaps) {
            if how.repeated != Some(axis) {
                strides[axis] = packed + gap;
                packed = strides[axis] * counts[axis].max(1);
            }
        }
        let reach = |axis: usize| counts[axis].saturating_sub(1) * strides[axis];
        let len = usize::from(rows * cols > 0) * (1 + (0..4).map(reach).sum::<usize>());
        let mut arranged = Self {
            counts,
            strides,
            how,
            memory: vec![T::of(GAP); how.offset + len],
        };
        arranged.set(members);
        arranged
    }

    pub fn matrix(matrix: &Matrix<T>, how: Arrangement) -> Self {
        Self::new(std::slice::from_ref(matrix), 1, how)
    }

    /// The members as a view reads them.
    pub fn members(&self) -> Vec<Matrix<T>> {
        let [rows, cols, inner, outer] = self.counts;
        let member = |m| Matrix::from_fn(rows, cols, |i, j| self.memory[self.at(m, i, j)]);
        (0..inner * outer).map(member).collect()
    }

    pub fn upload(&self, stream: &Stream) -> Buffer<T> {
        stream.upload(&self.memory).unwrap()
    }

    pub fn view<'a>(&self, buffer: &'a Buffer<T>) -> MatRef<'a, T> {
        MatRef::new(buffer.slice(self.how.offset..).unwrap(), self.layout()).unwrap()
    }

    pub fn view_mut<'a>(&self, buffer: &'a mut Buffer<T>) -> MatMut<'a, T> {
        MatMut::new(buffer.slice_mut(self.how.offset..).unwrap(), self.layout()).unwrap()
    }

    pub fn batch<'a>(&self, buffer: &'a Buffer<T>) -> BatchRef<'a, T> {
        let ([.., inner, outer], [.., step, leap]) = (self.counts, self.strides);
        let memory = buffer.slice(self.how.offset..).unwrap();
        BatchRef::nested(memory, self.layout(), [outer, inner], [leap, step]).unwrap()
    }

    pub fn batch_mut<'a>(&self, buffer: &'a mut Buffer<T>) -> BatchMut<'a, T> {
        let ([.., inner, outer], [.., step, leap]) = (self.counts, self.strides);
        let memory = buffer.slice_mut(self.how.offset..).unwrap();
        BatchMut::nested(memory, self.layout(), [outer, inner], [leap, step]).unwrap()
    }

    /// Checks the elements, and that the memory between them is as it was.
    #[track_caller]
    pub fn assert_became(&self, members: &[Matrix<T>], stream: &Stream, buffer: &Buffer<T>) {
        let mut expected = self.clone();
        expected.set(members);
        let got = stream.download(buffer).unwrap();
        assert_same_bits(&got, &expected.memory, format_args!("{stream:?}"));
    }

    fn layout(&self) -> Layout {
        let [down, across] = [0, 1].map(|axis| match self.how.reversed[axis] {
            true => -(self.strides[axis] as isize),
            false => self.strides[axis] as isize,
        });
        Layout::strided(self.counts[0], self.counts[1], down, across)
    }

    fn at(&self, member: usize, i: usize, j: usize) -> usize {
        let mut places = [i, j, member % self.counts[2], member / self.counts[2]];
        for axis in (0..2).filter(|&axis| self.how.reversed[axis]) {
            places[axis] = self.counts[axis] - 1 - places[axis];
        }
        let steps = places
            .iter()
            .zip(self.strides)
            .map(|(at, stride)| at * stride);
        self.how.offset + steps.sum::<usize>()
    }

    fn set(&mut self, members: &[Matrix<T>]) {
        for (m, member) in members.iter().enumerate() {
            for (place, &value) in member.as_slice().iter().enumerate() {
                let at = self.at(m, place % member.rows(), place / member.rows());
                self.memory[at] = value;
            }
        }
    }
}
