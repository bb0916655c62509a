//! Launches reductions: one grid, whose last block to finish writes the result.

use bytemuck::Pod;
use glass_core::backend::{Access, Function, Gpu, Kernel, Queue};
use glass_core::{Result, Scalar, SliceMut, VecRef};
use glass_ptx::catalogue::l1 as kernels;
use kernels::extremes;

use super::grid::Grid;
use super::signs::Signs;
use crate::kinds::End;

/// A reduction that has yet to be told where its result goes.
pub trait Reduction<R: Pod>: Sized {
    /// What the kernels read. One vector is named twice.
    fn inputs(&self) -> [Access<'_>; 2];

    fn kernel(&self) -> &'static Kernel;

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

    fn wait(self, gpu: &Gpu) -> Result<R> {
        let kernel = gpu.load(self.kernel())?;
        // SAFETY: the inputs are enqueued, and `out` is the stream's own.
        gpu.enqueue_and_read(&self.inputs(), |queue, out| unsafe {
            self.launch(gpu, queue, kernel, out)
        })
    }

    /// `out` has one element.
    fn store(self, gpu: &Gpu, out: SliceMut<'_, R>) -> Result<()> {
        let ([x, y], kernel) = (self.inputs(), gpu.load(self.kernel())?);
        // SAFETY: the inputs are enqueued, and so is `out`, as an output.
        gpu.enqueue(&[x, y, out.access()], |queue| unsafe {
            self.launch(gpu, queue, kernel, out.raw().ptr)
        })
    }
}

pub fn sum<T: Scalar>(x: VecRef<'_, T>) -> impl Reduction<T> {
    OfOne(x, kernels::sum::SUM.of::<T>())
}

pub fn asum<T: Scalar>(x: VecRef<'_, T>) -> impl Reduction<T> {
    OfOne(x, kernels::asum::ASUM.of::<T>())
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

pub fn dot<T: Scalar>(x: VecRef<'_, T>, y: VecRef<'_, T>) -> impl Reduction<T> {
    Dot(x, y)
}

pub fn nrm2<T: Scalar>(x: VecRef<'_, T>) -> impl Reduction<T> {
    OfOne(x, kernels::nrm2::NRM2.of::<T>())
}

/// A vector, and a kernel that adds something up over it.
struct OfOne<'a, T>(VecRef<'a, T>, &'static Kernel);

impl<T: Scalar> Reduction<T> for OfOne<'_, T> {
    fn inputs(&self) -> [Access<'_>; 2] {
        [self.0.access(); 2]
    }

    fn kernel(&self) -> &'static Kernel {
        self.1
    }

    unsafe fn launch(
        &self,
        gpu: &Gpu,
        queue: &mut Queue<'_>,
        kernel: Function<'_>,
        out: *mut T,
    ) -> Result<()> {
        let x = self.0.raw();
        let (shape, grid) = Grid::of_subtrees(gpu, queue, kernel.kernel, x.len)?;
        // SAFETY: the kernel reads the positions of `x`, and writes `out` and the grid's memory.
        unsafe { queue.launch(kernel, shape, (grid, x.ptr, x.inc as i64, out)) }
    }
}

struct Dot<'x, 'y, T>(VecRef<'x, T>, VecRef<'y, T>);

impl<T: Scalar> Reduction<T> for Dot<'_, '_, T> {
    fn inputs(&self) -> [Access<'_>; 2] {
        [self.0.access(), self.1.access()]
    }

    fn kernel(&self) -> &'static Kernel {
        kernels::dot::DOT.of::<T>()
    }

    unsafe fn launch(
        &self,
        gpu: &Gpu,
        queue: &mut Queue<'_>,
        kernel: Function<'_>,
        out: *mut T,
    ) -> Result<()> {
        let (x, y) = (self.0.raw(), self.1.raw());
        let (shape, grid) = Grid::of_subtrees(gpu, queue, kernel.kernel, x.len)?;
        let args = (grid, x.ptr, x.inc as i64, y.ptr, y.inc as i64, out);
        // SAFETY: as for one vector; the lengths of `x` and `y` are equal.
        unsafe { queue.launch(kernel, shape, args) }
    }
}

/// A vector, and a kernel of `extremes.cu` whose result has the size of the `R` that it is used with.
struct Extreme<'a, T>(VecRef<'a, T>, &'static Kernel, Signs);

impl<T: Scalar, R: Pod> Reduction<R> for Extreme<'_, T> {
    fn inputs(&self) -> [Access<'_>; 2] {
        [self.0.access(); 2]
    }

    fn kernel(&self) -> &'static Kernel {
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
