//! A call of any form, as the planner and the launchers see it.

use glass_core::Scalar;
use glass_core::backend::tuning::Problem;

use super::arguments::{Batch, Operand};
use super::operation::Operation;
use crate::batch::{Indexed, Listed, Strided};
use crate::product::Product;

/// One call's products. Every constructor but `new` transposes the job if C is row-major, and sets `k` to 0
/// if `alpha` is.
#[derive(Clone, Copy)]
pub struct Job<T> {
    pub alpha: T,
    pub beta: T,
    pub batch: Batch,
    /// The products, which outnumber the outputs only in an indexed call.
    pub products: usize,
    /// Whether every matrix of A, of B and of C starts on a 16-byte boundary.
    pub aligned: [bool; 3],
    /// In an indexed call, the members of each pool.
    pub pool_lengths: [usize; 3],
    pub is_gemm: bool,
}

impl<T: Scalar> Job<T> {
    pub fn single(product: &Product<T>) -> Self {
        let operands =
            [product.a, product.b, product.c].map(|first| Operand::strided(first, [0, 0]));
        Self {
            is_gemm: true,
            ..Self::of(product, operands, [1, 1]).with_col_major_c()
        }
    }

    pub fn strided(batch: &Strided<T>) -> Self {
        let (Product { a, b, c, .. }, [outer, inner]) = (batch.first, batch.counts);
        let mut strides = [batch.a_strides, batch.b_strides, batch.c_strides];
        if inner == 1 {
            strides = strides.map(|[outer, _]| [outer, outer]);
        }
        let is_even = |&[outer, step]: &[usize; 2]| step.wrapping_mul(inner) == outer;
        let counts = if strides.iter().all(is_even) {
            [1, outer * inner]
        } else {
            batch.counts
        };
        let operands = [0, 1, 2].map(|i| Operand::strided([a, b, c][i], strides[i]));
        Self::of(&batch.first, operands, counts).with_col_major_c()
    }

    pub fn listed(batch: &Listed<T>) -> Self {
        let Product { a, b, c, .. } = batch.shape;
        let operands = [(a, batch.a), (b, batch.b), (c, batch.c)]
            .map(|(shape, table)| Operand::listed(shape, table));
        let mut job = Self::of(&batch.shape, operands, [1, batch.count]);
        job.batch.inner_count = 0;
        job.aligned = batch.alignments.map(|bytes| bytes % 16 == 0);
        job.with_col_major_c()
    }

    pub fn indexed(batch: &Indexed<T>) -> Self {
        let Product { a, b, c, .. } = batch.first;
        let pools = [0, 1, 2].map(|i| Operand::strided([a, b, c][i], [0, batch.strides[i]]));
        let mut job = Self::of(&batch.first, pools, [1, batch.group_count]);
        job.batch.groups = batch.groups.addr() as u64;
        job.batch.terms = batch.terms.addr() as u64;
        (job.products, job.pool_lengths) = (batch.term_count, batch.lengths);
        job.with_col_major_c()
    }

    fn of(product: &Product<T>, operands: [Operand; 3], counts: [usize; 2]) -> Self {
        let [m, n, k] = product.sizes();
        let k = if product.alpha.is_zero() { 0 } else { k };
        Self::new([product.alpha, product.beta], [m, n, k], operands, counts)
    }

    /// Strided products. C may be row-major.
    pub fn new(
        [alpha, beta]: [T; 2],
        sizes: [usize; 3],
        operands: [Operand; 3],
        [outer, inner]: [usize; 2],
    ) -> Self {
        let is_aligned = |operand: Operand| {
            let strides = operand.inner_stride | if outer > 1 { operand.outer_stride } else { 0 };
            (operand.address | (strides as u64).wrapping_mul(size_of::<T>() as u64))
                .is_multiple_of(16)
        };
        Self {
            alpha,
            beta,
            batch: Batch {
                sizes: sizes.map(|size| size as u64),
                count: (outer * inner) as u64,
                inner_count: inner as u64,
                operands,
                ..Batch::default()
            },
            products: outer * inner,
            aligned: operands.map(is_aligned),
            pool_lengths: [0; 3],
            is_gemm: false,
        }
    }

    pub fn with_col_major_c(self) -> Self {
        if self.batch.operands[2].is_col_major() {
            self
        } else {
            self.t()
        }
    }

    /// The same products read as `cᵀ = bᵀ * aᵀ`, which has the same bits.
    pub fn t(mut self) -> Self {
        self.batch.sizes.swap(0, 1);
        self.batch.operands.swap(0, 1);
        self.batch.operands = self.batch.operands.map(Operand::t);
        self.batch.swapped ^= 1;
        self.aligned.swap(0, 1);
        self.pool_lengths.swap(0, 1);
        self
    }

    /// The batch as one wide product, if it shares its A and its other matrices' columns are evenly
    /// spaced; or likewise as one tall product.
    pub fn joined(&self) -> Option<Self> {
        let widened = |mut job: Self| {
            let (n, count) = (job.batch.sizes[1], job.batch.count);
            for operand in 1..3 {
                let stride = job.member_stride(operand).filter(|_| job.shares(0))?;
                let matrix = &mut job.batch.operands[operand];
                if n == 1 && (matrix.row_stride == 1 || stride == 1) {
                    matrix.col_stride = stride;
                }
                (matrix.col_stride.checked_mul(n as i64) == Some(stride)).then_some(())?;
                matrix.inner_stride = 0;
            }
            let ([m, _, k], factors) = (job.sizes(), [job.alpha, job.beta]);
            Some(
                Self::new(
                    factors,
                    [m, (n * count) as usize, k],
                    job.batch.operands,
                    [1, 1],
                )
                .with_col_major_c(),
            )
        };
        (self.outputs() > 1).then(|| widened(*self).or_else(|| widened(self.t())))?
    }

    pub fn has_unit_stride(&self) -> bool {
        self.batch.operands.iter().all(Operand::has_unit_stride)
    }

    /// `[m, n, k]`.
    pub fn sizes(&self) -> [usize; 3] {
        self.batch.sizes.map(|size| size as usize)
    }

    pub fn outputs(&self) -> usize {
        self.batch.count as usize
    }

    pub fn is_indexed(&self) -> bool {
        self.batch.groups != 0
    }

    /// The one stride between the matrices of A, B or C, if the call has one.
    pub fn member_stride(&self, operand: usize) -> Option<i64> {
        let has_one_axis = self.batch.inner_count == self.batch.count && !self.is_indexed();
        has_one_axis.then_some(self.batch.operands[operand].inner_stride)
    }

    /// Whether every product has the same A, or the same B.
    pub fn shares(&self, operand: usize) -> bool {
        self.member_stride(operand) == Some(0)
    }

    /// An indexed call is planned as a list of its outputs.
    pub fn problem(&self) -> Problem {
        let operation = match self.is_gemm {
            true => Operation::Gemm,
            false if self.is_indexed() || self.batch.inner_count == 0 => Operation::List,
            false if self.shares(0) || self.shares(1) => Operation::Shared,
            false => Operation::Strided,
        };
        Problem {
            operation: operation.word(),
            element_bytes: size_of::<T>(),
            shape: self.sizes(),
            count: self.outputs(),
        }
    }
}
