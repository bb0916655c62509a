//! The tests of the matrix products and the solvers.

mod batch_cpu;
mod batched;
mod gemm;
mod gemm_case;
mod gemm_edges;
mod gemm_gpu;
mod gemm_paths;
mod gpu_tuning;
mod solvers;

#[global_allocator]
static ALLOCATOR: glass_testkit::CountingAllocator = glass_testkit::CountingAllocator;
