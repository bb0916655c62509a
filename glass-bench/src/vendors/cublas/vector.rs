//! cuBLAS's level-1 calls.

use std::ffi::c_int as Int;

use anyhow::Result;
use glass_peers::{AXPY_ALPHA, SCAL_ALPHA, VectorOp};

use super::library::{RawHandle as Handle, Status};
use super::{Cublas, CublasElement, call};
use crate::gpu::Call;
use crate::vendors::Addresses;

type Reduce<T, R> = unsafe extern "C" fn(Handle, Int, *const T, Int, *mut R) -> Status;
type Dot<T> = unsafe extern "C" fn(Handle, Int, *const T, Int, *const T, Int, *mut T) -> Status;
type Axpy<T> = unsafe extern "C" fn(Handle, Int, *const T, *const T, Int, *mut T, Int) -> Status;
type Scal<T> = unsafe extern "C" fn(Handle, Int, *const T, *mut T, Int) -> Status;
type Transfer<T> = unsafe extern "C" fn(Handle, Int, *mut T, Int, *mut T, Int) -> Status;

impl Cublas<'_> {
    /// The function's name and its call. `iamax` counts from 1, in the low half of the index.
    ///
    /// # Safety
    /// The addresses hold what the operation needs, for as long as the call is used.
    pub(super) unsafe fn vector<T: CublasElement>(
        &self,
        op: VectorOp,
        n: Int,
        [x, y]: [*mut T; 2],
        Addresses { value, index, .. }: Addresses<T>,
    ) -> Result<Option<(&'static str, Call<'_>)>> {
        let (update, reduce) = (self.updates.raw, self.reductions.raw);
        // SAFETY: these are cuBLAS's signatures, the caller vouches for the addresses, and each
        // handle gets its scalars where it expects them.
        Ok(Some(unsafe {
            match op {
                VectorOp::Sum | VectorOp::Asum | VectorOp::Nrm2 => {
                    let name = if op == VectorOp::Nrm2 { "nrm2" } else { "asum" };
                    let f = self.function::<T, Reduce<T, T>>(&format!("{name}_v2"))?;
                    (name, call(move || f(reduce, n, x, 1, value)))
                }
                VectorOp::Iamax => {
                    let letter = T::FUNCTIONS.to_ascii_lowercase();
                    let f: Reduce<T, Int> = self.library.get(&format!("cublasI{letter}amax_v2"))?;
                    ("iamax", call(move || f(reduce, n, x, 1, index.cast())))
                }
                VectorOp::Dot => {
                    let f = self.function::<T, Dot<T>>("dot_v2")?;
                    ("dot", call(move || f(reduce, n, x, 1, y, 1, value)))
                }
                VectorOp::Axpy => {
                    let f = self.function::<T, Axpy<T>>("axpy_v2")?;
                    (
                        "axpy",
                        call(move || f(update, n, &AXPY_ALPHA.into(), x, 1, y, 1)),
                    )
                }
                VectorOp::Scal => {
                    let f = self.function::<T, Scal<T>>("scal_v2")?;
                    ("scal", call(move || f(update, n, &SCAL_ALPHA.into(), x, 1)))
                }
                VectorOp::Copy | VectorOp::Swap => {
                    let name = if op == VectorOp::Copy { "copy" } else { "swap" };
                    let f = self.function::<T, Transfer<T>>(&format!("{name}_v2"))?;
                    (name, call(move || f(update, n, x, 1, y, 1)))
                }
                VectorOp::Min | VectorOp::Max => return Ok(None),
            }
        }))
    }
}
