//! The libraries found on this machine, and all that they offer for a piece of work.

use crate::peer::{Library, Peer};
use crate::small::decompositions::{self, Decomposer, Decomposition};
use crate::small::kalman;
use crate::solver::{Routine, Solver};
use crate::work::Work;
use crate::{blas, crate_solvers, crates, xsmm};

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

    /// Each library's loops over systems of this size, which is not 0, and this many right-hand sides.
    pub fn solvers<T: Real>(&self, routine: Routine, sizes: [usize; 2]) -> Vec<Solver<T>> {
        T::solvers(self, routine, sizes)
    }

    /// Each library's loop over decompositions of size `n`, which is not 0.
    pub fn decomposers<T: Real>(&self, kind: Decomposition, n: usize) -> Vec<Decomposer<T>> {
        T::decomposers(self, kind, n)
    }
}

/// `f32` or `f64`.
pub trait Real: Copy + Send + Sync + From<f32> + Into<f64> + 'static {
    /// Instantiates the generic peers inside this crate.
    #[doc(hidden)]
    fn peers(found: &Peers, work: Work) -> Vec<Peer<Self>>;

    /// Likewise for the solvers.
    #[doc(hidden)]
    fn solvers(found: &Peers, routine: Routine, sizes: [usize; 2]) -> Vec<Solver<Self>>;

    /// Likewise for the decompositions.
    #[doc(hidden)]
    fn decomposers(found: &Peers, kind: Decomposition, n: usize) -> Vec<Decomposer<Self>>;

    /// nalgebra's Kalman step at each of its [sizes](kalman::SIZES).
    fn kalman_steps() -> &'static [kalman::Step<Self>];
}

macro_rules! reals {
    ($($real:ty: $kalman_steps:ident),+) => {$(
        impl Real for $real {
            #[inline(never)]
            fn peers(found: &Peers, work: Work) -> Vec<Peer<Self>> {
                all(found, work)
            }

            #[inline(never)]
            fn solvers(found: &Peers, routine: Routine, sizes: [usize; 2]) -> Vec<Solver<Self>> {
                all_solvers(found, routine, sizes)
            }

            #[inline(never)]
            fn decomposers(found: &Peers, kind: Decomposition, n: usize) -> Vec<Decomposer<Self>> {
                let lapack = found.blas.iter().filter_map(|blas| blas.decomposer(kind, n));
                lapack.chain(decompositions::decomposers(kind, n)).collect()
            }

            fn kalman_steps() -> &'static [kalman::Step<Self>] {
                &kalman::$kalman_steps
            }
        }
    )+};
}
reals!(f32: IN_F32, f64: IN_F64);

fn all<T: crates::Element>(found: &Peers, work: Work) -> Vec<Peer<T>> {
    let blas = found.blas.iter().flat_map(|blas| blas.peers(work));
    let xsmm = found.xsmm.iter().flat_map(|xsmm| xsmm.peers(work));
    blas.chain(xsmm).chain(crates::peers(work)).collect()
}

fn all_solvers<T: crates::Element>(
    found: &Peers,
    routine: Routine,
    sizes: [usize; 2],
) -> Vec<Solver<T>> {
    let lapack = found
        .blas
        .iter()
        .flat_map(|blas| blas.solvers(routine, sizes));
    lapack
        .chain(crate_solvers::solvers(routine, sizes))
        .collect()
}
