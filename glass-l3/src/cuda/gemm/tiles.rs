//! The tile shapes, and their kernels.

use glass_core::Scalar;
use glass_core::backend::{Family, Kernel, Module};

/// `m, n, k, alpha, a` with its two strides, `b` with its two, `beta, c, ldc`.
pub(super) type MultiplyArgs<T> = (
    u64,
    u64,
    u32,
    T,
    *mut T,
    u64,
    u64,
    *mut T,
    u64,
    u64,
    T,
    *mut T,
    u64,
);

/// `m, n, panels, alpha, panel values, beta, c, ldc`.
pub(super) type CombineArgs<T> = (u64, u64, u32, T, *mut T, T, *mut T, u64);

/// The part of C that one block computes.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Tile {
    symbol: &'static str,
    pub rows: usize,
    pub cols: usize,
    pub threads: u32,
    /// Warp instructions per 100 multiply-adds, with each shared load counted five times, by the
    /// emulator at 256x256x512 in f32. It is a count, not a time: `glass-bench tune` does better.
    pub cost: u32,
}

pub(super) static TILES: [Tile; 5] = [
    Tile::new("gemm_128x128", [128, 128], 256, 142),
    Tile::new("gemm_64x64", [64, 64], 128, 166),
    Tile::new("gemm_128x32", [128, 32], 128, 166),
    Tile::new("gemm_32x128", [32, 128], 128, 168),
    Tile::new("gemm_32x32", [32, 32], 64, 195),
];

impl Tile {
    const fn new(symbol: &'static str, [rows, cols]: [usize; 2], threads: u32, cost: u32) -> Self {
        Self {
            symbol,
            rows,
            cols,
            threads,
            cost,
        }
    }

    /// Its name in tuning tables, such as `128x128`.
    pub fn name(&self) -> &'static str {
        self.symbol.trim_start_matches("gemm_")
    }

    /// How many cover an `m` x `n` matrix.
    pub fn count(&self, m: usize, n: usize) -> usize {
        m.div_ceil(self.rows) * n.div_ceil(self.cols)
    }

    pub fn kernel<T: Scalar>(&self) -> Kernel<MultiplyArgs<T>> {
        Kernel::new(module::<T>(), self.symbol)
    }
}

pub(super) fn combine_kernel<T: Scalar>() -> Kernel<CombineArgs<T>> {
    Kernel::new(module::<T>(), "gemm_combine")
}

fn module<T: Scalar>() -> &'static Module {
    static F32: Module = Module {
        name: "gemm_f32",
        ptx: glass_ptx::l3::GEMM_F32,
    };
    static F64: Module = Module {
        name: "gemm_f64",
        ptx: glass_ptx::l3::GEMM_F64,
    };
    struct Modules;
    impl Family for Modules {
        type Of<T: Scalar> = &'static Module;
    }
    T::pick::<Modules>(&F32, &F64)
}
