//! The micro-kernels of every product. Each takes a valid run whose A and C have contiguous columns,
//! with `alpha` not 0 and `k` from 1 to one panel, so that each element of C is a single chain of
//! multiply-adds.
//!
//! | Kernel   | A is                                | A vector of C holds     | `m` is up to  |
//! |----------|-------------------------------------|-------------------------|---------------|
//! | `spread` | in registers, each column repeated  | several columns         | half a vector |
//! | `held`   | in registers                        | a column                | a vector      |
//! | `tall`   | in registers                        | half a column           | two vectors   |
//! | `tile`   | read from memory for each tile of C | part of a column        | any           |
//!
//! [`plan`] chooses among them for small products, and [`tiling`] lays tiles over C. [`matvec`] streams
//! a large A past a few columns and [`sweep`] past a few tiles, and [`abreast`] gives each of a batch's
//! members a lane. A row-major A is turned in registers by [`columns`] or [`squares`], on the stack by
//! [`turned`], or in blocks by [`pack`], all through [`transpose`]. Every kernel applies `alpha` and `beta`
//! through [`output`].
//!
//! The kernels prefetch for themselves, as the hardware does not keep up with masked loads, and
//! cannot follow a list.

pub mod abreast;
mod columns;
mod held;
mod lanes;
pub mod matvec;
mod mode;
mod opaque;
pub mod output;
pub mod pack;
pub mod plan;
mod prefetches;
mod rows;
mod spread;
mod squares;
pub mod sweep;
mod table;
mod tall;
mod tile;
pub mod tiling;
pub mod transpose;
pub mod turned;

pub use table::Geometry;
