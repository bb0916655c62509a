//! One library's way of factoring or solving a run of systems.

use std::ffi::c_int;

use crate::Library;

/// A solver, under its LAPACK name. Triangles are the lower ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Routine {
    Potrf,
    Potrs,
    Posv,
    Trsm,
    Getrf,
    Getrs,
    GetrsTransposed,
    Gesv,
    /// B starts as the identity, and becomes the inverse.
    Inv,
}

/// Takes the matrices, their pivots (from 1) and their right-hand sides.
type Solve<T> = Box<dyn Fn(&mut [T], &mut [c_int], &mut [T]) -> bool + Send + Sync>;

/// A loop over packed column-major systems of one size.
pub struct Solver<T> {
    /// Whose code runs.
    pub library: Library,
    /// Its calls, where it has several ways.
    pub variant: &'static str,
    pub(crate) blas: Option<crate::blas::Blas>,
    pub(crate) solve: Solve<T>,
}

impl<T> Solver<T> {
    /// Whether the library has threads of its own for one system.
    pub fn has_threads(&self) -> bool {
        self.blas.is_some()
    }

    /// Sets the library's own threads. The calling thread is the library's until the result is dropped.
    pub fn start(&self, threads: usize) -> impl Send + use<T> {
        self.blas.map(|blas| blas.start(threads))
    }

    /// Runs the routine on each system, and returns whether it succeeded for all.
    ///
    /// # Panics
    /// If there are too few pivots or right-hand sides, or a pivot that is read is not a row.
    pub fn solve(&self, a: &mut [T], pivots: &mut [c_int], b: &mut [T]) -> bool {
        (self.solve)(a, pivots, b)
    }
}

/// Whether `solve` succeeds for each system of size `n`, with one right-hand side.
#[inline]
pub(crate) fn all_solved<T>(
    n: usize,
    a: &mut [T],
    b: &mut [T],
    mut solve: impl FnMut(&mut [T], &mut [T]) -> bool,
) -> bool {
    let mut systems = a.chunks_exact_mut(n * n).zip(b.chunks_exact_mut(n));
    systems.all(|(a, b)| solve(a, b))
}
