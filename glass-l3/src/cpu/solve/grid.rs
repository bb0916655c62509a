//! Addressing the elements of a matrix, and the members of a batch.

use glass_core::backend::RawMat;

use crate::solve::system::System;

/// Element `(i, j)` is at `first + i * down + j * across`.
#[derive(Clone, Copy)]
pub struct Grid<N> {
    pub first: *mut N,
    pub down: isize,
    pub across: isize,
}

impl<N> Grid<N> {
    #[inline(always)]
    pub fn of(matrix: &RawMat<N>) -> Self {
        Self {
            first: matrix.ptr,
            down: matrix.row_stride as isize,
            across: matrix.col_stride as isize,
        }
    }

    /// The first `rows` rows of the first `cols` columns.
    #[inline(always)]
    pub fn matrix(self, rows: usize, cols: usize) -> RawMat<N> {
        RawMat {
            ptr: self.first,
            rows,
            cols,
            row_stride: self.down as usize,
            col_stride: self.across as usize,
        }
    }

    /// Contiguous columns, `ld` apart.
    #[inline(always)]
    pub fn by_columns(first: *mut N, ld: usize) -> Self {
        Self {
            first,
            down: 1,
            across: ld as isize,
        }
    }

    #[inline(always)]
    pub fn at(&self, i: usize, j: usize) -> *mut N {
        let row = self
            .first
            .wrapping_offset(self.down.wrapping_mul(i as isize));
        row.wrapping_offset(self.across.wrapping_mul(j as isize))
    }

    /// The part from `(i, j)` on.
    #[inline(always)]
    pub fn from(self, i: usize, j: usize) -> Self {
        let first = self.at(i, j);
        Self { first, ..self }
    }

    #[inline(always)]
    pub fn t(self) -> Self {
        Self {
            first: self.first,
            down: self.across,
            across: self.down,
        }
    }

    /// The same places, for a type of the same size.
    #[inline(always)]
    pub fn cast<M>(self) -> Grid<M> {
        Grid {
            first: self.first.cast(),
            down: self.down,
            across: self.across,
        }
    }

    /// The first `rows` rows, from the last up.
    #[inline(always)]
    pub fn upside_down(self, rows: usize) -> Self {
        Self {
            first: self.at(rows.wrapping_sub(1), 0),
            down: self.down.wrapping_neg(),
            across: self.across,
        }
    }
}

/// One system of a batch. A pointer that the call lacks is null.
#[derive(Clone, Copy)]
pub struct Member<T> {
    pub a: Grid<T>,
    pub b: Grid<T>,
    pub pivots: *mut u32,
    pub status: *mut u32,
}

impl<T> Member<T> {
    /// A triangle and its right-hand sides.
    #[inline(always)]
    pub fn triangular(a: Grid<T>, b: Grid<T>) -> Self {
        let [pivots, status] = [std::ptr::null_mut(); 2];
        Self {
            a,
            b,
            pivots,
            status,
        }
    }

    #[inline(always)]
    pub fn first(system: &System<'_, T>) -> Self {
        Self {
            a: Grid::of(&system.a.first),
            b: Grid::of(&system.b.first),
            pivots: system.pivots,
            status: system.info,
        }
    }

    #[inline(always)]
    pub fn at(system: &System<'_, T>, place: Place) -> Self {
        let mut member = Self::first(system);
        member.a.first = place.within(member.a.first, system.a.strides);
        member.b.first = place.within(member.b.first, system.b.strides);
        if !member.pivots.is_null() {
            member.pivots = place.within(member.pivots, system.pivot_strides);
        }
        if !member.status.is_null() {
            member.status = place.within(member.status, [system.a.counts[1], 1]);
        }
        member
    }
}

/// Where a member is on a batch's two axes.
#[derive(Clone, Copy)]
pub struct Place {
    pub outer: usize,
    pub inner: usize,
}

impl Place {
    #[inline(always)]
    pub fn of(index: usize, [_, inners]: [usize; 2]) -> Self {
        let outer = if index < inners { 0 } else { index / inners };
        let inner = index - outer * inners;
        Self { outer, inner }
    }

    /// The place `steps` on, which do not pass the end of the inner axis.
    #[inline(always)]
    pub fn after(self, steps: usize, [_, inners]: [usize; 2]) -> Self {
        let (outer, inner) = match self.inner + steps {
            inner if inner < inners => (self.outer, inner),
            _ => (self.outer + 1, 0),
        };
        Self { outer, inner }
    }

    #[inline(always)]
    pub fn within<E>(self, first: *mut E, [outer, inner]: [usize; 2]) -> *mut E {
        let group = first.wrapping_add(self.outer.wrapping_mul(outer));
        group.wrapping_add(self.inner.wrapping_mul(inner))
    }
}
