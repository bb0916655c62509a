//! cuBLAS as a peer, on our buffers and our stream, in its default math mode (no TF32).

use std::ffi::{c_int, c_longlong};

use anyhow::{Context, Result, ensure};
use cudarc::cublas::CudaBlas;
use cudarc::cublas::sys::{self, cublasHandle_t, cublasOperation_t, cublasStatus_t};
use glass_core::{Buffer, Scalar, Stream};
use glass_peers::{AXPY_ALPHA, BatchForm, Dims, Order, SCAL_ALPHA, VectorOp, Work};

type Handle = cublasHandle_t;
type Status = cublasStatus_t;
type Op = cublasOperation_t;
type Int = c_int;
type Stride = c_longlong;

/// The functions for one element type.
#[rustfmt::skip]
#[allow(clippy::type_complexity, reason = "these are cuBLAS's signatures")]
pub struct Functions<T> {
    asum: unsafe fn(Handle, Int, *const T, Int, *mut T) -> Status,
    nrm2: unsafe fn(Handle, Int, *const T, Int, *mut T) -> Status,
    dot: unsafe fn(Handle, Int, *const T, Int, *const T, Int, *mut T) -> Status,
    axpy: unsafe fn(Handle, Int, *const T, *const T, Int, *mut T, Int) -> Status,
    scal: unsafe fn(Handle, Int, *const T, *mut T, Int) -> Status,
    copy: unsafe fn(Handle, Int, *const T, Int, *mut T, Int) -> Status,
    swap: unsafe fn(Handle, Int, *mut T, Int, *mut T, Int) -> Status,
    gemm: unsafe fn(
        Handle, Op, Op, Int, Int, Int, *const T, *const T, Int, *const T, Int, *const T, *mut T, Int,
    ) -> Status,
    strided: unsafe fn(
        Handle, Op, Op, Int, Int, Int, *const T, *const T, Int, Stride, *const T, Int, Stride,
        *const T, *mut T, Int, Stride, Int,
    ) -> Status,
    pointers: unsafe fn(
        Handle, Op, Op, Int, Int, Int, *const T, *const *const T, Int, *const *const T, Int,
        *const T, *const *mut T, Int, Int,
    ) -> Status,
}

/// `f32` or `f64`.
pub trait CublasElement: Scalar + From<f32> {
    /// cuBLAS's functions for this type.
    const FUNCTIONS: Functions<Self>;
}

impl CublasElement for f32 {
    const FUNCTIONS: Functions<Self> = Functions {
        asum: sys::cublasSasum_v2,
        nrm2: sys::cublasSnrm2_v2,
        dot: sys::cublasSdot_v2,
        axpy: sys::cublasSaxpy_v2,
        scal: sys::cublasSscal_v2,
        copy: sys::cublasScopy_v2,
        swap: sys::cublasSswap_v2,
        gemm: sys::cublasSgemm_v2,
        strided: sys::cublasSgemmStridedBatched,
        pointers: sys::cublasSgemmBatched,
    };
}

impl CublasElement for f64 {
    const FUNCTIONS: Functions<Self> = Functions {
        asum: sys::cublasDasum_v2,
        nrm2: sys::cublasDnrm2_v2,
        dot: sys::cublasDdot_v2,
        axpy: sys::cublasDaxpy_v2,
        scal: sys::cublasDscal_v2,
        copy: sys::cublasDcopy_v2,
        swap: sys::cublasDswap_v2,
        gemm: sys::cublasDgemm_v2,
        strided: sys::cublasDgemmStridedBatched,
        pointers: sys::cublasDgemmBatched,
    };
}

/// Queues one cuBLAS call each time that it is called.
pub type Call<'a> = Box<dyn FnMut() -> Result<()> + 'a>;

/// cuBLAS on one stream.
pub struct Cublas<'s> {
    stream: &'s Stream,
    /// Takes alpha and beta from the host.
    updates: CudaBlas,
    /// Leaves results on the device, so that a reduction does not wait.
    reductions: CudaBlas,
}

impl<'s> Cublas<'s> {
    /// # Errors
    /// If cuBLAS is not installed, or the stream is not on a real GPU.
    pub fn new(stream: &'s Stream) -> Result<Self> {
        let queue = stream.as_cudarc()?;
        ensure!(
            !crate::bench::is_emulated(stream),
            "it does not run on the emulator"
        );
        // SAFETY: this only loads the library. It must come first, as cudarc panics without one.
        let present = unsafe { sys::is_culib_present() };
        ensure!(
            present,
            "libcublas is not on the library path: it comes with the CUDA toolkit"
        );
        let handle = || CudaBlas::new(queue.clone()).context("cuBLAS does not start");
        let (updates, reductions) = (handle()?, handle()?);
        reductions.set_pointer_mode(sys::cublasPointerMode_t::CUBLAS_POINTER_MODE_DEVICE)?;
        Ok(Self {
            stream,
            updates,
            reductions,
        })
    }

    /// Such as `version 120901`.
    pub fn version(&self) -> String {
        let mut version = 0;
        // SAFETY: the handle is live, and `version` is the `int` that it writes.
        let status = unsafe { sys::cublasGetVersion_v2(*self.updates.handle(), &mut version) };
        status
            .result()
            .map_or_else(|error| error.to_string(), |()| format!("version {version}"))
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
        // SAFETY: the lengths were checked above, and the buffers are ordered after this stream.
        unsafe {
            self.product::<T>(
                dims,
                [Order::Col; 2],
                operands.map(|arg| arg.address() as _),
            )?()
        }
    }

    /// Prepares `work`, or gives `None` if cuBLAS has no such operation. A reduction's value goes
    /// to `value`; a sum is taken as `asum`.
    pub fn bind<'a, T: CublasElement>(
        &'a self,
        work: Work,
        [a, b, c]: &'a mut [Buffer<T>; 3],
        value: &'a mut Buffer<T>,
    ) -> Result<Option<Call<'a>>> {
        ensure!(
            [a.len(), b.len(), c.len()] == work.lens(),
            "cuBLAS: the buffers do not fit {work:?}"
        );
        ensure!(!value.is_empty(), "cuBLAS: there is no room for a result");
        let address = |buffer| {
            self.stream
                .kernel_arg_mut(buffer)
                .map(|arg| arg.address() as *mut T)
        };
        let (operands, value) = ([address(a)?, address(b)?, address(c)?], address(value)?);
        // SAFETY: the lengths were checked above, and the call borrows the buffers.
        unsafe {
            Ok(match work {
                Work::Vector(op, len) => self.vector(op, len.try_into()?, operands, value),
                Work::Gemm(dims, orders) => Some(self.product(dims, orders, operands)?),
                Work::Batch(dims, form, count) => Some(self.batch(dims, form, count, operands)?),
            })
        }
    }

    /// # Safety
    /// The addresses hold what the work needs, for as long as the call is used.
    unsafe fn vector<T: CublasElement>(
        &self,
        op: VectorOp,
        n: Int,
        [x, y, _]: [*mut T; 3],
        value: *mut T,
    ) -> Option<Call<'_>> {
        let (f, update, reduce) = (
            T::FUNCTIONS,
            *self.updates.handle(),
            *self.reductions.handle(),
        );
        // SAFETY: the caller vouches for the addresses; each handle gets scalars where it expects them.
        Some(unsafe {
            match op {
                VectorOp::Sum | VectorOp::Asum => call(move || (f.asum)(reduce, n, x, 1, value)),
                VectorOp::Nrm2 => call(move || (f.nrm2)(reduce, n, x, 1, value)),
                VectorOp::Dot => call(move || (f.dot)(reduce, n, x, 1, y, 1, value)),
                VectorOp::Axpy => call(move || (f.axpy)(update, n, &AXPY_ALPHA.into(), x, 1, y, 1)),
                VectorOp::Scal => call(move || (f.scal)(update, n, &SCAL_ALPHA.into(), x, 1)),
                VectorOp::Copy => call(move || (f.copy)(update, n, x, 1, y, 1)),
                VectorOp::Swap => call(move || (f.swap)(update, n, x, 1, y, 1)),
                VectorOp::Min | VectorOp::Max | VectorOp::Iamax => return None,
            }
        })
    }

    /// # Safety
    /// As for `vector`.
    unsafe fn product<T: CublasElement>(
        &self,
        dims: Dims,
        orders: [Order; 2],
        [a, b, c]: [*mut T; 3],
    ) -> Result<Call<'_>> {
        let (handle, [m, n, k]) = (*self.updates.handle(), sizes(dims)?);
        let layout = |order, rows, cols| match order {
            Order::Col => (Op::CUBLAS_OP_N, rows),
            Order::Row => (Op::CUBLAS_OP_T, cols),
        };
        let ((op_a, lda), (op_b, ldb)) = (layout(orders[0], m, k), layout(orders[1], k, n));
        let (one, zero) = (T::one(), T::zero());
        // SAFETY: the caller vouches for the addresses.
        Ok(call(move || unsafe {
            (T::FUNCTIONS.gemm)(
                handle, op_a, op_b, m, n, k, &one, a, lda, b, ldb, &zero, c, m,
            )
        }))
    }

    /// # Safety
    /// As for `vector`.
    unsafe fn batch<T: CublasElement>(
        &self,
        dims: Dims,
        form: BatchForm,
        count: usize,
        first: [*mut T; 3],
    ) -> Result<Call<'_>> {
        let (handle, [m, n, k], members) =
            (*self.updates.handle(), sizes(dims)?, Int::try_from(count)?);
        let (f, op, one, zero) = (T::FUNCTIONS, Op::CUBLAS_OP_N, T::one(), T::zero());
        let strides = form.strides(dims);
        if form != BatchForm::List {
            let ([a, b, c], [sa, sb, sc]) = (first, strides.map(|stride| stride as Stride));
            // SAFETY: the caller vouches for the addresses.
            return Ok(call(move || unsafe {
                (f.strided)(
                    handle, op, op, m, n, k, &one, a, m, sa, b, k, sb, &zero, c, m, sc, members,
                )
            }));
        }
        let table =
            |at: usize| (0..count).map(move |i| first[at].wrapping_add(i * strides[at]) as u64);
        let tables = self
            .stream
            .upload(&(0..3).flat_map(table).collect::<Vec<_>>())?;
        Ok(Box::new(move || {
            let start = self.stream.kernel_arg(&tables)?.address() as *const *const T;
            let [a, b, c] = [0, 1, 2].map(|at| start.wrapping_add(at * count));
            // SAFETY: each table holds `count` of the addresses that the caller vouches for.
            let status = unsafe {
                (f.pointers)(
                    handle,
                    op,
                    op,
                    m,
                    n,
                    k,
                    &one,
                    a,
                    m,
                    b,
                    k,
                    &zero,
                    c.cast(),
                    m,
                    members,
                )
            };
            Ok(status.result()?)
        }))
    }
}

fn call<'a>(function: impl Fn() -> Status + 'a) -> Call<'a> {
    Box::new(move || Ok(function().result()?))
}

fn sizes(Dims { m, n, k }: Dims) -> Result<[Int; 3]> {
    Ok([m.try_into()?, n.try_into()?, k.try_into()?])
}
