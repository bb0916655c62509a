//! One library's way of solving a run of small systems.

use crate::Library;

/// How a system is factored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Factorisation {
    /// As in `posv`, from the lower triangle.
    Cholesky,
    /// As in `gesv`.
    Lu,
}

type Solve<T> = Box<dyn Fn(&mut [T], &mut [T]) -> bool + Send + Sync>;

/// A loop over packed column-major systems of one size, with one right-hand side each.
pub struct Solver<T> {
    /// Whose code runs.
    pub library: Library,
    pub(crate) solve: Solve<T>,
}

impl<T> Solver<T> {
    /// Replaces each of `b` with its solution, on the calling thread, and returns whether all had one.
    /// `a` may be left holding the factors.
    pub fn solve(&self, a: &mut [T], b: &mut [T]) -> bool {
        (self.solve)(a, b)
    }
}

/// Whether `solve` succeeds for each system of size `n`.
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
