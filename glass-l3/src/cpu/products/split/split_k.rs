//! Split-k, for a small C. Tasks sum panels of `k` into scratch memory, and the caller then applies those
//! partial results in order, so the bits are those of one thread.

use glass_core::Scalar;
use glass_core::backend::simd::Element;
use glass_core::backend::{Cpu, Workspace};

use super::Grid;
use crate::cpu::caches::l2_bytes;
use crate::cpu::products::parts::{nth_step, panel, steps, unscaled};
use crate::cpu::products::plan::Kernel;
use crate::cpu::products::run::Run;
use crate::cpu::products::tuning::Tuning;
use crate::cpu::products::{compact, update};
use crate::product::{PANEL, Product};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SplitK {
    /// The panels in a task. If there are several, they are a compact batch.
    pub group: usize,
    /// The blocks that a group of one panel is cut into.
    pub grid: Grid,
    /// The groups whose partial results are held at once, and their elements.
    pub groups_per_round: usize,
    pub results_len: usize,
    /// A worker's scratch elements for a compact batch.
    pub compact_len: usize,
}

/// A product's first `count` whole panels, as the members of a run that have C in common.
pub fn panels_as_members<T: Scalar>(product: &Product<T>, count: usize) -> Run<T> {
    let first = panel(product, 0..PANEL);
    let strides =
        [first.a.col_stride, first.b.row_stride, 0].map(|stride| stride.wrapping_mul(PANEL));
    Run::strided(&first, strides, count)
}

impl SplitK {
    /// # Safety
    /// As for [`Split::multiply`](super::Split::multiply).
    pub unsafe fn multiply<T: Element>(
        &self,
        cpu: Cpu,
        kernel: &Kernel,
        run: &Run<T>,
        workspace: &Workspace<T>,
    ) {
        let (isa, Run { m, n, k, .. }) = (cpu.instruction_set(), *run);
        let (ld, blocks) = (
            Tuning::of(isa.kind()).padded::<T>(m),
            self.grid.blocks(m, n),
        );
        let (panels, result_len) = (k.div_ceil(PANEL), ld * n);
        let groups = panels.div_ceil(self.group);
        let is_past_the_caches = (m + n).saturating_mul(k) > 4 * l2_bytes() / size_of::<T>();
        for round in steps(run.count * groups, self.groups_per_round) {
            let results_len = round.len() * self.group * result_len;
            // Each panel of the round's group `index`: its product, and the place for its partial result.
            let panels_of = |index: usize| {
                let (member, group) = (
                    (round.start + index) / groups,
                    (round.start + index) % groups,
                );
                // SAFETY: the run has this member.
                let product = unsafe { run.only(member) }.shape();
                let first_result = workspace
                    .shared()
                    .ptr(results_len)
                    .wrapping_add(index * self.group * result_len);
                nth_step(panels, self.group, group)
                    .enumerate()
                    .map(move |(place, number)| {
                        (
                            panel(&product, nth_step(k, PANEL, number)),
                            first_result.wrapping_add(place * result_len),
                        )
                    })
            };
            cpu.for_each(round.len() * blocks, |worker, task| {
                let mut parts =
                    panels_of(task / blocks).map(|(part, result)| unscaled(&part, result, ld));
                let whole = parts.clone().filter(|part| part.a.cols == PANEL).count();
                // SAFETY: each task has its own partial results, and each worker its own scratch memory.
                unsafe {
                    if whole > 1
                        && let Some(first) = parts.next()
                    {
                        let mut batch = panels_as_members(&first, whole);
                        (batch.c.step, batch.lookahead) =
                            (result_len * size_of::<T>(), is_past_the_caches.into());
                        compact::multiply(isa, &batch, workspace.own(worker));
                        parts.nth(whole - 2);
                    }
                    for part in parts {
                        let block = self.grid.block(&Run::lone(&part), 0, task % blocks);
                        kernel.multiply(isa, &block, workspace.own(worker));
                    }
                }
            });
            for (Product { alpha, beta, c, .. }, result) in (0..round.len()).flat_map(panels_of) {
                // SAFETY: the tasks wrote a partial result for each element of C.
                unsafe { update::apply(isa, [alpha, beta], result, ld, c) };
            }
        }
    }
}
