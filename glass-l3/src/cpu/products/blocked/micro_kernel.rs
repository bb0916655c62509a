//! The micro-kernel: a tile of C stays in registers over a panel of `k`. B is only ever broadcast, so it may
//! have any layout.

use fearless_simd::prelude::*;
use glass_core::backend::CACHE_LINE;
use glass_core::backend::simd::{Element, Isa, Kind, Vector, prefetch, prefetch_l2};

use crate::cpu::products::kernel_table::Kernels;
use crate::cpu::products::mode::{GENERAL, PLAIN, PREFETCHING};
use crate::cpu::products::opaque::opaque;
use crate::cpu::products::rows::Rows;
use crate::cpu::products::run::{Member, Run};
use crate::cpu::products::update::scale;

pub const MOST_COLUMNS: usize = 8;

/// A row of tiles, at the same place in every member's C.
pub struct TileRow {
    pub first_row: usize,
    pub rows: usize,
    pub first_col: usize,
    pub tiles: usize,
    /// Whether the accumulators start from C, and not from zero.
    pub starts_from_c: bool,
    /// The multiples of B's column stride. Given as data, they stay in registers as offsets; the
    /// compiler would otherwise derive them from each other, by dependent additions that take as long as a step.
    b_columns: [usize; MOST_COLUMNS],
}

impl TileRow {
    /// The whole of C as a single tile.
    #[inline(always)]
    pub fn one_tile<T>(run: &Run<T>) -> Self {
        Self {
            first_row: 0,
            rows: run.m,
            first_col: 0,
            tiles: 1,
            starts_from_c: false,
            b_columns: std::array::from_fn(|j| j.wrapping_mul(run.b.col_stride)),
        }
    }
}

/// Calls the micro-kernel of this size.
///
/// # Safety
/// As for [`multiply`]: the tiles are just `height` vectors high and `width` columns wide.
#[inline(always)]
pub unsafe fn fill<S: Isa, T: Element>(
    simd: S,
    run: &Run<T>,
    row: &TileRow,
    [height, width, mode]: [usize; 3],
) {
    let tiles = &Kernels::<S, T>::ALL.micro_kernel;
    let kernel = tiles[height - 1][width - 1][mode];
    let kernel = kernel.expect("each tile within `tile_widths` has a kernel");
    // SAFETY: the caller's promise.
    unsafe { kernel(simd, run, row) }
}

/// # Safety
/// The run is valid, with a column-major A and C, and `k` from 1 to one panel. The tiles' rows need just `VECTORS` vectors,
/// and they lie inside C when each has `COLUMNS` columns.
pub unsafe fn multiply<
    S: Isa,
    T: Element,
    const VECTORS: usize,
    const COLUMNS: usize,
    const MODE: usize,
>(
    simd: S,
    run: &Run<T>,
    row: &TileRow,
) {
    simd.vectorize(
        #[inline(always)]
        // SAFETY: the caller's promise.
        move || unsafe { multiply_members::<S, T, VECTORS, COLUMNS, MODE>(simd, run, row) },
    );
}

#[inline(always)]
unsafe fn multiply_members<
    S: Isa,
    T: Element,
    const VECTORS: usize,
    const COLUMNS: usize,
    const MODE: usize,
>(
    simd: S,
    run: &Run<T>,
    row: &TileRow,
) {
    let (ldb, ldc) = (run.b.col_stride, run.c.col_stride);
    let rows = Rows::<S, T, VECTORS>::new(simd, row.rows);
    let scales = run.alpha != T::one() || run.beta != T::zero();
    let corner = |member: Member<T>| Member {
        a: member.a.wrapping_add(row.first_row),
        b: member.b.wrapping_add(row.first_col * ldb),
        c: member.c.wrapping_add(row.first_col * ldc + row.first_row),
    };

    // SAFETY: the run is valid, and only the tiles' rows and columns are touched.
    unsafe {
        let mut members = run.members();
        while let Some(member) = members.next() {
            let Member { a, mut b, mut c } = corner(member);
            let mut upcoming = (MODE == GENERAL).then(|| corner(members.upcoming()));
            for _ in 0..row.tiles {
                let mut sums = [[T::Vector::<S>::splat(simd, T::zero()); VECTORS]; COLUMNS];
                if row.starts_from_c {
                    for (j, sums) in sums.iter_mut().enumerate() {
                        *sums = rows.load(c.add(j * ldc));
                    }
                }
                sums =
                    products::<S, T, VECTORS, COLUMNS, MODE>(sums, &rows, run, row, a, b, upcoming);
                if let Some(upcoming) = &mut upcoming {
                    for _ in 0..COLUMNS {
                        rows.prefetch(upcoming.c);
                        upcoming.c = upcoming.c.wrapping_add(ldc);
                    }
                    upcoming.b = upcoming.b.wrapping_add(COLUMNS * ldb);
                }
                if scales {
                    scale(&mut sums, [run.alpha, run.beta], &rows, c, ldc);
                }
                for sums in &sums {
                    rows.store(sums, c);
                    c = c.wrapping_add(ldc);
                }
                b = b.wrapping_add(COLUMNS * ldb);
            }
        }
    }
}

/// Adds one tile of `A * B` to the accumulators. The same tile's A and B in `upcoming` are prefetched along the way,
/// or in the prefetching mode the next tile's columns of B (5 to 15% in `gemm/2048x2048x2048`).
///
/// # Safety
/// The tile's rows of A start at `a`, and its columns of B at `b`.
#[inline(always)]
unsafe fn products<
    S: Isa,
    T: Element,
    const VECTORS: usize,
    const COLUMNS: usize,
    const MODE: usize,
>(
    mut sums: [[T::Vector<S>; VECTORS]; COLUMNS],
    rows: &Rows<S, T, VECTORS>,
    run: &Run<T>,
    row: &TileRow,
    mut a: *mut T,
    mut b: *mut T,
    mut upcoming: Option<Member<T>>,
) -> [[T::Vector<S>; VECTORS]; COLUMNS] {
    if const { VECTORS == 1 && MODE == PLAIN && matches!(S::KIND, Kind::Avx512) } {
        // SAFETY: the caller's promise, and B has the stride that each asks for.
        unsafe {
            if run.b.col_stride == 1 {
                return thin_products::<S, T, VECTORS, COLUMNS, true>(sums, rows, run, a, b);
            } else if run.b.row_stride == 1 {
                return thin_products::<S, T, VECTORS, COLUMNS, false>(sums, rows, run, a, b);
            }
        }
    }
    let mut left = run.k;
    loop {
        if MODE == PREFETCHING && left.is_multiple_of(CACHE_LINE / size_of::<T>()) {
            let next = b.wrapping_add(COLUMNS * run.b.col_stride);
            for &offset in &row.b_columns[..COLUMNS] {
                prefetch_l2(next.wrapping_add(offset));
            }
        }
        if let Some(upcoming) = &mut upcoming {
            rows.prefetch(upcoming.a);
            prefetch(upcoming.b);
            upcoming.a = upcoming.a.wrapping_add(run.a.col_stride);
            // In `k` steps this passes over the tile's part of B, if that is packed or row-major.
            upcoming.b = upcoming.b.wrapping_add(run.b.row_stride.max(COLUMNS));
        }
        // SAFETY: the caller's promise; fewer than `k` steps have been taken.
        unsafe { step::<S, T, VECTORS, COLUMNS>(&mut sums, &rows.load(a), b, row) };
        a = a.wrapping_add(run.a.col_stride);
        b = b.wrapping_add(run.b.row_stride);
        left -= 1;
        if left == 0 {
            return sums;
        }
    }
}

/// [`products`] for a tile one vector high, where each multiply-add loads its own element of B. It is then
/// one operation if the address is a register and a constant, and two if it has an index.
///
/// # Safety
/// As for [`products`], and B has adjacent columns if it is `IS_ROW_MAJOR`, or else adjacent rows.
#[inline(always)]
unsafe fn thin_products<
    S: Isa,
    T: Element,
    const VECTORS: usize,
    const COLUMNS: usize,
    const IS_ROW_MAJOR: bool,
>(
    mut sums: [[T::Vector<S>; VECTORS]; COLUMNS],
    rows: &Rows<S, T, VECTORS>,
    run: &Run<T>,
    mut a: *mut T,
    b: *mut T,
) -> [[T::Vector<S>; VECTORS]; COLUMNS] {
    const UNROLLED: usize = 4;
    let (mut starts, mut left) = ([b; COLUMNS], run.k);
    for j in 1..COLUMNS {
        starts[j] = starts[j - 1].wrapping_add(run.b.col_stride);
    }
    // SAFETY: no more than `k` steps are taken.
    unsafe {
        while left >= UNROLLED {
            thin_steps::<S, T, VECTORS, COLUMNS, IS_ROW_MAJOR>(
                &mut sums,
                rows,
                run,
                &mut a,
                &mut starts,
                UNROLLED,
            );
            left -= UNROLLED;
        }
        for _ in 0..left {
            thin_steps::<S, T, VECTORS, COLUMNS, IS_ROW_MAJOR>(
                &mut sums,
                rows,
                run,
                &mut a,
                &mut starts,
                1,
            );
        }
    }
    sums
}

#[inline(always)]
unsafe fn thin_steps<
    S: Isa,
    T: Element,
    const VECTORS: usize,
    const COLUMNS: usize,
    const IS_ROW_MAJOR: bool,
>(
    sums: &mut [[T::Vector<S>; VECTORS]; COLUMNS],
    rows: &Rows<S, T, VECTORS>,
    run: &Run<T>,
    a: &mut *mut T,
    starts: &mut [*mut T; COLUMNS],
    steps: usize,
) {
    for i in 0..steps {
        // SAFETY: the caller vouches for that many steps.
        unsafe {
            let column = rows.load(*a)[0];
            for (j, sums) in sums.iter_mut().enumerate() {
                let factor = *if IS_ROW_MAJOR {
                    starts[0].add(j)
                } else {
                    starts[j].add(i)
                };
                sums[0] = column.fma(factor, sums[0]);
            }
        }
        *a = a.wrapping_add(run.a.col_stride);
        if IS_ROW_MAJOR {
            starts[0] = opaque(starts[0].wrapping_add(run.b.row_stride));
        }
    }
    if !IS_ROW_MAJOR {
        for start in starts {
            *start = opaque(start.wrapping_add(steps));
        }
    }
}

/// Extends each accumulator by one term.
///
/// # Safety
/// A row of the tile's columns of B starts at `b`.
#[inline(always)]
pub unsafe fn step<S: Isa, T: Element, const VECTORS: usize, const COLUMNS: usize>(
    sums: &mut [[T::Vector<S>; VECTORS]; COLUMNS],
    column: &[T::Vector<S>; VECTORS],
    b: *mut T,
    row: &TileRow,
) {
    for (j, sums) in sums.iter_mut().enumerate() {
        let offset = if j == 0 { 0 } else { row.b_columns[j] };
        // SAFETY: the caller's promise.
        let factor = T::Vector::<S>::splat(column[0].token(), unsafe { *b.add(offset) });
        for i in 0..VECTORS {
            sums[i] = column[i].fma(factor, sums[i]);
        }
    }
}
