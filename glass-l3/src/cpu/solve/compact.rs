//! Compact (interleaved) batches of small systems, with a SIMD lane for each.

use std::ops::Range;

use glass_core::backend::simd::{Element, Isa, MOST_LANES};

use super::grid::{Grid, Member, Place};
use super::interleave::{Interleaver, Piece, cells_for};
use super::number::{Number, Wide, from_bits, to_bits};
use super::{outcome, steps};
use crate::solve::system::{Kind, System, Triangle};

/// The most registers in a cell.
pub const DEEPEST: usize = 4;

/// The working memory for cells of `cell_bytes`.
pub fn scratch_bytes(n: usize, columns: usize, cell_bytes: usize) -> usize {
    (cells_for(n, n) + cells_for(n, columns) + n) * cell_bytes
        + n * (n + columns) * size_of::<Piece>()
}

/// Solves `members`, in groups of `G` registers of lanes.
///
/// # Safety
/// The system is valid and has these members, `n` is not 0, and `scratch` has [`scratch_bytes`],
/// aligned for a register.
#[inline(never)]
pub unsafe fn solve<S: Isa, T: Element, const G: usize>(
    simd: S,
    system: &System<'_, T>,
    members: Range<usize>,
    scratch: *mut u8,
) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the caller's promise.
        move || unsafe { solve_groups::<S, T, G>(simd, system, members, scratch.cast()) },
    );
}

#[inline(always)]
unsafe fn solve_groups<S: Isa, T: Element, const G: usize>(
    simd: S,
    system: &System<'_, T>,
    members: Range<usize>,
    cells: *mut Wide<S, T, G>,
) {
    let (kind, first, lanes) = (system.kind, Member::first(system), Wide::<S, T, G>::LANES);
    let (n, columns) = (system.a.first.rows, system.b.first.cols);
    let triangle = match kind {
        Kind::Trsm(triangle) => Some(triangle),
        Kind::Potrf | Kind::Potrs | Kind::Posv => Some(Triangle::Lower),
        _ => None,
    };
    let has_one_factor =
        system.a.strides[1] == 0 && (system.a.counts[0] == 1 || system.a.strides[0] == 0);
    let mut starts = Starts::new(system, members.clone(), lanes);
    // SAFETY: the caller's promise. The scratch holds the cells of `a`, of `b` and of the pivots,
    // and then the pieces.
    unsafe {
        let b_cells = cells.add(cells_for(n, n));
        let pivots = b_cells.add(cells_for(n, columns));
        let pieces = pivots.add(n).cast::<Piece>();
        let interleavers = [
            Interleaver::new(first.a, [n, n], triangle, cells, pieces),
            Interleaver::new(first.b, [n, columns], None, b_cells, pieces.add(n * n)),
        ];
        let (a, b) = (interleavers[0].cells, interleavers[1].cells);
        for start in members.clone().step_by(lanes) {
            let (place, count) = starts.advance(system);
            let is_loaded = has_one_factor && start > members.start && !kind.factors();
            let loaded = usize::from(is_loaded)..if kind == Kind::Inv { 1 } else { 2 };
            for operand in loaded {
                interleavers[operand].load(simd, &starts.matrices[operand]);
            }

            let mut has_failures = false;
            match kind {
                Kind::Potrf | Kind::Posv => steps::cholesky(simd, a, n),
                Kind::Getrf | Kind::Gesv | Kind::Inv => steps::lu(simd, a, n, pivots),
                Kind::Getrs | Kind::GetrsTransposed => {
                    has_failures = !load_pivots(&starts.pivots[..lanes], n, pivots.cast::<T>())
                }
                Kind::Potrs | Kind::Trsm(_) => {}
            }
            if kind == Kind::Inv {
                for (i, j) in (0..n).flat_map(|j| (0..n).map(move |i| (i, j))) {
                    *b.at(i, j) = Wide::splat(simd, if i == j { T::one() } else { T::zero() });
                }
            }
            let [before, after] = steps::swaps(kind, n);
            for j in 0..before {
                let first_candidate = if kind.reads_pivots() { 0 } else { j + 1 };
                Number::swap(b, columns, j, *pivots.add(j), first_candidate..n);
            }
            if columns > 0 {
                steps::substitute(simd, kind, a, b, n, columns);
            }
            for j in (0..after).rev() {
                Number::swap(b, columns, j, *pivots.add(j), 0..n);
            }

            let operands = interleavers.iter().zip(&starts.matrices);
            for (interleaver, matrices) in operands.skip(usize::from(!kind.writes_a())) {
                interleaver.store(simd, matrices);
            }
            if matches!(kind, Kind::Getrf | Kind::Gesv) {
                store_pivots(
                    pivots.cast::<T>(),
                    lanes,
                    n,
                    system.pivots.add(start * n),
                    count,
                );
            }
            if kind.factors() {
                system.info.add(start).write_bytes(0, count);
                for j in 0..n {
                    has_failures |= !(*a.at(j, j)).are_all_pivots();
                }
            }
            if has_failures {
                let factors = Grid {
                    first: a.first.cast(),
                    down: a.down * lanes as isize,
                    across: a.across * lanes as isize,
                };
                report_failures(system, place, count, factors);
            }
        }
    }
}

/// Where each lane's operands start. Spare lanes repeat the last member, and so its results.
struct Starts<T> {
    matrices: [[*mut T; DEEPEST * MOST_LANES]; 2],
    /// Only for a call that reads pivots.
    pivots: [*mut u32; DEEPEST * MOST_LANES],
    lanes: usize,
    next: Place,
    left: usize,
}

impl<T> Starts<T> {
    #[inline(always)]
    fn new(system: &System<'_, T>, members: Range<usize>, lanes: usize) -> Self {
        Self {
            matrices: [[std::ptr::null_mut(); DEEPEST * MOST_LANES]; 2],
            pivots: [std::ptr::null_mut(); DEEPEST * MOST_LANES],
            lanes,
            next: Place::of(members.start, system.a.counts),
            left: members.len(),
        }
    }

    /// Moves to the next group, and returns its first place and its number of members.
    #[inline(always)]
    fn advance(&mut self, system: &System<'_, T>) -> (Place, usize) {
        let (first, count, counts) = (self.next, self.left.min(self.lanes), system.a.counts);
        self.left -= count;
        if count == self.lanes && first.inner + count <= counts[1] && !system.kind.reads_pivots() {
            for (starts, batch) in self.matrices.iter_mut().zip([&system.a, &system.b]) {
                let mut matrix = first.within(batch.first.ptr, batch.strides);
                for start in &mut starts[..self.lanes] {
                    (*start, matrix) = (matrix, matrix.wrapping_add(batch.strides[1]));
                }
            }
            self.next = first.after(count, counts);
        } else {
            self.take_one_by_one(system, count);
        }
        (first, count)
    }

    #[inline(never)]
    fn take_one_by_one(&mut self, system: &System<'_, T>, count: usize) {
        let mut place = self.next;
        for lane in 0..self.lanes {
            if lane < count {
                (place, self.next) = (self.next, self.next.after(1, system.a.counts));
            }
            self.matrices[0][lane] = place.within(system.a.first.ptr, system.a.strides);
            self.matrices[1][lane] = place.within(system.b.first.ptr, system.b.strides);
            self.pivots[lane] = place.within(system.pivots, system.pivot_strides);
        }
    }
}

/// Returns whether every pivot names a row. One that does not matches no row, and swaps nothing.
#[inline(always)]
unsafe fn load_pivots<T: Element>(members: &[*mut u32], n: usize, cells: *mut T) -> bool {
    let mut highest = 0;
    for j in 0..n {
        for (lane, pivots) in members.iter().enumerate() {
            // SAFETY: each member has `n` pivots, and there are `n` cells.
            unsafe {
                highest = highest.max(*pivots.add(j));
                *cells.add(j * members.len() + lane) = from_bits((*pivots.add(j)).into());
            }
        }
    }
    (highest as usize) < n
}

#[inline(never)]
unsafe fn store_pivots<T: Element>(
    cells: *const T,
    lanes: usize,
    n: usize,
    pivots: *mut u32,
    count: usize,
) {
    for j in 0..n {
        for lane in 0..count {
            // SAFETY: there are `n` cells, and `n` pivots for each of `count` members.
            unsafe { *pivots.add(lane * n + j) = to_bits(*cells.add(j * lanes + lane)) as u32 };
        }
    }
}

/// Finds the failed members of a group that has been stored. `factors` is its first lane.
#[cold]
unsafe fn report_failures<T: Element>(
    system: &System<'_, T>,
    mut place: Place,
    count: usize,
    factors: Grid<T>,
) {
    let (kind, n, columns) = (system.kind, system.a.first.rows, system.b.first.cols);
    for lane in 0..count {
        let (member, first) = (Member::at(system, place), factors.first.wrapping_add(lane));
        // SAFETY: the group has this lane and this member.
        unsafe {
            if outcome::has_failed(kind, &member, Grid { first, ..factors }, n) {
                outcome::spoil(kind, &member, n, columns);
            }
        }
        place = place.after(1, system.a.counts);
    }
}
