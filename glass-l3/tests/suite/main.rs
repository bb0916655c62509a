//! The tests of the matrix products and the solvers.

mod case;
mod emulated;
mod fused;
mod gpu;
mod large;
mod native;
mod pool;
mod portable;
mod systems;
mod tuned;

#[global_allocator]
static ALLOCATOR: glass_testkit::CountingAllocator = glass_testkit::CountingAllocator;
