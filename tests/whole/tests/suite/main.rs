//! The library as a whole.

mod arrays;
mod copies;
mod decompositions;
mod emulated;
mod gpu;
mod graph_property;
mod manual;
mod no_threads;
mod released_bits;
mod sweeps;

#[global_allocator]
static ALLOCATOR: sweeps::FailingAllocator = sweeps::FailingAllocator;
