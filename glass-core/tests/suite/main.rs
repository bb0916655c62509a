//! The core's behaviour, on the CPU and on the emulated driver.

mod emulated;
mod gpu;
mod native;
mod portable;

#[global_allocator]
static ALLOCATOR: glass_testkit::CountingAllocator = glass_testkit::CountingAllocator;
