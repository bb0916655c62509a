//! Finding cuBLAS, and its handles. Versions 11, 12 and 13 agree on every function that is used.

use std::ffi::{c_int, c_void};
use std::path::Path;
use std::{fmt, ptr};

use anyhow::{Context, Result, anyhow};
use cudarc::driver::sys::CUstream;
use glass_core::{Buffer, Stream};
use glass_peers::Native;

/// The newest first. Only the toolkit's development files have the name with no version.
const FILES: [&str; 7] = [
    "libcublas.so.13",
    "libcublas.so.12",
    "libcublas.so.11",
    "libcublas.so",
    "cublas64_13.dll",
    "cublas64_12.dll",
    "cublas64_11.dll",
];
/// The system's search path, then the toolkit's usual place.
const FOLDERS: [&str; 2] = ["", "/usr/local/cuda/lib64"];
/// What NVIDIA recommends for Hopper, and more than earlier GPUs use.
const WORKSPACE_BYTES: usize = 32 << 20;

pub(super) type RawHandle = *mut c_void;

/// A `cublasStatus_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub(crate) struct Status(c_int);

impl Status {
    pub const ALLOC_FAILED: Self = Self(3);
    pub const NOT_SUPPORTED: Self = Self(15);

    pub(super) fn result(self) -> Result<()> {
        if self.0 == 0 {
            Ok(())
        } else {
            Err(anyhow!(self))
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let meaning = match self.0 {
            1 => "not initialised",
            3 => "out of memory",
            7 => "invalid value",
            8 => "wrong architecture",
            13 => "execution failed",
            15 => "not supported",
            _ => "internal error",
        };
        write!(f, "cuBLAS status {}: {meaning}", self.0)
    }
}

/// The first that `start` accepts of the libraries that load: one may be too new for the driver.
pub(super) fn first_that_starts<R>(start: impl Fn(Native) -> Result<R>) -> Result<R> {
    let mut outcome = Err(anyhow!(
        "libcublas 11, 12 or 13 is not on the library path or in {}: it comes with the CUDA toolkit",
        FOLDERS[1]
    ));
    for path in FILES
        .iter()
        .flat_map(|file| FOLDERS.map(|folder| Path::new(folder).join(file)))
    {
        if let Ok(library) = Native::at(&path) {
            outcome = start(library).with_context(|| format!("{} does not start", path.display()));
            if outcome.is_ok() {
                break;
            }
        }
    }
    outcome
}

/// Where a handle's calls find alpha and beta, and leave a reduction's value.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) enum Scalars {
    OnHost = 0,
    OnDevice = 1,
}

/// A handle that queues its work on one stream.
pub(super) struct Handle {
    pub raw: RawHandle,
    destroy: unsafe extern "C" fn(RawHandle) -> Status,
    workspace: Buffer<u8>,
}

// SAFETY: cuBLAS lets any thread use a handle, and several at once while its settings stay the same.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Handle {
    pub fn new(library: Native, stream: &Stream, scalars: Scalars) -> Result<Self> {
        type Set<V> = unsafe extern "C" fn(RawHandle, V) -> Status;
        let queue = stream.as_cudarc()?;
        let workspace = stream.zeros(WORKSPACE_BYTES)?;
        queue.context().bind_to_thread()?;
        // SAFETY: these are cuBLAS's signatures, the stream's context is current, and the handle
        // keeps its workspace.
        unsafe {
            let create: unsafe extern "C" fn(*mut RawHandle) -> Status =
                library.get("cublasCreate_v2")?;
            let (mut raw, destroy) = (ptr::null_mut(), library.get("cublasDestroy_v2")?);
            create(&mut raw).result()?;
            let mut handle = Self {
                raw,
                destroy,
                workspace,
            };
            library.get::<Set<CUstream>>("cublasSetStream_v2")?(raw, queue.cu_stream()).result()?;
            library.get::<Set<Scalars>>("cublasSetPointerMode_v2")?(raw, scalars).result()?;
            // Setting the stream forgets the workspace, so this comes after it.
            let lend: unsafe extern "C" fn(RawHandle, u64, usize) -> Status =
                library.get("cublasSetWorkspace_v2")?;
            lend(
                raw,
                stream.kernel_arg_mut(&mut handle.workspace)?.address(),
                WORKSPACE_BYTES,
            )
            .result()?;
            Ok(handle)
        }
    }

    pub fn version(&self, library: Native) -> Result<c_int> {
        let mut version = 0;
        // SAFETY: that is its signature, the handle is live, and `version` is the `int` that it writes.
        unsafe {
            let get: unsafe extern "C" fn(RawHandle, *mut c_int) -> Status =
                library.get("cublasGetVersion_v2")?;
            get(self.raw, &mut version).result()?;
        }
        Ok(version)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { (self.destroy)(self.raw) };
    }
}
