//! Reductions and vector updates in `f32` and `f64`, with the same bits on CPUs and NVIDIA GPUs.
//!
//! ```
//! use glass_l1::{Device, VecRef};
//!
//! let stream = Device::best()?.stream()?;
//! let x = stream.upload(&[1.0f32, 2.0, 3.0, 4.0])?;
//! assert_eq!(glass_l1::sum(&stream, &x)?, 10.0);
//! assert_eq!(glass_l1::sum(&stream, VecRef::strided(&x, 2, 2)?)?, 4.0);
//! # Ok::<(), glass_l1::Error>(())
//! ```
//!
//! | Kind | Operations |
//! |---|---|
//! | Reductions that wait for their value | [`sum`], [`asum`], [`dot`], [`nrm2`], [`min`], [`max`], [`iamax`], [`argmin`], [`argmax`] |
//! | The same, left in device memory | [`sum_into`], [`asum_into`], [`dot_into`], [`nrm2_into`], [`min_into`], [`max_into`], [`iamax_into`], [`argmin_into`], [`argmax_into`] |
//! | One for each column of a matrix | [`sum_batched`], [`asum_batched`], [`dot_batched`], [`nrm2_batched`], [`min_batched`], [`max_batched`], [`argmin_batched`], [`argmax_batched`] |
//! | Updates | [`axpy`], [`scal`], [`mul`], [`fill`], [`copy`], [`swap`], [`div_or_zero`], [`clamp`] |
//! | Updates by values in device memory | [`axpy_by`], [`scal_by`], [`clamp_by`] |
//! | Updates of matrices and batches | [`add_batched`], [`axpy_batched`], [`scal_batched`], [`copy_matrix`], [`copy_batched`] |
//!
//! A vector is a [`Buffer`], a [`Slice`] of one, a plain slice (on the CPU), or a [`VecRef`] or
//! [`VecMut`] with any stride. Matrices and batches may have any strides too, and their results have
//! the bits of a packed copy's. Only the first row waits for a GPU.
//!
//! A warm call allocates nothing, except that rayon does when a long call on the CPU wakes its
//! threads. A [`serial_stream`](Device::serial_stream) never does.
//!
//! # The order of operations
//!
//! A result depends on the elements' values and positions alone. A sum is cut into chunks of 2048
//! positions. A chunk has 64 accumulators, or *lanes* (32 in `f64`). Position `i` goes to lane `i %
//! 64` (`i % 32`), and each lane adds its elements in increasing order, from +0. The lanes are
//! folded by halves: the upper half is added to the lower until one is left. The chunks' totals are
//! summed pairwise, in a binary tree of neighbours, and +0 is added to the result. So the rounding
//! error grows with the logarithm of the length. Which NaN a result is may differ between devices.
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `cuda-11080` (default) | NVIDIA GPUs, through cudarc. No toolkit is needed, and any driver from 520 works. |
//! | `cuda` | The same, for a program whose own cudarc picks the `cuda-NNNNN` feature. |
//! | `ndarray-0_17`, `nalgebra-0_35`, `faer-0_24` | `TryFrom` that crate's arrays to the views, with no copy. |

mod add;
mod argmax;
mod argmin;
mod asum;
mod axpy;
mod call;
mod clamp;
mod columns;
mod copy;
mod cpu;
mod cuda;
mod div_or_zero;
mod dot;
mod fill;
mod iamax;
mod kinds;
mod max;
mod min;
mod mul;
mod nrm2;
mod order;
mod preload;
mod scal;
mod sum;
mod swap;

#[doc(hidden)]
pub use glass_core::backend;
#[doc(inline)]
pub use glass_core::exports::*;

pub use add::add_batched;
pub use argmax::{argmax, argmax_batched, argmax_into};
pub use argmin::{argmin, argmin_batched, argmin_into};
pub use asum::{asum, asum_batched, asum_into};
pub use axpy::{axpy, axpy_batched, axpy_by};
pub use clamp::{clamp, clamp_by};
pub use copy::{copy, copy_batched, copy_matrix};
pub use div_or_zero::div_or_zero;
pub use dot::{dot, dot_batched, dot_into};
pub use fill::fill;
pub use iamax::{iamax, iamax_into};
pub use max::{max, max_batched, max_into};
pub use min::{min, min_batched, min_into};
pub use mul::mul;
pub use nrm2::{nrm2, nrm2_batched, nrm2_into};
pub use preload::preload;
pub use scal::{scal, scal_batched, scal_by};
pub use sum::{sum, sum_batched, sum_into};
pub use swap::swap;
