//! Matrix products, batched solvers and fused kernels, with the same bits on CPUs and NVIDIA GPUs.
//!
//! [`fused`] turns a whole algorithm on small matrices, written as a closure, into one launch.
//!
//! Every product is `c = alpha * a * b + beta * c` in `f32` or `f64`, in the order that [`gemm`]
//! gives, or a running product. Operands may have any strides. A warm call allocates nothing, except
//! that rayon does when it wakes the CPU's threads, and none waits for a GPU. There it is one launch,
//! unless `k` is over 1,024, a chain's matrices are larger than 32x32, or a solver has over 32 rows or over 64
//! right-hand sides. Large matrices with no contiguous
//! rows or columns, and long batches that interleave, are the other exception: a GPU copies them first, and
//! allocates each time if the copies pass 32 MiB. So does the CPU, if the working memory of all the calls
//! in progress passes the 64 MiB that a process keeps.
//!
//! | Operands | Operation |
//! |---|---|
//! | one product | [`gemm`] |
//! | one A for a batch of Bs | [`gemm_strided_batched_1d`] |
//! | batches at strides, on one axis or two | [`gemm_batched`] |
//! | lists, with each matrix in memory of its own | [`gemm_batched_1d`] |
//! | pools, by index | [`gemm_batched_indexed`] |
//! | chains of square matrices | [`chain_prefixes`], [`chain_suffixes`] |
//!
//! The solvers work in place on batches of square matrices. A matrix that cannot be factored gets a
//! status, in `u32` memory on the stream's device, and does not disturb the others. [`first_failure`]
//! checks the statuses without downloading them.
//!
//! | Matrices | Factor | Solve with the factors | Both |
//! |---|---|---|---|
//! | symmetric positive definite | [`potrf_batched`] | [`potrs_batched`] | [`posv_batched`] |
//! | general | [`getrf_batched`] | [`getrs_batched`], [`getrs_transposed_batched`] | [`gesv_batched`], [`inv_batched`] |
//! | triangular | | [`trsm_batched`] | |
//!
//! # Decompositions
//!
//! [`eigh_batched`], [`svd_batched`], [`qr_batched`], [`lstsq_batched`] and [`det_batched`] are
//! [`fused`] kernels. The first call for a shape traces one, and on a GPU has the driver compile it, which
//! takes up to about two seconds at 32 columns, and may take a minute at the limits. [`preload`] cannot know the shapes. So before a control loop's
//! first tick, make each call once, with the layouts and the count that the loop will use.
//!
//! The process keeps the kernels of the last 64 shapes, or fewer if their traces pass about 100 MB.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `cuda-11080` (default) | NVIDIA GPUs, through cudarc. No toolkit is needed, and any driver from 520 works. |
//! | `cuda` | The same, for a program whose own cudarc picks the `cuda-NNNNN` feature. |
//! | `ndarray-0_17`, `nalgebra-0_35`, `faer-0_24` | `TryFrom` that crate's arrays to the views, with no copy. |

mod batch;
mod chain;
mod counts;
mod cpu;
mod cuda;
pub mod fused;
mod gemm;
mod gemm_batched;
mod gemm_batched_1d;
mod gemm_batched_indexed;
mod gemm_strided_batched_1d;
mod index_list;
mod preload;
mod product;
mod solve;

pub use chain::{chain_prefixes, chain_suffixes};
#[doc(hidden)]
pub use cpu::products::inspect as cpu_plans;
#[doc(hidden)]
pub use cuda::{Estimate, Operation, Speeds, tuning_candidates, tuning_estimate};
pub use fused::host_calls::{det_batched, eigh_batched, lstsq_batched, qr_batched, svd_batched};
pub use gemm::gemm;
pub use gemm_batched::gemm_batched;
pub use gemm_batched_1d::gemm_batched_1d;
pub use gemm_batched_indexed::gemm_batched_indexed;
pub use gemm_strided_batched_1d::gemm_strided_batched_1d;
#[doc(hidden)]
pub use glass_core::backend;
#[doc(inline)]
pub use glass_core::exports::*;
pub use index_list::IndexList;
pub use preload::preload;
pub use solve::{
    Triangle, first_failure, gesv_batched, getrf_batched, getrs_batched, getrs_transposed_batched,
    inv_batched, posv_batched, potrf_batched, potrs_batched, trsm_batched,
};
