//! A product with an operand that is reversed, or has no contiguous lines. Such operands are copied
//! a block at a time, and the blocks take the usual path.

use std::mem::MaybeUninit;

use glass_core::Result;
use glass_core::backend::simd::Element;
use glass_core::backend::{Cpu, RawMat};

use crate::cpu::copy::{
    alone, copy_elements, lies_in_rows, pack, packed_len, packed_like, room_for, unpack,
};
use crate::cpu::parts::{output_block, panel, steps};
use crate::product::{PANEL, Product};

/// A block has this many lines of a panel. It is copied again for each block of another operand that
/// is copied too, so large ones are best,
const WIDE_SIDE: usize = 4096;
/// unless there is so little arithmetic that finding the copy in the cache matters more.
const THIN_SIDE: usize = 1024;
const THIN_BELOW: usize = 32;
/// Planning a copy of this many elements would take longer than making it.
const TINY: usize = 64;

/// `compute` takes each product of blocks. They come in rising `k`, cut between panels.
///
/// # Errors
/// If there is no memory for the copies. C is then untouched.
///
/// # Safety
/// `product` is valid, and none of its sizes is 0.
#[inline(never)]
pub(super) unsafe fn run<T: Element>(
    cpu: Cpu,
    product: &Product<T>,
    compute: unsafe fn(Cpu, &Product<T>),
) -> Result<()> {
    let copied = [product.a, product.b, product.c].map(|matrix| !matrix.has_unit_stride());
    let (sizes @ [m, n, k], [copies_a, copies_b, copies_c]) = (product.sizes(), copied);
    if [m.saturating_mul(k), k.saturating_mul(n), m * n]
        .iter()
        .zip(copied)
        .all(|(&len, is_copied)| !is_copied || len <= TINY)
    {
        // SAFETY: the caller's promise, and the sizes were just checked.
        unsafe { run_tiny(cpu, *product, compute) };
        return Ok(());
    }
    let [height, width, depth] = block_sizes(sizes, copied);
    let largest = panel(&output_block(product, 0..height, 0..width), 0..depth);
    let len = |copied, matrix| {
        if copied {
            packed_len(&alone(matrix))
        } else {
            0
        }
    };
    let lengths = [
        len(copies_a, largest.a),
        len(copies_b, largest.b),
        len(copies_c, largest.c),
    ];
    let (_memory, places) = room_for(cpu, lengths)?;
    let [mut a, mut b, mut c] = [0, 1, 2].map(|i| Slot {
        ptr: copied[i].then_some(places[i]),
        held: None,
    });

    for cols in steps(n, width) {
        for rows in steps(m, height) {
            let block = output_block(product, rows, cols.clone());
            // SAFETY: the blocks are parts of the product, and none is larger than `largest`.
            unsafe {
                let output = c.stand_in(cpu, block.c, !block.beta.is_zero());
                for depth in steps(k, depth) {
                    let mut part = panel(&block, depth);
                    (part.a, part.b) =
                        (a.stand_in(cpu, part.a, true), b.stand_in(cpu, part.b, true));
                    part.c = output;
                    compute(cpu, &part);
                }
                if copies_c {
                    unpack(cpu, &alone(block.c), &alone(output));
                }
            }
        }
    }
    Ok(())
}

/// Copies to the stack, an element at a time.
///
/// # Safety
/// As for [`run`], and no operand that is not in lines has more than [`TINY`] elements.
#[inline(never)]
unsafe fn run_tiny<T: Element>(
    cpu: Cpu,
    mut product: Product<T>,
    compute: unsafe fn(Cpu, &Product<T>),
) {
    let mut room = [[MaybeUninit::<T>::uninit(); TINY]; 3];
    let (output, are_read) = (product.c, [true, true, !product.beta.is_zero()]);
    let matrices = [&mut product.a, &mut product.b, &mut product.c];
    // SAFETY: each copy has the shape of its original, and room for that.
    unsafe {
        for ((matrix, room), is_read) in matrices.into_iter().zip(&mut room).zip(are_read) {
            if !matrix.has_unit_stride() {
                let copy = packed_like(&alone(*matrix), room.as_mut_ptr().cast(), false).first;
                if is_read {
                    copy_elements(matrix, &copy);
                }
                *matrix = copy;
            }
        }
        compute(cpu, &product);
        if !output.has_unit_stride() {
            copy_elements(&product.c, &output);
        }
    }
}

/// The m, n and k of a block. Only the sides of operands that are copied are cut.
#[inline(always)]
fn block_sizes(sizes @ [m, n, k]: [usize; 3], [a, b, c]: [bool; 3]) -> [usize; 3] {
    if (m | n | k) < THIN_SIDE {
        return sizes;
    }
    let side = if m.min(n).min(k) < THIN_BELOW {
        THIN_SIDE
    } else {
        WIDE_SIDE
    };
    // The length that keeps each of these operands to a block, given its other side.
    let fitting = |len: usize, others: [(bool, usize); 2]| {
        let limits = others.into_iter().filter(|&(is_copied, _)| is_copied);
        limits.fold(len, |len, (_, other)| {
            len.min((side * PANEL / other).max(1))
        })
    };
    let height = fitting(m, [(a, k.min(PANEL)), (c, n.min(PANEL))]);
    let width = fitting(n, [(b, k.min(PANEL)), (c, height)]);
    let depth = match fitting(k, [(a, height), (b, width)]) {
        depth if depth < k => (depth / PANEL).max(1) * PANEL,
        _ => k,
    };
    [height, width, depth.min(k)]
}

/// Room for one operand's block, if the operand needs it.
struct Slot<T> {
    ptr: Option<*mut T>,
    /// The address and the shape of the block that was copied last.
    held: Option<(*mut T, usize, usize)>,
}

impl<T: Element> Slot<T> {
    /// The block as the kernels should see it. Its values are there if it `is_read`.
    #[inline(always)]
    unsafe fn stand_in(&mut self, cpu: Cpu, block: RawMat<T>, is_read: bool) -> RawMat<T> {
        let Some(ptr) = self.ptr else {
            return block;
        };
        let copy = packed_like(&alone(block), ptr, lies_in_rows(&block));
        let wanted = Some((block.ptr, block.rows, block.cols));
        if is_read && std::mem::replace(&mut self.held, wanted) != wanted {
            // SAFETY: the caller vouches for the block, and for room for it.
            unsafe { pack(cpu, &alone(block), &copy) };
        }
        copy.first
    }
}
