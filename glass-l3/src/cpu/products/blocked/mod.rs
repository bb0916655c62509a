//! Large products, as in BLIS: loops over cache blocks, around packing and a [macro-kernel](macro_kernel)
//! that calls the [micro-kernel](micro_kernel).
//!
//! An MC x KC block of A stays in the L2 cache while B passes by, NR columns at a time. KC is a whole panel
//! of the fixed order, so C is visited once for each. Unlike BLIS, an operand is [packed](pack) only where its
//! strides call for it, and B is packed by columns, since the micro-kernel only broadcasts its elements.

pub mod fused_packing;
pub mod macro_kernel;
pub mod micro_kernel;
pub mod pack;

use glass_core::backend::simd::{Element, InstructionSet};
use glass_core::backend::{CACHE_LINE, RawMat, Region};

use super::parts::{block, col_major, is_col_major, output_block, panel, steps, unscaled};
use super::run::Run;
use super::tuning::Tuning;
use super::update;
use crate::cpu::caches::l2_bytes;
use crate::product::{PANEL, Product};
use macro_kernel::Pass;

/// How a product is cut into blocks, and what is copied. It serves any part of the product that it was chosen for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blocking {
    /// The rows in a block of A.
    pub mc: usize,
    /// The columns in a block of B.
    pub nc: usize,
    pub packs_a: bool,
    /// Whole micro-panels of A take [`fused_packing`], and only the rows after them are packed.
    pub is_fused: bool,
    pub packed_b: PackedB,
    /// C is not column-major, so each block is computed in a buffer and then applied to it.
    pub buffers_c: bool,
    /// Storing C takes longer than computing it, so it is prefetched.
    pub prefetches_c: bool,
    /// The scratch elements for A, B, C and fused packing.
    pub regions: [usize; 4],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PackedB {
    No,
    /// Anew for each block of A, into the L2 cache.
    ForEachBlock,
    /// That many columns at a time, for all the blocks of A.
    Once {
        cols: usize,
    },
}

/// The rows that a packed micro-panel has room for, in a block of `rows`.
#[inline(always)]
pub fn micro_panel_height<T>(tuning: &Tuning, rows: usize) -> usize {
    tuning.padded::<T>(rows).min(tuning.mr::<T>())
}

/// An odd number of cache lines, so that neighbouring columns fall into different sets.
#[inline(always)]
pub fn packed_b_ld<T>(depth: usize) -> usize {
    let line = CACHE_LINE / size_of::<T>();
    (depth.div_ceil(line) | 1) * line
}

impl Blocking {
    /// # Safety
    /// The run is valid, and its members are parts of the product that this was chosen for.
    #[inline(never)]
    pub unsafe fn multiply<T: Element>(
        &self,
        isa: InstructionSet,
        run: &Run<T>,
        scratch: Region<T>,
    ) {
        let (Run { m, n, k, .. }, regions) = (*run, scratch.split(self.regions));
        let outer_cols = if let PackedB::Once { cols } = self.packed_b {
            cols
        } else {
            n
        };
        // A shared A that is one block is packed for the first member alone.
        let keeps_a = run.a.step == 0 && m <= self.mc && k <= PANEL;
        let mut has_a = false;
        // SAFETY: the caller's promise, and each block is a part of a member.
        unsafe {
            for member in run.members() {
                for depth in steps(k, PANEL) {
                    for cols in steps(n, outer_cols) {
                        let mut part =
                            output_block(&panel(&run.product(member), depth.clone()), 0..m, cols);
                        if let PackedB::Once { .. } = self.packed_b {
                            part.b = pack_b(isa, &part.b, regions[1]);
                        }
                        for rows in steps(m, self.mc) {
                            self.multiply_block(
                                isa,
                                &output_block(&part, rows, 0..part.c.cols),
                                has_a,
                                &regions,
                            );
                            has_a = keeps_a;
                        }
                    }
                }
            }
        }
    }

    /// One block of A times all of B. If it `has_a`, that block is packed already.
    #[inline(always)]
    unsafe fn multiply_block<T: Element>(
        &self,
        isa: InstructionSet,
        product: &Product<T>,
        has_a: bool,
        &[a_room, b_room, c_room, fused_room]: &[Region<T>; 4],
    ) {
        let (tuning, [m, n, k]) = (Tuning::of(isa.kind()), product.sizes());
        let fused_rows = if self.is_fused {
            m - m % tuning.mr::<T>()
        } else {
            0
        };
        let (mut a, mut micro_panel_step) =
            (block(&product.a, fused_rows..m, 0..k), tuning.mr::<T>());
        // SAFETY: the caller vouches for the block, and each region's length is checked as it is used.
        unsafe {
            if self.packs_a && fused_rows < m {
                let height = micro_panel_height::<T>(tuning, a.rows);
                let copy = a_room.ptr(a.rows.next_multiple_of(height) * k);
                if !has_a {
                    pack::micro_panels(isa, &a, copy, height);
                }
                (a, micro_panel_step) = (col_major(copy, a.rows, k, height), height * k);
            }
            for cols in steps(n, self.nc) {
                let mut part = output_block(product, 0..m, cols);
                if self.packed_b == PackedB::ForEachBlock {
                    part.b = pack_b(isa, &part.b, b_room);
                }
                let ld = tuning.padded::<T>(m);
                let stored = match self.buffers_c {
                    true => unscaled(&part, c_room.ptr(ld * part.c.cols), ld),
                    false => part,
                };
                let rows = |rows| output_block(&stored, rows, 0..part.c.cols);
                if fused_rows > 0 {
                    fused_packing::multiply(isa, &rows(0..fused_rows), fused_room);
                }
                if fused_rows < m {
                    let is_past_l2 =
                        is_col_major(&part.b) && k * part.b.cols > l2_bytes() / size_of::<T>();
                    let pass = match is_past_l2 {
                        _ if self.prefetches_c => Pass::PrefetchingC,
                        true => Pass::PrefetchingB,
                        false => Pass::Plain,
                    };
                    macro_kernel::multiply(
                        isa,
                        &Product {
                            a,
                            ..rows(fused_rows..m)
                        },
                        micro_panel_step,
                        pass,
                    );
                }
                if self.buffers_c {
                    update::apply(isa, [part.alpha, part.beta], stored.c.ptr, ld, part.c);
                }
            }
        }
    }
}

/// A column-major copy of a block of B, which is valid.
#[inline(always)]
unsafe fn pack_b<T: Element>(isa: InstructionSet, b: &RawMat<T>, room: Region<T>) -> RawMat<T> {
    let ld = packed_b_ld::<T>(b.rows);
    let copy = col_major(room.ptr(ld * b.cols), b.rows, b.cols, ld);
    // SAFETY: the caller's promise, and the copy has its room.
    unsafe { pack::columns(isa, b, &copy) };
    copy
}
