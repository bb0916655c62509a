//! Every operation, under each condition that none may depend on.

mod calls;
mod extreme_shapes;
mod failing_allocator;
mod layouts;
mod operands;
mod out_of_memory;
mod small_stack;

pub use failing_allocator::FailingAllocator;
