//! Launches reductions: one grid, one of whose blocks writes the result.

use bytemuck::Pod;
use glass_core::backend::{Access, Function, Gpu, Kernel, Pair, Queue};
use glass_core::{Result, Scalar, SliceMut, VecRef};
use glass_ptx::catalogue::l1 as kernels;
use kernels::{extremes, short_vectors};

use super::grid::Grid;
use super::signs::Signs;
use crate::kinds::End;

/// A reduction and its inputs. The caller chooses where the result goes.
pub trait Reduction<R: Pod>: Sized {
    /// What the kernel reads. A reduction of one vector gives it twice.
    fn inputs(&self) -> [Access<'_>; 2];

    fn kernel(&self, gpu: &Gpu) -> &'static Kernel;

    /// # Safety
    /// The function is [`kernel`](Self::kernel), the inputs are enqueued, and `out` is device memory
    /// for one `R` that the kernels may write.
    unsafe fn launch(
        &self,
        gpu: &Gpu,
        queue: &mut Queue<'_>,
        kernel: Function<'_>,
        out: *mut R,
    ) -> Result<()>;

    /// Runs the reduction, and waits for its result.
    fn wait(self, gpu: &Gpu) -> Result<R> {
        let kernel = gpu.load(self.kernel(gpu))?;
        // SAFETY: the inputs are enqueued, and `out` is the stream's own.
        gpu.enqueue_and_read(&self.inputs(), |queue, out| unsafe {
            self.launch(gpu, queue, kernel, out)
        })
    }

    /// Enqueues the reduction, with its result going to the one element of `out`.
    fn store(self, gpu: &Gpu, out: SliceMut<'_, R>) -> Result<()> {
        let ([x, y], kernel) = (self.inputs(), gpu.load(self.kernel(gpu))?);
        // SAFETY: the inputs are enqueued, and so is `out`, as an output.
        gpu.enqueue(&[x, y, out.access()], |queue| unsafe {
            self.launch(gpu, queue, kernel, out.raw().ptr)
        })
    }
}

pub fn sum<T: Scalar>(x: VecRef<'_, T>) -> impl Reduction<T> {
    Total::new([x], short_vectors::SHORT_SUM, kernels::sum::SUM)
}

pub fn asum<T: Scalar>(x: VecRef<'_, T>) -> impl Reduction<T> {
    Total::new([x], short_vectors::SHORT_ASUM, kernels::asum::ASUM)
}

pub fn extremum<T: Scalar>(end: End, x: VecRef<'_, T>) -> impl Reduction<T> {
    Extreme(x, extremes::EXTREMUM.of::<T>(), Signs::towards(end))
}

pub fn first_extreme<T: Scalar>(end: End, x: VecRef<'_, T>) -> impl Reduction<u64> {
    Extreme(x, extremes::FIRST_EXTREME.of::<T>(), Signs::towards(end))
}

pub fn iamax<T: Scalar>(x: VecRef<'_, T>) -> impl Reduction<u64> {
    Extreme(x, extremes::FIRST_EXTREME.of::<T>(), Signs::CLEARED)
}

pub fn dot<'a, T: Scalar>(x: VecRef<'a, T>, y: VecRef<'a, T>) -> impl Reduction<T> {
    Total::new([x, y], short_vectors::SHORT_DOT, kernels::dot::DOT)
}

pub fn nrm2<T: Scalar>(x: VecRef<'_, T>) -> impl Reduction<T> {
    Total::new([x], short_vectors::SHORT_NRM2, kernels::nrm2::NRM2)
}

/// One or two vectors of one length, and the two kernels that can sum over them.
struct Total<'a, T, const N: usize> {
    vectors: [VecRef<'a, T>; N],
    short: &'static Kernel,
    any: &'static Kernel,
}

impl<'a, T: Scalar, const N: usize> Total<'a, T, N> {
    fn new(vectors: [VecRef<'a, T>; N], short: Pair, any: Pair) -> Self {
        let (short, any) = (short.of::<T>(), any.of::<T>());
        Self {
            vectors,
            short,
            any,
        }
    }
}

impl<T: Scalar, const N: usize> Reduction<T> for Total<'_, T, N> {
    fn inputs(&self) -> [Access<'_>; 2] {
        [self.vectors[0].access(), self.vectors[N - 1].access()]
    }

    fn kernel(&self, gpu: &Gpu) -> &'static Kernel {
        let are_contiguous = self.vectors.iter().all(|vector| vector.raw().inc == 1);
        let (len, bytes) = (self.vectors[0].len(), N * size_of::<T>());
        match are_contiguous && Grid::is_short(gpu, self.short, len, bytes) {
            true => self.short,
            false => self.any,
        }
    }

    unsafe fn launch(
        &self,
        gpu: &Gpu,
        queue: &mut Queue<'_>,
        kernel: Function<'_>,
        out: *mut T,
    ) -> Result<()> {
        let (x, y) = (self.vectors[0].raw(), self.vectors[N - 1].raw());
        let is_short = std::ptr::eq(kernel.kernel, self.short);
        let (shape, grid) = match is_short {
            true => Grid::of_segments::<T>(queue, kernel.kernel, x.len)?,
            false => Grid::of_subtrees(gpu, queue, kernel.kernel, x.len)?,
        };
        let (x_inc, y_inc) = (x.inc as i64, y.inc as i64);
        // SAFETY: each kernel reads the positions of the vectors, and writes `out` and the grid's memory.
        unsafe {
            match N {
                _ if is_short => queue.launch(kernel, shape, (grid, x.ptr, y.ptr, out)),
                1 => queue.launch(kernel, shape, (grid, x.ptr, x_inc, out)),
                _ => queue.launch(kernel, shape, (grid, x.ptr, x_inc, y.ptr, y_inc, out)),
            }
        }
    }
}

/// A vector, and a kernel of `extremes.cu` whose result has the size of the `R` that it is used with.
struct Extreme<'a, T>(VecRef<'a, T>, &'static Kernel, Signs);

impl<T: Scalar, R: Pod> Reduction<R> for Extreme<'_, T> {
    fn inputs(&self) -> [Access<'_>; 2] {
        [self.0.access(); 2]
    }

    fn kernel(&self, _: &Gpu) -> &'static Kernel {
        self.1
    }

    unsafe fn launch(
        &self,
        gpu: &Gpu,
        queue: &mut Queue<'_>,
        kernel: Function<'_>,
        out: *mut R,
    ) -> Result<()> {
        let x = self.0.raw();
        let (shape, grid) = Grid::in_any_order::<T>(gpu, queue, kernel.kernel, x.len)?;
        // SAFETY: as for a sum.
        unsafe { queue.launch(kernel, shape, (grid, x.ptr, x.inc as i64, self.2, out)) }
    }
}
