//! Choosing a tile, and whether to split `k` among blocks.

use glass_core::Scalar;
use glass_core::backend::{Gpu, Kernel};

use super::table::{Tile, TileLoader, tiles};
use crate::cuda::arguments::WARP;
use crate::cuda::job::Job;
use crate::cuda::speeds::{FITTED, Speeds, overlapped};
use crate::product::PANEL;

/// The most device memory that panel values take for each multiprocessor, however long `k` is.
/// Outputs too large for it have enough tiles to keep them all busy.
const SCRATCH_BYTES: usize = 768 << 10;
/// Panels go on grid y.
const MOST_SPLIT_PANELS: usize = 65_535;
/// An SM's warp schedulers. Each has its own quarter of the arithmetic units.
const SCHEDULERS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct TileConfig {
    pub tile: &'static Tile,
    pub kernel: &'static Kernel,
    /// Split-k: how many panels at a time get blocks of their own. A second kernel then adds their values to
    /// C in order. With 1, a block takes all of `k`.
    pub split: usize,
}

/// How many of the job's panels split-k has scratch for at once. An indexed call is never split.
pub fn most_split<T: Scalar>(gpu: &Gpu, job: &Job<T>) -> usize {
    let [m, n, k] = job.sizes();
    if k <= PANEL || job.is_indexed() {
        return 1;
    }
    let room = SCRATCH_BYTES * gpu.sm_count() as usize / size_of::<T>() / job.outputs() / m / n;
    k.div_ceil(PANEL).min(room).clamp(1, MOST_SPLIT_PANELS)
}

/// The quickest tile loaders that suit A and B. Tensor cores read either layout, so `f64` is never
/// transposed.
fn loaders<T: Scalar>(job: &Job<T>) -> [TileLoader; 2] {
    let [a, b, _] = job.batch.operands;
    let vector = (16 / size_of::<T>()) as u64;
    [(0, a), (1, b.t())].map(|(i, lines)| {
        let (ld, length) = match lines.col_stride {
            1 if !T::IS_F64 => return TileLoader::Transposed,
            1 => (lines.row_stride, job.batch.sizes[2]),
            ld => (ld, job.batch.sizes[i]),
        };
        match job.aligned[i] && (ld as u64 | length).is_multiple_of(vector) {
            true => TileLoader::Vectors,
            false => TileLoader::Any,
        }
    })
}

impl TileConfig {
    /// The quickest by an estimate, of the tiles and splits that `admit` accepts, and its time.
    pub fn quickest<T: Scalar>(
        gpu: &Gpu,
        job: &Job<T>,
        admit: impl Fn(&Tile, usize) -> bool,
    ) -> Option<(f32, Self)> {
        job.has_unit_stride().then_some(())?;
        let (loaders, most_split) = (loaders(job), most_split(gpu, job));
        let mut best: Option<(f32, Self)> = None;
        for tile in tiles(gpu, size_of::<T>()) {
            let Some(kernel) = tile.kernel_for(loaders) else {
                continue;
            };
            let splits = [1, most_split].into_iter().take(most_split.min(2));
            for split in splits.filter(|&split| admit(tile, split)) {
                let config = Self {
                    tile,
                    kernel,
                    split,
                };
                let time = config.time_with(&FITTED, gpu.sm_count() as usize, job, loaders);
                if best.is_none_or(|(least, _)| time < least) {
                    best = Some((time, config));
                }
            }
        }
        best
    }

    /// Whether the product is computed as its transpose, so that a thin tile's rows run along C's longer
    /// dimension.
    fn transposes(&self, [m, n, _]: [usize; 3]) -> bool {
        self.tile.is_thin() && n > m
    }

    pub(super) fn oriented<T: Scalar>(&self, job: &Job<T>) -> Job<T> {
        if self.transposes(job.sizes()) {
            job.t()
        } else {
            *job
        }
    }

    /// An estimate, in microseconds.
    pub fn time<T: Scalar>(&self, speeds: &Speeds, sms: usize, job: &Job<T>) -> f32 {
        self.time_with(speeds, sms, job, loaders(job))
    }

    fn time_with<T: Scalar>(
        &self,
        speeds: &Speeds,
        sms: usize,
        job: &Job<T>,
        loaders: [TileLoader; 2],
    ) -> f32 {
        let (sizes @ [m, n, k], [rows, cols]) = (job.sizes(), self.tile.shape);
        let (cost, own) = (
            &speeds.tiled[usize::from(T::IS_F64)],
            &speeds.tiles[self.tile.speed_row].2,
        );
        let [down, across] = if self.transposes(sizes) {
            [n, m]
        } else {
            [m, n]
        };
        let tiles = down.div_ceil(rows) * across.div_ceil(cols) * job.outputs();
        let (even, resident) = (
            (tiles * self.split).div_ceil(sms),
            self.kernel.resident as usize,
        );
        // Blocks that start together end together, and their SM may then take a whole further wave.
        let extra = if even <= resident {
            0
        } else {
            even.next_multiple_of(resident) - even
        };
        let blocks = even as f32 + own.last_wave * extra as f32;
        let warps = even * self.kernel.threads as usize / WARP;
        let idle = (warps.next_multiple_of(SCHEDULERS) - warps) as f32 / warps as f32;
        let share = job.products as f32 / (job.outputs() * self.split) as f32;
        let all_panels = k.div_ceil(PANEL) as f32;
        let (steps, panels) = (k as f32 * share, all_panels * share);
        // The last panel may be short, but split-k takes as long as the blocks with whole ones.
        let (steps, lone_steps) = match self.split {
            1 => (steps, steps),
            split => {
                let whole = (tiles * (k / PANEL)).div_ceil(sms) * PANEL;
                let rounds = k.div_ceil(split * PANEL);
                (
                    steps.max(whole as f32 / even as f32),
                    (rounds * PANEL) as f32,
                )
            }
        };

        // A tensor tile copies both operands by elements if either needs it.
        let slow_lines = match loaders.map(|loader| loader != TileLoader::Vectors) {
            [a, b] if T::IS_F64 => usize::from(a || b) * (rows + cols),
            [a, b] => usize::from(a) * rows + usize::from(b) * cols,
        };
        let loading = 1.0 + own.by_elements * slow_lines as f32 / (rows + cols) as f32;
        let step = loading * (rows * cols) as f32 / own.rate;
        let waves = (blocks / self.kernel.resident as f32).max(1.0);
        let bytes = |elements: usize, is_shared: bool| {
            let count = if is_shared { 1 } else { job.products };
            elements as f32 * count as f32 * size_of::<T>() as f32 / sms as f32
        };
        let output = bytes(m * n, false);
        let moved = output + bytes(m * k, job.shares(0)) + bytes(k * n, job.shares(1));
        let splitting = match self.split {
            1 => 0.0,
            _ => cost.split + all_panels * (cost.split_panel + cost.split_byte * output),
        };
        splitting
            + overlapped([
                blocks * (steps * step * (1.0 + cost.scheduler * idle) + panels * own.panel),
                waves * (lone_steps * loading * own.lone_step + panels * own.lone_panel),
                moved * cost.byte,
            ])
    }
}
