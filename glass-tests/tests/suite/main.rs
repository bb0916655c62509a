//! The library as a whole.

mod arrays;
mod emulated_failures;
mod emulated_machines;
mod gpu_cudarc;
mod gpu_streams;
