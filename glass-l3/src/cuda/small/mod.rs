//! Launches for matrices so small that a block holds several whole products in shared memory.

mod config;
mod estimate;
mod staging_buffer;
mod tiling;

use glass_core::backend::tuning::Problem;
use glass_core::backend::{Access, Args, Gpu, Kernel, Launch};
use glass_core::{Result, Scalar, param_struct};
use glass_ptx::catalogue::l3::small::{
    NARROW_TILE, SMALL, SMALL_CHAINS, SMALL_INDEXED, SMALL_WIDE,
};

use super::arguments::{Batch, Divisor, Operand, grid_length};
use super::job::Job;
use super::speeds::Speeds;
use config::{Footprint, product_bytes, room};
pub use config::{SmallConfig, holds, holds_chains};
use staging_buffer::{SharedAllocator, Source, StagingBuffer, most_bytes};
use tiling::Tiling;

param_struct! {
    /// As in `ptx/kernels/l3/small/tiles.cuh`.
    struct Staging {
        buffers: [StagingBuffer; 3],
        tiling: Tiling,
        /// The outputs or chains of a block.
        members: u32,
        padding: u32,
    }
}

param_struct! {
    /// As in `ptx/kernels/l3/small/indexed.cuh`.
    struct Rounds {
        terms: u32,
        values: u32,
        starts: u32,
    }
}

fn source<T: Scalar>(job: &Job<T>, operand: usize) -> Source {
    let [m, n, k] = job.sizes();
    Source {
        operand: job.batch.operands[operand],
        shape: [[m, k], [k, n], [m, n]][operand],
        element_bytes: size_of::<T>(),
        aligned: job.aligned[operand],
        is_fetched: operand != 2 || !job.beta.is_zero(),
        // The kernel shares only A, and a C with no stride is a batch of one.
        member_stride: job
            .member_stride(operand)
            .filter(|&stride| stride != 0 || operand == 0),
    }
}

/// The kernel can share only A.
fn oriented<T: Scalar>(job: &Job<T>) -> Job<T> {
    if job.shares(1) && !job.shares(0) {
        job.t()
    } else {
        *job
    }
}

/// Whether each operand's shorter stride, in bytes, fits the kernels' 32 bits.
pub fn reaches<T: Scalar>(job: &Job<T>) -> bool {
    let step = |operand: &Operand| operand.row_stride.abs().min(operand.col_stride.abs());
    let most = i64::from(i32::MAX) / size_of::<T>() as i64;
    job.batch
        .operands
        .iter()
        .all(|operand| step(operand) <= most)
}

/// The quickest plan by an estimate, and its time, if the GPU [`holds`] the job.
pub fn quickest<T: Scalar>(gpu: &Gpu, job: &Job<T>) -> Option<(f32, SmallConfig)> {
    let case = case(gpu.sm_count() as usize, job);
    (holds(gpu, &case.problem) && reaches(job)).then(|| estimate::quickest(case))?
}

/// An estimate for one plan, in microseconds.
pub fn time<T: Scalar>(speeds: &Speeds, sms: usize, config: SmallConfig, job: &Job<T>) -> f32 {
    estimate::time(speeds, config, &case(sms, job))
}

fn case<T: Scalar>(sms: usize, job: &Job<T>) -> estimate::Case {
    let job = oriented(job);
    estimate::Case {
        problem: Problem {
            count: job.products,
            ..job.problem()
        },
        by_rows: [0, 1].map(|i| !job.batch.operands[i].is_col_major()),
        sms,
    }
}

/// # Safety
/// As for this crate's back end, and the GPU [`holds`] and [`reaches`] the job.
pub unsafe fn run<T: Scalar>(
    gpu: &Gpu,
    accesses: &[Access<'_>],
    config: SmallConfig,
    job: &Job<T>,
) -> Result<()> {
    let job = oriented(job);
    let (sizes @ [m, n, k], size) = (job.sizes(), size_of::<T>());
    let (shares_a, accumulates) = (job.shares(0), job.products > job.outputs());
    let tile_size = config
        .tile_size
        .min(if accumulates { NARROW_TILE } else { u32::MAX }) as usize;

    let footprint = Footprint::new(sizes, tile_size, shares_a);
    let elements = footprint.elements + if accumulates { m * n } else { 0 };
    let members = config.members(elements * size, footprint.tiles);
    let [a, b, c] = [[m, k], [k, n], [m, n]].map(|shape| most_bytes(shape, size));
    let most = match shares_a {
        true => (room(gpu) - a) / (b + c + size_of::<u64>()),
        false => room(gpu) / product_bytes(sizes, size),
    };
    let members = members
        .min(most)
        .min(job.products.div_ceil(gpu.sm_count() as usize));

    let (wide, products) = if shares_a { (members, 1) } else { (1, members) };
    let (tiling, mut room) = (
        Tiling::new(tile_size, [m, n], wide),
        SharedAllocator::default(),
    );
    let touched = tiling.touched(products, 1, size);
    let mut buffers = [0, 1, 2]
        .map(|i| StagingBuffer::new(source(&job, i), members, touched[i].as_slice(), &mut room));
    StagingBuffer::add_tables(&mut buffers.each_mut(), members, &mut room);
    let mut held = Staging {
        buffers,
        tiling,
        members: members as u32,
        padding: 0,
    };
    if !accumulates {
        let kernel = if config.tile_size <= NARROW_TILE {
            SMALL
        } else {
            SMALL_WIDE
        }
        .of::<T>();
        let shape = shape(config, &job.batch, &held, &room)?;
        // SAFETY: the caller's promise, and the block has room for its buffers.
        return unsafe {
            launch(
                gpu,
                accesses,
                kernel,
                shape,
                (job.batch, held, job.alpha, job.beta),
            )
        };
    }

    // On average, a block's outputs have one round of terms.
    held.members = (members * job.outputs() / job.products).max(1) as u32;
    let rounds = Rounds {
        terms: members as u32,
        values: room.take_like(&buffers[2], members),
        starts: room.take((members + 1) * size_of::<u32>(), size_of::<u32>()),
    };
    let (shape, args) = (
        shape(config, &job.batch, &held, &room)?,
        (job.batch, held, rounds, job.alpha, job.beta),
    );
    // SAFETY: as above.
    unsafe { launch(gpu, accesses, SMALL_INDEXED.of::<T>(), shape, args) }
}

/// # Safety
/// As for this crate's back end, and the GPU [`holds_chains`] of this size. The job's B is the links
/// and its C the prefixes, with the chains on their outer axes.
pub unsafe fn run_chains<T: Scalar>(
    gpu: &Gpu,
    accesses: &[Access<'_>],
    mut job: Job<T>,
) -> Result<()> {
    let ([tile_size, ..], size, length) =
        (job.sizes(), size_of::<T>(), job.batch.inner_count as usize);
    let count = job.outputs() / length;
    let config = SmallConfig::for_chains(tile_size, size);
    let most = room(gpu) / (2 * most_bytes([tile_size; 2], size));
    let links = (config.bytes() / (2 * tile_size * tile_size * size)).clamp(2, most);
    let held = links.min(length);
    let chains = (links / held).min(count.div_ceil(gpu.sm_count() as usize));

    let (tiling, mut room) = (
        Tiling::new(config.tile_size as usize, [tile_size; 2], 1),
        SharedAllocator::default(),
    );
    let touched = tiling.touched(chains, held, size);
    let [mut b, mut c] = [1, 2].map(|i| {
        let source = Source {
            member_stride: None,
            ..source(&job, i)
        };
        StagingBuffer::new(source, chains * held, touched[i].as_slice(), &mut room)
    });
    StagingBuffer::add_tables(&mut [&mut b, &mut c], chains * held, &mut room);
    let buffers = Staging {
        buffers: [c, b, c],
        tiling,
        members: chains as u32,
        padding: 0,
    };
    job.batch.count = count as u64;
    let (shape, args) = (
        shape(config, &job.batch, &buffers, &room)?,
        (job.batch, buffers, Divisor::<15>::new(held)),
    );
    // SAFETY: the caller's promise, and the block has room for its buffers.
    unsafe { launch(gpu, accesses, SMALL_CHAINS.of::<T>(), shape, args) }
}

fn shape(
    config: SmallConfig,
    batch: &Batch,
    buffers: &Staging,
    room: &SharedAllocator,
) -> Result<Launch> {
    let blocks = grid_length((batch.count as usize).div_ceil(buffers.members as usize))?;
    Ok(Launch {
        shared_bytes: room.used as u32,
        ..Launch::linear(blocks, config.threads)
    })
}

/// # Safety
/// As [`Queue::launch`](glass_core::backend::Queue::launch).
unsafe fn launch<A: Args>(
    gpu: &Gpu,
    accesses: &[Access<'_>],
    kernel: &'static Kernel,
    shape: Launch,
    args: A,
) -> Result<()> {
    let kernel = gpu.load(kernel)?;
    // SAFETY: the caller's promise.
    gpu.enqueue(accesses, |queue| unsafe {
        queue.launch(kernel, shape, args)
    })
}
