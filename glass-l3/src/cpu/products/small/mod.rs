//! Small products, whose A fits in L1, and batches of them. A kernel loops over the members itself.
//!
//! | Kernel | A is | A vector of C holds | `m` is up to |
//! |---|---|---|---|
//! | [`multi_column`] | in registers, each column repeated | several columns | half a vector |
//! | [`a_stationary`] | in registers | a column | a vector |
//! | [`two_vectors`] | in registers | half a column | two vectors |
//! | [`square_gemv`] | row-major, and transposed in registers as it is used | part of the one column | any |
//! | [`tiles`] | read again for each micro-tile | part of a column | any |
//!
//! Each takes a valid run whose C is column-major and whose inputs have a unit stride, with `alpha` not 0 and
//! `k` from 1 to one panel. Other operands go through [`staging`].
//!
//! The kernels prefetch for themselves, as the hardware does not keep up with masked loads, and cannot follow
//! a list.

mod a_registers;
pub mod a_stationary;
pub mod multi_column;
mod output;
mod prefetch;
mod square_gemv;
mod staging;
mod tiles;
pub mod two_vectors;

use glass_core::backend::Region;
use glass_core::backend::simd::{Element, InstructionSet, Isa};
use glass_core::with_simd;

use super::kernel_table::Kernels;
use super::run::Run;
pub use staging::{Destination, Staging};

/// A kernel, and the copies that it works on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Small {
    pub kernel: SmallKernel,
    pub staging: Option<Staging>,
}

/// `mode` is one of [`mode`](super::mode)'s.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SmallKernel {
    /// `cols` columns of C share a vector, and those of B lie within `sources` vectors.
    MultiColumn {
        sources: usize,
        cols: usize,
        mode: usize,
    },
    /// A column takes that many vectors.
    AStationary {
        vectors: usize,
        mode: usize,
    },
    SquareGemv,
    /// `mode` is the plain one, or the general one, which prefetches.
    Tiles {
        mode: usize,
    },
}

impl Small {
    /// # Safety
    /// The run is valid, and has the `m`, `k` and strides that this was chosen for.
    #[inline]
    pub unsafe fn multiply<T: Element>(
        &self,
        isa: InstructionSet,
        run: &Run<T>,
        scratch: Region<T>,
    ) {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.staging {
                None => with_simd!(isa, simd => self.kernel.multiply(simd, run)),
                Some(staging) => {
                    with_simd!(isa, simd => staging.multiply(simd, isa, self.kernel, run, scratch))
                }
            }
        }
    }
}

impl SmallKernel {
    /// # Safety
    /// As for [`Small::multiply`], with any copies in place of their operands.
    #[inline(always)]
    pub unsafe fn multiply<S: Isa, T: Element>(self, simd: S, run: &Run<T>) {
        const COMPILED: &str = "the planner asks the tuning table which kernels exist";
        let kernels = &Kernels::<S, T>::ALL;
        // SAFETY: the caller's promise; the planner has checked each kernel's conditions.
        unsafe {
            match self {
                Self::MultiColumn {
                    sources,
                    cols,
                    mode,
                } => kernels.multi_column[sources - 1][run.k - 1][mode].expect(COMPILED)(
                    simd, run, cols,
                ),
                Self::AStationary { vectors, mode } => {
                    kernels.a_stationary[vectors - 1][run.k - 1][mode].expect(COMPILED)(simd, run)
                }
                Self::SquareGemv => square_gemv::multiply(simd, run),
                Self::Tiles { mode } => tiles::multiply(simd, run, mode),
            }
        }
    }
}
