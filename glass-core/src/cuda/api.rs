//! The driver's functions, as `cuda.h` declares them.
//!
//! cudarc's bindings return an enum, which cannot hold a newer driver's codes, and their names and
//! structs vary with its version feature. These return a number, and every driver since 11.8 has them.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use super::kernel::Launch;
use crate::{Error, Message};

/// A `CUresult`.
pub type Status = u32;

pub const SUCCESS: Status = 0;
pub const OUT_OF_MEMORY: Status = 2;
pub const NO_DEVICE: Status = 100;
pub const NOT_READY: Status = 600;
pub const NOT_SUPPORTED: Status = 801;
pub const CAPTURE_IMPLICIT: Status = 906;

/// A driver object, or pinned memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Handle(pub *mut c_void);

// SAFETY: the driver's objects may be used from any thread.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Handle {
    /// As a stream, it is the current context's default one.
    pub const NULL: Self = Self(ptr::null_mut());
}

/// The first version of `CUDA_KERNEL_NODE_PARAMS`.
#[repr(C)]
pub struct KernelNode {
    function: Handle,
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
    arguments: *mut *mut c_void,
    extra: Handle,
}

impl KernelNode {
    pub fn new(function: Handle, shape: Launch, arguments: &mut [*mut c_void]) -> Self {
        Self {
            function,
            grid: shape.grid,
            block: shape.block,
            shared_bytes: shape.shared_bytes,
            arguments: arguments.as_mut_ptr(),
            extra: Handle::NULL,
        }
    }
}

/// `CUmemPoolProps`, whose later fields must be zero.
#[repr(C)]
pub struct PoolProperties {
    allocation_type: u32,
    handle_types: u32,
    location_type: u32,
    device: i32,
    rest: [u64; 9],
}

impl PoolProperties {
    /// Resident on the device, and shared with no other process.
    pub fn on(device: i32) -> Self {
        Self {
            allocation_type: 1,
            handle_types: 0,
            location_type: 1,
            device,
            rest: [0; 9],
        }
    }
}

/// CUDA 12's library API. Unlike `cuModuleLoad`, it compiles outside the context's lock, so threads
/// can compile in parallel.
#[allow(non_snake_case, reason = "each field is named after its symbol")]
pub struct Libraries {
    pub cuLibraryLoadData: unsafe extern "C" fn(
        *mut Handle,
        *const c_char,
        *mut u32,
        *mut *mut c_void,
        u32,
        Handle,
        Handle,
        u32,
    ) -> Status,
    pub cuLibraryGetModule: unsafe extern "C" fn(*mut Handle, Handle) -> Status,
    pub cuLibraryUnload: unsafe extern "C" fn(Handle) -> Status,
}

#[cfg(feature = "cuda")]
impl Libraries {
    /// # Safety
    /// As for [`Api::load`].
    unsafe fn load(library: &libloading::Library, version: i32) -> Option<Self> {
        const FIRST_VERSION: i32 = 12_000;
        let library = (version >= FIRST_VERSION).then_some(library)?;
        // SAFETY: the caller's promise, and these are the signatures in cuda.h.
        Some(unsafe {
            Self {
                cuLibraryLoadData: *library.get("cuLibraryLoadData").ok()?,
                cuLibraryGetModule: *library.get("cuLibraryGetModule").ok()?,
                cuLibraryUnload: *library.get("cuLibraryUnload").ok()?,
            }
        })
    }
}

macro_rules! api {
    ($($name:ident($($parameter:ty),*);)+) => {
        #[allow(non_snake_case, reason = "each field is named after its symbol")]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> Status,)+
            pub libraries: Option<Libraries>,
        }

        #[cfg(feature = "cuda")]
        impl Api {
            /// Fails with the name of a missing symbol.
            ///
            /// # Safety
            /// The library is a CUDA driver, and is never unloaded.
            pub unsafe fn load(library: &libloading::Library, version: i32) -> Result<Self, &'static str> {
                // SAFETY: the caller's promise, and these are the signatures in cuda.h.
                Ok(unsafe {
                    Self {
                        $($name: *library.get(stringify!($name)).map_err(|_| stringify!($name))?,)+
                        libraries: Libraries::load(library, version),
                    }
                })
            }
        }
    };
}

api! {
    cuCtxGetCurrent(*mut Handle);
    cuCtxPopCurrent_v2(*mut Handle);
    cuCtxPushCurrent_v2(Handle);
    cuDeviceGet(*mut i32, i32);
    cuDeviceGetAttribute(*mut i32, u32, i32);
    cuDeviceGetCount(*mut i32);
    cuDeviceGetName(*mut u8, i32, i32);
    cuDevicePrimaryCtxRelease_v2(i32);
    cuDevicePrimaryCtxRetain(*mut Handle, i32);
    cuDeviceTotalMem_v2(*mut usize, i32);
    cuEventCreate(*mut Handle, u32);
    cuEventDestroy_v2(Handle);
    cuEventQuery(Handle);
    cuEventRecord(Handle, Handle);
    cuFuncSetAttribute(Handle, u32, i32);
    cuGetErrorName(Status, *mut *const c_char);
    cuGetErrorString(Status, *mut *const c_char);
    cuGraphAddKernelNode(*mut Handle, Handle, *const Handle, usize, *const KernelNode);
    cuGraphCreate(*mut Handle, u32);
    cuGraphDestroy(Handle);
    cuGraphExecDestroy(Handle);
    cuGraphExecKernelNodeSetParams(Handle, Handle, *const KernelNode);
    cuGraphInstantiateWithFlags(*mut Handle, Handle, u64);
    cuGraphLaunch(Handle, Handle);
    cuGraphRetainUserObject(Handle, Handle, u32, u32);
    cuInit(u32);
    cuLaunchKernel(Handle, u32, u32, u32, u32, u32, u32, u32, Handle, *mut *mut c_void, Handle);
    cuLinkAddData_v2(Handle, u32, *const c_char, usize, *const c_char, u32, Handle, Handle);
    cuLinkCreate_v2(u32, Handle, Handle, *mut Handle);
    cuLinkDestroy(Handle);
    cuMemAllocFromPoolAsync(*mut u64, usize, Handle, Handle);
    cuMemAlloc_v2(*mut u64, usize);
    cuMemFreeAsync(u64, Handle);
    cuMemFreeHost(Handle);
    cuMemFree_v2(u64);
    cuMemHostAlloc(*mut Handle, usize, u32);
    cuMemHostGetDevicePointer_v2(*mut u64, Handle, u32);
    cuMemPoolCreate(*mut Handle, *const PoolProperties);
    cuMemPoolDestroy(Handle);
    cuMemPoolGetAttribute(Handle, u32, *mut u64);
    cuMemPoolSetAttribute(Handle, u32, *const u64);
    cuMemPoolTrimTo(Handle, usize);
    cuMemcpyDtoDAsync_v2(u64, u64, usize, Handle);
    cuMemcpyDtoHAsync_v2(*mut u8, u64, usize, Handle);
    cuMemcpyHtoDAsync_v2(u64, *const u8, usize, Handle);
    cuMemsetD8Async(u64, u8, usize, Handle);
    cuModuleGetFunction(*mut Handle, Handle, *const c_char);
    cuModuleLoadDataEx(*mut Handle, *const c_char, u32, *mut u32, *mut *mut c_void);
    cuModuleUnload(Handle);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(*mut i32, Handle, i32, usize);
    cuStreamCreate(*mut Handle, u32);
    cuStreamDestroy_v2(Handle);
    cuStreamGetCaptureInfo_v2(Handle, *mut u32, *mut u64, *mut Handle, Handle, Handle);
    cuStreamQuery(Handle);
    cuStreamSynchronize(Handle);
    cuStreamWaitEvent(Handle, Handle, u32);
    cuThreadExchangeStreamCaptureMode(*mut u32);
    cuUserObjectCreate(*mut Handle, *mut c_void, extern "C" fn(*mut c_void), u32, u32);
    cuUserObjectRelease(Handle, u32);
}

impl Api {
    /// Converts a status to a `Result`. `what` names the step in an error.
    #[inline]
    pub fn check(&self, status: Status, what: impl std::fmt::Display) -> crate::Result<()> {
        match status {
            SUCCESS => Ok(()),
            OUT_OF_MEMORY => Err(self.explain(Error::OutOfMemory, &what, status)),
            _ => Err(self.explain(Error::Driver, &what, status)),
        }
    }

    /// An error of this kind, with the driver's code, name and description for `status`.
    #[cold]
    pub fn explain(
        &self,
        kind: fn(Message) -> Error,
        what: &dyn std::fmt::Display,
        status: Status,
    ) -> Error {
        let [name, text] = [self.cuGetErrorName, self.cuGetErrorString].map(|describe| {
            let mut text = ptr::null();
            // SAFETY: on success the driver gives a string that it keeps for good.
            match unsafe { describe(status, &mut text) } == SUCCESS && !text.is_null() {
                // SAFETY: as above.
                true => unsafe { CStr::from_ptr(text) }.to_string_lossy(),
                false => "unknown".into(),
            }
        });
        Error::from_driver(
            kind,
            status,
            format_args!("{what}: error {status}, {name} ({text})"),
        )
    }
}
