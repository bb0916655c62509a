//! A library's own account of its version, kernels and threads.

use std::ffi::{CStr, c_char, c_int};

use anyhow::Result;

use super::loaded::Blas;
use crate::{Dims, Library, Order, Work};

impl Blas {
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
            Dims {
                m: 64,
                n: 64,
                k: 64,
            },
            [Order::Col; 2],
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
}
