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

#[global_allocator]
static ALLOCATOR: glass_testkit::CountingAllocator = glass_testkit::CountingAllocator;
