//! The library as a whole.

#[cfg(feature = "arrays")]
mod arrays;
mod copies;
#[cfg(feature = "arrays")]
mod decompositions;
mod emulated;
mod gpu;
mod graph_property;
mod no_threads;
mod portable;
mod released_bits;
mod sweeps;

#[global_allocator]
static ALLOCATOR: sweeps::FailingAllocator = sweeps::FailingAllocator;
