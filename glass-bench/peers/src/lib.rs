//! The CPU libraries that GLASS-rs is measured against.
//!
//! OpenBLAS, MKL and libxsmm are loaded at run time when they are installed; faer, ndarray and
//! nalgebra are compiled in. The crate depends on nothing of GLASS-rs and its entry points are
//! not generic, so a change to the library never recompiles a peer.

mod blas;
mod crate_solvers;
mod crates;
mod native;
mod peer;
mod solver;
mod work;
mod xsmm;

pub use crate_solvers::FIXED_SIZES;
#[doc(hidden)]
pub use native::Native;
pub use native::use_best_settings;
pub use peer::{Library, Peer, Real, Repeat};
pub use solver::{Factorisation, Solver};
pub use work::{AXPY_ALPHA, BatchForm, Dims, Operands, Order, SCAL_ALPHA, VectorOp, Work};

/// What to tell a user whose machine lacks a native peer.
pub const HOW_TO_INSTALL: &str =
    "run glass-bench/peers/install.sh to get OpenBLAS, MKL and libxsmm";

/// The libraries found on this machine.
pub struct Peers {
    blas: Vec<blas::Blas>,
    xsmm: Option<xsmm::Xsmm>,
    missing: Vec<(Library, String)>,
}

impl Peers {
    /// Loads the native libraries from `$GLASS_PEERS/lib`, or else from where the install script
    /// puts them, or else from the system's search path.
    pub fn find() -> Self {
        let mut missing = Vec::new();
        let mut note =
            |library, error: anyhow::Error| missing.push((library, format!("{error:#}")));
        let blas = [
            blas::Blas::openblas().map_err(|error| note(Library::OpenBlas, error)),
            blas::Blas::mkl().map_err(|error| note(Library::Mkl, error)),
        ];
        let xsmm = xsmm::Xsmm::load().map_err(|error| note(Library::Xsmm, error));
        Self {
            blas: blas.into_iter().flatten().collect(),
            xsmm: xsmm.ok(),
            missing,
        }
    }

    /// The native libraries that did not load, each with the reason.
    pub fn missing(&self) -> &[(Library, String)] {
        &self.missing
    }

    /// Each native library's own account of its version, kernels and threads.
    pub fn describe(&self) -> Vec<(Library, String)> {
        let blas = self.blas.iter().map(|blas| (blas.library, blas.describe()));
        let xsmm = self
            .xsmm
            .iter()
            .map(|xsmm| (Library::Xsmm, xsmm.describe()));
        blas.chain(xsmm).collect()
    }

    /// Every way that the libraries have of doing `work`.
    pub fn offering<T: Real>(&self, work: Work) -> Vec<Peer<T>> {
        T::peers(self, work)
    }

    /// Each library's loop over systems of size `n`, which is not 0.
    pub fn solvers<T: Real>(&self, factorisation: Factorisation, n: usize) -> Vec<Solver<T>> {
        T::solvers(self, factorisation, n)
    }
}
