//! Tests of every row of the table of operations that run anywhere, under valgrind and qemu too.

mod allocations;
mod graphs;
pub mod mistakes;
