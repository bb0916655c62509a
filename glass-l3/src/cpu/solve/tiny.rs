//! Factoring and solving one tiny system in registers, with its size a constant.

use std::ops::Range;

use glass_core::backend::simd::{self, Element, Isa};

use super::grid::{Grid, Member};
use super::number::Number;
use super::{outcome, steps};
use crate::solve::system::Kind;

/// # Safety
/// The member is valid, has this many columns, and is of the kind and the size that this was chosen for.
pub type Kernel<S, T> = unsafe fn(S, Kind, &Member<T>, usize);

/// With more columns than this, a lane for each is quicker.
const MOST_COLUMNS: usize = 8;
const MOST_ROWS: usize = 6;

/// Whether there is a [`kernel`].
#[inline(always)]
pub fn suits(isa: simd::Kind, kind: Kind, [n, columns]: [usize; 2]) -> bool {
    isa != simd::Kind::Scalar
        && kind.factors()
        && (2..=MOST_ROWS).contains(&n)
        && columns <= MOST_COLUMNS
}

#[inline(always)]
pub fn kernel<S: Isa, T: Element>(kind: Kind, sizes @ [n, _]: [usize; 2]) -> Option<Kernel<S, T>> {
    const fn pair<S: Isa, T: Element, const N: usize>() -> [Option<Kernel<S, T>>; 2] {
        match S::KIND {
            // Each multiply-add is a call there, so nothing stays in registers.
            simd::Kind::Scalar => [None; 2],
            _ => [Some(solve::<S, T, N, false>), Some(solve::<S, T, N, true>)],
        }
    }
    let kernels: &[_; MOST_ROWS - 1] = const {
        &[
            pair::<S, T, 2>(),
            pair::<S, T, 3>(),
            pair::<S, T, 4>(),
            pair::<S, T, 5>(),
            pair::<S, T, 6>(),
        ]
    };
    suits(S::KIND, kind, sizes).then(|| kernels[n - 2][usize::from(!kind.is_cholesky())])?
}

unsafe fn solve<S: Isa, T: Element, const N: usize, const IS_LU: bool>(
    simd: S,
    kind: Kind,
    member: &Member<T>,
    columns: usize,
) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the caller's promise, and the arrays have the sizes that the steps are told.
        move || unsafe {
            // Through a reference, each store to a matrix would have its addresses read again.
            let (original, member) = (member, *member);
            let (mut a, mut pivots) = ([[Held(T::zero()); N]; N], [0; N]);
            for (j, column) in a.iter_mut().enumerate() {
                for (i, element) in column.iter_mut().enumerate() {
                    if IS_LU || i >= j {
                        *element = Held(*member.a.at(i, j));
                    }
                }
            }
            let held = Grid::by_columns(a.as_mut_ptr().cast::<Held<T>>(), N);
            match IS_LU {
                true => steps::lu(simd, held, N, pivots.as_mut_ptr()),
                false => steps::cholesky(simd, held, N),
            }
            let is_inverse = IS_LU && kind == Kind::Inv;
            if !is_inverse {
                for j in 0..N {
                    for i in 0..N {
                        if IS_LU || i >= j {
                            *member.a.at(i, j) = (*held.at(i, j)).0;
                        }
                    }
                }
                if IS_LU {
                    *member.pivots.cast() = pivots;
                }
            }
            let family = if IS_LU { Kind::Gesv } else { Kind::Posv };
            if outcome::has_failed(family, &member, held.cast(), N) {
                return outcome::spoil(kind, original, N, columns);
            }
            for column in 0..columns {
                let mut x = [Held(T::zero()); N];
                for (i, x) in x.iter_mut().enumerate() {
                    x.0 = match is_inverse {
                        true if i == column => T::one(),
                        true => T::zero(),
                        false => *member.b.at(i, column),
                    };
                }
                let unknowns = Grid::by_columns(x.as_mut_ptr(), N);
                for (j, &row) in pivots.iter().enumerate().filter(|_| IS_LU) {
                    Held::swap(unknowns, 1, j, row, j + 1..N);
                }
                // Not a loop, which would hide that the triangles are constants.
                if let [Some(first), Some(second)] = steps::passes(family, held) {
                    steps::pass(simd, first.0, first.1, unknowns, N, 1);
                    steps::pass(simd, second.0, second.1, unknowns, N, 1);
                }
                for (i, x) in x.iter().enumerate() {
                    *member.b.at(i, column) = x.0;
                }
            }
        },
    );
}

/// An element that is never addressed by a pivot, so that it can stay in a register.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Held<T>(T);

impl<T: Element> Number for Held<T> {
    type Row = u32;
    const ROWS: usize = 1;

    #[inline(always)]
    fn less(self, simd: impl Isa, l: Self, u: Self) -> Self {
        Self(self.0.less(simd, l.0, u.0))
    }

    #[inline(always)]
    fn over(self, pivot: Self) -> Self {
        Self(self.0.over(pivot.0))
    }

    #[inline(always)]
    fn root(self) -> Self {
        Self(self.0.root())
    }

    #[inline(always)]
    fn or_one(self) -> Self {
        Self(self.0.or_one())
    }

    #[inline(always)]
    unsafe fn pivot(column: Grid<Self>, rows: Range<usize>) -> u32 {
        // SAFETY: the caller's promise.
        unsafe { T::pivot(column.cast(), rows) }
    }

    #[inline(always)]
    unsafe fn swap(
        grid: Grid<Self>,
        columns: usize,
        j: usize,
        other: u32,
        candidates: Range<usize>,
    ) {
        for i in candidates {
            for k in 0..columns {
                // SAFETY: the caller's promise.
                unsafe {
                    let (upper, lower) = (*grid.at(j, k), *grid.at(i, k));
                    (*grid.at(j, k), *grid.at(i, k)) = if other as usize == i {
                        (lower, upper)
                    } else {
                        (upper, lower)
                    };
                }
            }
        }
    }
}
