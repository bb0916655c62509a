//! Any strides at all, an element at a time.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::compiler_fence;

use super::Write;
use crate::cpu::fma;
use crate::cpu::simd::{Element, Isa};
use crate::loop_nest::{LoopNest, advanced};

/// A shorter loop costs more to start than to run, so a longer axis goes inside it.
const SHORT_LOOP: usize = 12;
/// The most steps along that axis at a time. Their cache lines stay in L1 for the short loops.
const BLOCK: usize = 64;
const UNROLLED: usize = 4;

/// # Safety
/// As for [`strided_copy`](super::strided_copy).
#[inline(always)]
pub unsafe fn copy<S: Isa, T: Element>(simd: S, nest: &LoopNest<T, 2>, write: Write<T>) {
    // SAFETY: the closures are given the nest's pairs of elements.
    unsafe {
        match write {
            Write::Copy => for_each_pair(
                nest,
                #[inline(always)]
                |[from, to]| *to = *from,
            ),
            Write::Scaled { alpha } => for_each_pair(
                nest,
                #[inline(always)]
                |[from, to]| *to = alpha * *from,
            ),
            Write::Added { alpha, beta } => for_each_pair(
                nest,
                #[inline(always)]
                |[from, to]| *to = fma(simd, alpha, *from, beta * *to),
            ),
        }
    }
}

#[inline(always)]
fn for_each_pair<T: Copy>(nest: &LoopNest<T, 2>, visit: impl Fn([*mut T; 2])) {
    let [first, second, third, outermost] = nest.axes;
    let ([inner, middle, outer], block) = match nest.axes.map(|axis| axis.count >= SHORT_LOOP) {
        [false, true, ..] => ([second, first, third], BLOCK),
        [false, false, true, _] => ([third, first, second], BLOCK),
        _ => ([first, second, third], first.count),
    };
    for start in outermost.steps(nest.first) {
        let mut done = 0;
        while done < inner.count {
            let count = block.min(inner.count - done);
            for plane in outer.steps(advanced(start, inner.strides, done)) {
                for mut pair in middle.steps(plane) {
                    let mut step = || {
                        visit(pair);
                        // Or the compiler makes gathers of these, which take three times as long on a Zen 5.
                        compiler_fence(SeqCst);
                        pair = advanced(pair, inner.strides, 1);
                    };
                    for _ in 0..count / UNROLLED {
                        for _ in 0..UNROLLED {
                            step();
                        }
                    }
                    for _ in 0..count % UNROLLED {
                        step();
                    }
                }
            }
            done += count;
        }
    }
}
