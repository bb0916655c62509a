//! Queues the many launches of one call, such that whatever can fail does so before the first of them.

use std::marker::PhantomData;

use glass_core::backend::{Access, Args, Gpu, Kernel, Launch, Queue};
use glass_core::{Result, Scalar};

use crate::cuda::tiled::update_kernels;

/// Where a call's steps send their launches.
pub struct Launcher<'a, 'q, T> {
    pub gpu: &'a Gpu,
    /// From [`update_kernels`], which may run a kernel of its own and so cannot be asked while queueing.
    pub updates: [&'static Kernel; 2],
    /// `None` in a dry run.
    queue: Option<&'a mut Queue<'q>>,
    element: PhantomData<T>,
}

impl<T: Scalar> Launcher<'_, '_, T> {
    /// A dry run, which loads the steps' kernels and checks the sizes of their grids.
    pub fn check(gpu: &Gpu, steps: impl Fn(&mut Launcher<'_, '_, T>) -> Result<()>) -> Result<()> {
        steps(&mut Launcher {
            gpu,
            updates: update_kernels(gpu, size_of::<T>()),
            queue: None,
            element: PhantomData,
        })
    }

    /// Takes the steps twice: as a dry run, and then on the stream.
    ///
    /// # Safety
    /// The launches touch only memory that `accesses` covers, and write only its outputs.
    pub unsafe fn run(
        gpu: &Gpu,
        accesses: &[Access<'_>],
        steps: impl Fn(&mut Launcher<'_, '_, T>) -> Result<()>,
    ) -> Result<()> {
        Self::check(gpu, &steps)?;
        let updates = update_kernels(gpu, size_of::<T>());
        gpu.enqueue(accesses, |queue| {
            steps(&mut Launcher {
                gpu,
                updates,
                queue: Some(queue),
                element: PhantomData,
            })
        })
    }

    pub fn launch(
        &mut self,
        kernel: &'static Kernel,
        shape: Launch,
        args: impl Args,
    ) -> Result<()> {
        let function = self.gpu.load(kernel)?;
        match &mut self.queue {
            // SAFETY: only `run` gives a launcher a queue, and its caller vouches for every launch.
            Some(queue) => unsafe { queue.launch(function, shape, args) },
            None => Ok(()),
        }
    }
}
