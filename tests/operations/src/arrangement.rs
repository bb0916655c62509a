//! Where a batch's elements lie in its memory.

use glass_l3::Layout;
use glass_test_data::{Rng, TestScalar, Values};

/// The lengths of a batch's four axes: rows, columns, and the inner and outer counts of members.
pub type Counts = [usize; 4];

/// The shape and strides of a batch. A matrix is a batch of one, and a vector a matrix of one column.
#[derive(Clone, Copy, Debug)]
pub struct Arrangement {
    /// The length of each axis.
    pub counts: Counts,
    /// In elements. The last two have one sign, as a batch is reversed as a whole.
    pub strides: [isize; 4],
}

impl Arrangement {
    /// Column-major, with no gaps.
    pub fn packed(counts: Counts) -> Self {
        Self::nested(counts, [0, 1, 2, 3], [1; 4])
    }

    /// `order` lists the axes from the innermost. An axis's stride is the extent of those inside it,
    /// times its entry in `steps`.
    pub fn nested(counts: Counts, order: [usize; 4], steps: [isize; 4]) -> Self {
        Self::padded(counts, order, steps, 0)
    }

    /// As [`nested`](Self::nested), with `padding` unused elements after the innermost axis.
    pub fn padded(counts: Counts, order: [usize; 4], steps: [isize; 4], padding: isize) -> Self {
        let (mut strides, mut extent) = ([0; 4], 1isize);
        for axis in order {
            strides[axis] = extent.saturating_mul(steps[axis]);
            extent = strides[axis]
                .saturating_abs()
                .saturating_mul(counts[axis] as isize)
                .max(extent)
                .saturating_add(if axis == order[0] { padding } else { 0 });
        }
        Self { counts, strides }
    }

    /// Reversed, stepped and permuted and, unless `is_output`, broadcast or overlapping. With
    /// `is_list`, the members are evenly spaced, rising and apart.
    pub fn random(rng: &mut Rng, counts: Counts, is_output: bool, is_list: bool) -> Self {
        let mut order = [0, 1, 2, 3];
        let shuffled = if is_list || rng.below(2) == 0 { 2 } else { 4 };
        (1..shuffled).for_each(|place| order.swap(place, rng.below(place + 1)));
        let mut steps = [(); 4].map(|()| [1isize, 1, 1, -1, 2, -3][rng.below(6)]);
        steps[3] = steps[3].abs() * steps[2].signum();
        if is_list {
            (steps[2], steps[3]) = (steps[2].abs(), 1);
        }
        let mut arrangement = Self::nested(counts, order, steps);
        for stride in &mut arrangement.strides {
            if !is_output && rng.below(5) == 0 {
                *stride = stride.signum() * [0, 0, 1][rng.below(3)];
            }
        }
        arrangement
    }

    /// The number of elements, or `usize::MAX` if it is more.
    pub fn elements(self) -> usize {
        self.counts.into_iter().fold(1, usize::saturating_mul)
    }

    /// The length of memory that ends with the last element.
    pub fn span(self) -> usize {
        let reach = |axis: usize| (self.counts[axis] - 1) * self.strides[axis].unsigned_abs();
        match self.counts.contains(&0) {
            true => 0,
            false => (0..4).map(reach).sum::<usize>() + 1,
        }
    }

    /// The offset of the element with these indices.
    fn offset(self, indices: Counts) -> usize {
        let along = |axis: usize| match self.strides[axis] {
            stride @ 0.. => indices[axis] * stride.unsigned_abs(),
            stride => (self.counts[axis] - 1 - indices[axis]) * stride.unsigned_abs(),
        };
        (0..4).map(along).sum()
    }

    /// Every element's offset, in the order of a packed batch.
    pub fn offsets(self) -> Vec<usize> {
        let [rows, cols, inner, _] = self.counts;
        let offset = |at: usize| {
            let (col, member) = (at / rows, at / rows / cols);
            self.offset([at % rows, col % cols, member % inner, member / inner])
        };
        (0..self.elements()).map(offset).collect()
    }

    /// Makes square matrices of values in [-1, 1] diagonally dominant, so that they can be factorised.
    pub fn make_dominant<T: TestScalar>(self, memory: &mut [T]) {
        let [rows, cols, inner, outer] = self.counts;
        if rows != cols {
            return;
        }
        for member in 0..inner * outer {
            for i in 0..rows {
                let offset = self.offset([i, i, member % inner, member / inner]);
                memory[offset] = T::of(rows as f64 + 0.3);
            }
        }
    }

    /// Random memory that ends with the last element. Square matrices are diagonally dominant.
    pub fn random_memory<T: TestScalar>(self, rng: &mut Rng) -> Vec<T> {
        let mut memory = rng.fill(self.span(), Values::Uniform);
        self.make_dominant(&mut memory);
        memory
    }

    /// One member's layout.
    pub(crate) fn layout(self) -> Layout {
        let ([rows, cols, ..], [down, across, ..]) = (self.counts, self.strides);
        Layout::strided(rows, cols, down, across)
    }

    /// The members' counts and strides, outer first, and whether their order is reversed.
    pub(crate) fn members(self) -> ([usize; 2], [usize; 2], bool) {
        let ([_, _, inner, outer], [_, _, near, far]) = (self.counts, self.strides);
        let strides = [far, near].map(isize::unsigned_abs);
        ([outer, inner], strides, near < 0 || far < 0)
    }
}
