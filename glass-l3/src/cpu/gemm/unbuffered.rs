//! A product with no working memory, for a call that has begun to write and so must not fail.

use glass_core::backend::fma;
use glass_core::backend::simd::{Element, InstructionSet, Isa};
use glass_core::with_simd;

use crate::cpu::kernels::output::update;
use crate::cpu::parts::{output_block, panel, steps};
use crate::product::{PANEL, Product};

const ROWS: usize = 16;
const COLS: usize = 6;

/// # Safety
/// `product` is valid, and none of its sizes is 0. Its operands may have any strides.
#[cold]
pub(super) unsafe fn run<T: Element>(level: InstructionSet, product: &Product<T>) {
    let [m, n, k] = product.sizes();
    for depth in steps(k, PANEL) {
        let product = panel(product, depth);
        for rows in steps(m, ROWS) {
            for cols in steps(n, COLS) {
                let tile = output_block(&product, rows.clone(), cols);
                // SAFETY: the tile is a part of the product.
                with_simd!(level, simd => unsafe { multiply(simd, &tile) });
            }
        }
    }
}

/// Places past the tile's edge repeat its last row or column, and are not stored.
#[inline(always)]
unsafe fn multiply<S: Isa, T: Element>(simd: S, tile: &Product<T>) {
    let &Product {
        alpha,
        beta,
        a,
        b,
        c,
    } = tile;
    simd.vectorize(
        #[inline(always)]
        // SAFETY: every index is cut to the tile.
        move || unsafe {
            let mut chains = [[T::zero(); ROWS]; COLS];
            for step in 0..a.cols {
                let mut column = [T::zero(); ROWS];
                for (row, value) in column.iter_mut().enumerate() {
                    *value = *a.at(row.min(c.rows - 1), step);
                }
                for (col, chains) in chains.iter_mut().enumerate() {
                    let factor = *b.at(step, col.min(c.cols - 1));
                    for (chain, value) in chains.iter_mut().zip(column) {
                        *chain = fma(simd, value, factor, *chain);
                    }
                }
            }
            for (col, chains) in chains.into_iter().enumerate().take(c.cols) {
                for (row, chain) in chains.into_iter().enumerate().take(c.rows) {
                    update(simd, &mut *c.at(row, col), [alpha, beta], chain);
                }
            }
        },
    );
}
