//! Shares a product among threads, by blocks of C or by panels of `k`.

use glass_core::Result;
use glass_core::backend::simd::Element;
use glass_core::backend::{Cpu, RawMat};

use super::blocked::{Blocking, pack_b, packed_b_ld};
use super::grid::{Grid, work};
use super::method::Method;
use super::panels::{self, Split};
use super::relay::Relay;
use super::workspace::Workspace;
use crate::cpu::cache::l2_bytes;
use crate::cpu::kernels::Geometry;
use crate::cpu::parts::{block, col_major, nth_step, output_block, panel, steps};
use crate::product::{PANEL, Product};

/// The [`work`] that is worth waking a thread for: about 5 µs.
const WORK_PER_THREAD: usize = 1 << 15;
/// The same for a thread that is awake (`gemm/128x128x128` on 16 cores). Even then, telling the threads
/// and hearing back takes a Xeon 2 µs, which only work for several repays (`gemm/64x64x64`).
const WORK_PER_THREAD_IN_BURST: usize = 6 << 10;
const FEWEST_THREADS_IN_BURST: usize = 4;
/// The columns that one task adds to a shared copy of B (`gemm/cr/heavy`).
const COPIED_COLS: usize = 64;
/// The size of a shared copy of B, which lives in the last-level cache. A is packed again
/// for each copy (`gemm/cr/heavy`).
const SHARED_B_IN_L2S: usize = 8;
/// So many threads share two blocks of A by rows, and each then copies its own B sooner than it could
/// fetch another's copy (`gemm/f64/cr/512x512x512`).
const MANY_THREADS: usize = 8;

/// Computes a product on as many threads as it is worth.
///
/// # Errors
/// If there is no scratch memory. All of it is taken before C is first written.
///
/// # Safety
/// `product` is valid, and none of its sizes is 0.
#[inline(never)]
pub(super) unsafe fn run<T: Element>(
    cpu: Cpu,
    geometry: Geometry,
    product: &Product<T>,
) -> Result<()> {
    let (method, product) = &Method::choose(geometry, product);
    let work = work(geometry, product);
    let useful = match work / WORK_PER_THREAD_IN_BURST {
        useful @ FEWEST_THREADS_IN_BURST.. if cpu.threads() > 1 => useful,
        _ => work / WORK_PER_THREAD,
    };
    let cpu = cpu.at_most(useful);
    let threads = cpu.threads();
    // SAFETY: the caller vouches for the product, and the scratch memory is the method's size.
    unsafe {
        if let Some(relay) = Relay::choose(geometry, product, threads) {
            return relay.run(cpu, geometry, product);
        }
        if let Some(split) = Split::choose(geometry, method, product, threads) {
            return panels::run(cpu, geometry, method, product, split);
        }
        if work >= 2 * WORK_PER_THREAD || threads > 1 {
            return run_large(cpu, geometry, method, product, threads);
        }
        match method.scratch_len::<T>(geometry) {
            0 => method.run(geometry, product, std::ptr::null_mut()),
            len => method.run(geometry, product, cpu.scratch(len * size_of::<T>())?.ptr()),
        }
    }
    Ok(())
}

#[inline(never)]
unsafe fn run_large<T: Element>(
    cpu: Cpu,
    geometry: Geometry,
    method: &Method,
    product: &Product<T>,
    threads: usize,
) -> Result<()> {
    let most_blocks = 1 + usize::from(threads >= MANY_THREADS);
    // SAFETY: the caller vouches for the product and its method.
    unsafe {
        match method {
            Method::Tiles(blocking)
                if blocking.copies.packs_b && product.c.rows > most_blocks * blocking.rows =>
            {
                with_shared_b(cpu, geometry, product, threads)
            }
            _ => {
                let grid = Grid::choose(geometry, method, product, threads);
                let workspace = Workspace::new(
                    cpu,
                    0,
                    method.scratch_len::<T>(geometry),
                    grid.tasks(product),
                )?;
                by_blocks(cpu, geometry, method, &grid, product, &workspace);
                Ok(())
            }
        }
    }
}

/// Each task computes one block of C, over all of `k`.
unsafe fn by_blocks<T: Element>(
    cpu: Cpu,
    geometry: Geometry,
    method: &Method,
    grid: &Grid,
    product: &Product<T>,
    workspace: &Workspace<T>,
) {
    cpu.for_each(grid.tasks(product), |worker, task| {
        // SAFETY: the tasks' blocks of C are disjoint, and each worker has its own scratch memory.
        unsafe { method.run(geometry, &grid.task(product, task), workspace.own(worker)) };
    });
}

/// Copies B to column-major once for all threads, where each block of A would copy it again.
unsafe fn with_shared_b<T: Element>(
    cpu: Cpu,
    geometry: Geometry,
    product: &Product<T>,
    threads: usize,
) -> Result<()> {
    let [m, n, k] = product.sizes();
    let ld = packed_b_ld::<T>(k.min(PANEL));
    let most_cols = SHARED_B_IN_L2S * l2_bytes() / (ld * size_of::<T>());
    let cols = n.div_ceil(n.div_ceil(most_cols));

    let mut largest = output_block(&panel(product, 0..k.min(PANEL)), 0..m, 0..cols);
    largest.b = col_major(std::ptr::null_mut(), largest.b.rows, cols, ld);
    let method = Method::Tiles(Blocking::choose(geometry, &largest));
    let grid = Grid::choose(geometry, &method, &largest, threads);
    let workspace = Workspace::new(
        cpu,
        ld * cols,
        method.scratch_len::<T>(geometry),
        grid.tasks(&largest),
    )?;

    for depth in steps(k, PANEL) {
        for cols in steps(n, cols) {
            let part = output_block(&panel(product, depth.clone()), 0..m, cols);
            // SAFETY: the part is no larger than `largest`, which the workspace was sized for.
            unsafe {
                let b = copy_b(cpu, geometry, part.b, workspace.shared());
                let part = Product { b, ..part };
                by_blocks(cpu, geometry, &method, &grid, &part, &workspace);
            }
        }
    }
    Ok(())
}

/// [`pack_b`] on all threads.
unsafe fn copy_b<T: Element>(cpu: Cpu, geometry: Geometry, b: RawMat<T>, to: *mut T) -> RawMat<T> {
    let copy = col_major(to, b.rows, b.cols, packed_b_ld::<T>(b.rows));
    cpu.for_each(b.cols.div_ceil(COPIED_COLS), |_, task| {
        let cols = nth_step(b.cols, COPIED_COLS, task);
        let to = copy.at(0, cols.start);
        // SAFETY: the tasks write disjoint columns of the copy, for which the caller vouches.
        unsafe { pack_b(geometry, &block(&b, 0..b.rows, cols), to) };
    });
    copy
}
