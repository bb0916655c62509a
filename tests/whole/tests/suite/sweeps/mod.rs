//! Every operation, under each condition that none may depend on.

mod extreme_shapes;
pub mod failing_allocator;
mod layouts;
pub mod out_of_memory;
mod small_stack;

pub use failing_allocator::FailingAllocator;
