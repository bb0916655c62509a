//! The solvers of cuBLAS and cuSOLVER, on our buffers and our stream.

use std::ffi::{c_int, c_void};
use std::path::Path;
use std::ptr;

use anyhow::{Context, Result, ensure};
use cudarc::driver::sys::CUstream;
use glass_core::{Buffer, Stream};
use glass_peers::Native;

use super::{Cublas, CublasElement};
use crate::gpu::harness::pointer_table;

pub(crate) const CUSOLVER: &str = "cuSOLVER";
/// The system's search path, then the toolkit's usual place; the newest first.
const FILES: [&str; 6] = [
    "libcusolver.so.12",
    "/usr/local/cuda/lib64/libcusolver.so.12",
    "libcusolver.so.11",
    "/usr/local/cuda/lib64/libcusolver.so.11",
    "cusolver64_12.dll",
    "cusolver64_11.dll",
];
/// cuBLAS's enumerators.
const LOWER: c_int = 0;
const LEFT: c_int = 0;
const NON_UNIT: c_int = 0;
/// Beyond this size, a batched call on one system is far behind the call for one.
const LARGEST_BATCHED_ALONE: c_int = 256;

type Handle = *mut c_void;
/// A device address: of a table of pointers, of pivots or of statuses.
type Address = u64;

/// Packed column-major matrices, `n` pivots for each and a status for each, on the device.
#[derive(Clone, Copy)]
pub(crate) struct SolverOperands<T> {
    pub a: *mut T,
    pub b: *mut T,
    pub pivots: Address,
    pub info: Address,
}

/// One call of either library. A flag transposes the factor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Potrf,
    Potrs,
    Trsm(bool),
    Getrf,
    Getrs(bool),
    Getri,
    Matinv,
    // The rest take one system.
    OnePotrf,
    OnePotrs,
    OneTrsm,
    Trsv(bool),
    OneGetrf,
    OneGetrs(bool),
}

pub(crate) struct Cusolver {
    pub(super) library: Native,
    pub(super) handle: Handle,
}

impl Cusolver {
    /// Loading cuBLAS first lets the system find it for cuSOLVER.
    pub fn new(stream: &Stream, _loaded: &Cublas<'_>) -> Result<Self> {
        let library = FILES
            .iter()
            .find_map(|file| Native::at(Path::new(file)).ok());
        let library = library
            .context("libcusolver 11 or 12 is not installed: it comes with the CUDA toolkit")?;
        let (queue, mut handle) = (stream.as_cudarc()?, ptr::null_mut());
        queue.context().bind_to_thread()?;
        // SAFETY: these are cuSOLVER's signatures, and the stream's context is current.
        unsafe {
            let create: unsafe extern "C" fn(*mut Handle) -> c_int =
                library.get("cusolverDnCreate")?;
            succeeded(create(&mut handle))?;
            let cusolver = Self { library, handle };
            let set: unsafe extern "C" fn(Handle, CUstream) -> c_int =
                library.get("cusolverDnSetStream")?;
            succeeded(set(handle, queue.cu_stream()))?;
            Ok(cusolver)
        }
    }

    /// Such as `version 12004`.
    pub fn version(&self) -> String {
        let mut number = 0;
        // SAFETY: that is its signature.
        let status = unsafe {
            let get = self
                .library
                .get::<unsafe extern "C" fn(*mut c_int) -> c_int>("cusolverGetVersion");
            get.and_then(|get| succeeded(get(&mut number)))
        };
        status.map_or_else(|error| error.to_string(), |()| format!("version {number}"))
    }
}

impl Drop for Cusolver {
    fn drop(&mut self) {
        // SAFETY: that is its signature, and the handle is not used again.
        unsafe {
            if let Ok(destroy) = self
                .library
                .get::<unsafe extern "C" fn(Handle) -> c_int>("cusolverDnDestroy")
            {
                destroy(self.handle);
            }
        }
    }
}

pub(super) fn succeeded(status: c_int) -> Result<()> {
    ensure!(status == 0, "the peer returned status {status}");
    Ok(())
}

/// Both libraries, with the tables of pointers that they need for one batch.
pub(crate) struct BoundSolvers<'a, T> {
    cublas: &'a Cublas<'a>,
    cusolver: Option<&'a Cusolver>,
    operands: SolverOperands<T>,
    /// n, B's columns and the count.
    sizes: [c_int; 3],
    tables: [(Buffer<u64>, Address); 2],
    /// For factoring one system.
    workspace: Option<(Buffer<T>, Address)>,
}

impl<'a, T: CublasElement> BoundSolvers<'a, T> {
    /// # Safety
    /// The operands have these sizes, and stay live and ordered after the stream while steps are run.
    pub unsafe fn new(
        stream: &Stream,
        cublas: &'a Cublas<'a>,
        cusolver: Option<&'a Cusolver>,
        operands: SolverOperands<T>,
        [n, rhs, count]: [usize; 3],
    ) -> Result<Self> {
        let table = |first, stride| -> Result<_> {
            let table = pointer_table(stream, first, stride, count, 1)?;
            let address = stream.kernel_arg(&table)?.address();
            Ok((table, address))
        };
        let mut bound = Self {
            workspace: None,
            cublas,
            cusolver,
            operands,
            sizes: [n.try_into()?, rhs.try_into()?, count.try_into()?],
            tables: [table(operands.a, n * n)?, table(operands.b, n * rhs)?],
        };
        if bound.offers(Step::OnePotrf) {
            let len = bound.call(Step::OnePotrf)?.max(bound.call(Step::OneGetrf)?);
            let mut workspace = stream.zeros::<T>(usize::try_from(len)?.max(1))?;
            let address = stream.kernel_arg_mut(&mut workspace)?.address();
            bound.workspace = Some((workspace, address));
        }
        Ok(bound)
    }

    pub fn offers(&self, step: Step) -> bool {
        let ([n, rhs, count], has_cusolver) = (self.sizes, self.cusolver.is_some());
        match step {
            Step::OnePotrf | Step::OnePotrs | Step::OneGetrf | Step::OneGetrs(_) => {
                count == 1 && has_cusolver
            }
            Step::OneTrsm => count == 1,
            Step::Trsv(_) => count == 1 && rhs == 1,
            _ if count == 1 && n > LARGEST_BATCHED_ALONE => false,
            Step::Potrf => has_cusolver,
            Step::Potrs => has_cusolver && rhs == 1,
            Step::Getri => rhs == n,
            Step::Matinv => rhs == n && n <= 32,
            Step::Trsm(_) | Step::Getrf | Step::Getrs(_) => true,
        }
    }

    pub fn run(&self, step: Step) -> Result<()> {
        self.call(step).map(drop)
    }

    /// With no workspace, a step that needs one only gives its elements.
    fn call(&self, step: Step) -> Result<c_int> {
        type I = c_int;
        type A = Address;
        ensure!(self.offers(step), "there is no {step:?} for these sizes");
        let ([n, rhs, count], [a_table, b_table]) =
            (self.sizes, [self.tables[0].1, self.tables[1].1]);
        let SolverOperands { a, b, pivots, info } = self.operands;
        let (a, b, one, mut on_host) = (a as A, b as A, T::one(), 0);
        let work = self
            .workspace
            .as_ref()
            .map(|(buffer, address)| (*address, buffer.len() as I));
        let cublas = self.cublas.with_scalars_on_host();
        let cusolver = self
            .cusolver
            .map_or(cublas, |cusolver| (cusolver.library, cusolver.handle));
        // Each argument is written with its type in the libraries' headers.
        macro_rules! call {
            ($name:literal, $($argument:expr => $type:ty),+) => {{
                let (library, handle) = if $name.starts_with("cusolver") { cusolver } else { cublas };
                let name = $name.replace('?', &T::FUNCTIONS.to_string());
                library.get::<unsafe extern "C" fn(Handle, $($type),+) -> c_int>(&name)?(handle, $($argument),+)
            }};
        }
        // SAFETY: these are the libraries' signatures, `offers` has found the library, and `new`'s caller
        // vouched for the operands.
        #[rustfmt::skip]
        let status = unsafe {
            match (step, work) {
                (Step::Potrf, _) => call!("cusolverDn?potrfBatched", LOWER => I, n => I, a_table => A, n => I, info => A, count => I),
                (Step::Potrs, _) => call!("cusolverDn?potrsBatched", LOWER => I, n => I, rhs => I, a_table => A, n => I,
                    b_table => A, n => I, info => A, count => I),
                (Step::Trsm(op), _) => call!("cublas?trsmBatched", LEFT => I, LOWER => I, op.into() => I, NON_UNIT => I, n => I,
                    rhs => I, &one => *const T, a_table => A, n => I, b_table => A, n => I, count => I),
                (Step::Getrf, _) => call!("cublas?getrfBatched", n => I, a_table => A, n => I, pivots => A, info => A, count => I),
                (Step::Getrs(op), _) => call!("cublas?getrsBatched", op.into() => I, n => I, rhs => I, a_table => A, n => I,
                    pivots => A, b_table => A, n => I, &mut on_host => *mut I, count => I),
                (Step::Getri, _) => call!("cublas?getriBatched", n => I, a_table => A, n => I, pivots => A, b_table => A, n => I,
                    info => A, count => I),
                (Step::Matinv, _) => call!("cublas?matinvBatched", n => I, a_table => A, n => I, b_table => A, n => I, info => A, count => I),
                (Step::OnePotrf, None) => call!("cusolverDn?potrf_bufferSize", LOWER => I, n => I, a => A, n => I, &mut on_host => *mut I),
                (Step::OnePotrf, Some((work, len))) => call!("cusolverDn?potrf", LOWER => I, n => I, a => A, n => I, work => A,
                    len => I, info => A),
                (Step::OnePotrs, _) => call!("cusolverDn?potrs", LOWER => I, n => I, rhs => I, a => A, n => I, b => A, n => I, info => A),
                (Step::OneTrsm, _) => call!("cublas?trsm_v2", LEFT => I, LOWER => I, 0 => I, NON_UNIT => I, n => I, rhs => I,
                    &one => *const T, a => A, n => I, b => A, n => I),
                (Step::Trsv(op), _) => call!("cublas?trsv_v2", LOWER => I, op.into() => I, NON_UNIT => I, n => I, a => A, n => I,
                    b => A, 1 => I),
                (Step::OneGetrf, None) => call!("cusolverDn?getrf_bufferSize", n => I, n => I, a => A, n => I, &mut on_host => *mut I),
                (Step::OneGetrf, Some((work, _))) => call!("cusolverDn?getrf", n => I, n => I, a => A, n => I, work => A, pivots => A, info => A),
                (Step::OneGetrs(op), _) => call!("cusolverDn?getrs", op.into() => I, n => I, rhs => I, a => A, n => I, pivots => A,
                    b => A, n => I, info => A),
            }
        };
        succeeded(status).map(|()| on_host)
    }
}
