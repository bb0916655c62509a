//! Shares a product among threads, by blocks of C or by panels of `k`.

use glass_core::Result;
use glass_core::backend::simd::Element;
use glass_core::backend::{Cpu, RawMat};

use super::blocked::{Blocking, pack_b, packed_b_ld};
use super::cache::l2_bytes;
use super::grid::{Grid, work};
use super::kernels::Kernels;
use super::method::Method;
use super::parts::{block, col_major, nth_step, output_block, panel, steps};
use super::tile::MOST_COLS;
use super::workspace::Workspace;
use crate::product::{PANEL, Product};

/// The [`work`] that is worth a thread: about 5 µs. With half of it, `gemm/f64/64x64x64` gains when
/// the threads are awake and loses a third when they are late, as they are for any lone call.
const WORK_PER_THREAD: usize = 1 << 15;
/// The columns that one task adds to a shared copy of B (`gemm/cr/heavy`).
const COPIED_COLS: usize = 64;
/// The size of a shared copy of B, which lives in the last-level cache. A is packed again
/// for each copy (`gemm/cr/heavy`).
const SHARED_B_IN_L2S: usize = 8;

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
    kernels: &Kernels<T>,
    product: &Product<T>,
) -> Result<()> {
    let (method, product) = &Method::choose(kernels, product);
    let useful = work(kernels, product) / WORK_PER_THREAD;
    // SAFETY: the caller vouches for the product, and the scratch memory is the method's size.
    unsafe {
        if useful > 1 {
            return run_large(cpu, kernels, method, product, useful.min(cpu.threads()));
        }
        match method.scratch_len(kernels) {
            0 => method.run(kernels, product, std::ptr::null_mut()),
            len => method.run(kernels, product, cpu.scratch(len * size_of::<T>())?.ptr()),
        }
    }
    Ok(())
}

#[inline(never)]
unsafe fn run_large<T: Element>(
    cpu: Cpu,
    kernels: &Kernels<T>,
    method: &Method,
    product: &Product<T>,
    threads: usize,
) -> Result<()> {
    // SAFETY: the caller vouches for the product and its method.
    unsafe {
        match method {
            _ if splits_k(kernels, product, threads) => by_panels(cpu, kernels, method, product),
            Method::Tiles(blocking) if blocking.packs_b && product.c.rows > blocking.rows => {
                with_shared_b(cpu, kernels, product, threads)
            }
            _ => {
                let grid = Grid::choose(kernels, method, product, threads);
                let workspace =
                    Workspace::new(cpu, 0, method.scratch_len(kernels), grid.tasks(product))?;
                by_blocks(cpu, kernels, method, &grid, product, &workspace);
                Ok(())
            }
        }
    }
}

/// Panels make better tasks than blocks of a small C, as no part of A or B is read twice, and
/// a column-major A is read in one run (`gemm/cc/2048x1x2048`).
fn splits_k<T: Element>(kernels: &Kernels<T>, product: &Product<T>, threads: usize) -> bool {
    let [m, n, k] = product.sizes();
    let is_small = kernels.padded(m).saturating_mul(n) <= l2_bytes() / 16 / size_of::<T>();
    if threads == 1 || k <= PANEL || !is_small {
        return false;
    }
    let (panels, tiles) = (
        k.div_ceil(PANEL),
        m.div_ceil(kernels.tile_rows()) * n.div_ceil(MOST_COLS),
    );
    let shares_evenly = panels.next_multiple_of(threads) * PANEL <= k + k / 4;
    shares_evenly || tiles < threads.min(panels)
}

/// Each task computes one block of C, over all of `k`.
unsafe fn by_blocks<T: Element>(
    cpu: Cpu,
    kernels: &Kernels<T>,
    method: &Method,
    grid: &Grid,
    product: &Product<T>,
    workspace: &Workspace<T>,
) {
    cpu.for_each(grid.tasks(product), |worker, task| {
        // SAFETY: the tasks' blocks of C are disjoint, and each worker has its own scratch memory.
        unsafe { method.run(kernels, &grid.task(product, task), workspace.own(worker)) };
    });
}

/// Copies B to column-major once for all threads, where each block of A would copy it again.
unsafe fn with_shared_b<T: Element>(
    cpu: Cpu,
    kernels: &Kernels<T>,
    product: &Product<T>,
    threads: usize,
) -> Result<()> {
    let [m, n, k] = product.sizes();
    let ld = packed_b_ld::<T>(k.min(PANEL));
    let most_cols = SHARED_B_IN_L2S * l2_bytes() / (ld * size_of::<T>());
    let cols = n.div_ceil(n.div_ceil(most_cols));

    let mut largest = output_block(&panel(product, 0..k.min(PANEL)), 0..m, 0..cols);
    largest.b = col_major(std::ptr::null_mut(), largest.b.rows, cols, ld);
    let method = Method::Tiles(Blocking::choose(kernels, &largest));
    let grid = Grid::choose(kernels, &method, &largest, threads);
    let workspace = Workspace::new(
        cpu,
        ld * cols,
        method.scratch_len(kernels),
        grid.tasks(&largest),
    )?;

    for depth in steps(k, PANEL) {
        for cols in steps(n, cols) {
            let part = output_block(&panel(product, depth.clone()), 0..m, cols);
            // SAFETY: the part is no larger than `largest`, which the workspace was sized for.
            unsafe {
                let b = copy_b(cpu, kernels, part.b, workspace.shared());
                let part = Product { b, ..part };
                by_blocks(cpu, kernels, &method, &grid, &part, &workspace);
            }
        }
    }
    Ok(())
}

/// [`pack_b`] on all threads.
unsafe fn copy_b<T: Element>(
    cpu: Cpu,
    kernels: &Kernels<T>,
    b: RawMat<T>,
    to: *mut T,
) -> RawMat<T> {
    let copy = col_major(to, b.rows, b.cols, packed_b_ld::<T>(b.rows));
    cpu.for_each(b.cols.div_ceil(COPIED_COLS), |_, task| {
        let cols = nth_step(b.cols, COPIED_COLS, task);
        let to = copy.at(0, cols.start);
        // SAFETY: the tasks write disjoint columns of the copy, for which the caller vouches.
        unsafe { pack_b(kernels, &block(&b, 0..b.rows, cols), to) };
    });
    copy
}

/// Each task runs the chains of one panel, and the caller then applies them in order.
unsafe fn by_panels<T: Element>(
    cpu: Cpu,
    kernels: &Kernels<T>,
    method: &Method,
    product: &Product<T>,
) -> Result<()> {
    let [m, n, k] = product.sizes();
    let ld = kernels.padded(m);
    // The chains that wait to be applied fill at most a quarter of each thread's cache.
    let per_round =
        (cpu.threads() * l2_bytes() / 4 / (ld * n * size_of::<T>())).min(k.div_ceil(PANEL));
    let workspace = Workspace::<T>::new(
        cpu,
        per_round * ld * n,
        method.scratch_len(kernels),
        per_round,
    )?;
    let chains = |task: usize| workspace.shared().wrapping_add(task * ld * n);

    for round in steps(k, per_round * PANEL) {
        let part = |task: usize| panel(product, nth_step(k, PANEL, round.start / PANEL + task));
        let tasks = round.len().div_ceil(PANEL);
        cpu.for_each(tasks, |worker, task| {
            let c = col_major(chains(task), m, n, ld);
            let part = Product {
                alpha: T::one(),
                beta: T::zero(),
                c,
                ..part(task)
            };
            // SAFETY: each task has its own chains, and each worker its own scratch memory.
            unsafe { method.run(kernels, &part, workspace.own(worker)) };
        });
        for task in 0..tasks {
            let Product { alpha, beta, c, .. } = part(task);
            // SAFETY: the task wrote a chain for each element of C.
            unsafe { (kernels.apply)(alpha, chains(task), ld, beta, &c) };
        }
    }
    Ok(())
}
