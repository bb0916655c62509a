//! Applying `alpha` and `beta`: how finished sums become elements of C.

use glass_core::backend::simd::{Element, InstructionSet, Isa, Vector};
use glass_core::backend::{RawMat, Write, fma};
use glass_core::{Scalar, with_simd};

use super::lanes::lanes;
use super::parts::{col_major, copy_matrix, has_closer_columns};
use super::rows::Rows;

/// `fma(alpha, sums, beta * old)`.
#[inline(always)]
pub fn scaled_sum<S: Isa, V: Vector<S>>(sums: V, alpha: V::Element, beta: V::Element, old: V) -> V {
    sums.fma(alpha, old * beta)
}

/// Applies `alpha` and `beta` to the sums of a tile, all before the first store, as vectors may overlap.
///
/// # Safety
/// The tile at `c` is readable.
#[inline(always)]
pub unsafe fn scale<S: Isa, T: Element, const VECTORS: usize>(
    sums: &mut [[T::Vector<S>; VECTORS]],
    [alpha, beta]: [T; 2],
    rows: &Rows<S, T, VECTORS>,
    c: *mut T,
    ldc: usize,
) {
    if beta == T::zero() {
        for sum in sums.as_flattened_mut() {
            *sum *= alpha;
        }
        return;
    }
    for (j, sums) in sums.iter_mut().enumerate() {
        // SAFETY: the caller's promise.
        let old = unsafe { rows.load(c.add(j * ldc)) };
        for i in 0..VECTORS {
            sums[i] = scaled_sum(sums[i], alpha, beta, old[i]);
        }
    }
}

/// Applies one panel's sums, whose columns are `ld` apart, to a C of any layout.
///
/// # Safety
/// `c` is valid, and `sums` holds a value for each of its elements.
#[inline]
pub unsafe fn apply<T: Element>(
    isa: InstructionSet,
    [alpha, beta]: [T; 2],
    sums: *mut T,
    ld: usize,
    c: RawMat<T>,
) {
    /// Fewer elements do not repay a loop nest.
    const FEW: usize = 64;
    // SAFETY: the caller's promise.
    unsafe {
        match c.row_stride == 1 || c.rows * c.cols <= FEW {
            true => with_simd!(isa, simd => apply_directly(simd, [alpha, beta], sums, ld, c)),
            false => copy_matrix(
                isa,
                col_major(sums, c.rows, c.cols, ld),
                c,
                Write::update(alpha, beta),
            ),
        }
    }
}

unsafe fn apply_directly<S: Isa, T: Element>(
    simd: S,
    factors @ [alpha, beta]: [T; 2],
    sums: *mut T,
    ld: usize,
    c: RawMat<T>,
) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: each step touches adjacent elements of one column of C, and their sums.
        move || unsafe {
            if c.row_stride != 1 || c.rows == 1 {
                for j in 0..c.cols {
                    for row in 0..c.rows {
                        let (element, sum) = (c.at(row, j), *sums.add(j * ld + row));
                        *element = if beta.is_zero() {
                            alpha * sum
                        } else {
                            fma(simd, alpha, sum, beta * *element)
                        };
                    }
                }
                return;
            }
            let width = lanes::<S, T>();
            let (whole, odd) = (c.rows / width * width, c.rows % width);
            let [all, last] = [Rows::new(simd, width), Rows::new(simd, odd)];
            for j in 0..c.cols {
                let (from, to) = (sums.add(j * ld), c.at(0, j));
                for row in (0..whole).step_by(width) {
                    apply_vector(&all, factors, from.add(row), to.add(row));
                }
                if odd > 0 {
                    apply_vector(&last, factors, from.add(whole), to.add(whole));
                }
            }
        },
    );
}

#[inline(always)]
unsafe fn apply_vector<S: Isa, T: Element>(
    rows: &Rows<S, T, 1>,
    factors: [T; 2],
    from: *mut T,
    c: *mut T,
) {
    // SAFETY: the caller vouches for those rows of both.
    unsafe {
        let mut sums = [rows.load(from)];
        scale(&mut sums, factors, rows, c, 0);
        rows.store(&sums[0], c);
    }
}

/// `C = beta * C`, without reading C if `beta` is 0.
///
/// # Safety
/// `c` is valid.
#[cold]
pub unsafe fn scale_matrix<T: Scalar>(beta: T, c: RawMat<T>) {
    let c = if has_closer_columns(&c) { c.t() } else { c };
    let scale = |value: &mut T| {
        *value = if beta.is_zero() {
            T::zero()
        } else {
            beta * *value
        }
    };
    for col in 0..c.cols {
        // SAFETY: only this call uses the column's elements, which are adjacent if their stride is 1.
        unsafe {
            match c.row_stride {
                1 => std::slice::from_raw_parts_mut(c.at(0, col), c.rows)
                    .iter_mut()
                    .for_each(scale),
                _ => (0..c.rows).for_each(|row| scale(&mut *c.at(row, col))),
            }
        }
    }
}
