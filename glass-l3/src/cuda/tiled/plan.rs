//! Choosing a tile, and whether blocks share out `k`.

use glass_core::Scalar;
use glass_core::backend::{Gpu, Kernel};

use super::table::{Feed, Tile, tiles};
use crate::cuda::job::Job;
use crate::cuda::speeds::{self, overlapped};
use crate::product::PANEL;

/// The most device memory that panel values take for each multiprocessor, however long `k` is.
/// Outputs too large for it have enough tiles to keep them all busy.
const SCRATCH_BYTES: usize = 768 << 10;
/// Panels go on grid y.
const MOST_SPLIT_PANELS: usize = 65_535;

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub tile: &'static Tile,
    pub kernel: &'static Kernel,
    /// How many panels at a time have blocks of their own, whose values a second kernel applies in
    /// order. With 1, a block takes all of `k` and applies them itself.
    pub split: usize,
}

/// How many of the job's panels scratch has room for. An indexed call's terms are never parted.
pub fn most_split<T: Scalar>(gpu: &Gpu, job: &Job<T>) -> usize {
    let [m, n, k] = job.sizes();
    if k <= PANEL || job.is_indexed() {
        return 1;
    }
    let room = SCRATCH_BYTES * gpu.sm_count() as usize / size_of::<T>() / job.outputs() / m / n;
    k.div_ceil(PANEL).min(room).clamp(1, MOST_SPLIT_PANELS)
}

/// The best way to copy A, and B. Tensor cores read either layout as it lies.
fn feeds<T: Scalar>(job: &Job<T>) -> [Feed; 2] {
    let [a, b, _] = job.batch.operands;
    let pack = (16 / size_of::<T>()) as u64;
    [(0, a), (1, b.t())].map(|(i, lines)| {
        let (ld, length) = match lines.col_stride {
            1 if !T::IS_F64 => return Feed::Turned,
            1 => (lines.row_stride, job.batch.sizes[2]),
            ld => (ld, job.batch.sizes[i]),
        };
        match job.aligned[i] && (ld as u64 | length).is_multiple_of(pack) {
            true => Feed::Packs,
            false => Feed::Any,
        }
    })
}

impl Plan {
    /// The quickest by an estimate, of the tiles and splits that `admit` accepts, and its time.
    pub fn quickest<T: Scalar>(
        gpu: &Gpu,
        job: &Job<T>,
        admit: impl Fn(&Tile, usize) -> bool,
    ) -> Option<(f32, Self)> {
        job.has_unit_stride().then_some(())?;
        let (feeds, most_split) = (feeds(job), most_split(gpu, job));
        let mut best: Option<(f32, Self)> = None;
        for tile in tiles(gpu, size_of::<T>()) {
            let Some(kernel) = tile.kernel_for(feeds) else {
                continue;
            };
            let splits = [1, most_split].into_iter().take(most_split.min(2));
            for split in splits.filter(|&split| admit(tile, split)) {
                let plan = Self {
                    tile,
                    kernel,
                    split,
                };
                let time = plan.time(gpu.sm_count() as usize, job, feeds);
                if best.is_none_or(|(least, _)| time < least) {
                    best = Some((time, plan));
                }
            }
        }
        best
    }

    /// A thin tile lies along C's longer side.
    fn turns(&self, [m, n, _]: [usize; 3]) -> bool {
        self.tile.is_thin() && n > m
    }

    pub(super) fn oriented<T: Scalar>(&self, job: &Job<T>) -> Job<T> {
        if self.turns(job.sizes()) {
            job.t()
        } else {
            *job
        }
    }

    fn time<T: Scalar>(&self, sms: usize, job: &Job<T>, feeds: [Feed; 2]) -> f32 {
        let (sizes @ [m, n, k], [rows, cols]) = (job.sizes(), self.tile.shape);
        let (cost, own) = (&speeds::TILED[usize::from(T::IS_F64)], &self.tile.speed);
        let [down, across] = if self.turns(sizes) { [n, m] } else { [m, n] };
        let tiles = down.div_ceil(rows) * across.div_ceil(cols) * job.outputs();
        let blocks = (tiles * self.split).div_ceil(sms) as f32;
        let share = job.products as f32 / (job.outputs() * self.split) as f32;
        let all_panels = k.div_ceil(PANEL) as f32;
        let (steps, panels) = (k as f32 * share, all_panels * share);

        // A tensor tile copies both operands by elements if either needs it.
        let slow_lines = match feeds.map(|feed| feed != Feed::Packs) {
            [a, b] if T::IS_F64 => usize::from(a || b) * (rows + cols),
            [a, b] => usize::from(a) * rows + usize::from(b) * cols,
        };
        let step = (rows * cols) as f32 / own.rate + cost.slow_line * slow_lines as f32;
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
                blocks * (steps * step + panels * own.panel),
                waves * (steps * own.lone_step + panels * own.lone_panel),
                moved * cost.byte,
            ])
    }
}
