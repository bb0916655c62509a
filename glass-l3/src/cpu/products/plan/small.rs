//! The choice among the small kernels, and of the operands that they read through copies.

use glass_core::Scalar;
use glass_core::backend::{CACHE_LINE, non_temporal};

use super::blocking::has_set_conflicts;
use super::{Merge, Orientation, Planner};
use crate::cpu::products::inspect::SpecialPath;
use crate::cpu::products::lanes::times_in;
use crate::cpu::products::mode::{GENERAL, MIXED, PLAIN, PREFETCHING};
use crate::cpu::products::parts::{
    has_closer_columns, has_general_strides, is_col_major, is_row_major,
};
use crate::cpu::products::run::Run;
use crate::cpu::products::small::{Destination, Small, SmallKernel, Staging};
use crate::cpu::products::tuning::Tuning;
use crate::product::Product;

const HAS_A_KERNEL: &str = "a column-major A always has a kernel";

/// The planner's first rung: a call of `count` products that is so short that the rest of the planner would
/// show in its time. If the run is part of one, this orients it. Otherwise it leaves the run as it is.
///
/// There is no kernel if the plan is that of [`transposing_a`].
#[inline(always)]
pub fn tiny<T: Scalar>(
    tuning: &Tuning,
    run: &mut Run<T>,
    count: usize,
) -> Option<(Orientation, Option<SmallKernel>)> {
    let Run { m, n, k, .. } = *run;
    let is_tiny = m.max(n).max(k) <= tuning.small_dimension
        && count < 1 << 10
        && count * (m + 4) * (n + 2) * (k + 2) < tuning.tiny_work / size_of::<T>()
        // These are never compact batches.
        && (count < 16 || (k < tuning.compact_from_depth && (m.min(n) > 1 || m.max(n).max(k) <= 8)));
    if !(is_tiny && run.has_terms() && run.shape().has_unit_stride())
        || has_set_conflicts(tuning, run)
    {
        return None;
    }
    // Strided vectors would merge into a matrix with general strides.
    let merge = match Merge::whole(run) {
        Merge::Columns if n > 1 || [run.b.row_stride, run.c.row_stride] == [1, 1] => Merge::Columns,
        Merge::Rows if m.min(n) > 1 && run.c.col_stride == 1 => Merge::Rows,
        _ => Merge::No,
    };
    merge.apply(run);
    let is_transposed = prefers_transposed(run);
    run.orient(is_transposed);
    Some((
        Orientation {
            merge,
            is_transposed,
        },
        kernel_in_place(tuning, run, count > 1, None),
    ))
}

/// Whether to compute `Cᵀ = Bᵀ * Aᵀ`: if that makes C's columns contiguous, or makes a column of a lone row,
/// which would fill one lane.
#[inline(always)]
pub fn prefers_transposed<T: Scalar>(run: &Run<T>) -> bool {
    let Product { a, b, c, .. } = run.shape();
    match run.m {
        1 if c.col_stride == 1 => {
            // Several columns share a vector if B is packed and shallow. Otherwise B is worth transposing.
            let is_shallow = run.k <= 8 && b.col_stride == run.k;
            run.n > 1 && (b.col_stride == 1 || (run.n >= 8 && run.k >= 4 && !is_shallow))
        }
        _ if is_col_major(&c) => false,
        _ if is_row_major(&c) => true,
        // C is copied anyway, so the inputs decide.
        _ => !is_col_major(&a) && (is_row_major(&b) || has_closer_columns(&c)),
    }
}

/// Whether A, or a column-major copy of it, stays in registers for the whole of a wide product.
pub fn fits_registers<T: Scalar>(planner: &Planner<T>, run: &Run<T>) -> bool {
    let tuning = planner.tuning;
    if run.m > 2 * tuning.lanes::<T>() || run.k > tuning.stationary_depths[0] {
        return false;
    }
    !matches!(
        planner.small(&mut { *run }, true).kernel,
        SmallKernel::Tiles { .. }
    )
}

impl<T: Scalar> Planner<T> {
    /// It may raise the run's lookahead.
    pub(super) fn small(&self, run: &mut Run<T>, is_batch: bool) -> Small {
        let (tuning, without, shape) = (self.tuning, self.force.without, run.shape());
        let in_place = (!has_general_strides(&shape.a)
            && !has_general_strides(&shape.b)
            && is_col_major(&shape.c))
        .then(|| kernel_in_place(tuning, run, is_batch, without));
        // A masked load waits for every store in flight within a vector of it, which is several short columns.
        let cols_per_store = match in_place {
            Some(Some(SmallKernel::MultiColumn { cols, .. })) => cols,
            _ => 1,
        };
        let would_wait = !run.beta.is_zero()
            && run.c.col_stride < tuning.lanes::<T>().div_ceil(2 * cols_per_store)
            && run.n >= tuning.lanes::<T>();
        let c = match is_col_major(&shape.c) && !would_wait {
            true if self.suits_non_temporal(run) => Destination::NonTemporal,
            true => Destination::InPlace,
            false => Destination::Buffer,
        };
        let mut small = match (in_place, c) {
            (Some(Some(kernel)), Destination::InPlace) => Small {
                kernel,
                staging: None,
            },
            (Some(None), Destination::InPlace) => transposing_a(tuning, run, is_batch, without),
            _ => staged(tuning, run, is_batch, without, c),
        };
        if let SmallKernel::Tiles { mode } = &mut small.kernel
            && c == Destination::InPlace
            && self.is_store_bound(run)
        {
            *mode = GENERAL;
        }
        small
    }

    /// Whether C is one stretch of memory, too large for the cache, that is written and not read.
    fn suits_non_temporal(&self, run: &Run<T>) -> bool {
        let (column, member) = (run.m * size_of::<T>(), run.m * run.n * size_of::<T>());
        let least = self.tuning.non_temporal_from_bytes.max(self.l3_bytes / 2);
        non_temporal::IS_AVAILABLE
            && self.allows(SpecialPath::NonTemporal)
            && member.saturating_mul(run.count) >= least
            && run.beta.is_zero()
            && !run.listed
            && (run.c.row_stride, run.c.col_stride) == (1, run.m)
            && (run.count == 1 || run.c.step == member)
            && if run.count == 1 { column } else { member } <= self.tuning.non_temporal_block_bytes
    }

    pub(super) fn suits_square_gemv(&self, run: &Run<T>) -> bool {
        self.allows(SpecialPath::SquareGemv) && suits_square_gemv(self.tuning, run)
    }
}

/// Rows that overlap are stored twice, so C must not be read.
#[inline(always)]
fn suits_square_gemv<T: Scalar>(tuning: &Tuning, run: &Run<T>) -> bool {
    let (Run { m, n, k, .. }, lanes) = (*run, tuning.lanes::<T>());
    let [least, most] = tuning.square_gemv_dimensions;
    n == 1
        && !run.a_is_col_major()
        && m.max(k) > least
        && m >= lanes
        && (lanes..=most).contains(&k)
        && (k <= 2 * lanes || 2 * tuning.padded::<T>(m) <= 3 * m)
        && run.b.row_stride == 1
        && run.beta.is_zero()
}

/// The kernel for a run whose C is column-major and whose inputs have a unit stride. There is none if A is
/// row-major and must be transposed first.
#[inline(always)]
fn kernel_in_place<T: Scalar>(
    tuning: &Tuning,
    run: &Run<T>,
    is_batch: bool,
    without: Option<SpecialPath>,
) -> Option<SmallKernel> {
    let (Run { m, n, k, .. }, lanes) = (*run, tuning.lanes::<T>());
    let allows = |path| without != Some(path);
    if allows(SpecialPath::SquareGemv) && suits_square_gemv(tuning, run) {
        return Some(SmallKernel::SquareGemv);
    }
    if m <= 2 * lanes
        && k <= tuning.stationary_depths[0]
        && let Some(mode) = stationary_mode(tuning, run)
    {
        let vectors = 1 + usize::from(m > lanes);
        // One short product repays setting up only the plainest kernel, or one that spares a copy of A.
        let repays_any = is_batch || n > tuning.small_dimension || !run.a_is_col_major();
        if repays_any
            && allows(SpecialPath::MultiColumn)
            && let Some((sources, cols)) = multi_column(tuning, run)
        {
            return Some(SmallKernel::MultiColumn {
                sources,
                cols,
                mode,
            });
        }
        if (repays_any || (mode == PLAIN && vectors == 1))
            && allows(SpecialPath::AStationary)
            && (vectors == 1 || allows(SpecialPath::TwoVectors))
            && tuning.has_a_stationary::<T>(vectors, k, mode)
        {
            return Some(SmallKernel::AStationary { vectors, mode });
        }
    }
    run.a_is_col_major().then_some(SmallKernel::Tiles {
        mode: if run.lookahead == 0 { PLAIN } else { GENERAL },
    })
}

/// The [mode](crate::cpu::products::mode) in which a kernel that keeps A in registers takes the run, if any does.
#[inline(always)]
fn stationary_mode<T: Scalar>(tuning: &Tuning, run: &Run<T>) -> Option<usize> {
    let Run { m, n, k, .. } = *run;
    let b_is_col_major = run.b.row_stride == 1 || k == 1;
    let is_only_stored = run.c.col_stride == m && run.beta.is_zero();
    match run.a_is_col_major() && b_is_col_major {
        false if !is_only_stored => None,
        false if run.a_is_col_major() => (n.saturating_mul(k) <= tuning.small_row_major_b
            || m < tuning.lanes::<T>())
        .then_some(MIXED),
        false => (n < tuning.transposed_from_cols).then_some(MIXED),
        true if !is_only_stored || run.b.col_stride != k => Some(GENERAL),
        true if run.is_plain() => Some(PLAIN),
        true => Some(PREFETCHING),
    }
}

/// If several columns of C can share a vector: the vectors of B that those need, and how many columns.
#[inline(always)]
fn multi_column<T: Scalar>(tuning: &Tuning, run: &Run<T>) -> Option<(usize, usize)> {
    let (Run { m, n, k, .. }, lanes) = (*run, tuning.lanes::<T>());
    // Three columns taken in pairs save one step, and the odd one costs more than that.
    let fewest = if n == 3 { 3 } else { 2 };
    if n == 1 || fewest * m > lanes || run.c.col_stride != m {
        return None;
    }
    // The columns of a row-major B are loaded with all that lies between them.
    let b_is_col_major = run.b.row_stride == 1 || k == 1;
    let (wanted, between) = (times_in(lanes, m).min(n), (k - 1) * n);
    let span = match b_is_col_major {
        true if run.b.col_stride == k => wanted * k,
        false if run.b.row_stride == n && run.b.col_stride == 1 => between + wanted,
        _ => return None,
    };
    let sources = 1 + usize::from(span > lanes && tuning.has_multi_column::<T>(2, k));
    let cols = wanted.min(match b_is_col_major {
        true => times_in(sources * lanes, k),
        false => (sources * lanes).saturating_sub(between),
    });
    (cols > 1 && tuning.has_multi_column::<T>(sources, k)).then_some((sources, cols))
}

/// The elements from one column to the next in a transposed copy of A, and from one copy to the next.
#[inline(always)]
fn transposed_spacing<T: Scalar>(tuning: &Tuning, run: &Run<T>) -> [usize; 2] {
    let (Run { m, k, .. }, lanes, line) = (*run, tuning.lanes::<T>(), CACHE_LINE / size_of::<T>());
    let lda = match tuning.padded::<T>(m) {
        _ if m <= lanes / 2 => m,
        // Or a micro-tile's rows would use few of L1's sets.
        lda if lda.is_multiple_of(8 * line) => lda + line,
        lda => lda,
    };
    // A copy of several blocks is made in two passes, and the later must not overwrite the next member's.
    [lda, lda * k + usize::from(lda < lanes && k > lanes) * lanes]
}

/// The scratch elements for a listed run's tables of its copies.
#[inline(always)]
fn tables_len<T>(run: &Run<T>, members: usize) -> usize {
    usize::from(run.listed) * 3 * members * size_of::<*mut T>().div_ceil(size_of::<T>())
}

/// Transposes a row-major A, a block of members at a time. It may raise the run's lookahead.
#[inline(always)]
pub fn transposing_a<T: Scalar>(
    tuning: &Tuning,
    run: &mut Run<T>,
    is_batch: bool,
    without: Option<SpecialPath>,
) -> Small {
    let spacing @ [_, len] = transposed_spacing(tuning, run);
    let [members, copies] = match run.a.step == 0 || run.count == 1 {
        true => [run.count, 1],
        false => {
            [(tuning.staging_bytes / size_of::<T>() / len)
                .clamp(1, tuning.most_staged_members)
                .min(run.count); 2]
        }
    };
    if run.count > 1 && run.a.step != 0 && !run.listed {
        let is_long =
            run.member_bytes().saturating_mul(run.count) >= tuning.transposed_prefetched_from_bytes;
        run.lookahead = run
            .lookahead
            .max(usize::from(is_long || run.lookahead != 0) * members);
    }
    let staging = Staging {
        members,
        cols: run.n,
        packed_a: Some(spacing),
        packs_b: false,
        c: Destination::InPlace,
        regions: [
            len * copies + tuning.lanes::<T>(),
            0,
            0,
            tables_len(run, members),
        ],
    };
    Small {
        kernel: kernel_in_place(tuning, &staging.staged(run), is_batch, without)
            .expect(HAS_A_KERNEL),
        staging: Some(staging),
    }
}

/// Copies whatever the kernels cannot use in place, a block of members or of columns at a time.
fn staged<T: Scalar>(
    tuning: &Tuning,
    run: &Run<T>,
    is_batch: bool,
    without: Option<SpecialPath>,
    c: Destination,
) -> Small {
    let (Run { m, n, k, .. }, shape, is_non_temporal) =
        (*run, run.shape(), c == Destination::NonTemporal);
    let mut staging = Staging {
        members: 1,
        cols: n,
        packed_a: has_general_strides(&shape.a).then_some([m, m * k]),
        packs_b: has_general_strides(&shape.b),
        c,
        regions: [0; 4],
    };
    let kernel_for =
        |staging: &Staging| kernel_in_place(tuning, &staging.staged(run), is_batch, without);
    let kernel = kernel_for(&staging).unwrap_or_else(|| {
        staging.packed_a = Some(transposed_spacing(tuning, run));
        kernel_for(&staging).expect(HAS_A_KERNEL)
    });

    let a_len = staging.packed_a.map_or(0, |[_, len]| len);
    let (b_rows, c_rows) = (
        usize::from(staging.packs_b) * k,
        usize::from(c != Destination::InPlace) * m,
    );
    let (lens, steps) = (
        [a_len, b_rows.saturating_mul(n), c_rows * n],
        [run.a.step, run.b.step, run.c.step],
    );
    let is_interleaved = run.count > 1
        && run
            .interleaved()
            .iter()
            .zip(lens)
            .any(|(&is_so, len)| is_so && len > 0);
    let room = match is_non_temporal {
        true => tuning.non_temporal_block_bytes,
        false if is_interleaved => tuning.interleaved_staging_bytes,
        false => tuning.staging_bytes,
    } / size_of::<T>();
    if run.count > 1 && lens[1] <= room {
        let own = (0..3)
            .filter(|&i| steps[i] != 0)
            .map(|i| lens[i])
            .fold(0, usize::saturating_add);
        let members = match room.checked_div(own) {
            None => run.count,
            Some(members) if is_interleaved && members > 1 => {
                members.next_multiple_of(tuning.interleaved_members)
            }
            Some(members) => members.clamp(1, tuning.most_staged_members),
        };
        staging.members = members.min(run.count);
    }
    if staging.members == 1 && lens[1].saturating_add(lens[2]) > room {
        let least = if is_non_temporal { 1 } else { tuning.pass_cols };
        staging.cols = (room / (b_rows + c_rows)).max(least).min(n);
    }
    let copies = |i: usize| if steps[i] == 0 { 1 } else { staging.members };
    staging.regions = [
        a_len * copies(0) + tuning.lanes::<T>(),
        b_rows * staging.cols * copies(1),
        c_rows * staging.cols * staging.members + CACHE_LINE / size_of::<T>(),
        tables_len(run, staging.members),
    ];
    Small {
        kernel,
        staging: Some(staging),
    }
}
