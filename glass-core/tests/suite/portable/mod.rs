//! Tests that run anywhere, under valgrind and qemu too.

mod buffers;
mod float_mode;
pub mod occupancy;
mod parts;
mod simd;
mod strides;
mod threads;
mod views;
