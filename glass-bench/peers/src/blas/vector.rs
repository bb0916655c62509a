//! Level 1.

use std::ffi::c_int;

use super::entries::Entries;
use crate::addresses::{Address, addresses};
use crate::number::Number;
use crate::peer::repeat;
use crate::{AXPY_ALPHA, SCAL_ALPHA, VectorOp};

type Reduce<T, R> = unsafe extern "C" fn(c_int, Address<T>, c_int) -> R;
type FortranReduce<T> = unsafe extern "C" fn(&c_int, Address<T>, &c_int) -> T;
type Pair<T, R> = unsafe extern "C" fn(c_int, Address<T>, c_int, Address<T>, c_int) -> R;
type Axpy<T> = unsafe extern "C" fn(c_int, T, Address<T>, c_int, Address<T>, c_int);
type Scal<T> = unsafe extern "C" fn(c_int, T, Address<T>, c_int);

pub(super) fn add<T: Number>(entries: &mut Entries<T>, op: VectorOp, n: c_int) {
    // SAFETY: each function is given its CBLAS signature (`?min_` and `?max_` are OpenBLAS's
    // Fortran extensions), and `Peer::bind` has checked that the vectors have `n` elements.
    unsafe {
        let reduce = move |f: Reduce<T, T>, x, _| f(n, x, 1).into();
        let extreme = move |f: FortranReduce<T>, x, _| f(&n, x, &1).into();
        let update = move |f: Pair<T, ()>, x, y| {
            f(n, x, 1, y, 1);
            0.0
        };
        match op {
            VectorOp::Sum => {
                enter(entries, "cblas_?sum", reduce);
                enter(entries, "cblas_?asum", reduce);
            }
            VectorOp::Asum => enter(entries, "cblas_?asum", reduce),
            VectorOp::Nrm2 => enter(entries, "cblas_?nrm2", reduce),
            VectorOp::Min => enter(entries, "?min_", extreme),
            VectorOp::Max => enter(entries, "?max_", extreme),
            VectorOp::Copy => enter(entries, "cblas_?copy", update),
            VectorOp::Swap => enter(entries, "cblas_?swap", update),
            VectorOp::Dot => enter(entries, "cblas_?dot", move |f: Pair<T, T>, x, y| {
                f(n, x, 1, y, 1).into()
            }),
            VectorOp::Iamax => enter(entries, "cblas_i?amax", move |f: Reduce<T, usize>, x, _| {
                f(n, x, 1) as f64
            }),
            VectorOp::Axpy => enter(entries, "cblas_?axpy", move |f: Axpy<T>, x, y| {
                f(n, AXPY_ALPHA.into(), x, 1, y, 1);
                0.0
            }),
            VectorOp::Scal => enter(entries, "cblas_?scal", move |f: Scal<T>, x, _| {
                f(n, SCAL_ALPHA.into(), x, 1);
                0.0
            }),
        }
    }
}

/// # Safety
/// `F` must be the signature of the function `pattern`.
unsafe fn enter<T: Number, F: Copy + Send + 'static>(
    entries: &mut Entries<T>,
    pattern: &str,
    call: impl Fn(F, Address<T>, Address<T>) -> f64 + Copy + Send + 'static,
) {
    // SAFETY: the caller vouches for the signature.
    let Some(function) = (unsafe { entries.function::<F>(pattern) }) else {
        return;
    };
    let name = pattern.replace("cblas", "").replace(['_', '?'], "");
    entries.add(&name, move |operands| {
        let [x, y, _] = addresses(operands);
        repeat(move || call(function, x, y))
    });
}
