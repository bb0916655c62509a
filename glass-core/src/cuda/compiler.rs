//! The driver's compiler of PTX.

use std::ffi::{CStr, CString};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::{env, ptr};

use super::api::{Handle, SUCCESS};
use super::driver::Driver;
use crate::heap::vec_with_room;
use crate::{Error, Result, error};

/// `CU_JIT_ERROR_LOG_BUFFER` and its size.
const ERROR_LOG_OPTIONS: [u32; 2] = [5, 6];
const MAX_DYNAMIC_SHARED_BYTES: u32 = 8;
const PTX_INPUT: u32 = 1;

/// Checks that the driver's JIT compiler works: some containers lack it, and it can be switched
/// off. This links a trivial kernel, because loading a module would wait for the whole GPU.
pub fn check(driver: &Driver) -> Result<()> {
    // A disabled JIT still serves its cache, so the kernel's name depends on the variable that
    // disables it.
    let switch = env::var_os("CUDA_DISABLE_PTX_JIT").unwrap_or_default();
    let mark = BuildHasherDefault::<DefaultHasher>::new().hash_one(switch);
    let ptx = c_string(&format!(
        ".version 7.8\n.target sm_60\n.address_size 64\n.visible .entry nothing_{mark}() {{ ret; }}\n"
    ))?;
    let (api, mut linker, none) = (driver.api, Handle::NULL, Handle::NULL);
    let check = |status| match status {
        SUCCESS => Ok(()),
        _ => Err(api.explain(
            Error::Unavailable,
            &"the NVIDIA driver cannot compile PTX",
            status,
        )),
    };
    // SAFETY: there are no options, the text has the length that is given, and the linker is ours.
    driver.with_context(|| unsafe {
        check((api.cuLinkCreate_v2)(0, none, none, &mut linker))?;
        let (text, len) = (ptx.as_ptr(), ptx.count_bytes() + 1);
        let compiled = check((api.cuLinkAddData_v2)(
            linker,
            PTX_INPUT,
            text,
            len,
            c"nothing".as_ptr(),
            0,
            none,
            none,
        ));
        compiled.and(check((api.cuLinkDestroy)(linker)))
    })
}

/// A loaded module, and the library that owns it, if one does.
#[derive(Clone, Copy)]
pub struct Compiled {
    pub module: Handle,
    library: Option<Handle>,
}

/// How a module is compiled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LoadMethod {
    /// By `cuModuleLoadDataEx`, which holds the context's lock.
    InContext,
    /// By `cuLibraryLoadData` if the driver has it, so that threads can compile in parallel.
    AsLibrary,
}

/// Compiles and loads a module. An error quotes the compiler's log.
pub fn load(driver: &Driver, name: &str, ptx: &str, method: LoadMethod) -> Result<Compiled> {
    let (text, mut log, mut module) = (c_string(ptx)?, [0u8; 1024], Handle::NULL);
    let (api, mut options, mut library) = (driver.api, ERROR_LOG_OPTIONS, None);
    let mut values = [
        log.as_mut_ptr().cast(),
        ptr::without_provenance_mut(log.len() - 1),
    ];
    driver.with_context(|| {
        let (options, values, none) = (options.as_mut_ptr(), values.as_mut_ptr(), Handle::NULL);
        // SAFETY: the image is a NUL-terminated text, which the driver copies, and the log has the
        // size that is given. Only a library that was loaded is used or unloaded.
        let status = unsafe {
            match api
                .libraries
                .as_ref()
                .filter(|_| method == LoadMethod::AsLibrary)
            {
                None => (api.cuModuleLoadDataEx)(&mut module, text.as_ptr(), 2, options, values),
                Some(calls) => {
                    let library = library.insert(none);
                    let mut status = (calls.cuLibraryLoadData)(
                        library,
                        text.as_ptr(),
                        options,
                        values,
                        2,
                        none,
                        none,
                        0,
                    );
                    if status == SUCCESS {
                        status = (calls.cuLibraryGetModule)(&mut module, *library);
                        if status != SUCCESS {
                            (calls.cuLibraryUnload)(*library);
                        }
                    }
                    status
                }
            }
        };
        match CStr::from_bytes_until_nul(&log)
            .unwrap_or_default()
            .to_string_lossy()
            .trim()
        {
            "" => api.check(status, format_args!("loading {name}")),
            log => api.check(
                status,
                format_args!("loading {name}, of which the compiler says \"{log}\""),
            ),
        }
    })?;
    Ok(Compiled { module, library })
}

/// # Safety
/// No queued work needs the module, and it is not used again.
pub unsafe fn unload(driver: &Driver, Compiled { module, library }: Compiled) {
    // SAFETY: the caller's promise.
    driver.release("unloading a module", |api| unsafe {
        match library.zip(api.libraries.as_ref()) {
            Some((library, calls)) => (calls.cuLibraryUnload)(library),
            None => (api.cuModuleUnload)(module),
        }
    });
}

/// # Safety
/// `module` is loaded.
pub unsafe fn function(driver: &Driver, module: Handle, name: &str) -> Result<Handle> {
    let symbol = c_string(name)?;
    // SAFETY: the caller's promise.
    driver.get(
        format_args!("finding {name}"),
        Handle::NULL,
        |api, function| unsafe { (api.cuModuleGetFunction)(function, module, symbol.as_ptr()) },
    )
}

/// # Safety
/// The module of `function` is loaded.
pub unsafe fn allow_shared(driver: &Driver, function: Handle, bytes: u32) -> Result<()> {
    // SAFETY: the caller's promise.
    driver.call(
        format_args!("allowing {bytes} bytes of shared memory"),
        |api| unsafe { (api.cuFuncSetAttribute)(function, MAX_DYNAMIC_SHARED_BYTES, bytes as i32) },
    )
}

fn c_string(text: &str) -> Result<CString> {
    let mut bytes = vec_with_room(text.len() + 1)?;
    bytes.extend_from_slice(text.as_bytes());
    CString::new(bytes).map_err(|_| error!(Driver, "a kernel's name or text holds a NUL byte"))
}
