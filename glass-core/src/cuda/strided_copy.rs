//! Launches the copies and updates of matrices at any strides, with a block for each tile. The kernels are
//! those of `strided_copy.cu`, which the levels pass in.

use std::array::from_fn;

use super::Gpu;
use super::kernel::{Launch, Pair};
use crate::loop_nest::{AXES, LoopNest};
use crate::memory_space::Access;
use crate::{Result, Scalar, error, param_struct};

const WARP: u32 = 32;

/// What to do to each element of a loop nest's output, and the kernels that do it.
#[derive(Clone, Copy)]
pub enum TileUpdate<T = ()> {
    /// The nest is of the source and the output.
    Copy(Pair),
    /// The nest is of the factors and of what they multiply.
    Multiply(Pair),
    /// The nest is of x, the alphas and y.
    Axpy(Pair),
    /// An axpy with this alpha throughout. The nest is of x and y.
    Add(Pair, T),
}

impl TileUpdate {
    /// The most elements for a thread, as in the kernels.
    pub const STEPS: u32 = 16;
    /// The most elements in a tile, as in the kernels.
    pub const TILE: u32 = 4096;
}

// These three are as `strided_copy.cu` takes them.

param_struct! {
    struct Tiling {
        counts: [u64; AXES],
        reciprocals: [u64; AXES],
        extents: [u32; AXES],
        tiles: [u32; AXES],
        pitches: [u32; AXES],
    }
}

param_struct! {
    struct ThreadMap {
        fractions: [u32; AXES],
        spans: [u32; AXES],
        threads: u32,
        axis: u32,
        reciprocal: u32,
        shared_step: u32,
    }
}

param_struct! {
    struct Array {
        first: u64,
        strides: [i64; AXES],
        step: i64,
    }
}

impl ThreadMap {
    /// Threads follow each other in `order`, and step along the latest axis that leaves few enough.
    /// The longest always does.
    fn new(tiling: &Tiling, order: [usize; AXES], most_threads: u32) -> Self {
        let spans_along = |axis: usize| {
            let mut spans = tiling.extents;
            spans[axis] = spans[axis].div_ceil(TileUpdate::STEPS);
            spans
        };
        let fits = |&axis: &usize| spans_along(axis).iter().product::<u32>() <= most_threads;
        let axis = order.into_iter().rfind(fits).unwrap_or(order[0]);
        let (spans, mut fractions, mut threads) = (spans_along(axis), [0; AXES], 1);
        for axis in order {
            threads *= spans[axis];
            fractions[axis] = (1u64 << 32).div_ceil(threads.into()) as u32;
        }
        Self {
            fractions,
            spans,
            threads,
            axis: axis as u32,
            reciprocal: (1u32 << 31).div_ceil(spans[axis]),
            shared_step: spans[axis] * tiling.pitches[axis],
        }
    }

    fn array<T, const N: usize>(&self, nest: &LoopNest<T, N>, operand: usize) -> Array {
        let strides = nest.axes.map(|axis| axis.strides[operand] as i64);
        let axis = self.axis as usize;
        Array {
            first: nest.first[operand].addr() as u64,
            strides,
            step: strides[axis].wrapping_mul(self.spans[axis].into()),
        }
    }
}

impl Gpu {
    /// Queues an update of the nest's last operand.
    ///
    /// # Safety
    /// `operands` hold the nest's elements, the output's is unique, and the nest and the kernels are those
    /// that `update` names.
    pub unsafe fn update_tiles<T: Scalar, const N: usize>(
        &self,
        update: TileUpdate<T>,
        nest: &LoopNest<T, N>,
        operands: &[Access<'_>],
    ) -> Result<()> {
        let (kernel, alpha) = match update {
            TileUpdate::Copy(kernel) | TileUpdate::Multiply(kernel) | TileUpdate::Axpy(kernel) => {
                (kernel, T::zero())
            }
            TileUpdate::Add(kernel, alpha) => (kernel, alpha),
        };
        let scales = matches!(update, TileUpdate::Multiply(_));
        let cut = nest.tiles([TileUpdate::TILE.isqrt() as usize; 2]);
        let (extents, source_order) = (cut.extents, nest.source_order());
        let (tiles, blocks) = (cut.counts, cut.count());
        if blocks > Launch::MAX_BLOCKS as usize {
            return Err(error!(Overflow, "{blocks} tiles are too many for a GPU"));
        }
        // An odd pitch spreads the source's neighbours over the banks of shared memory.
        let (mut pitches, mut staged) = ([0; AXES], 1);
        for axis in 0..AXES {
            pitches[axis] = staged | u32::from(axis == source_order[0]);
            staged = pitches[axis] * extents[axis] as u32;
        }
        let tiling = Tiling {
            counts: nest.axes.map(|axis| axis.count as u64),
            reciprocals: tiles.map(|tiles| (1u64 << 63).div_ceil(tiles as u64)),
            extents: extents.map(|extent| extent as u32),
            tiles: tiles.map(|tiles| tiles as u32),
            pitches: pitches.map(|pitch| pitch * size_of::<T>() as u32),
        };

        let kernel = self.load(kernel.of::<T>())?;
        let [reading, writing] = [source_order, from_fn(|axis| axis)]
            .map(|order| ThreadMap::new(&tiling, order, kernel.kernel.threads));
        let threads = reading.threads.max(writing.threads);
        let shape = Launch {
            shared_bytes: staged * size_of::<T>() as u32,
            ..Launch::linear(blocks as u32, threads.next_multiple_of(WARP))
        };
        let source = reading.array(nest, 0);
        let (mut alphas, out) = (writing.array(nest, 1), writing.array(nest, N - 1));
        if !matches!(update, TileUpdate::Axpy(_)) {
            alphas.first = 0;
        }
        // SAFETY: the caller's promise.
        self.enqueue(operands, |queue| unsafe {
            let args = (
                tiling,
                reading,
                writing,
                source,
                alphas,
                alpha,
                out,
                u32::from(scales),
            );
            queue.launch(kernel, shape, args)
        })
    }
}
