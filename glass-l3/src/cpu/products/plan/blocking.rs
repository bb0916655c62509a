//! Which operands of a blocked product are packed, and the sizes of its blocks.

use glass_core::Scalar;
use glass_core::backend::{CACHE_LINE, PAGE, RawMat};

use super::Planner;
use crate::cpu::products::blocked::{Blocking, PackedB, micro_panel_height, packed_b_ld};
use crate::cpu::products::gemv::{Gemv, padded_cols, reads_rows};
use crate::cpu::products::inspect::SpecialPath;
use crate::cpu::products::parts::{col_major, has_general_strides, is_col_major};
use crate::cpu::products::run::Run;
use crate::cpu::products::tuning::Tuning;
use crate::product::{PANEL, Product};

pub struct Packing {
    pub packs_a: bool,
    /// Whole micro-panels of A are packed by the micro-kernel as it reads them.
    pub is_fused: bool,
    pub packs_b: bool,
}

impl<T: Scalar> Planner<T> {
    pub(super) fn packing(&self, product: &Product<T>) -> Packing {
        let (tuning, [m, n, k]) = (self.tuning, product.sizes());
        let (a, rows_of_b, depth, mr) =
            (&product.a, &product.b.t(), k.min(PANEL), tuning.mr::<T>());
        let reads_well = |stride: usize, share: usize| {
            depth <= tuning.l1_ways
                || stride <= tuning.dense_stride_bytes / size_of::<T>()
                || stride.saturating_mul(depth) <= self.l2_share(share)
        };

        // In place, a micro-panel of A uses only the cache sets that its few lines in each column fall into.
        let micro_panel_lines = (mr * size_of::<T>()).div_ceil(CACHE_LINE);
        let is_narrow = n <= tuning.fused_packing_cols;
        let can_fuse =
            is_col_major(a) && m >= mr && is_narrow && self.allows(SpecialPath::FusedPacking);
        // A load across two cache lines costs two, which only a cheap copy is worth saving.
        let is_misaligned = (alignment(a) | a.ptr.addr()) & (tuning.vector_bytes - 1) != 0;
        let aligns = is_misaligned && depth > tuning.l1_ways && (can_fuse || !is_narrow);
        let packs_a = !is_col_major(a)
            || (n >= tuning.rereads * tuning.nr() && (aligns || columns_conflict(tuning, a)))
            || !reads_well(a.col_stride, micro_panel_lines);
        let is_fused = packs_a && can_fuse;

        // Even adjacent rows of B all fall into one set if they are whole pages.
        let is_paged = alignment(rows_of_b) == PAGE && depth > tuning.l1_ways;
        let is_shallow = depth <= tuning.unpacked_b_rows
            || (is_fused && rows_of_b.col_stride <= tuning.fused_b_stride_bytes / size_of::<T>());
        let packs_b = has_general_strides(&product.b)
            || (m > tuning.rereads * mr && (is_paged || columns_conflict(tuning, rows_of_b)))
            || !(is_shallow || reads_well(rows_of_b.col_stride, tuning.unpacked_b_share));
        Packing {
            packs_a,
            is_fused,
            packs_b,
        }
    }

    /// The blocks for a product, or for any part of it.
    pub(super) fn blocking(&self, product: &Product<T>) -> Blocking {
        let (tuning, [m, n, k]) = (self.tuning, product.sizes());
        let (kc, mr, nr, lanes) = (
            k.min(PANEL),
            tuning.mr::<T>(),
            tuning.nr(),
            tuning.lanes::<T>(),
        );
        let Packing {
            packs_a,
            is_fused,
            packs_b,
        } = self.packing(product);
        // As many of `len` lines of `across` elements as fit, in whole units.
        let fitting = |len: usize, across: usize, room: usize, unit: usize| match len
            .saturating_mul(across)
            <= room
        {
            true => len,
            false => (room / across / unit).max(1) * unit,
        };
        let (a_room, buffers_c) = (self.l2_share(tuning.a_share), !is_col_major(&product.c));
        let mut mc = match is_fused {
            true => fitting(m, n, self.l2_share(tuning.accumulator_share), mr),
            false if n < tuning.few_tiles * nr && !packs_b => fitting(
                m,
                kc,
                a_room.min(tuning.few_tiles_a_bytes / size_of::<T>()),
                mr,
            ),
            false => fitting(m, kc, a_room, mr),
        };
        let mut nc = match packs_b && !is_fused {
            true => fitting(n, kc, self.l2_share(tuning.b_share), lanes),
            false => n,
        };
        if buffers_c && !is_fused {
            // The buffer is wide enough for whole squares of the transposing copy.
            let (room, least_cols) = (self.l2_share(tuning.c_share), lanes * nr);
            mc = fitting(mc, nc.min(least_cols), 4 * room, mr);
            nc = nc.min(
                (room / tuning.padded::<T>(mc))
                    .max(1)
                    .next_multiple_of(least_cols),
            );
        }
        let packed_rows = if is_fused { mr } else { mc };
        let regions = [
            usize::from(packs_a)
                * packed_rows.next_multiple_of(micro_panel_height::<T>(tuning, packed_rows))
                * kc,
            usize::from(packs_b) * packed_b_ld::<T>(kc) * nc,
            usize::from(buffers_c) * tuning.padded::<T>(mc) * nc,
            usize::from(is_fused) * (mr * tuning.fused_packing_depth + mc * nc),
        ];
        let packed_b = if packs_b {
            PackedB::ForEachBlock
        } else {
            PackedB::No
        };
        Blocking {
            mc,
            nc,
            packs_a,
            is_fused,
            packed_b,
            buffers_c,
            prefetches_c: false,
            regions,
        }
    }

    /// The blocks for a product whose B is packed once for all its blocks of A, and the columns of that copy,
    /// of which that many exist at once.
    pub(super) fn blocking_over_packed_b(
        &self,
        product: &Product<T>,
        copies: usize,
    ) -> (Blocking, usize) {
        let ([m, n, k], room) = (product.sizes(), self.l2_share(self.tuning.outer_b_share));
        let (kc, ld) = (k.min(PANEL), packed_b_ld::<T>(k.min(PANEL)));
        let cols = n.div_ceil(n.div_ceil((room / copies.min(8) / ld).max(1)));
        let largest = Product {
            a: product.a.block(0, 0, m, kc),
            b: col_major(std::ptr::null_mut(), kc, cols, ld),
            c: product.c.block(0, 0, m, cols),
            ..*product
        };
        (self.blocking(&largest), cols)
    }

    /// The blocks for tasks of up to `rows`, on each of that many threads.
    pub(super) fn blocking_for_tasks(
        &self,
        product: &Product<T>,
        rows: usize,
        threads: usize,
    ) -> Blocking {
        let blocking = self.blocking(product);
        if blocking.packed_b == PackedB::No || rows <= blocking.mc * (1 + usize::from(threads > 1))
        {
            return blocking;
        }
        let (mut blocking, cols) = self.blocking_over_packed_b(product, threads);
        blocking.packed_b = PackedB::Once { cols };
        blocking.regions[1] = packed_b_ld::<T>(product.a.cols.min(PANEL)) * cols;
        blocking
    }

    pub(super) fn gemv(&self, product: &Product<T>) -> Gemv {
        let ([m, n, k], room) = (
            product.sizes(),
            self.tuning.gemv_accumulator_bytes / size_of::<T>(),
        );
        let (cols, depth, is_row_major) = (padded_cols(n), k.min(PANEL), reads_rows(&product.a));
        let (packs_a, [packed_cols, packed_rows]) = (
            has_general_strides(&product.a),
            self.tuning.gemv_packed_lines,
        );
        let most_rows = match (packs_a, is_row_major) {
            (false, _) => room / cols,
            (true, false) => room / packed_cols,
            (true, true) => packed_rows,
        };
        let rows = self.tuning.padded::<T>(m.min(most_rows));
        let a_len = rows
            * if is_row_major {
                packed_b_ld::<T>(depth)
            } else {
                packed_cols
            };
        let regions = [
            rows * cols,
            usize::from(is_row_major) * depth * cols,
            usize::from(packs_a) * a_len,
        ];
        Gemv {
            rows,
            is_row_major,
            packs_a,
            regions,
        }
    }
}

/// Whether a run is large enough, and its inputs' strides bad enough, to need the blocked family's packing.
#[inline(always)]
pub fn has_set_conflicts<T: Scalar>(tuning: &Tuning, run: &Run<T>) -> bool {
    let Product { a, b, .. } = run.shape();
    run.m.min(run.n) >= tuning.conflicts_from_dimension
        && (columns_conflict(tuning, &a) || columns_conflict(tuning, &b.t()))
}

/// Whether a matrix's columns would evict each other from L1, where lines a page apart share a set.
#[inline(always)]
fn columns_conflict<T>(tuning: &Tuning, matrix: &RawMat<T>) -> bool {
    matrix.col_stride > matrix.rows
        && matrix.cols.saturating_mul(alignment(matrix)) > tuning.l1_ways * PAGE
}

/// The largest power of two, up to a page, that divides the bytes from one column to the next.
#[inline(always)]
fn alignment<T>(matrix: &RawMat<T>) -> usize {
    1 << (matrix.col_stride.wrapping_mul(size_of::<T>()) | PAGE).trailing_zeros()
}
