//! Loops over LAPACK's decompositions of square matrices, through the Fortran interface.

use std::ffi::{c_char, c_int};

use super::loaded::Blas;
use crate::number::Number;
use crate::small::decompositions::{Decomposer, Decomposition};

/// More than any of the routines asks for, at the sizes that are timed.
const WORK: usize = 1 << 14;

type Int<'a> = &'a c_int;
type Letter<'a> = &'a c_char;
type Info<'a> = &'a mut c_int;

impl Blas {
    /// It leaves the library set to one thread.
    pub fn decomposer<T: Number>(&self, kind: Decomposition, n: usize) -> Option<Decomposer<T>> {
        drop(self.start(1));
        // Each letter's length follows the other arguments.
        type Syev<T> = unsafe extern "C" fn(
            Letter,
            Letter,
            Int,
            *mut T,
            Int,
            *mut T,
            *mut T,
            Int,
            Info,
            usize,
            usize,
        );
        type Gesvd<T> = unsafe extern "C" fn(
            Letter,
            Letter,
            Int,
            Int,
            *mut T,
            Int,
            *mut T,
            *mut T,
            Int,
            *mut T,
            Int,
            *mut T,
            Int,
            Info,
            usize,
            usize,
        );
        type Geqrf<T> = unsafe extern "C" fn(Int, Int, *mut T, Int, *mut T, *mut T, Int, Info);
        type Orgqr<T> = unsafe extern "C" fn(Int, Int, Int, *mut T, Int, *mut T, *mut T, Int, Info);
        type Gels<T> = unsafe extern "C" fn(
            Letter,
            Int,
            Int,
            Int,
            *mut T,
            Int,
            *mut T,
            Int,
            *mut T,
            Int,
            Info,
            usize,
        );

        let name = |routine| format!("{}{routine}_", T::LETTER);
        type Routines<T> = (Syev<T>, Gesvd<T>, Geqrf<T>, Orgqr<T>, Gels<T>);
        // SAFETY: these are LAPACK's signatures, with 32-bit integers.
        let (syev, gesvd, geqrf, orgqr, gels): Routines<T> = unsafe {
            let native = self.native;
            (
                native.get(&name("syev")).ok()?,
                native.get(&name("gesvd")).ok()?,
                native.get(&name("geqrf")).ok()?,
                native.get(&name("orgqr")).ok()?,
                native.get(&name("gels")).ok()?,
            )
        };
        let (size, room, mut work) = (
            c_int::try_from(n).ok()?,
            WORK as c_int,
            vec![T::from(0.0); WORK],
        );
        let [vectors, lower, overwrite, some, plain] = b"VLOSN".map(|letter| letter as c_char);
        let one = move |a: &[T], b: &[T], [column, first, second]: [&mut [T]; 3]| {
            first.copy_from_slice(a);
            let (size, work, info) = (&size, work.as_mut_ptr(), &mut 0);
            let (values, a) = (column.as_mut_ptr(), first.as_mut_ptr());
            // SAFETY: the matrices are `n` by `n`, the column has `n` elements, and `work` has `room`.
            unsafe {
                match kind {
                    Decomposition::Eigh => syev(
                        &vectors, &lower, size, a, size, values, work, &room, info, 1, 1,
                    ),
                    Decomposition::Svd => gesvd(
                        &overwrite,
                        &some,
                        size,
                        size,
                        a,
                        size,
                        values,
                        a,
                        size,
                        second.as_mut_ptr(),
                        size,
                        work,
                        &room,
                        info,
                        1,
                        1,
                    ),
                    Decomposition::Qr => {
                        geqrf(size, size, a, size, values, work, &room, info);
                        a.copy_to_nonoverlapping(second.as_mut_ptr(), n * n);
                        orgqr(size, size, size, a, size, values, work, &room, info);
                        (0..n).for_each(|i| column[i] = second[i * (n + 1)]);
                    }
                    Decomposition::Lstsq => {
                        values.copy_from_nonoverlapping(b.as_ptr(), n);
                        gels(
                            &plain, size, size, &1, a, size, values, size, work, &room, info, 1,
                        );
                    }
                }
            }
        };
        Some(Decomposer {
            library: self.library,
            n,
            one: Box::new(one),
        })
    }
}
