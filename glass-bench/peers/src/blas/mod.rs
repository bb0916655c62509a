//! OpenBLAS and MKL, through the CBLAS interface with 32-bit integers.

#[cfg(target_os = "linux")]
mod affinity;
mod lapack;
mod product;
mod vector;

use std::ffi::{CStr, c_char, c_int};

use anyhow::Result;

use crate::native::Native;
use crate::peer::{thread_counts, threaded};
use crate::{Library, Operands, Peer, Real, Repeat, Work};

#[derive(Clone, Copy)]
pub(crate) struct Blas {
    pub library: Library,
    native: Native,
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
    fn start(&self, threads: usize) -> impl Send + use<> {
        #[cfg(target_os = "linux")]
        let loan = (self.library == Library::Mkl).then(affinity::Loan::begin);
        #[cfg(not(target_os = "linux"))]
        let loan = ();
        (self.set_threads)(threads as c_int);
        loan
    }

    pub fn describe(&self) -> String {
        let _loan = self.start(rayon::current_num_threads());
        let description = match self.library {
            Library::Mkl => self.describe_mkl(),
            _ => self.describe_openblas(),
        };
        description.unwrap_or_else(|error| error.to_string())
    }

    fn describe_openblas(&self) -> Result<String> {
        // SAFETY: the signatures are those of OpenBLAS's cblas.h; the text is static and ends in 0.
        let (config, threading, threads) = unsafe {
            let config: extern "C" fn() -> *const c_char =
                self.native.get("openblas_get_config")?;
            let threading: extern "C" fn() -> c_int = self.native.get("openblas_get_parallel")?;
            let threads: extern "C" fn() -> c_int = self.native.get("openblas_get_num_threads")?;
            (
                CStr::from_ptr(config()).to_string_lossy(),
                threading(),
                threads(),
            )
        };
        let threading = if threading == 2 {
            "OpenMP"
        } else {
            "its own pool"
        };
        Ok(format!("{config}; up to {threads} threads of {threading}"))
    }

    fn describe_mkl(&self) -> Result<String> {
        let mut text = [0u8; 256];
        // SAFETY: the signatures are those of mkl_service.h, and `text` is longer than we say.
        let threads = unsafe {
            let version: unsafe extern "C" fn(*mut u8, c_int) =
                self.native.get("MKL_Get_Version_String")?;
            let threads: extern "C" fn() -> c_int = self.native.get("MKL_Get_Max_Threads")?;
            version(text.as_mut_ptr(), text.len() as c_int - 1);
            threads()
        };
        let version = CStr::from_bytes_until_nul(&text)?.to_string_lossy();
        let version = version.split(" for ").next().unwrap_or_default();

        // MKL shows which kernels and threads it chose by the files that its first product loads.
        let work = Work::Gemm(
            crate::Dims {
                m: 64,
                n: 64,
                k: 64,
            },
            [crate::Order::Col; 2],
        );
        let mut memory = work.lens().map(|len| vec![0.0f32; len]);
        for peer in self.peers(work) {
            peer.bind(memory.each_mut().map(Vec::as_mut_slice))(1);
        }
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap_or_default();
        let mut parts: Vec<_> = maps
            .lines()
            .filter_map(|line| line.split_once("/libmkl_")?.1.split('.').next())
            .filter(|part| {
                !matches!(*part, "rt" | "core" | "intel_lp64") && !part.starts_with("vml")
            })
            .collect();
        parts.sort_unstable();
        parts.dedup();
        Ok(format!(
            "{version}; loaded {}; up to {threads} threads",
            parts.join(" and ")
        ))
    }

    pub fn peers<T: Real>(&self, work: Work) -> Vec<Peer<T>> {
        let mut entries = Entries {
            blas: *self,
            work,
            peers: Vec::new(),
        };
        if work.lens().iter().all(|&len| c_int::try_from(len).is_ok()) {
            match work {
                Work::Vector(op, len) => vector::add(&mut entries, op, len as c_int),
                Work::Gemm(dims, orders) => product::add_gemm(&mut entries, dims, orders),
                Work::Batch(dims, form, count) => {
                    product::add_batch(&mut entries, dims, form, count)
                }
            }
        }
        entries.peers
    }
}

/// Collects one library's peers for one piece of work, whose lengths all fit in a `c_int`.
struct Entries<T> {
    blas: Blas,
    work: Work,
    peers: Vec<Peer<T>>,
}

impl<T: Real> Entries<T> {
    /// The function `pattern`, with `?` standing for the type's letter, if the library has it.
    ///
    /// # Safety
    /// `F` must be its signature.
    unsafe fn function<F: Copy>(&self, pattern: &str) -> Option<F> {
        let name = pattern.replace('?', &T::LETTER.to_string());
        // SAFETY: the caller vouches for the signature.
        unsafe { self.blas.native.get(&name) }.ok()
    }

    /// Enters a call on one of the library's threads and on all of them.
    fn add(
        &mut self,
        call: &str,
        bind: impl for<'a> Fn(Operands<'a, T>) -> Repeat<'a> + Copy + 'static,
    ) {
        for threads in thread_counts() {
            let peer = self.peer(threaded(call, threads), threads, bind);
            self.peers.push(peer);
        }
    }

    fn peer(
        &self,
        variant: String,
        threads: usize,
        bind: impl for<'a> Fn(Operands<'a, T>) -> Repeat<'a> + 'static,
    ) -> Peer<T> {
        let blas = self.blas;
        Peer::new(blas.library, variant, self.work, move |operands| {
            let loan = blas.start(threads);
            let mut repeat = bind(operands);
            Box::new(move |times| {
                let _held = &loan;
                repeat(times)
            })
        })
    }
}
