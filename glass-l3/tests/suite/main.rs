//! The tests of the matrix products.

mod batch_cpu;
mod batched;
mod gemm;
mod gemm_case;
mod gemm_edges;
mod gemm_gpu;
mod gemm_paths;
mod gpu_tuning;

#[global_allocator]
static ALLOCATOR: glass_testkit::CountingAllocator = glass_testkit::CountingAllocator;
