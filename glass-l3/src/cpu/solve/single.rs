//! One system at a time: a batch of few members, or of mid-sized ones.

use std::mem::MaybeUninit;

use glass_core::backend::simd::{Element, Isa};

use super::grid::{Grid, Member};
use super::number::Number;
use super::right_hand_sides::{self, RightHandSides};
use super::tuning::{MANY_COLUMNS, SCALAR_CHOLESKY, SCALAR_LU};
use super::{outcome, panel, steps};
use crate::solve::system::Kind;

/// The factors' copy, the pivots of an inverse, and the cells of the right-hand sides. None is needed
/// if this is 0.
#[inline(always)]
pub fn scratch_bytes<T>(kind: Kind, n: usize, columns: usize) -> usize {
    match !is_factored_by_columns(kind, n) && columns < MANY_COLUMNS {
        true => 0,
        false => cells_start::<T>(kind, n).saturating_add(right_hand_sides::scratch_bytes(n)),
    }
}

#[inline(always)]
fn is_factored_by_columns(kind: Kind, n: usize) -> bool {
    kind.factors()
        && n > if kind.is_cholesky() {
            SCALAR_CHOLESKY
        } else {
            SCALAR_LU
        }
}

fn cells_start<T>(kind: Kind, n: usize) -> usize {
    if !is_factored_by_columns(kind, n) {
        return 0;
    }
    panel::scratch_bytes::<T>(n).saturating_add((n * size_of::<u32>()).next_multiple_of(64))
}

/// # Safety
/// The member is valid, of this kind and these sizes, and `n` is not 0. `scratch` has
/// [`scratch_bytes`], aligned for a register.
#[inline(never)]
pub unsafe fn solve<S: Isa, T: Element>(
    simd: S,
    kind: Kind,
    member: &Member<T>,
    [n, columns]: [usize; 2],
    scratch: *mut u8,
) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the caller's promise.
        move || unsafe {
            let Member {
                mut a,
                b,
                mut pivots,
                ..
            } = *member;
            let mut copy = MaybeUninit::<([T; SCALAR_LU * SCALAR_LU], [u32; SCALAR_LU])>::uninit();
            if is_factored_by_columns(kind, n) {
                if kind == Kind::Inv {
                    pivots = scratch.add(panel::scratch_bytes::<T>(n)).cast();
                }
                a = panel::factor(simd, kind, a, n, pivots, scratch.cast());
            } else if kind.factors() && kind.is_cholesky() {
                steps::cholesky(simd, a, n);
            } else if kind.factors() {
                if kind == Kind::Inv {
                    let copy = copy.as_mut_ptr();
                    (a, pivots) = (
                        Grid::by_columns((&raw mut (*copy).0).cast(), n),
                        (&raw mut (*copy).1).cast(),
                    );
                    fill(a, n, |i, j| *member.a.at(i, j));
                }
                steps::lu(simd, a, n, pivots);
            }
            if outcome::has_failed(kind, member, a, n) {
                return outcome::spoil(kind, member, n, columns);
            }
            if kind == Kind::Inv {
                fill(b, n, |i, j| if i == j { T::one() } else { T::zero() });
            }
            if columns >= MANY_COLUMNS {
                let (factors, all) = (
                    Member {
                        a,
                        pivots,
                        ..*member
                    },
                    RightHandSides::of(b),
                );
                let scratch = scratch.add(cells_start::<T>(kind, n));
                return right_hand_sides::solve(
                    simd,
                    kind,
                    &factors,
                    n,
                    (&all, 0..columns),
                    scratch,
                );
            }
            let [before, after] = steps::swaps(kind, n);
            for j in 0..before {
                T::swap(b, columns, j, *pivots.add(j), 0..n);
            }
            steps::substitute(simd, kind, a, b, n, columns);
            for j in (0..after).rev() {
                T::swap(b, columns, j, *pivots.add(j), 0..n);
            }
        },
    );
}

#[inline(never)]
unsafe fn fill<T>(grid: Grid<T>, n: usize, value: impl Fn(usize, usize) -> T) {
    for j in 0..n {
        // SAFETY: the caller's grid is `n` by `n`.
        (0..n).for_each(|i| unsafe { *grid.at(i, j) = value(i, j) });
    }
}
