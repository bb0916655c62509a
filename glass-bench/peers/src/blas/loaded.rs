//! Loading a library, and setting its threads.

use std::ffi::c_int;

use anyhow::Result;

use crate::Library;
use crate::native::Native;

#[derive(Clone, Copy)]
pub(crate) struct Blas {
    pub library: Library,
    pub(super) native: Native,
    set_threads: extern "C" fn(c_int),
}

impl Blas {
    pub fn openblas() -> Result<Self> {
        Self::load(
            Library::OpenBlas,
            "libopenblas.so.0",
            "openblas_set_num_threads",
        )
    }

    pub fn mkl() -> Result<Self> {
        Self::load(Library::Mkl, "libmkl_rt.so", "MKL_Set_Num_Threads")
    }

    fn load(library: Library, file: &str, thread_setter: &str) -> Result<Self> {
        let native = Native::open(file)?;
        // SAFETY: both libraries declare their setter as `void (int)`.
        let set_threads = unsafe { native.get(thread_setter) }?;
        Ok(Self {
            library,
            native,
            set_threads,
        })
    }

    /// Sets the thread count. The calling thread is the library's until the result is dropped.
    pub(crate) fn start(&self, threads: usize) -> impl Send + use<> {
        #[cfg(target_os = "linux")]
        let loan = (self.library == Library::Mkl).then(super::affinity::Loan::begin);
        #[cfg(not(target_os = "linux"))]
        let loan = ();
        (self.set_threads)(threads as c_int);
        loan
    }
}
