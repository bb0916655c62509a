//! The choice of kernel family, and of whether to transpose the product for it.

use glass_core::Scalar;

use super::Planner;
use super::blocking::has_set_conflicts;
use super::small::{fits_registers, prefers_transposed};
use crate::cpu::products::compact::{self, GROUP};
use crate::cpu::products::gemv::reads_rows;
use crate::cpu::products::inspect::{Family, SpecialPath};
use crate::cpu::products::parts::{has_general_strides, is_col_major};
use crate::cpu::products::run::Run;
use crate::product::{PANEL, Product};

impl<T: Scalar> Planner<T> {
    /// The first rung of the ladder that takes the run. `is_batch` is whether the call has several products,
    /// merged or not.
    pub(super) fn family(
        &self,
        given: &Run<T>,
        is_batch: bool,
        threads: usize,
    ) -> Option<(Family, bool)> {
        if !given.has_terms() {
            return Some((Family::Scale, false));
        }
        // The kernels store columns of C, so this is the transposition that needs no copy of it.
        let natural = prefers_transposed(given);
        let (run, for_gemv) = (given.oriented(natural), given.m < given.n);
        let for_blocked = || natural != self.is_better_transposed(&run.shape());
        if let Some(family) = self.force.family {
            let is_transposed = self.force.is_transposed.unwrap_or(match family {
                Family::Gemv => for_gemv,
                Family::Blocked => for_blocked(),
                _ => natural,
            });
            return self
                .can(family, &given.oriented(is_transposed))
                .then_some((family, is_transposed));
        }

        // Split-k makes a compact batch of one member's panels, which is better if they are more.
        let members = run.count.div_ceil(threads);
        if run.k / PANEL <= members.min(GROUP) && self.suits_compact(&run, members) {
            return Some((Family::Compact, natural));
        }
        if self.is_small(&run, is_batch, threads) {
            return Some((Family::Small, natural));
        }
        if self.suits_gemv(&given.oriented(for_gemv).shape()) {
            return Some((Family::Gemv, for_gemv));
        }
        let is_transposed = for_blocked();
        // The small kernels are the blocked one with nothing packed, and they prefetch the next members.
        if is_batch && is_transposed == natural && self.has_small_a(&run) {
            return Some((Family::Small, natural));
        }
        Some((Family::Blocked, is_transposed))
    }

    /// Whether the family can compute an oriented run at all.
    fn can(&self, family: Family, run: &Run<T>) -> bool {
        match family {
            Family::Scale => false,
            Family::Small => run.k <= PANEL,
            Family::Gemv => run.n <= self.most_gemv_cols(&run.shape()),
            Family::Compact => compact::can_take(self.tuning, run),
            Family::Blocked => true,
        }
    }

    /// Whether a product is too short to repay blocks, is interleaved with others, or is so shallow that A stays in registers.
    fn is_small(&self, run: &Run<T>, is_batch: bool, threads: usize) -> bool {
        let Run { m, n, k, .. } = *run;
        if m.max(n).max(k) <= self.tuning.small_dimension {
            // Only the blocked family cuts rows, which one product needs if it is to occupy threads.
            return (is_batch || threads == 1) && !has_set_conflicts(self.tuning, run);
        }
        let elements = (m + n).saturating_mul(k).saturating_add(m * n);
        let most = match run.count >= 4 && k <= PANEL && run.interleaved().contains(&true) {
            true => self.tuning.interleaved_member_bytes,
            false => self.tuning.small_member_bytes,
        };
        elements <= most / size_of::<T>() || fits_registers(self, run)
    }

    fn has_small_a(&self, run: &Run<T>) -> bool {
        let (tuning, shape) = (self.tuning, run.shape());
        let deepest = match is_col_major(&shape.a) || run.count == 1 {
            true => PANEL,
            false => tuning.small_transposed_depth,
        };
        run.m <= tuning.small_dimension
            && run.k <= deepest
            && run.m * run.k <= tuning.small_a_bytes / size_of::<T>()
            && !has_set_conflicts(tuning, run)
            && (has_general_strides(&shape.b) || !self.packing(&shape).packs_b)
    }

    /// Whether a lane for each of that many members beats taking them one after another.
    pub(super) fn suits_compact(&self, run: &Run<T>, count: usize) -> bool {
        let (tuning, Run { m, n, k, .. }, lanes) = (self.tuning, *run, self.tuning.lanes::<T>());
        if count == 1 || !self.allows(SpecialPath::Compact) || !compact::can_take(tuning, run) {
            return false;
        }
        let is_transposing = !run.a_is_col_major();
        if self.suits_square_gemv(run) {
            return false;
        }
        // An A that fits a few registers is transposed more cheaply there.
        if n == 1 && is_transposing && count >= GROUP && m.max(k) > tuning.square_gemv_dimensions[0]
        {
            return true;
        }
        // In 32nds of a cycle, for a step of `k`. On its own, a member waits for each multiply-add.
        let count = count.min(4 * GROUP);
        let interleaving = (m + n) * size_of::<T>() * 2 * count.next_multiple_of(lanes);
        let rows = m.next_multiple_of(compact::rows_at_once(lanes));
        let multiplying = rows * n * count.next_multiple_of(GROUP) * GROUP / lanes;
        let [short, long, transposing] = tuning.lone_step_costs;
        let alone = if k < 4 * tuning.compact_from_depth {
            short
        } else {
            long
        };
        k >= tuning.compact_from_depth
            && interleaving + multiplying
                < (alone + usize::from(is_transposing) * transposing) * count
    }

    fn most_gemv_cols(&self, tall: &Product<T>) -> usize {
        match reads_rows(&tall.a) {
            true => self.tuning.row_major_vectors::<T>(),
            false => self.tuning.gemv_col_major_cols,
        }
    }

    /// Whether gemv is quicker than micro-tiles, for a C that is no wider than it is tall.
    fn suits_gemv(&self, tall: &Product<T>) -> bool {
        let ([m, n, k], lanes) = (tall.sizes(), self.tuning.lanes::<T>());
        if n > self.most_gemv_cols(tall) || !self.allows(SpecialPath::Gemv) {
            return false;
        }
        match (!reads_rows(&tall.a), is_col_major(&tall.c)) {
            // Micro-tiles would have to transpose a row-major C, which takes longer than these short sums.
            (true, stores_columns) => {
                m > self.tuning.mr::<T>()
                    && (n == 1 || (!stores_columns && (4..128 / n).contains(&k)))
            }
            (false, _) if n == 1 => m > 1,
            // Micro-tiles would transpose A as they pack it, or else fill few of a vector's lanes.
            (false, true) => m >= lanes.max(8 * n) && 2 * k >= n * lanes,
            (false, false) => m >= lanes.max(8 * n) && 2 * n <= lanes && k >= 4 * n * n,
        }
    }

    /// Whether to give up a column-major C, and transpose it on its way out, so that a large row-major input
    /// is read in whole vectors where it lies. Costs are in multiply-adds, for each element of that input.
    fn is_better_transposed(&self, product: &Product<T>) -> bool {
        let ([m, n, k], tuning) = (product.sizes(), self.tuning);
        let (transposing, [widest, deep]) = (tuning.transposing_cost, tuning.transposed_c_from);
        let padded = |rows| tuning.padded::<T>(rows);
        let (large, narrow) = if m < n {
            (&product.b, m)
        } else {
            (&product.a, n)
        };
        if narrow > widest {
            return k >= deep && !is_col_major(&product.a) && !is_col_major(&product.b);
        }
        if m.max(n) < 2 * narrow || is_col_major(large) {
            return false;
        }
        let [now, transposed] = match m < n {
            true => {
                let packing = usize::from(self.packing(product).packs_b) * transposing;
                [
                    padded(m) + packing,
                    m + (padded(n) - n) * m / n + packing / 2,
                ]
            }
            // A micro-tile one vector high waits for its loads.
            false => [
                n + transposing * 3 / 2,
                padded(n).max(tuning.lanes::<T>() * 5 / 4),
            ],
        };
        transposed + 3 * transposing * padded(narrow) / k.min(PANEL) < now
    }
}
