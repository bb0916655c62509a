//! The batched decompositions of cuSOLVER and cuBLAS, for packed square matrices.

use std::ffi::{c_int, c_void};
use std::ptr;

use anyhow::Result;
use glass_core::{Batch, Buffer, Stream};
use glass_peers::small::decompositions::Decomposition;

use super::solvers::succeeded;
use super::{CUBLAS, CUSOLVER, Cublas, CublasElement, Cusolver};
use crate::gpu::harness::{address_of, pointer_table};

/// The libraries' enumerators.
const LOWER: c_int = 0;
const PLAIN: c_int = 0;
const WITH_VECTORS: c_int = 1;

/// Two of cuSOLVER's calls fail on 100,000 matrices, so they are given equal parts of at most this many.
const LONGEST_PART: c_int = 32_767;

type Handle = *mut c_void;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Routine {
    Syevj,
    Syev,
    Gesvdj,
    /// It works on the normal equations, so small singular values are less accurate.
    Gesvda,
    /// It leaves Q as reflections, which is less than we do.
    Geqrf,
    Gels,
}

impl Routine {
    /// Its library, and its own name.
    pub fn name(self) -> [&'static str; 2] {
        match self {
            Self::Syevj => [CUSOLVER, "syevjBatched"],
            Self::Syev => [CUSOLVER, "XsyevBatched"],
            Self::Gesvdj => [CUSOLVER, "gesvdjBatched"],
            Self::Gesvda => [CUSOLVER, "gesvdaStridedBatched"],
            Self::Geqrf => [CUBLAS, "geqrfBatched"],
            Self::Gels => [CUBLAS, "gelsBatched"],
        }
    }
}

/// One routine, with its own copy of the operands and its workspace.
pub(crate) struct BatchedDecomposition<'a, T> {
    stream: &'a Stream,
    cublas: &'a Cublas<'a>,
    cusolver: &'a Cusolver,
    routine: Routine,
    /// n and the count.
    sizes: [c_int; 2],
    originals: [Buffer<T>; 2],
    /// The matrices, and then R or the eigenvectors.
    pub a: Buffer<T>,
    /// The right-hand sides, and then the values or the solutions.
    pub column: Buffer<T>,
    vectors: [Buffer<T>; 2],
    info: Buffer<u32>,
    tables: [Buffer<u64>; 2],
    /// cuSOLVER's settings, which are its defaults. The few bytes of each are left to the process's end.
    settings: Handle,
    /// On the device and on the host. They are made by the first run.
    workspace: Option<(Buffer<u8>, Vec<u8>)>,
}

impl<'a, T: CublasElement> BatchedDecomposition<'a, T> {
    pub fn routines(kind: Decomposition) -> &'static [Routine] {
        match kind {
            Decomposition::Eigh => &[Routine::Syevj, Routine::Syev],
            Decomposition::Svd => &[Routine::Gesvdj, Routine::Gesvda],
            Decomposition::Qr => &[Routine::Geqrf],
            Decomposition::Lstsq => &[Routine::Gels],
        }
    }

    pub fn new(
        stream: &'a Stream,
        cublas: &'a Cublas<'a>,
        cusolver: &'a Cusolver,
        routine: Routine,
        a: &Batch<T>,
        b: &Batch<T>,
    ) -> Result<Self> {
        let (n, count) = (a.layout().rows(), a.count());
        let copy = |batch: &Batch<T>| -> Result<Buffer<T>> {
            let mut copy = stream.zeros(batch.buffer().len())?;
            Ok(glass_l1::copy(stream, batch.buffer(), &mut copy).map(|()| copy)?)
        };
        let table = |buffer: &mut Buffer<T>, stride| {
            pointer_table(
                stream,
                address_of(stream, buffer.slice_mut(..)?)?,
                stride,
                count,
                1,
            )
        };
        let (mut matrices, mut column, mut settings) = (copy(a)?, copy(b)?, ptr::null_mut());
        let create = match routine {
            Routine::Syevj => "cusolverDnCreateSyevjInfo",
            Routine::Gesvdj => "cusolverDnCreateGesvdjInfo",
            _ => "cusolverDnCreateParams",
        };
        // SAFETY: that is the signature of all three.
        succeeded(unsafe {
            cusolver
                .library
                .get::<unsafe extern "C" fn(*mut Handle) -> c_int>(create)?(
                &mut settings
            )
        })?;
        Ok(Self {
            stream,
            cublas,
            cusolver,
            routine,
            sizes: [n.try_into()?, count.try_into()?],
            originals: [copy(a)?, copy(b)?],
            tables: [table(&mut matrices, n * n)?, table(&mut column, n)?],
            a: matrices,
            column,
            vectors: [copy(a)?, copy(a)?],
            info: stream.zeros(count)?,
            settings,
            workspace: None,
        })
    }

    pub fn restore(&mut self) -> Result<()> {
        glass_l1::copy(self.stream, &self.originals[0], &mut self.a)?;
        Ok(glass_l1::copy(
            self.stream,
            &self.originals[1],
            &mut self.column,
        )?)
    }

    pub fn run(&mut self) -> Result<()> {
        let count = self.sizes[1];
        let part = match self.routine {
            Routine::Syev | Routine::Gesvda => (count - 1) / ((count - 1) / LONGEST_PART + 1) + 1,
            _ => count,
        };
        if self.workspace.is_none() {
            let [on_device, on_host] = self.call(0, part)?;
            self.workspace = Some((self.stream.zeros(on_device.max(1))?, vec![0; on_host]));
        }
        let mut firsts = (0..count).step_by(part.try_into()?);
        firsts.try_for_each(|first| self.call(first, part.min(count - first)).map(drop))
    }

    /// With no workspace, it only asks how many bytes that needs, on the device and on the host.
    fn call(&mut self, first: c_int, count: c_int) -> Result<[usize; 2]> {
        type I = c_int;
        type A = u64;
        let (s, [n, all], settings) = (self.stream, self.sizes, self.settings);
        let address = |buffer: &mut Buffer<T>| {
            let start = buffer.len() / all as usize * first as usize;
            address_of(s, buffer.slice_mut(start..)?).map(|pointer| pointer as A)
        };
        let (a, w, u, v) = (
            address(&mut self.a)?,
            address(&mut self.column)?,
            address(&mut self.vectors[0])?,
            address(&mut self.vectors[1])?,
        );
        let (info, a_table, w_table) = (
            s.kernel_arg_mut(&mut self.info)?.address(),
            s.kernel_arg(&self.tables[0])?.address(),
            s.kernel_arg(&self.tables[1])?.address(),
        );
        let work = self
            .workspace
            .as_mut()
            .map(|(device, host)| {
                Ok::<_, anyhow::Error>((
                    s.kernel_arg_mut(&mut *device)?.address(),
                    device.len(),
                    host,
                ))
            })
            .transpose()?;
        let (library, handle) = match self.routine {
            Routine::Geqrf | Routine::Gels => self.cublas.with_scalars_on_host(),
            _ => (self.cusolver.library, self.cusolver.handle),
        };
        // Each argument is written with its type in the libraries' headers.
        macro_rules! call {
            ($name:expr, $($argument:expr => $type:ty),+) => {
                library.get::<unsafe extern "C" fn(Handle, $($type),+) -> c_int>(&$name.replace('?', &T::FUNCTIONS.to_string()))?(handle, $($argument),+)
            };
        }
        let (mut elements, mut bytes, mut verdict) = (0, [0usize; 2], 0);
        let [on_device, on_host] = &mut bytes;
        let (size, area, real) = (i64::from(n), i64::from(n * n), I::from(T::IS_F64));
        let room = work
            .as_ref()
            .map_or(0, |work| work.1 / size_of::<T>())
            .try_into()
            .unwrap_or(I::MAX);
        // SAFETY: these are the libraries' signatures. The buffers have these sizes, and are ordered after the stream.
        succeeded(unsafe {
            match (self.routine, work) {
                (Routine::Syevj, None) => {
                    call!("cusolverDn?syevjBatched_bufferSize", WITH_VECTORS => I, LOWER => I, n => I, a => A, n => I, w => A,
                    &mut elements => *mut I, settings => Handle, count => I)
                }
                (Routine::Syevj, Some((work, ..))) => {
                    call!("cusolverDn?syevjBatched", WITH_VECTORS => I, LOWER => I, n => I, a => A, n => I, w => A,
                    work => A, room => I, info => A, settings => Handle, count => I)
                }
                (Routine::Syev, None) => {
                    call!("cusolverDnXsyevBatched_bufferSize", settings => Handle, WITH_VECTORS => I, LOWER => I, size => i64,
                    real => I, a => A, size => i64, real => I, w => A, real => I, on_device => *mut usize, on_host => *mut usize, count.into() => i64)
                }
                (Routine::Syev, Some((work, len, host))) => {
                    call!("cusolverDnXsyevBatched", settings => Handle, WITH_VECTORS => I, LOWER => I,
                    size => i64, real => I, a => A, size => i64, real => I, w => A, real => I, work => A, len => usize,
                    host.as_mut_ptr() => *mut u8, host.len() => usize, info => A, count.into() => i64)
                }
                (Routine::Gesvdj, None) => {
                    call!("cusolverDn?gesvdjBatched_bufferSize", WITH_VECTORS => I, n => I, n => I, a => A, n => I, w => A,
                    u => A, n => I, v => A, n => I, &mut elements => *mut I, settings => Handle, count => I)
                }
                (Routine::Gesvdj, Some((work, ..))) => {
                    call!("cusolverDn?gesvdjBatched", WITH_VECTORS => I, n => I, n => I, a => A, n => I, w => A,
                    u => A, n => I, v => A, n => I, work => A, room => I, info => A, settings => Handle, count => I)
                }
                (Routine::Gesvda, None) => {
                    call!("cusolverDn?gesvdaStridedBatched_bufferSize", WITH_VECTORS => I, n => I, n => I, n => I, a => A, n => I,
                    area => i64, w => A, size => i64, u => A, n => I, area => i64, v => A, n => I, area => i64, &mut elements => *mut I, count => I)
                }
                (Routine::Gesvda, Some((work, ..))) => {
                    call!("cusolverDn?gesvdaStridedBatched", WITH_VECTORS => I, n => I, n => I, n => I, a => A, n => I,
                    area => i64, w => A, size => i64, u => A, n => I, area => i64, v => A, n => I, area => i64, work => A, room => I, info => A,
                    ptr::null_mut() => *mut f64, count => I)
                }
                (Routine::Geqrf | Routine::Gels, None) => 0,
                (Routine::Geqrf, _) => {
                    call!("cublas?geqrfBatched", n => I, n => I, a_table => A, n => I, w_table => A, &mut verdict => *mut I, count => I)
                }
                (Routine::Gels, _) => {
                    call!("cublas?gelsBatched", PLAIN => I, n => I, n => I, 1 => I, a_table => A, n => I, w_table => A, n => I,
                    &mut verdict => *mut I, info => A, count => I)
                }
            }
        })?;
        Ok([
            bytes[0] + usize::try_from(elements)? * size_of::<T>(),
            bytes[1],
        ])
    }
}
