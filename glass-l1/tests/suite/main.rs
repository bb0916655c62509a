//! The tests of `glass-l1`, in one binary.

mod emulated;
mod gpu;
mod large;
mod native;
mod operands;
mod portable;
mod strided;

#[global_allocator]
static ALLOCATOR: glass_testkit::CountingAllocator = glass_testkit::CountingAllocator;
