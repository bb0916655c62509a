//! Cholesky and LU solves by nalgebra's fixed-size types, and by faer in place.

use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::cholesky::llt;
use faer::linalg::lu::partial_pivoting as lu;
use faer::{MatMut, Par};
use nalgebra::{Const, DimMin, SMatrix, SVector};

use crate::Library;
use crate::crates::Element;
use crate::solver::{Routine, Solver, all_solved};

/// The sizes at which nalgebra's types are compiled.
pub const FIXED_SIZES: [usize; 8] = [3, 4, 6, 7, 8, 12, 14, 16];

type Fixed<T> = fn(Routine, &mut [T], &mut [T]) -> bool;

/// They are entered for `posv` and `gesv` with one right-hand side, at the sizes of a batch's members.
pub(crate) fn solvers<T: Element>(routine: Routine, [n, rhs]: [usize; 2]) -> Vec<Solver<T>> {
    if !matches!(routine, Routine::Posv | Routine::Gesv) || rhs != 1 || n > 256 {
        return Vec::new();
    }
    let fixed: [Fixed<T>; FIXED_SIZES.len()] = [
        fixed::<T, { FIXED_SIZES[0] }>,
        fixed::<T, { FIXED_SIZES[1] }>,
        fixed::<T, { FIXED_SIZES[2] }>,
        fixed::<T, { FIXED_SIZES[3] }>,
        fixed::<T, { FIXED_SIZES[4] }>,
        fixed::<T, { FIXED_SIZES[5] }>,
        fixed::<T, { FIXED_SIZES[6] }>,
        fixed::<T, { FIXED_SIZES[7] }>,
    ];
    let sizes = FIXED_SIZES.into_iter().zip(fixed);
    let nalgebra = sizes
        .filter(|&(size, _)| size == n)
        .map(|(_, solve)| Solver {
            library: Library::Nalgebra,
            variant: "",
            blas: None,
            solve: Box::new(move |a, _, b| solve(routine, a, b)),
        });
    let faer = Solver {
        library: Library::Faer,
        variant: "",
        blas: None,
        solve: Box::new(move |a, _, b| match routine {
            Routine::Posv => faer_cholesky(n, a, b),
            _ => faer_lu(n, a, b),
        }),
    };
    nalgebra.chain([faer]).collect()
}

/// The factors are dropped, which spares nalgebra storing them.
fn fixed<T: Element, const N: usize>(routine: Routine, a: &mut [T], b: &mut [T]) -> bool
where
    Const<N>: DimMin<Const<N>, Output = Const<N>>,
{
    all_solved(N, a, b, |a, b| {
        let (a, mut x) = (
            SMatrix::<T, N, N>::from_column_slice(a),
            SVector::<T, N>::from_column_slice(b),
        );
        let is_solved = match routine {
            Routine::Posv => a.cholesky().map(|l| l.solve_mut(&mut x)).is_some(),
            _ => a.lu().solve_mut(&mut x),
        };
        b.copy_from_slice(x.as_slice());
        is_solved
    })
}

fn faer_cholesky<T: Element>(n: usize, a: &mut [T], b: &mut [T]) -> bool {
    let needs = llt::factor::cholesky_in_place_scratch::<T>(n, Par::Seq, Default::default());
    let mut memory = MemBuffer::new(needs);
    let stack = MemStack::new(&mut memory);
    all_solved(n, a, b, |a, b| {
        let mut a = MatMut::from_column_major_slice_mut(a, n, n);
        let factored = llt::factor::cholesky_in_place(
            a.as_mut(),
            Default::default(),
            Par::Seq,
            stack,
            Default::default(),
        );
        let b = MatMut::from_column_major_slice_mut(b, n, 1);
        llt::solve::solve_in_place(a.as_ref(), b, Par::Seq, stack);
        factored.is_ok()
    })
}

/// faer does not report a singular matrix.
fn faer_lu<T: Element>(n: usize, a: &mut [T], b: &mut [T]) -> bool {
    let mut memory = MemBuffer::new(StackReq::any_of(&[
        lu::factor::lu_in_place_scratch::<usize, T>(n, n, Par::Seq, Default::default()),
        lu::solve::solve_in_place_scratch::<usize, T>(n, 1, Par::Seq),
    ]));
    let stack = MemStack::new(&mut memory);
    let (mut forward, mut backward) = (vec![0usize; n], vec![0; n]);
    all_solved(n, a, b, |a, b| {
        let mut a = MatMut::from_column_major_slice_mut(a, n, n);
        let (_, rows) = lu::factor::lu_in_place(
            a.as_mut(),
            &mut forward,
            &mut backward,
            Par::Seq,
            stack,
            Default::default(),
        );
        let b = MatMut::from_column_major_slice_mut(b, n, 1);
        lu::solve::solve_in_place(a.as_ref(), a.as_ref(), rows, b, Par::Seq, stack);
        true
    })
}
