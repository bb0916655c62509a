//! The core's behaviour, on the CPU and on the emulated driver.

mod buffers;
mod float_mode;
mod gpu_tuning;
mod occupancy;
mod parts;
mod settings;
mod simd;
mod strides;
mod threads;
mod views;

#[global_allocator]
static ALLOCATOR: glass_testkit::CountingAllocator = glass_testkit::CountingAllocator;
