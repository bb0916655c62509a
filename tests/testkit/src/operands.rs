//! Operands laid out in memory with offsets and gaps, to show that neither changes a result.
//!
//! Gaps hold a value so large that reading one spoils a result, and writing one shows when the
//! whole memory is compared.

use glass_core::Layout;
use glass_cpu_ref::Matrix;
use proptest::prelude::*;

use crate::TestScalar;

const GAP: f64 = -7.7e30;

/// Where a matrix lies in its memory.
#[derive(Clone, Copy, Debug, Default)]
pub struct Placement {
    /// Elements before the first.
    pub offset: usize,
    /// Whether rows are contiguous.
    pub row_major: bool,
    /// Elements between columns, or rows.
    pub padding: usize,
}

/// Either order; aligned and packed about half of the time.
pub fn placements() -> impl Strategy<Value = Placement> + Clone {
    let often_zero = || prop_oneof![Just(0), 0..6usize];
    (often_zero(), any::<bool>(), often_zero()).prop_map(|(offset, row_major, padding)| Placement {
        offset,
        row_major,
        padding,
    })
}

impl Placement {
    /// The layout of a matrix placed like this.
    pub fn layout(self, rows: usize, cols: usize) -> Layout {
        match self.row_major {
            true => Layout::row_major(rows, cols).with_ld(cols + self.padding),
            false => Layout::col_major(rows, cols).with_ld(rows + self.padding),
        }
    }
}

/// Matrices of one shape in memory that ends with the last element of the last one.
pub struct StoredMatrix<T> {
    /// What to upload. A view starts at `offset`.
    pub memory: Vec<T>,
    /// Elements before the first.
    pub offset: usize,
    /// Each matrix's layout.
    pub layout: Layout,
    /// From one matrix to the next.
    pub stride: usize,
}

impl<T: TestScalar> StoredMatrix<T> {
    /// One matrix.
    pub fn new(matrix: &Matrix<T>, placement: Placement) -> Self {
        let layout = placement.layout(matrix.rows(), matrix.cols());
        Self::batch(std::slice::from_ref(matrix), layout, placement.offset, 0)
    }

    /// A batch, with `gap` more elements between members than a packed one has.
    pub fn batch(members: &[Matrix<T>], layout: Layout, offset: usize, gap: usize) -> Self {
        let (lines, [down, across]) = match layout.is_row_major() {
            true => (layout.rows(), [layout.ld(), 1]),
            false => (layout.cols(), [1, layout.ld()]),
        };
        let stride = lines * layout.ld() + gap;
        let mut memory = vec![T::of(GAP); offset];
        for (index, member) in members.iter().enumerate() {
            for (place, &value) in member.as_slice().iter().enumerate() {
                let (i, j) = (place % layout.rows(), place / layout.rows());
                let at = offset + index * stride + i * down + j * across;
                memory.resize(memory.len().max(at + 1), T::of(GAP));
                memory[at] = value;
            }
        }
        Self {
            memory,
            offset,
            layout,
            stride,
        }
    }
}

/// A strided vector in memory that ends with its last element.
pub struct StoredVector<T> {
    /// What to upload. A view starts at the offset that was asked for.
    pub memory: Vec<T>,
}

impl<T: TestScalar> StoredVector<T> {
    /// `values` by position, `inc` apart, after `offset` others. `inc` is not 0.
    pub fn new(values: &[T], offset: usize, inc: isize) -> Self {
        let (len, step) = (values.len(), inc.unsigned_abs());
        let span = len.checked_sub(1).map_or(0, |last| last * step + 1);
        let mut memory = vec![T::of(GAP); offset + span];
        for (i, &value) in values.iter().enumerate() {
            memory[offset + step * if inc < 0 { len - 1 - i } else { i }] = value;
        }
        Self { memory }
    }
}
