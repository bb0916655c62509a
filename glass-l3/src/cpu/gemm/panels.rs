//! Sharing a product with a small C by panels of `k`. Tasks run the panels' chains into scratch memory,
//! and the caller then applies them in order.

use std::ops::Range;

use glass_core::backend::Cpu;
use glass_core::backend::simd::Element;
use glass_core::{Result, with_simd};

use super::grid::Grid;
use super::method::Method;
use super::workspace::Workspace;
use crate::cpu::cache::l2_bytes;
use crate::cpu::kernels::{Geometry, abreast, output};
use crate::cpu::parts::{is_col_major, nth_step, panel, steps, unscaled};
use crate::cpu::run::Run;
use crate::product::{PANEL, Product};

/// What one task takes.
#[derive(Clone, Copy)]
pub(super) enum Split {
    /// One of this many blocks of one panel.
    Blocks(usize),
    /// A group of panels, side by side.
    Abreast,
}

impl Split {
    /// Panels make better tasks than blocks of a small C, as no part of A or B is read twice, and
    /// a column-major A is read in longer runs (`gemm/cc/2048x1x2048`).
    #[inline(always)]
    pub fn choose<T: Element>(
        geometry: Geometry,
        method: &Method,
        product: &Product<T>,
        threads: usize,
    ) -> Option<Self> {
        let [m, n, k] = product.sizes();
        if k <= PANEL || geometry.padded(m).saturating_mul(n) > l2_bytes() / 16 / size_of::<T>() {
            return None;
        }
        if abreast::suits(geometry, &as_members(product, 0..k / PANEL)) {
            return Some(Self::Abreast);
        }
        let panels = k.div_ceil(PANEL);
        let tiles = m.div_ceil(geometry.tile_rows) * n.div_ceil(geometry.tile_cols);
        let shares_evenly = |&blocks: &usize| {
            (panels * blocks)
                .next_multiple_of(threads)
                .saturating_mul(PANEL)
                / blocks
                <= k.saturating_add(k / 4)
        };
        let most = match method {
            Method::Matvec { .. } if is_col_major(&product.a) => tiles.min(threads / 2),
            _ => usize::from(threads > 1),
        };
        let blocks = (1..=most)
            .find(shares_evenly)
            .or((tiles < threads.min(panels)).then_some(1));
        blocks.map(Self::Blocks)
    }
}

/// Whole panels as the members of a run, which has C in common.
fn as_members<T: Element>(product: &Product<T>, panels: Range<usize>) -> Run<T> {
    let first = panel(product, panels.start * PANEL..(panels.start + 1) * PANEL);
    let strides =
        [first.a.col_stride, first.b.row_stride, 0].map(|stride| stride.wrapping_mul(PANEL));
    Run::strided(&first, strides, panels.len())
}

/// # Errors
/// If there is no scratch memory. C is then untouched.
///
/// # Safety
/// `product` is valid, and `method` and `split` were chosen for it.
#[inline(never)]
pub(super) unsafe fn run<T: Element>(
    cpu: Cpu,
    geometry: Geometry,
    method: &Method,
    product: &Product<T>,
    split: Split,
) -> Result<()> {
    let [m, n, k] = product.sizes();
    let (ld, mut own_len) = (geometry.padded(m), method.scratch_len::<T>(geometry));
    let (group, blocks) = match split {
        Split::Blocks(blocks) => (1, blocks),
        Split::Abreast => {
            own_len = own_len.max(abreast::scratch_len(&as_members(product, 0..1)));
            (abreast::GROUP, 1)
        }
    };
    let grid = Grid::choose(geometry, method, &panel(product, 0..PANEL), blocks);
    let blocks = grid.tasks(product);
    // The chains that wait to be applied fill at most a quarter of each thread's cache.
    let per_round = (cpu.threads() * l2_bytes() / 4 / (ld * n * size_of::<T>()))
        .next_multiple_of(group)
        .min(k.div_ceil(PANEL));
    let workspace = Workspace::<T>::new(cpu, per_round * ld * n, own_len, per_round * blocks)?;

    for round in steps(k.div_ceil(PANEL), per_round) {
        let chains = |index: usize| workspace.shared().wrapping_add(index * ld * n);
        let part = |index: usize| panel(product, nth_step(k, PANEL, round.start + index));
        // A short last panel is a task of its own.
        let whole = round.end.min(k / PANEL) - round.start;
        let groups = whole.div_ceil(group);
        cpu.for_each((groups + round.len() - whole) * blocks, |worker, task| {
            let (index, scratch) = (task / blocks, workspace.own(worker));
            let panels = if index < groups {
                nth_step(whole, group, index)
            } else {
                whole..whole + 1
            };
            let first = unscaled(&part(panels.start), chains(panels.start), ld);
            // SAFETY: each task has its own chains, and each worker its own scratch memory.
            unsafe {
                if panels.len() == 1 {
                    return method.run(geometry, &grid.task(&first, task % blocks), scratch);
                }
                let mut run = as_members(&first, 0..panels.len());
                run.lookahead = usize::from((m + n) * k > l2_bytes() * 4 / size_of::<T>());
                run.c.step = ld * n * size_of::<T>();
                with_simd!(geometry.level, simd => abreast::multiply_in(simd, &run, scratch));
            }
        });
        for index in 0..round.len() {
            let Product { alpha, beta, c, .. } = part(index);
            // SAFETY: a task wrote a chain for each element of C.
            with_simd!(geometry.level, simd => unsafe { output::apply(simd, [alpha, beta], chains(index), ld, c) });
        }
    }
    Ok(())
}
