//! The CUDA back end: choosing kernels and launching them.

pub(crate) mod batch;
pub(crate) mod gemm;

use glass_core::backend::tuning::{Choice, Operation, Problem};

pub(crate) use gemm::gemm;

/// Every choice that a tuning table can make for a problem, the built-in one among them.
pub fn tuning_candidates(problem: &Problem) -> Vec<Choice> {
    match problem.operation {
        Operation::Gemm => gemm::candidates(),
        Operation::Strided | Operation::Shared | Operation::List => {
            batch::candidates(problem.shape)
        }
    }
}
