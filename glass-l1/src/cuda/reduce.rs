//! Launches reductions: a grid whose blocks each take a subtree of the chunks, then one block that
//! merges their values.

use std::ptr::null_mut;

use bytemuck::Pod;
use glass_core::backend::{Access, Args, Gpu, Kernel, Queue};
use glass_core::{Result, Scalar, SliceMut, VecRef, error};

use super::kernels::{self, Finish, Reduce};
use super::{TEAMS, blocks, capacity};
use crate::order::CHUNK;

/// What a finishing block can merge. Must match `MAX_BLOCKS` in `ptx/kernels/l1/reduce.cuh`.
const MAX_BLOCKS: usize = 2048;
/// Room for that many of the largest value, which is `iamax`'s magnitude and position.
const SCRATCH_BYTES: usize = MAX_BLOCKS * 16;

/// A reduction that has yet to be told where its result goes.
pub trait Reduction<R: Pod>: Sized {
    /// What the kernels read. One vector is named twice.
    fn inputs(&self) -> [Access<'_>; 2];

    /// # Safety
    /// The inputs are enqueued, and `out` is device memory for one `R` that the kernels may write.
    unsafe fn launch(&self, gpu: &Gpu, queue: &mut Queue<'_>, out: *mut R) -> Result<()>;

    fn wait(self, gpu: &Gpu) -> Result<R> {
        // SAFETY: the inputs are enqueued, and `out` is the stream's own.
        gpu.enqueue_and_read(&self.inputs(), |queue, out| unsafe {
            self.launch(gpu, queue, out)
        })
    }

    /// `out` has one element.
    fn store(self, gpu: &Gpu, out: SliceMut<'_, R>) -> Result<()> {
        let [x, y] = self.inputs();
        // SAFETY: the inputs are enqueued, and so is `out`, as an output.
        gpu.enqueue(&[x, y, out.access()], |queue| unsafe {
            self.launch(gpu, queue, out.raw().ptr)
        })
    }
}

pub fn sum<T: Scalar>(x: VecRef<'_, T>) -> impl Reduction<T> {
    OfOne(x, kernels::sum(), kernels::sum_finish())
}

pub fn asum<T: Scalar>(x: VecRef<'_, T>) -> impl Reduction<T> {
    OfOne(x, kernels::asum(), kernels::asum_finish())
}

pub fn min<T: Scalar>(x: VecRef<'_, T>) -> impl Reduction<T> {
    OfOne(x, kernels::min(), kernels::min_finish())
}

pub fn max<T: Scalar>(x: VecRef<'_, T>) -> impl Reduction<T> {
    OfOne(x, kernels::max(), kernels::max_finish())
}

pub fn iamax<T: Scalar>(x: VecRef<'_, T>) -> impl Reduction<u64> {
    OfOne(x, kernels::iamax(), kernels::iamax_finish::<T>())
}

pub fn dot<T: Scalar>(x: VecRef<'_, T>, y: VecRef<'_, T>) -> impl Reduction<T> {
    Dot(x, y)
}

pub fn nrm2<T: Scalar>(x: VecRef<'_, T>) -> impl Reduction<T> {
    Norm(x)
}

struct OfOne<'a, T, R>(VecRef<'a, T>, Kernel<Reduce<T, R>>, Kernel<Finish<R>>);

impl<T: Scalar, R: Pod> Reduction<R> for OfOne<'_, T, R> {
    fn inputs(&self) -> [Access<'_>; 2] {
        [self.0.access(); 2]
    }

    unsafe fn launch(&self, gpu: &Gpu, queue: &mut Queue<'_>, out: *mut R) -> Result<()> {
        let (x, grid) = (self.0.raw(), Grid::new(gpu, &self.1, self.0.len())?);
        let args = |to| (x.ptr, x.inc as i64, x.len as u64, grid.chunks, to);
        // SAFETY: the kernel reads the positions of `x` alone.
        unsafe { grid.launch(queue, &self.1, args, &self.2, out) }
    }
}

struct Dot<'x, 'y, T>(VecRef<'x, T>, VecRef<'y, T>);

impl<T: Scalar> Reduction<T> for Dot<'_, '_, T> {
    fn inputs(&self) -> [Access<'_>; 2] {
        [self.0.access(), self.1.access()]
    }

    unsafe fn launch(&self, gpu: &Gpu, queue: &mut Queue<'_>, out: *mut T) -> Result<()> {
        let (x, y, kernel) = (self.0.raw(), self.1.raw(), kernels::dot());
        let grid = Grid::new(gpu, &kernel, x.len)?;
        let args = |to| {
            (
                x.ptr,
                x.inc as i64,
                y.ptr,
                y.inc as i64,
                x.len as u64,
                grid.chunks,
                to,
            )
        };
        // SAFETY: the kernel reads the positions of `x` and `y`, whose lengths are equal.
        unsafe { grid.launch(queue, &kernel, args, &kernels::dot_finish(), out) }
    }
}

struct Norm<'a, T>(VecRef<'a, T>);

impl<T: Scalar> Reduction<T> for Norm<'_, T> {
    fn inputs(&self) -> [Access<'_>; 2] {
        [self.0.access(); 2]
    }

    unsafe fn launch(&self, gpu: &Gpu, queue: &mut Queue<'_>, out: *mut T) -> Result<()> {
        let (x, pass) = (self.0.raw(), kernels::nrm2_pass());
        let (inc, len, grid) = (x.inc as i64, x.len as u64, Grid::new(gpu, &pass, x.len)?);
        if grid.blocks == 1 {
            let args = (x.ptr, inc, len, grid.chunks, out);
            // SAFETY: the kernel reads the positions of `x`, and writes `out`.
            return unsafe { queue.launch(&kernels::nrm2(), blocks(1), args) };
        }
        let values = queue.scratch::<T>(SCRATCH_BYTES)?;
        let squares = values.wrapping_add(MAX_BLOCKS);
        // The second pass returns at once unless the first one's sum of squares is out of range.
        for (plain, to) in [(null_mut(), squares), (squares, out)] {
            // SAFETY: the kernels read `x`, and write `out` and `MAX_BLOCKS + 1` scratch elements.
            unsafe {
                let args = (x.ptr, inc, len, grid.chunks, plain, values);
                queue.launch(&pass, blocks(grid.blocks), args)?;
                let args = (values, grid.blocks as u32, plain, to);
                queue.launch(&kernels::nrm2_finish(), blocks(1), args)?;
            }
        }
        Ok(())
    }
}

/// How a vector's chunks are shared out.
#[derive(Clone, Copy)]
struct Grid {
    blocks: usize,
    /// For each team; a power of two.
    chunks: u32,
}

impl Grid {
    /// The shortest runs with which all the blocks fit on the GPU at once.
    fn new<A>(gpu: &Gpu, kernel: &Kernel<A>, len: usize) -> Result<Self> {
        let most = capacity(gpu, kernel)?.min(MAX_BLOCKS);
        let chunks = run_length(len.div_ceil(most * TEAMS))?;
        let blocks = len.div_ceil(chunks as usize * TEAMS * CHUNK).max(1);
        Ok(Self { blocks, chunks })
    }

    /// # Safety
    /// With `args(to)`, `first` reads only enqueued inputs, and writes only a value for each block
    /// at `to`, or a lone block's result. `finish` belongs to it, and `out` is writable.
    unsafe fn launch<A: Args, R>(
        self,
        queue: &mut Queue<'_>,
        first: &Kernel<A>,
        args: impl Fn(*mut R) -> A,
        finish: &Kernel<Finish<R>>,
        out: *mut R,
    ) -> Result<()> {
        // SAFETY: the caller's promise, and the scratch has room for `MAX_BLOCKS` values.
        unsafe {
            if self.blocks == 1 {
                return queue.launch(first, blocks(1), args(out));
            }
            let values = queue.scratch(SCRATCH_BYTES)?;
            queue.launch(first, blocks(self.blocks), args(values))?;
            queue.launch(finish, blocks(1), (values, self.blocks as u32, out))
        }
    }
}

/// The chunks in the smallest subtree that holds `len` elements.
pub(super) fn run_length(len: usize) -> Result<u32> {
    u32::try_from(len.div_ceil(CHUNK).next_power_of_two()).map_err(|_| {
        error!(
            Overflow,
            "a GPU cannot give {len} elements to one half-warp"
        )
    })
}
