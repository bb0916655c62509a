//! CUB's reductions and transforms as a peer, from the library that `peers/install.sh` builds.

use std::ffi::{CStr, c_char, c_int};

use anyhow::{Context, Result, ensure};
use cudarc::driver::sys::CUstream;
use glass_core::{Scalar, Stream};
use glass_peers::{AXPY_ALPHA, Native, SCAL_ALPHA, VectorOp, Work};

use super::{Addresses, PeerCall};
use crate::compare::Role;
use crate::suite::{Variant, Workload};

pub(crate) const CUB: &str = "CUB";

/// Scratch and its bytes, x, y, alpha, a value, an index, the length and the stream.
type Function<T> = unsafe extern "C" fn(
    u64,
    *mut usize,
    *mut T,
    *mut T,
    T,
    *mut T,
    *mut u64,
    usize,
    CUstream,
) -> c_int;

/// CUB on one stream.
pub(crate) struct Cub<'s> {
    stream: &'s Stream,
    library: Native,
    version: c_int,
    describe: unsafe extern "C" fn(c_int) -> *const c_char,
}

impl<'s> Cub<'s> {
    pub fn new(stream: &'s Stream) -> Result<Self> {
        ensure!(
            !crate::bench::is_emulated(stream),
            "it does not run on the emulator"
        );
        let library = Native::open("libglass_cub.so")
            .context("run `peers/install.sh cub`, which needs nvcc")?;
        // SAFETY: these are the signatures in cub.cu.
        let (version, describe) = unsafe {
            library
                .get::<Function<f32>>("glass_cub_call_sum_f32")
                .context("its library is out of date: run `peers/install.sh cub` again")?;
            (
                library.get::<extern "C" fn() -> c_int>("glass_cub_version")?,
                library.get("glass_cub_error")?,
            )
        };
        Ok(Self {
            stream,
            library,
            version: version(),
            describe,
        })
    }

    pub fn version(&self) -> String {
        let number = self.version;
        format!(
            "version {}.{}.{}",
            number / 100_000,
            number / 100 % 1000,
            number % 100
        )
    }

    /// Its call for `case`, if it has one. The scratch memory is allocated here, outside the timing.
    ///
    /// # Safety
    /// `at` holds the case's operands for as long as the call is used.
    pub unsafe fn call<T: Scalar + From<f32>>(
        &self,
        case: Workload,
        at: Addresses<T>,
    ) -> Result<Option<PeerCall<'_>>> {
        let (
            Work::Vector(op, len),
            Variant::None | Variant::Offset(_) | Variant::Argmin | Variant::Fill | Variant::Mul,
        ) = (case.work, case.variant)
        else {
            return Ok(None);
        };
        let name = case.operation();
        let symbol = format!("glass_cub_call_{name}_f{}", 8 * size_of::<T>());
        // SAFETY: that is the signature of each call in cub.cu.
        let Ok(function) = (unsafe { self.library.get::<Function<T>>(&symbol) }) else {
            // It has no swap, and before version 2.8 only sum, min and max.
            return Ok(None);
        };
        let queue = self.stream.as_cudarc()?;
        let [x, y, _] = at.operands.map(|first| first.wrapping_add(case.offset()));
        let alpha = match op {
            VectorOp::Axpy => AXPY_ALPHA.into(),
            _ => SCAL_ALPHA.into(),
        };
        queue.context().bind_to_thread()?;
        let run = move |scratch: u64, mut bytes: usize| {
            let (value, index, on) = (at.value, at.index, queue.cu_stream());
            // SAFETY: with no scratch it only writes `bytes`. The caller vouches for the operands.
            self.check(unsafe { function(scratch, &mut bytes, x, y, alpha, value, index, len, on) })
                .map(|()| bytes)
        };
        let mut scratch = self.stream.zeros::<u8>(run(0, 0)?.max(1))?;
        let address = self.stream.kernel_arg_mut(&mut scratch)?.address();
        let call = move || run(address, scratch.len()).map(drop);
        Ok(Some(PeerCall {
            library: CUB,
            variant: name,
            role: Role::Rival,
            call: Box::new(call),
        }))
    }

    fn check(&self, status: c_int) -> Result<()> {
        // SAFETY: the CUDA runtime has a static C string for every number.
        let text = || unsafe { CStr::from_ptr((self.describe)(status)) }.to_string_lossy();
        ensure!(status == 0, "CUB: {}", text());
        Ok(())
    }
}
