//! The library as a whole.

mod arrays;
mod copies;
mod emulated_failures;
mod emulated_graphs;
mod emulated_machines;
mod emulated_memory;
mod gpu_capture;
mod gpu_contexts;
mod gpu_cudarc;
mod gpu_stalls;
mod gpu_streams;
mod graph_property;
mod no_threads;
mod released_bits;
mod sweeps;

#[global_allocator]
static ALLOCATOR: sweeps::FailingAllocator = sweeps::FailingAllocator;
