//! Any strides at all, an element at a time.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::compiler_fence;

use super::axes::{Axis, Walk, moved, places};

/// A line shorter than this costs more to start than to move.
const SHORT_LINE: usize = 12;
/// The most members that go side by side in place of short lines. They stay in L1 meanwhile.
const SIDE_BY_SIDE: usize = 64;

/// What is left of a walk, which starts `skipped` steps along `axis`.
pub struct Rest {
    pub walk: Walk,
    pub axis: Axis,
    pub skipped: usize,
}

impl Rest {
    #[inline(always)]
    pub fn by_lines<T>(&self, starts: &[[*mut T; 2]], each: impl Fn(*mut T, *mut T) + Copy) {
        if self.walk.0.iter().any(|axis| axis.count == 0) {
            return;
        }
        // Short lines give way to the first long axis, a part of it at a time.
        let [first, second, third, outermost] = self.walk.0;
        let ([line, lines, planes], most) = match self.walk.0.map(|axis| axis.count >= SHORT_LINE) {
            [false, true, ..] => ([second, first, third], SIDE_BY_SIDE),
            [false, false, true, _] => ([third, first, second], SIDE_BY_SIDE),
            _ => ([first, second, third], usize::MAX),
        };
        for &start in starts {
            for start in places(moved(start, &self.axis, self.skipped), &outermost) {
                let mut done = 0;
                while done < line.count {
                    let count = most.min(line.count - done);
                    for start in places(moved(start, &line, done), &planes) {
                        for start in places(start, &lines) {
                            along(start, count, line.strides, each);
                        }
                    }
                    done += count;
                }
            }
        }
    }
}

/// Contiguous lines have loops of their own, which the compiler turns into vectors. It would turn the
/// others into gathers, which take three times as long as one element at a time on a Zen 5.
#[inline(always)]
fn along<T>(
    start: [*mut T; 2],
    count: usize,
    strides: [isize; 2],
    each: impl Fn(*mut T, *mut T) + Copy,
) {
    const UNROLLED: usize = 4;
    let [mut strided, mut packed] = start;
    match strides {
        [1, 1] if count >= SHORT_LINE => {
            for i in 0..count {
                each(strided.wrapping_add(i), packed.wrapping_add(i));
            }
        }
        [-1, 1] if count >= SHORT_LINE => {
            for i in 0..count {
                each(strided.wrapping_sub(i), packed.wrapping_add(i));
            }
        }
        _ => {
            let mut next = || {
                each(strided, packed);
                compiler_fence(SeqCst);
                (strided, packed) = (
                    strided.wrapping_offset(strides[0]),
                    packed.wrapping_offset(strides[1]),
                );
            };
            for _ in 0..count / UNROLLED {
                for _ in 0..UNROLLED {
                    next();
                }
            }
            for _ in 0..count % UNROLLED {
                next();
            }
        }
    }
}
