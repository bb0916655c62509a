//! A loop over LAPACK's `posv` or `gesv`, through the Fortran interface, which checks the least.

use std::ffi::{c_char, c_int};

use super::loaded::Blas;
use crate::number::Number;
use crate::solver::{Factorisation, Solver, all_solved};

type Int<'a> = &'a c_int;
/// The last argument is the length of the first.
type Posv<T> = unsafe extern "C" fn(&c_char, Int, Int, *mut T, Int, *mut T, Int, &mut c_int, usize);
type Gesv<T> = unsafe extern "C" fn(Int, Int, *mut T, Int, *mut c_int, *mut T, Int, &mut c_int);

impl Blas {
    /// It leaves the library set to one thread, as the caller shares a batch among its own.
    pub fn solver<T: Number>(&self, factorisation: Factorisation, n: usize) -> Option<Solver<T>> {
        drop(self.start(1));
        let size = c_int::try_from(n).ok()?;
        // SAFETY: these are LAPACK's signatures, with 32-bit integers.
        let (posv, gesv): (Posv<T>, Gesv<T>) = unsafe {
            let name = |routine| format!("{}{routine}_", T::LETTER);
            (
                self.native.get(&name("posv")).ok()?,
                self.native.get(&name("gesv")).ok()?,
            )
        };
        let solve = move |a: &mut [T], b: &mut [T]| {
            let mut pivots = vec![0; n];
            all_solved(n, a, b, |a, b| {
                let (a, b, lower, mut info) = (a.as_mut_ptr(), b.as_mut_ptr(), b'L' as c_char, 0);
                // SAFETY: `a` is `n` by `n`, and `b` and the pivots have `n` elements.
                unsafe {
                    match factorisation {
                        Factorisation::Cholesky => {
                            posv(&lower, &size, &1, a, &size, b, &size, &mut info, 1)
                        }
                        Factorisation::Lu => gesv(
                            &size,
                            &1,
                            a,
                            &size,
                            pivots.as_mut_ptr(),
                            b,
                            &size,
                            &mut info,
                        ),
                    }
                }
                info == 0
            })
        };
        Some(Solver {
            library: self.library,
            solve: Box::new(solve),
        })
    }
}
