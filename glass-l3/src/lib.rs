//! Matrix products, large and batched, with the same bits on CPUs and NVIDIA GPUs.

mod batch;
mod chain;
mod cpu;
mod cuda;
mod gemm;
mod gemm_batched;
mod gemm_batched_1d;
mod gemm_batched_indexed;
mod gemm_strided_batched_1d;
mod index_list;
mod preload;
mod product;

pub use chain::{chain_prefixes, chain_suffixes};
#[doc(hidden)]
pub use cuda::tuning_candidates;
pub use gemm::gemm;
pub use gemm_batched::gemm_batched;
pub use gemm_batched_1d::gemm_batched_1d;
pub use gemm_batched_indexed::gemm_batched_indexed;
pub use gemm_strided_batched_1d::gemm_strided_batched_1d;
pub use glass_core::*;
pub use index_list::IndexList;
pub use preload::preload;
