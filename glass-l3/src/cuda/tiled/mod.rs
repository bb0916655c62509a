//! Launches in which a block computes one tile of one output.

mod config;
mod table;

use glass_core::backend::{Access, Gpu, Kernel, Launch};
use glass_core::{Result, Scalar, param_struct};
use glass_ptx::catalogue::l3::baseline::BAND;
use glass_ptx::catalogue::l3::elements::{self, COMBINE};

use super::arguments::{Batch, Divisor, grid_length};
use super::job::Job;
use crate::product::PANEL;
pub use config::{TileConfig, most_split};
pub use table::{Tile, prepare_tiles, tiles, update_kernels};

const _: () = assert!(elements::PANEL as usize == PANEL);

param_struct! {
    /// As in `ptx/kernels/l3/gemm/tile_order.cuh`.
    pub struct Tiles {
        per_output: Divisor<31>,
        per_band: Divisor<31>,
        last_band_height: Divisor<31>,
        last_band: u32,
        first_step: u64,
        values: u64,
    }
}

impl Tiles {
    /// The launch that gives each tile of each output a block of this kernel.
    pub fn of(kernel: &Kernel, batch: &Batch) -> Result<(Self, Launch)> {
        let [down, across] =
            [0, 1].map(|i| batch.sizes[i].div_ceil(kernel.tile[i].into()) as usize);
        let (band, blocks) = (BAND as usize, down * across * batch.count as usize);
        let shape = Launch {
            shared_bytes: kernel.shared_bytes,
            ..Launch::linear(grid_length(blocks)?, kernel.threads)
        };
        let last_band = (down - 1) / band;
        let tiles = Self {
            per_output: Divisor::new(down * across),
            per_band: Divisor::new(down.min(band) * across),
            last_band_height: Divisor::new(down - last_band * band),
            last_band: last_band as u32,
            first_step: 0,
            values: 0,
        };
        Ok((tiles, shape))
    }
}

/// Makes sure that there is room for the scratch that any plan for the job can need, for a call that
/// must not fail once it has begun to write.
pub fn reserve<T: Scalar>(gpu: &Gpu, job: &Job<T>) -> Result<()> {
    match most_split(gpu, job) {
        1 => Ok(()),
        split => gpu.enqueue(&[], |queue| {
            queue.scratch::<T>(scratch_bytes(job, split)).map(drop)
        }),
    }
}

fn scratch_bytes<T: Scalar>(job: &Job<T>, split: usize) -> usize {
    let [m, n, _] = job.sizes();
    split * job.outputs() * m * n * size_of::<T>()
}

/// # Safety
/// As for this crate's back end. C is column-major and `k` is not 0; an indexed job is not split.
pub unsafe fn run<T: Scalar>(
    gpu: &Gpu,
    accesses: &[Access<'_>],
    config: TileConfig,
    job: &Job<T>,
) -> Result<()> {
    let job = config.oriented(job);
    let (mut tiles, mut shape) = Tiles::of(config.kernel, &job.batch)?;
    let k = job.sizes()[2];
    let multiply = gpu.load(config.kernel)?;
    let (batch, alpha, beta) = (job.batch, job.alpha, job.beta);
    if config.split == 1 {
        // SAFETY: the kernel guards every edge, and the caller vouches for the operands.
        return gpu.enqueue(accesses, |queue| unsafe {
            queue.launch(multiply, shape, (batch, tiles, alpha, beta))
        });
    }

    let (combine, by_element) = (
        gpu.load(COMBINE.of::<T>())?,
        super::elements::shape(&batch)?,
    );
    gpu.enqueue(accesses, |queue| {
        let values = queue.scratch::<T>(scratch_bytes(&job, config.split))?;
        tiles.values = values.addr() as u64;
        for first in (0..k).step_by(config.split * PANEL) {
            let panels = (k - first).div_ceil(PANEL).min(config.split) as u32;
            (tiles.first_step, shape.grid[1]) = (first as u64, panels);
            let beta = if first == 0 { beta } else { T::one() };
            // SAFETY: as above, and scratch holds every output's value for each panel of a round.
            unsafe {
                // Multiplying by 1 is exact, so scratch gets each panel's own value.
                queue.launch(multiply, shape, (batch, tiles, T::one(), T::zero()))?;
                queue.launch(combine, by_element, (batch, values, panels, alpha, beta))?;
            }
        }
        Ok(())
    })
}
