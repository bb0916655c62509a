//! Loads the driver. cudarc panics on a missing library or symbol, so it is not called before this.

use std::ffi::c_int;
use std::sync::OnceLock;

use libloading::Library;

use super::api::Api;
use crate::{Result, error};

/// The names under which a driver is installed, in the order that cudarc tries them.
const LIBRARIES: &[&str] = match cfg!(windows) {
    true => &["nvcuda.dll"],
    false => &["libcuda.so", "libcuda.so.1"],
};

/// The CUDA version that introduced the PTX ISA of the kernels, 7.8.
const OLDEST_VERSION: c_int = 11_080;

/// What cudarc calls on our behalf, beyond the functions in [`Api`].
const CUDARC_SYMBOLS: [&str; 2] = ["cuCtxSetCurrent", "cuCtxSynchronize"];

/// Kept loaded, so that cudarc opens the very library that was examined.
static DRIVER: OnceLock<(Api, Library)> = OnceLock::new();

pub fn api() -> Result<&'static Api> {
    if let Some((api, _)) = DRIVER.get() {
        return Ok(api);
    }
    if usize::BITS != 64 {
        return Err(error!(Unavailable, "CUDA needs a 64-bit host"));
    }
    // SAFETY: loading the driver runs its initialisers, as in any CUDA program.
    let open = |name: &&'static str| Some((*name, unsafe { Library::new(*name) }.ok()?));
    let (name, library) = LIBRARIES.iter().find_map(open).ok_or_else(|| {
        let names = LIBRARIES.join(" or ");
        error!(Unavailable, "no NVIDIA driver: cannot load {names}")
    })?;
    let lacks = |symbol: &str| {
        error!(
            Unavailable,
            "{name} is a stub, not a CUDA driver: it lacks {symbol}"
        )
    };

    let mut version = 0;
    // SAFETY: this is the function's signature in cuda.h, and it may be called before `cuInit`.
    let status = unsafe {
        let get = library.get::<unsafe extern "C" fn(*mut c_int) -> c_int>("cuDriverGetVersion");
        get.map_err(|_| lacks("cuDriverGetVersion"))?(&mut version)
    };
    if status != 0 {
        return Err(error!(
            Unavailable,
            "{name} is a stub or a broken CUDA driver: cuDriverGetVersion returned {status}"
        ));
    }
    if version < OLDEST_VERSION {
        let (major, minor) = (version / 1000, version % 1000 / 10);
        return Err(error!(
            Unavailable,
            "the NVIDIA driver supports CUDA {major}.{minor}, but the kernels need CUDA 11.8 \
             (PTX ISA 7.8): install driver 520 or later. On a Jetson with JetPack 5, install \
             NVIDIA's cuda-compat-11-8 package and put /usr/local/cuda-11.8/compat in \
             LD_LIBRARY_PATH, or move to JetPack 6"
        ));
    }
    for symbol in CUDARC_SYMBOLS {
        // SAFETY: the symbol is looked up and never used.
        unsafe { library.get::<*const ()>(symbol) }.map_err(|_| lacks(symbol))?;
    }
    // SAFETY: it is a driver, and either this reference to it is kept or another thread's is.
    let api = unsafe { Api::load(&library, version) }.map_err(lacks)?;
    Ok(&DRIVER.get_or_init(|| (api, library)).0)
}
