//! A kernel is compiled once for each mode, so that the commonest calls carry no instruction that they do
//! not need.

/// There is nothing to prefetch. Except in the micro-kernel, alpha is 1, beta is 0, and B and C are packed.
pub const PLAIN: usize = 0;
/// B and C are packed, beta is 0, and later members are prefetched. The micro-kernel prefetches the next
/// columns of B instead.
pub const PREFETCHING: usize = 1;
/// Any run.
pub const GENERAL: usize = 2;
/// C is packed and beta is 0, but A and B may each be row-major. The micro-kernel needs no such mode.
pub const MIXED: usize = 3;
