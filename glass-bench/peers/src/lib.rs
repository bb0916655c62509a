//! The CPU libraries that GLASS-rs is measured against.
//!
//! OpenBLAS, MKL and libxsmm are loaded at run time when they are installed; faer, ndarray and
//! nalgebra are compiled in. The crate depends on nothing of GLASS-rs and its entry points are
//! not generic, so a change to the library never recompiles a peer.

mod addresses;
mod blas;
mod crate_solvers;
mod crates;
mod found;
mod native;
mod number;
mod peer;
pub mod small;
mod solver;
mod work;
mod xsmm;

pub use crate_solvers::FIXED_SIZES;
pub use found::{Peers, Real};
pub use native::{Native, use_best_settings};
pub use peer::{Library, Peer, Repeat};
pub use solver::{Routine, Solver};
pub use work::{AXPY_ALPHA, BatchForm, Dims, Operands, Order, SCAL_ALPHA, VectorOp, Work};

/// What to tell a user whose machine lacks a native peer.
pub const HOW_TO_INSTALL: &str =
    "run glass-bench/peers/install.sh to get OpenBLAS, MKL and libxsmm";
