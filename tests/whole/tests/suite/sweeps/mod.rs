//! Every operation, under each condition that none may depend on.

pub mod calls;
mod extreme_shapes;
pub mod failing_allocator;
mod layouts;
mod operands;
pub mod out_of_memory;
mod small_stack;

pub use failing_allocator::FailingAllocator;
