//! Loops over LAPACK's solvers, through the Fortran interface, which checks the least.

use std::ffi::{c_char, c_int};

use super::loaded::Blas;
use crate::number::Number;
use crate::solver::{Routine, Solver};

/// `getri`'s workspace has this many columns, which is no less than either library's block size.
const BLOCK: usize = 256;

/// Each letter's length follows the other arguments.
#[rustfmt::skip]
mod signature {
    use std::ffi::{c_char, c_int};

    type Int<'a> = &'a c_int;
    type Letter<'a> = &'a c_char;
    type Info<'a> = &'a mut c_int;

    pub type Potrf<T> = unsafe extern "C" fn(Letter, Int, *mut T, Int, Info, usize);
    /// Also `potrs`.
    pub type Posv<T> = unsafe extern "C" fn(Letter, Int, Int, *mut T, Int, *mut T, Int, Info, usize);
    pub type Trsm<T> = unsafe extern "C" fn(
        Letter, Letter, Letter, Letter, Int, Int, &T, *mut T, Int, *mut T, Int, usize, usize, usize, usize);
    pub type Trsv<T> = unsafe extern "C" fn(Letter, Letter, Letter, Int, *mut T, Int, *mut T, Int, usize, usize, usize);
    pub type Getrf<T> = unsafe extern "C" fn(Int, Int, *mut T, Int, *mut c_int, Info);
    pub type Getrs<T> = unsafe extern "C" fn(Letter, Int, Int, *mut T, Int, *mut c_int, *mut T, Int, Info, usize);
    pub type Gesv<T> = unsafe extern "C" fn(Int, Int, *mut T, Int, *mut c_int, *mut T, Int, Info);
    pub type Getri<T> = unsafe extern "C" fn(Int, *mut T, Int, *mut c_int, *mut T, Int, Info);
}

/// Takes one system's matrix, pivots and right-hand sides, and LAPACK's `info`.
type One<T> = Box<dyn Fn(*mut T, *mut c_int, *mut T, &mut c_int) + Send + Sync>;

impl Blas {
    /// Each of its ways, for systems of size `n` with `rhs` right-hand sides.
    pub fn solvers<T: Number>(&self, routine: Routine, [n, rhs]: [usize; 2]) -> Vec<Solver<T>> {
        let variants: &[_] = match routine {
            Routine::Potrf => &["potrf"],
            Routine::Potrs => &["potrs"],
            Routine::Posv => &["posv"],
            Routine::Trsm if rhs == 1 => &["trsm", "trsv"],
            Routine::Trsm => &["trsm"],
            Routine::Getrf => &["getrf"],
            Routine::Getrs | Routine::GetrsTransposed => &["getrs"],
            Routine::Inv if rhs == n => &["gesv", "getri"],
            Routine::Gesv | Routine::Inv => &["gesv"],
        };
        let solver = |&variant| {
            let one = self.one::<T>(variant, routine == Routine::GetrsTransposed, [n, rhs])?;
            let solve = move |a: &mut [T], pivots: &mut [c_int], b: &mut [T]| {
                a.chunks_exact_mut(n * n).enumerate().all(|(member, a)| {
                    let pivots = &mut pivots[member * n..][..n];
                    let (b, mut info) = (&mut b[member * n * rhs..][..n * rhs], 0);
                    let is_row = |&row: &c_int| (1..=n).contains(&(row as usize));
                    assert!(variant != "getrs" || pivots.iter().all(is_row));
                    one(
                        a.as_mut_ptr(),
                        pivots.as_mut_ptr(),
                        b.as_mut_ptr(),
                        &mut info,
                    );
                    info == 0
                })
            };
            Some(Solver {
                library: self.library,
                variant,
                blas: Some(*self),
                solve: Box::new(solve),
            })
        };
        variants.iter().filter_map(solver).collect()
    }

    /// The result must be given a system of these sizes.
    fn one<T: Number>(&self, name: &str, transposed: bool, sizes: [usize; 2]) -> Option<One<T>> {
        use signature::{Gesv, Getrf, Getri, Getrs, Posv, Potrf, Trsm, Trsv};
        let (n, rhs) = (
            c_int::try_from(sizes[0]).ok()?,
            c_int::try_from(sizes[1]).ok()?,
        );
        let symbol = |name| format!("{}{name}_", T::LETTER);
        let [l, plain, t] = b"LNT".map(|letter| letter as c_char);
        let (native, op, one) = (
            self.native,
            if transposed { t } else { plain },
            T::from(1.0),
        );
        // SAFETY: these are LAPACK's signatures, with 32-bit integers. `solvers` gives each call slices
        // of these sizes, and has checked the pivots that `getrs` follows.
        #[rustfmt::skip]
        let call: One<T> = unsafe {
            match name {
                "potrf" => {
                    let f: Potrf<T> = native.get(&symbol(name)).ok()?;
                    Box::new(move |a, _, _, info| f(&l, &n, a, &n, info, 1))
                }
                "potrs" | "posv" => {
                    let f: Posv<T> = native.get(&symbol(name)).ok()?;
                    Box::new(move |a, _, b, info| f(&l, &n, &rhs, a, &n, b, &n, info, 1))
                }
                "trsm" => {
                    let f: Trsm<T> = native.get(&symbol(name)).ok()?;
                    Box::new(move |a, _, b, _| f(&l, &l, &plain, &plain, &n, &rhs, &one, a, &n, b, &n, 1, 1, 1, 1))
                }
                "trsv" => {
                    let f: Trsv<T> = native.get(&symbol(name)).ok()?;
                    Box::new(move |a, _, b, _| f(&l, &plain, &plain, &n, a, &n, b, &1, 1, 1, 1))
                }
                "getrf" => {
                    let f: Getrf<T> = native.get(&symbol(name)).ok()?;
                    Box::new(move |a, pivots, _, info| f(&n, &n, a, &n, pivots, info))
                }
                "getrs" => {
                    let f: Getrs<T> = native.get(&symbol(name)).ok()?;
                    Box::new(move |a, pivots, b, info| f(&op, &n, &rhs, a, &n, pivots, b, &n, info, 1))
                }
                "gesv" => {
                    let f: Gesv<T> = native.get(&symbol(name)).ok()?;
                    Box::new(move |a, pivots, b, info| f(&n, &rhs, a, &n, pivots, b, &n, info))
                }
                _ => {
                    let getrf: Getrf<T> = native.get(&symbol("getrf")).ok()?;
                    let getri: Getri<T> = native.get(&symbol("getri")).ok()?;
                    let room = n.checked_mul(n.min(BLOCK as c_int))?;
                    // Once A is copied to B, it serves as the workspace.
                    Box::new(move |a, pivots, b, info| {
                        b.copy_from_nonoverlapping(a, sizes[0] * sizes[0]);
                        getrf(&n, &n, b, &n, pivots, info);
                        getri(&n, b, &n, pivots, a, &room, info);
                    })
                }
            }
        };
        Some(call)
    }
}
