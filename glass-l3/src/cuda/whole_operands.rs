//! A job's operands as whole batches, for copying those that have no unit stride.

use glass_core::Scalar;

use super::arguments::Operand;
use super::job::Job;
use super::repacked::Matrices;

impl<T: Scalar> Job<T> {
    /// A, B or C as a whole.
    pub fn matrices(&self, operand: usize) -> Matrices {
        let ([m, n, k], inner) = (self.sizes(), self.batch.inner_count as usize);
        Matrices {
            operand: self.batch.operands[operand],
            shape: [[m, k], [k, n], [m, n]][operand],
            counts: match inner {
                0 => [1, self.outputs()],
                _ if self.is_indexed() => [1, self.pool_lengths[operand]],
                _ => [self.outputs() / inner, inner],
            },
            is_list: inner == 0,
            // The members of a pool that no product names must come back as they were.
            is_read: operand < 2 || !self.beta.is_zero() || self.is_indexed(),
            is_written: operand == 2,
        }
    }

    /// The same job, with these [packed](Matrices::packed) operands for those that have no unit stride.
    pub fn with_copies(mut self, copies: [Operand; 3]) -> Self {
        for (i, copy) in copies.into_iter().enumerate() {
            if !self.batch.operands[i].has_unit_stride() {
                let [rows, cols] = self.matrices(i).shape;
                self.aligned[i] = (rows * cols).is_multiple_of(16 / size_of::<T>()) || self.is_gemm;
                self.batch.operands[i] = copy;
            }
        }
        self
    }
}
