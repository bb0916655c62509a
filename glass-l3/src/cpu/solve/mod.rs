//! Factorisations and solves on the CPU.

use glass_core::backend::{Cpu, RawBatch, RawMat};
use glass_core::{Result, Scalar};

use crate::solve::system::{Kind, System, Triangle};

fn at<T>(m: RawMat<T>, i: usize, j: usize) -> *mut T {
    let offset = i as isize * m.row_stride as isize + j as isize * m.col_stride as isize;
    m.ptr.wrapping_offset(offset)
}

fn member<T: Copy>(batch: RawBatch<T>, outer: usize, inner: usize) -> RawMat<T> {
    let offset = outer
        .wrapping_mul(batch.strides[0])
        .wrapping_add(inner.wrapping_mul(batch.strides[1]));
    RawMat {
        ptr: batch.first.ptr.wrapping_add(offset),
        ..batch.first
    }
}

/// # Safety
/// The system's memory is the host's, and is borrowed for the call.
pub(crate) unsafe fn run<T: Scalar>(cpu: Cpu, system: &System<'_, T>) -> Result<()> {
    let (n, [outers, inners]) = (system.a.first.rows, system.a.counts);
    let scratch = cpu.scratch((n * n + n).saturating_mul(size_of::<T>()))?;
    for index in 0..outers * inners {
        let (o, i) = (index / inners, index % inners);
        let (mut a, b) = (member(system.a, o, i), member(system.b, o, i));
        let mut pivots = system
            .pivots
            .wrapping_add(o * system.pivot_strides[0] + i * system.pivot_strides[1]);
        // SAFETY: the caller's promise, and the scratch holds a matrix and its pivots.
        unsafe {
            if system.kind == Kind::Inv {
                let copy = RawMat {
                    ptr: scratch.ptr(),
                    row_stride: 1,
                    col_stride: n,
                    ..a
                };
                set(copy, |i, j| *at(a, i, j));
                set(b, |i, j| if i == j { T::one() } else { T::zero() });
                (a, pivots) = (copy, copy.ptr.add(n * n).cast());
            }
            let status = match system.kind {
                Kind::Potrf | Kind::Posv => cholesky(a),
                Kind::Getrf | Kind::Gesv | Kind::Inv => lu(a, pivots),
                Kind::Getrs => u32::from((0..n).any(|j| *pivots.add(j) as usize >= n)),
                _ => 0,
            };
            if !system.info.is_null() {
                *system.info.add(index) = status;
            }
            match system.kind {
                _ if n == 0 => {}
                _ if status != 0 => set(b, |_, _| T::nan()),
                Kind::Trsm(triangle) => substitute(triangle, a, b),
                Kind::Potrf | Kind::Potrs | Kind::Posv => {
                    substitute(Triangle::Lower, a, b);
                    substitute(Triangle::Upper, a.t(), b);
                }
                _ => {
                    (0..n).for_each(|j| swap_rows(b, j, *pivots.add(j) as usize));
                    substitute(Triangle::UnitLower, a, b);
                    substitute(Triangle::Upper, a, b);
                }
            }
        }
    }
    Ok(())
}

unsafe fn set<T: Scalar>(m: RawMat<T>, value: impl Fn(usize, usize) -> T) {
    for j in 0..m.cols.min(m.rows.wrapping_mul(m.cols)) {
        // SAFETY: the element is in the matrix.
        (0..m.rows).for_each(|i| unsafe { *at(m, i, j) = value(i, j) });
    }
}

unsafe fn swap_rows<T: Scalar>(m: RawMat<T>, one: usize, other: usize) {
    // SAFETY: the rows are in the matrix.
    (0..m.cols).for_each(|j| unsafe { at(m, one, j).swap(at(m, other, j)) });
}

unsafe fn cholesky<T: Scalar>(a: RawMat<T>) -> u32 {
    // SAFETY: every element is in the lower triangle.
    unsafe {
        for j in 0..a.rows {
            for i in j..a.rows {
                let rest = (0..j).fold(*at(a, i, j), |acc, k| {
                    (-*at(a, i, k)).mul_add(*at(a, j, k), acc)
                });
                if i == j && (rest <= T::zero() || rest.is_nan()) {
                    (0..a.rows).for_each(|j| (j..a.rows).for_each(|i| *at(a, i, j) = T::nan()));
                    return j as u32 + 1;
                }
                *at(a, i, j) = if i == j {
                    rest.sqrt()
                } else {
                    rest / *at(a, j, j)
                };
            }
        }
    }
    0
}

unsafe fn lu<T: Scalar>(a: RawMat<T>, pivots: *mut u32) -> u32 {
    let (n, mut status) = (a.rows, 0);
    // SAFETY: every element is in the matrix, and there are `n` pivots.
    unsafe {
        for j in 0..n {
            let row = (j..n).fold(j, |best, i| {
                let (old, new) = (*at(a, best, j), *at(a, i, j));
                let wins = !old.is_nan() && (new.is_nan() || new.abs() > old.abs());
                if wins { i } else { best }
            });
            *pivots.add(j) = row as u32;
            swap_rows(a, j, row);
            let pivot = *at(a, j, j);
            if status == 0 && (pivot.is_zero() || pivot.is_nan()) {
                status = j as u32 + 1;
            }
            for i in j + 1..n {
                if !pivot.is_zero() {
                    *at(a, i, j) = *at(a, i, j) / pivot;
                }
                for k in j + 1..n {
                    *at(a, i, k) = (-*at(a, i, j)).mul_add(*at(a, j, k), *at(a, i, k));
                }
            }
        }
    }
    status
}

unsafe fn substitute<T: Scalar>(triangle: Triangle, a: RawMat<T>, b: RawMat<T>) {
    let place = |step| {
        if triangle.is_lower() {
            step
        } else {
            a.rows - 1 - step
        }
    };
    for column in 0..b.cols {
        for step in 0..a.rows {
            let i = place(step);
            // SAFETY: every element is in the triangle or in `b`.
            unsafe {
                let rest = (0..step).map(place).fold(*at(b, i, column), |acc, k| {
                    (-*at(a, i, k)).mul_add(*at(b, k, column), acc)
                });
                *at(b, i, column) = if triangle.is_unit() {
                    rest
                } else {
                    rest / *at(a, i, i)
                };
            }
        }
    }
}
