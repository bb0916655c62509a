//! One pass along some rows of a panel, which all belong to one lane of the fixed order.

use fearless_simd::prelude::*;
use glass_core::backend::advanced;
use glass_core::backend::simd::{Element, Isa, prefetch};

use super::block::Block;
use super::fold::{Fold, from_position};
use super::states::{LINE_BYTES, States};
use crate::cpu::registers::{is_tuned, load_padded};

/// The registers that are read from a line at once.
const GROUP: usize = 4;

/// A line's columns: those in whole groups, and the lanes of each register of the last one.
#[derive(Clone, Copy)]
pub struct ColumnGroups {
    cols: usize,
    whole: usize,
    lanes: [u32; GROUP],
}

impl ColumnGroups {
    #[inline(always)]
    pub fn new<S: Isa, T: Element>(cols: usize) -> Self {
        let width = <T::Vector<S>>::LEN;
        let left = cols % (GROUP * width);
        Self {
            cols,
            whole: cols - left,
            lanes: std::array::from_fn(|i| (1 << left.saturating_sub(i * width).min(width)) - 1),
        }
    }
}

/// Some lines, from the first row of `x` on, and the states that take them.
pub struct Pass<T, const N: usize> {
    pub x: Block<T, N>,
    pub count: usize,
    /// The rows from one line to the next, and to a later pass's first.
    pub gap: usize,
    pub ahead: usize,
    /// Whether the states have yet to be written.
    pub is_first: bool,
    pub states: States<T>,
    /// The rows before that one which the outcome is joined with. It replaces the earliest.
    pub merges: usize,
}

impl<T: Element, const N: usize> Pass<T, N> {
    /// # Safety
    /// The lines' columns are readable, and the states have room for them in whole registers.
    #[inline(always)]
    pub unsafe fn run<S: Isa, F: Fold<T, N>>(&self, simd: S, op: F, groups: ColumnGroups) {
        let (width, mut col) = (<T::Vector<S>>::LEN, 0);
        // SAFETY: the caller's promise, and each closure reads only columns below `groups.cols`.
        unsafe {
            if const { is_tuned::<S>() } && self.x.col_strides == [1; N] {
                while col < groups.whole {
                    self.take::<S, F, GROUP>(
                        simd,
                        op,
                        (col, GROUP),
                        #[inline(always)]
                        |from, _, _| load_padded(simd, from, None, None),
                    );
                    col += GROUP * width;
                }
                if groups.cols - col > width {
                    return self.take::<S, F, GROUP>(
                        simd,
                        op,
                        (col, (groups.cols - col).div_ceil(width)),
                        #[inline(always)]
                        |from, _, i| load_padded(simd, from, Some(groups.lanes[i]), op.padding()),
                    );
                }
            }
            while col < groups.cols {
                let lanes = width.min(groups.cols - col);
                self.take::<S, F, 1>(
                    simd,
                    op,
                    (col, 1),
                    #[inline(always)]
                    |from, inc, _| gather(simd, from, inc, lanes, op.padding()),
                );
                col += width;
            }
        }
    }

    /// Takes `COUNT` registers from `col` on, of which the first `used` have states. `load` is given
    /// each one's address, stride and index.
    ///
    /// # Safety
    /// As for [`run`](Self::run).
    #[inline(always)]
    unsafe fn take<S: Isa, F: Fold<T, N>, const COUNT: usize>(
        &self,
        simd: S,
        op: F,
        (col, used): (usize, usize),
        load: impl Fn(*const T, isize, usize) -> T::Vector<S>,
    ) {
        let (x, width) = (&self.x, <T::Vector<S>>::LEN);
        let zero = <T::Vector<S>>::splat(simd, T::zero());
        let (mut held, mut states) = ([[zero; 2]; COUNT], self.states.columns_from(col));
        for (i, state) in held.iter_mut().enumerate() {
            if !self.is_first && i < used {
                // SAFETY: an earlier pass wrote it.
                *state = unsafe { states.load::<S, F, N>(simd, i * width, None) };
            }
        }
        let mut first = x.at(0, col);
        for line in 0..self.count {
            let position = SimdBase::splat(simd, from_position(x.first_row + line * self.gap));
            for later in advanced(first, x.row_strides, self.ahead) {
                for bytes in (0..COUNT * width * size_of::<T>()).step_by(LINE_BYTES) {
                    prefetch(later.wrapping_byte_add(bytes));
                }
            }
            for (i, state) in held.iter_mut().enumerate() {
                let mut inputs = [zero; N];
                for (input, register) in inputs.iter_mut().enumerate() {
                    *register = load(
                        first[input].wrapping_add(i * width),
                        x.col_strides[input],
                        i,
                    );
                }
                *state = op.take(*state, inputs, position);
            }
            first = advanced(first, x.row_strides, self.gap);
        }
        for _ in 0..self.merges {
            states = states.row_before::<F, N>();
            for (i, state) in held.iter_mut().enumerate() {
                if i < used {
                    // SAFETY: an earlier lane wrote it.
                    let earlier = unsafe { states.load::<S, F, N>(simd, i * width, None) };
                    *state = F::join(earlier, *state);
                }
            }
        }
        for (i, &state) in held.iter().enumerate() {
            if i < used {
                // SAFETY: the caller's promise.
                unsafe { states.store::<S, F, N>(i * width, state) };
            }
        }
    }
}

/// `lanes` elements, `inc` apart. The other lanes hold `padding` if `inc` is 1, and else any element.
///
/// # Safety
/// Those elements are readable, and there is at least one.
#[inline(always)]
unsafe fn gather<S: Isa, T: Element>(
    simd: S,
    from: *const T,
    inc: isize,
    lanes: usize,
    padding: Option<T>,
) -> T::Vector<S> {
    // SAFETY: the caller's promise.
    unsafe {
        match inc {
            1 => load_padded(simd, from, Some((1 << lanes) - 1), padding),
            0 => SimdBase::splat(simd, *from),
            _ => SimdBase::from_fn(simd, |lane| {
                *from.offset(lane.min(lanes - 1) as isize * inc)
            }),
        }
    }
}
