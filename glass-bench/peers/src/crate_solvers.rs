//! Cholesky and LU solves by nalgebra's fixed-size types, and by faer in place.

use faer::dyn_stack::{MemBuffer, MemStack, StackReq};
use faer::linalg::cholesky::llt;
use faer::linalg::lu::partial_pivoting as lu;
use faer::{MatMut, Par};
use nalgebra::{Const, DimMin, SMatrix, SVector};

use crate::Library;
use crate::crates::Element;
use crate::solver::{Factorisation, Solver, all_solved};

/// The sizes at which nalgebra's types are compiled.
pub const FIXED_SIZES: [usize; 8] = [3, 4, 6, 7, 8, 12, 14, 16];

type Fixed<T> = fn(Factorisation, &mut [T], &mut [T]) -> bool;

pub(crate) fn solvers<T: Element>(factorisation: Factorisation, n: usize) -> Vec<Solver<T>> {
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
            solve: Box::new(move |a, b| solve(factorisation, a, b)),
        });
    let faer = Solver {
        library: Library::Faer,
        solve: Box::new(move |a, b| match factorisation {
            Factorisation::Cholesky => faer_cholesky(n, a, b),
            Factorisation::Lu => faer_lu(n, a, b),
        }),
    };
    nalgebra.chain([faer]).collect()
}

/// The factors are dropped, which spares nalgebra storing them.
fn fixed<T: Element, const N: usize>(factorisation: Factorisation, a: &mut [T], b: &mut [T]) -> bool
where
    Const<N>: DimMin<Const<N>, Output = Const<N>>,
{
    all_solved(N, a, b, |a, b| {
        let (a, mut x) = (
            SMatrix::<T, N, N>::from_column_slice(a),
            SVector::<T, N>::from_column_slice(b),
        );
        let is_solved = match factorisation {
            Factorisation::Cholesky => a.cholesky().map(|l| l.solve_mut(&mut x)).is_some(),
            Factorisation::Lu => a.lu().solve_mut(&mut x),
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
