//! A kernel is compiled once for each mode, so that the commonest calls carry no instruction that
//! they do not need.

/// There is nothing to prefetch. Except in tiles, alpha is 1, beta is 0, and B and C are packed.
pub const PLAIN: usize = 0;
/// B and C are packed and beta is 0. In tiles, it is the next columns of B that are prefetched.
pub const STREAMING: usize = 1;
/// Any run.
pub const GENERAL: usize = 2;
/// As streaming, but A and B may each lie in rows, and prefetching is optional. Tiles need no such mode.
pub const MIXED: usize = 3;
