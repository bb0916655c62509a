//! The entry points of `ptx/kernels/l1`, with their signatures.
//!
//! A vector is passed as the address of its position 0, then its stride.

use glass_core::backend::{Args, Gpu, Kernel, Module};
use glass_core::{Result, Scalar};
use glass_ptx::l1 as ptx;

static SUM: Module = Module {
    name: "l1/sum",
    ptx: ptx::SUM,
};
static ASUM: Module = Module {
    name: "l1/asum",
    ptx: ptx::ASUM,
};
static DOT: Module = Module {
    name: "l1/dot",
    ptx: ptx::DOT,
};
static NRM2: Module = Module {
    name: "l1/nrm2",
    ptx: ptx::NRM2,
};
static EXTREMUM: Module = Module {
    name: "l1/extremum",
    ptx: ptx::EXTREMUM,
};
static IAMAX: Module = Module {
    name: "l1/iamax",
    ptx: ptx::IAMAX,
};
static BATCHED: Module = Module {
    name: "l1/batched",
    ptx: ptx::BATCHED,
};
static UPDATE: Module = Module {
    name: "l1/update",
    ptx: ptx::UPDATE,
};

/// A vector, its length, the chunks for each team, and room for the result or each block's value.
pub type Reduce<T, R> = (*mut T, i64, u64, u32, *mut R);
/// The blocks' values, their number, and room for the result.
pub type Finish<R> = (*mut R, u32, *mut R);
/// Two vectors and their length.
pub type Pair<T> = (*mut T, i64, *mut T, i64, u64);
/// Three vectors and their length.
pub type Triple<T> = (*mut T, i64, *mut T, i64, *mut T, i64, u64);

trait Visitor {
    fn visit<A: Args>(&mut self, kernel: Kernel<A>) -> Result<()>;
}

/// Defines a function that describes each kernel, and `visit_all`.
macro_rules! kernels {
    ($($function:ident = $module:ident[$stem:literal $(, $stage:literal)?]: $args:ty;)+) => {
        $(pub fn $function<T: Scalar>() -> Kernel<$args> {
            let name = match T::IS_F64 {
                false => concat!($stem, "_f32" $(, "_", $stage)?),
                true => concat!($stem, "_f64" $(, "_", $stage)?),
            };
            Kernel::new(&$module, name)
        })+

        fn visit_all(visitor: &mut impl Visitor) -> Result<()> {
            $(visitor.visit($function::<f32>())?; visitor.visit($function::<f64>())?;)+
            Ok(())
        }
    };
}

kernels! {
    sum = SUM["sum"]: Reduce<T, T>;
    sum_finish = SUM["sum", "finish"]: Finish<T>;
    asum = ASUM["asum"]: Reduce<T, T>;
    asum_finish = ASUM["asum", "finish"]: Finish<T>;
    dot = DOT["dot"]: (*mut T, i64, *mut T, i64, u64, u32, *mut T);
    dot_finish = DOT["dot", "finish"]: Finish<T>;
    nrm2 = NRM2["nrm2"]: Reduce<T, T>;
    nrm2_pass = NRM2["nrm2", "pass"]: (*mut T, i64, u64, u32, *mut T, *mut T);
    nrm2_finish = NRM2["nrm2", "finish"]: (*mut T, u32, *mut T, *mut T);
    min = EXTREMUM["min"]: Reduce<T, T>;
    min_finish = EXTREMUM["min", "finish"]: Finish<T>;
    max = EXTREMUM["max"]: Reduce<T, T>;
    max_finish = EXTREMUM["max", "finish"]: Finish<T>;
    iamax = IAMAX["iamax"]: Reduce<T, u64>;
    iamax_finish = IAMAX["iamax", "finish"]: Finish<u64>;
    dot_batched = BATCHED["dot_batched"]: (*mut T, i64, u64, *mut T, i64, u64, u64, u32, u64, *mut T, i64);
    nrm2_batched = BATCHED["nrm2_batched"]: (*mut T, i64, u64, u64, u32, u64, *mut T, i64);
    axpy = UPDATE["axpy"]: (T, *mut T, *mut T, i64, *mut T, i64, u64);
    scal = UPDATE["scal"]: (T, *mut T, *mut T, i64, u64);
    copy = UPDATE["copy"]: Pair<T>;
    swap = UPDATE["swap"]: Pair<T>;
    div_or_zero = UPDATE["div_or_zero"]: Triple<T>;
    clamp = UPDATE["clamp"]: (T, T, *mut T, i64, u64);
    clamp_by = UPDATE["clamp_by"]: Triple<T>;
}

/// Does all that a first call would: loads each kernel, asks for its occupancy, and allocates.
#[inline]
pub fn preload(mut gpu: &Gpu) -> Result<()> {
    visit_all(&mut gpu)?;
    gpu.prepare()
}

impl Visitor for &Gpu {
    fn visit<A: Args>(&mut self, kernel: Kernel<A>) -> Result<()> {
        self.preload(&kernel)?;
        super::capacity(self, &kernel).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use glass_core::backend::{Backend, Launch};

    use super::*;

    /// Checks each kernel that it visits, and keeps its name.
    impl Visitor for Vec<&'static str> {
        fn visit<A: Args>(&mut self, kernel: Kernel<A>) -> Result<()> {
            glass_testkit::assert_signature(&kernel);
            self.push(kernel.name);
            Ok(())
        }
    }

    /// Such runs take vectors too long to emulate, so this one is mostly past its vector's end.
    #[test]
    fn a_gpu_keeps_subtrees_of_more_levels_than_a_team_has_threads() -> Result<()> {
        let stream = glass_testkit::gpu_stream();
        let (x, mut out) = (stream.upload(&[3.0f32, 4.0])?, stream.zeros(1)?);
        let (x, to) = (x.slice(..)?, out.slice_mut(..)?);
        let Backend::Cuda(gpu) = stream.backend() else {
            unreachable!("the stream is a GPU's");
        };
        let args = (x.raw().ptr, 1, 2, 2, 1 << 17, 1, to.raw().ptr, 1);
        // SAFETY: the batch is one column of two elements, with one result.
        gpu.enqueue(&[x.access(), to.access()], |queue| unsafe {
            queue.launch(&nrm2_batched(), Launch::linear(1, 32), args)
        })?;
        assert_eq!(stream.download(&out)?, [5.0]);
        Ok(())
    }

    #[test]
    fn every_kernel_in_the_ptx_is_described_with_its_signature() {
        let mut names = Vec::new();
        visit_all(&mut names).unwrap();
        names.sort_unstable();
        names.dedup();
        let modules = [
            &SUM, &ASUM, &DOT, &NRM2, &EXTREMUM, &IAMAX, &BATCHED, &UPDATE,
        ];
        let entries = modules.map(|module| module.ptx.matches(".entry ").count());
        assert_eq!(names.len(), entries.iter().sum());
    }
}
