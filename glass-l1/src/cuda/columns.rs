//! Launches the reductions of a matrix's columns, with a group of threads for each chunk of each
//! column.

use bytemuck::Pod;
use glass_core::backend::{Gpu, Launch, Pair, RawMat};
use glass_core::{MatRef, Result, Scalar, VecMut, error, param_struct};
use glass_ptx::catalogue::l1::short_columns::{COLUMNS, FULL_GROUP};
use glass_ptx::catalogue::l1::sum::VALUE_BYTES;
use glass_ptx::catalogue::l1::{
    long_columns as long, merge_chunks as merge, short_columns as short,
};

use super::signs::Signs;
use crate::kinds::{End, Summary};
use crate::order::{CHUNK, LANE_BYTES};

// These were measured with the benchmark's `columns` cases on an H200.
/// The most rows for `short_columns.cu`: the first if the columns are few, and the second if they
/// are enough to fill the GPU.
const SHORT_ROWS: [usize; 2] = [128, 512];
const COLUMNS_PER_SM: usize = 64;
/// The fewest threads in a block of `long_columns.cu`. A row-major matrix gets more, so that a
/// block reads a whole cache line of each row.
const MIN_THREADS: u32 = 128;
const LINE_BYTES: usize = 128;

/// The kernels of one reduction.
struct Kernels {
    short: Pair,
    long: Pair,
    /// The `Kind` with which `merge_chunks.cu` merges a long column's partial results.
    merge: u32,
    /// Whether the result depends on the order of operations, which then fixes the size of a group.
    is_ordered: bool,
}

const SUMS: Kernels = Kernels {
    short: short::SHORT_SUMS,
    long: long::LONG_SUMS,
    merge: merge::SUMS,
    is_ordered: true,
};
const DOTS: Kernels = Kernels {
    short: short::SHORT_DOTS,
    long: long::LONG_DOTS,
    ..SUMS
};
const NORMS: Kernels = Kernels {
    short: short::SHORT_NORMS,
    long: long::LONG_NORMS,
    merge: merge::NORMS,
    is_ordered: true,
};
const EXTREMA: Kernels = Kernels {
    short: short::SHORT_EXTREMA,
    long: long::LONG_EXTREMA,
    merge: merge::EXTREMA,
    is_ordered: false,
};
const FIRST_EXTREMES: Kernels = Kernels {
    short: short::SHORT_FIRST_EXTREMES,
    long: long::LONG_FIRST_EXTREMES,
    merge: merge::FIRST_EXTREMES,
    is_ordered: false,
};

pub fn summarize_columns<T: Scalar>(
    gpu: &Gpu,
    summary: Summary,
    x: MatRef<'_, T>,
    out: VecMut<'_, T>,
) -> Result<()> {
    let (kernels, signs) = match summary {
        Summary::Sum => (SUMS, Signs::KEPT),
        Summary::Asum => (SUMS, Signs::CLEARED),
        Summary::Nrm2 => (NORMS, Signs::KEPT),
        Summary::Extremum(end) => (EXTREMA, Signs::towards(end)),
    };
    // SAFETY: these kernels store elements.
    unsafe { reduce(gpu, kernels, signs, [x, x], out) }
}

pub fn dot_batched<T: Scalar>(
    gpu: &Gpu,
    x: MatRef<'_, T>,
    y: MatRef<'_, T>,
    out: VecMut<'_, T>,
) -> Result<()> {
    // SAFETY: these kernels store elements.
    unsafe { reduce(gpu, DOTS, Signs::KEPT, [x, y], out) }
}

pub fn locate_in_columns<T: Scalar>(
    gpu: &Gpu,
    end: End,
    x: MatRef<'_, T>,
    out: VecMut<'_, u64>,
) -> Result<()> {
    // SAFETY: these kernels store positions.
    unsafe { reduce(gpu, FIRST_EXTREMES, Signs::towards(end), [x, x], out) }
}

param_struct! {
    /// Mirrors the struct of this name in `thread_groups.cuh`.
    struct Matrix {
        first: u64,
        row_bytes: i64,
        col_bytes: i64,
    }
}

impl<T> From<RawMat<T>> for Matrix {
    fn from(x: RawMat<T>) -> Self {
        let bytes = |stride: usize| stride.wrapping_mul(size_of::<T>()) as isize as i64;
        Self {
            first: x.ptr.addr() as u64,
            row_bytes: bytes(x.row_stride),
            col_bytes: bytes(x.col_stride),
        }
    }
}

param_struct! {
    /// Mirrors the struct of this name in `thread_groups.cuh`.
    struct Groups {
        rows: u64,
        cols: u64,
        group_bits: u32,
        interleave_bits: u32,
    }
}

impl Groups {
    /// Maps consecutive threads to consecutive addresses, so that loads coalesce.
    fn new(rows: usize, cols: usize, size: usize, threads: u32, is_row_major: bool) -> Self {
        let group_bits = size.min(FULL_GROUP as usize).next_power_of_two().ilog2();
        let interleaved = match is_row_major {
            true => cols.min((threads >> group_bits) as usize),
            false => 1,
        };
        Self {
            rows: rows as u64,
            cols: cols as u64,
            group_bits,
            interleave_bits: interleaved.next_power_of_two().ilog2(),
        }
    }
}

param_struct! {
    /// Mirrors `Chunks` in `merge_chunks.cu`.
    struct Chunks {
        scratch: u64,
        each: u64,
        cols: u64,
        group_bits: u64,
    }
}

/// The size of a short column's group. The fixed order needs a thread for every few rows. If the
/// order is free and there are many columns, fewer threads making several rounds of loads are
/// faster.
fn short_group_size<T>(gpu: &Gpu, x: RawMat<T>, is_ordered: bool, is_row_major: bool) -> usize {
    /// How many elements an SM loads in one round.
    const ROUND: usize = 1 << 14;

    let slots = LANE_BYTES / size_of::<T>() / FULL_GROUP as usize;
    let waves = (x.rows * x.cols / (ROUND * gpu.sm_count() as usize)).max(1);
    match (is_ordered, is_row_major) {
        (true, _) => x.rows.div_ceil(slots),
        (false, true) => x.rows.div_ceil(slots * waves.min(8)),
        // With smaller groups, one warp's load would touch too many cache lines.
        (false, false) if x.rows > 8 => x.rows.div_ceil(slots * waves.min(3)).max(4),
        (false, false) => x.rows.div_ceil(slots * waves.min(3)),
    }
}

/// # Safety
/// The kernels store an `R` for each column. The inputs have one shape, and `out` has that many.
unsafe fn reduce<T: Scalar, R: Pod>(
    gpu: &Gpu,
    kernels: Kernels,
    signs: Signs,
    [x, y]: [MatRef<'_, T>; 2],
    out: VecMut<'_, R>,
) -> Result<()> {
    let operands = [x.access(), y.access(), out.access()];
    let (inputs, out) = ([x.raw(), y.raw()], out.raw());
    let (RawMat { rows, cols, .. }, [x, y]) = (inputs[0], inputs.map(Matrix::from));
    let grid = |work: usize, each: u32, threads| match u32::try_from(work.div_ceil(each as usize)) {
        Ok(blocks @ ..=Launch::MAX_BLOCKS) => Ok(Launch::linear(blocks, threads)),
        _ => Err(error!(
            Overflow,
            "a {rows}x{cols} matrix is too large for a GPU's grid"
        )),
    };

    let is_row_major = inputs.iter().any(|x| {
        let [down, across] = [x.row_stride, x.col_stride].map(|s| (s as isize).unsigned_abs());
        (1..down).contains(&across)
    });

    let fills_gpu = cols > COLUMNS_PER_SM * gpu.sm_count() as usize;
    if rows <= SHORT_ROWS[usize::from(fills_gpu)] {
        let size = short_group_size(gpu, inputs[0], kernels.is_ordered, is_row_major);
        let kernel = gpu.load(kernels.short.of::<T>())?;
        let threads = kernel.kernel.threads;
        let groups = Groups::new(rows, cols, size, threads, is_row_major);
        let shape = grid(cols, COLUMNS * (threads >> groups.group_bits), threads)?;
        let args = (groups, x, y, signs, out.ptr, out.inc as i64);
        // SAFETY: the caller's promise.
        return gpu.enqueue(&operands, |queue| unsafe {
            queue.launch(kernel, shape, args)
        });
    }

    let (kernel, chunks) = (gpu.load(kernels.long.of::<T>())?, rows.div_ceil(CHUNK));
    let interleaved = cols.min(if is_row_major {
        LINE_BYTES / size_of::<T>()
    } else {
        1
    });
    let threads = MIN_THREADS.max(interleaved.next_power_of_two() as u32 * FULL_GROUP);
    let groups = Groups::new(rows, cols, FULL_GROUP as usize, threads, is_row_major);
    let shape = grid(chunks * cols, threads / FULL_GROUP, threads)?;
    let merging = match chunks {
        1 => None,
        _ => {
            let kernel = gpu.load(merge::MERGE_CHUNKS.of::<T>())?;
            let group = chunks.div_ceil(merge::FAN_IN as usize).next_power_of_two();
            let group = group.min(kernel.kernel.threads as usize) as u32;
            let threads = group.max(MIN_THREADS);
            Some((kernel, grid(cols, threads / group, threads)?, group.ilog2()))
        }
    };
    gpu.enqueue(&operands, |queue| {
        let bytes = merging.map_or(0, |_| chunks * cols * VALUE_BYTES as usize);
        let (scratch, chunks, inc) = (queue.scratch::<u8>(bytes)?, chunks as u64, out.inc as i64);
        // SAFETY: the caller's promise, and there is scratch for the value of each chunk.
        unsafe {
            let args = (groups, x, y, signs, chunks, scratch, out.ptr, inc);
            queue.launch(kernel, shape, args)?;
            merging.map_or(Ok(()), |(kernel, shape, group_bits)| {
                let all = Chunks {
                    scratch: scratch.addr() as u64,
                    each: chunks,
                    cols: groups.cols,
                    group_bits: group_bits.into(),
                };
                queue.launch(kernel, shape, (all, kernels.merge, signs, out.ptr, inc))
            })
        }
    })
}
