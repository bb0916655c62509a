//! The tests of `glass-l1`, in one binary.

mod allocations;
mod batched;
mod conjugate_gradient;
mod edge_cases;
mod emulated_gpu;
mod k_means;
mod matrices;
mod mistakes;
mod operands;
mod reductions;
mod strided;
mod updates;

#[global_allocator]
static ALLOCATOR: glass_testkit::CountingAllocator = glass_testkit::CountingAllocator;
