//! cuBLAS as a peer, on our buffers and our stream, in its default math mode (no TF32).

mod library;
mod plan;
mod product;
mod vector;

use anyhow::{Result, ensure};
use glass_core::{Buffer, Scalar, Stream};
use glass_peers::{Dims, Native, Order, VectorOp, Work};
pub(crate) use library::Status;
use library::{Handle, Scalars};

use super::{Addresses, PeerCall};
use crate::compare::Role;
use crate::gpu::Call;
use crate::suite::{Variant, Workload};

pub(crate) const CUBLAS: &str = "cuBLAS";

/// `f32` or `f64`.
pub trait CublasElement: Scalar + From<f32> {
    /// The letter that marks cuBLAS's functions for this type.
    const FUNCTIONS: char;
}

impl CublasElement for f32 {
    const FUNCTIONS: char = 'S';
}

impl CublasElement for f64 {
    const FUNCTIONS: char = 'D';
}

/// cuBLAS on one stream.
pub struct Cublas<'s> {
    stream: &'s Stream,
    library: Native,
    /// Takes alpha and beta from the host.
    updates: Handle,
    /// Leaves results on the device, so that a reduction does not wait.
    reductions: Handle,
}

impl<'s> Cublas<'s> {
    /// # Errors
    /// If cuBLAS is not installed, or the stream is not on a real GPU.
    pub fn new(stream: &'s Stream) -> Result<Self> {
        stream.as_cudarc()?;
        ensure!(
            !crate::bench::is_emulated(stream),
            "it does not run on the emulator"
        );
        library::first_that_starts(|library| {
            Ok(Self {
                stream,
                library,
                updates: Handle::new(library, stream, Scalars::OnHost)?,
                reductions: Handle::new(library, stream, Scalars::OnDevice)?,
            })
        })
    }

    /// Such as `version 120901`.
    pub fn version(&self) -> String {
        let version = self.updates.version(self.library);
        version.map_or_else(
            |error| error.to_string(),
            |number| format!("version {number}"),
        )
    }

    /// The library, and a handle of it on this stream.
    pub(super) fn with_scalars_on_host(&self) -> (Native, *mut std::ffi::c_void) {
        (self.library, self.updates.raw)
    }

    /// Queues `C = A * B` for packed column-major matrices.
    pub fn gemm<T: CublasElement>(
        &self,
        dims: Dims,
        a: &Buffer<T>,
        b: &Buffer<T>,
        c: &mut Buffer<T>,
    ) -> Result<()> {
        ensure!(
            [a.len(), b.len(), c.len()] == dims.lens(),
            "cuBLAS: the buffers do not fit {dims:?}"
        );
        let s = self.stream;
        let operands = [s.kernel_arg(a)?, s.kernel_arg(b)?, s.kernel_arg_mut(c)?];
        let plan = plan::ProductCall::gemm(dims, [Order::Col; 2]);
        // SAFETY: the lengths were checked above, and the buffers are ordered after this stream.
        unsafe { self.product::<T>(plan, operands.map(|arg| arg.address() as _))?() }
    }

    /// Every call that could be its best for `case`, the usual one first.
    ///
    /// # Safety
    /// `at` holds the case's operands for as long as the calls are used.
    pub(crate) unsafe fn calls<T: CublasElement>(
        &self,
        case: Workload,
        at: Addresses<T>,
    ) -> Result<Vec<PeerCall<'_>>> {
        let peer = |variant, is_rival, call| PeerCall {
            library: CUBLAS,
            variant,
            role: if is_rival { Role::Rival } else { Role::Other },
            call,
        };
        if let Work::Vector(op, len) = case.work {
            if !matches!(case.variant, Variant::None | Variant::Offset(_)) {
                return Ok(Vec::new());
            }
            let vectors = [0, 1].map(|operand| at.operands[operand].wrapping_add(case.offset()));
            // SAFETY: the caller vouches for the addresses.
            let found = unsafe { self.vector(op, len.try_into()?, vectors, at) }?;
            // `asum` is much slower than a good sum, and would flatter ours.
            return Ok(Vec::from_iter(
                found.map(|(name, call)| peer(name, op != VectorOp::Sum, call)),
            ));
        }
        let plans = plan::plans(case)
            .into_iter()
            .filter(|plan| self.offers::<T>(plan));
        let bound = |plan: plan::ProductCall| {
            // SAFETY: the caller vouches for the addresses, and a case's plans stay within its operands.
            let call = unsafe { self.product(plan, at.operands) }?;
            Ok(peer(plan.name(), true, call))
        };
        plans.map(bound).collect()
    }

    /// # Safety
    /// `F` is the signature of `cublasSname` or `cublasDname`, whichever is for `T`.
    unsafe fn function<T: CublasElement, F: Copy>(&self, name: &str) -> Result<F> {
        // SAFETY: the caller vouches for the type.
        unsafe { self.library.get(&format!("cublas{}{name}", T::FUNCTIONS)) }
    }
}

fn call<'a>(function: impl Fn() -> Status + 'a) -> Call<'a> {
    Box::new(move || function().result())
}
