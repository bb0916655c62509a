//! Packed row-major matrices on a GPU, and the launches of the study's kernels on them.

use anyhow::{Context, Result, bail, ensure};
use glass_core::backend::{Access, Args, Backend, Kernel, Launch, slice_mut_of, slice_of};
use glass_core::{Buffer, Layout, Stream};

use super::variant::{Style, Variant};
use crate::catalogue::tiling::RESIZE;

const RESIZE_THREADS: usize = 256;

pub(super) struct Matrix {
    buffer: Buffer<f32>,
    rows: u32,
    cols: u32,
}

impl Matrix {
    /// A matrix of NaN, so that an element which a kernel misses is seen.
    pub fn unset(stream: &Stream, rows: usize, cols: usize) -> Result<Self> {
        let buffer = stream.zeros(rows * cols)?;
        let mut matrix = Self {
            buffer,
            rows: rows.try_into()?,
            cols: cols.try_into()?,
        };
        matrix.set(stream, |_, _| f32::NAN)?;
        Ok(matrix)
    }

    pub fn set(&mut self, stream: &Stream, element: impl Fn(usize, usize) -> f32) -> Result<()> {
        let cols = self.cols as usize;
        let host: Vec<_> = (0..self.buffer.len())
            .map(|at| element(at / cols, at % cols))
            .collect();
        Ok(stream.upload_into(&host, &mut self.buffer)?)
    }

    pub fn buffer(&self) -> &Buffer<f32> {
        &self.buffer
    }

    pub fn buffer_mut(&mut self) -> &mut Buffer<f32> {
        &mut self.buffer
    }

    pub fn layout(&self) -> Layout {
        Layout::row_major(self.rows as usize, self.cols as usize)
    }

    /// Copies what fits of `from`, and fills the rest with zeros.
    pub fn resize_from(&mut self, stream: &Stream, from: &Self) -> Result<()> {
        let shape = Launch::linear(
            blocks(self.buffer.len().div_ceil(RESIZE_THREADS))?,
            RESIZE_THREADS as u32,
        );
        let (input, output) = (slice_of(&from.buffer), slice_mut_of(&mut self.buffer));
        let args = (
            input.raw().ptr,
            from.rows,
            from.cols,
            output.raw().ptr,
            self.rows,
            self.cols,
        );
        // SAFETY: each buffer holds its rows times its columns, and the kernel guards both.
        unsafe {
            launch(
                stream,
                &[input.access(), output.access()],
                &RESIZE,
                shape,
                args,
            )
        }
    }

    /// `self = a * b`.
    pub fn multiply(
        &mut self,
        stream: &Stream,
        variant: Variant,
        a: &Self,
        b: &Self,
    ) -> Result<()> {
        let ([m, n, k], width) = ([self.rows, self.cols, a.cols], variant.width as u32);
        ensure!([a.rows, b.cols, b.rows] == [m, n, k], "the shapes disagree");
        let whole_tiles = [m, n, k].iter().all(|size| size % width == 0);
        ensure!(
            whole_tiles || variant.style != Style::Padded,
            "{variant} needs whole tiles"
        );
        let tiles = m.div_ceil(width) as usize * n.div_ceil(width) as usize;
        let shape = Launch {
            grid: [blocks(tiles)?, 1, 1],
            block: [width, width, 1],
            shared_bytes: 0,
        };
        let (a, b, c) = (
            slice_of(&a.buffer),
            slice_of(&b.buffer),
            slice_mut_of(&mut self.buffer),
        );
        let args = (m, n, k, a.raw().ptr, b.raw().ptr, c.raw().ptr);
        // SAFETY: the shapes agree, and a kernel without guards has whole tiles.
        unsafe {
            launch(
                stream,
                &[a.access(), b.access(), c.access()],
                variant.kernel()?,
                shape,
                args,
            )
        }
    }
}

fn blocks(count: usize) -> Result<u32> {
    let fits = u32::try_from(count)
        .ok()
        .filter(|&count| count <= Launch::MAX_BLOCKS);
    fits.with_context(|| format!("{count} blocks are more than one launch takes"))
}

/// # Safety
/// As [`Queue::launch`](glass_core::backend::Queue::launch).
unsafe fn launch<A: Args>(
    stream: &Stream,
    operands: &[Access<'_>],
    kernel: &'static Kernel,
    shape: Launch,
    args: A,
) -> Result<()> {
    let Backend::Cuda(gpu) = stream.backend() else {
        bail!("the study's kernels need a GPU");
    };
    let kernel = gpu.load(kernel)?;
    // SAFETY: the caller vouches for the launch.
    Ok(gpu.enqueue(operands, |queue| unsafe {
        queue.launch(kernel, shape, args)
    })?)
}
