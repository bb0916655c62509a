//! Reduces short contiguous columns, as many at a time as a register has lanes.
//!
//! Interleaving two registers puts their lower halves in one and their upper halves in another, so
//! joining those makes a fold by halves of both. After every fold, each lane is one column's.

use fearless_simd::prelude::*;
use glass_core::backend::advanced;
use glass_core::backend::simd::{Element, Isa, MOST_LANES, Vector};

use super::block::Block;
use super::fold::{Fold, State, from_position};
use super::states::{LINE_BYTES, States};
use crate::cpu::registers::{is_tuned, load_padded, prefetch_ahead};

/// The most registers in a column. With every instruction set they are within one row of the fixed order's lanes.
const REGISTERS: usize = 4;

pub fn most_rows<S: Isa, T: Element>(_: S) -> usize {
    usize::from(is_tuned::<S>()) * REGISTERS * <T::Vector<S>>::LEN
}

/// Leaves the columns' states in the first row.
///
/// # Safety
/// `x` is readable, with contiguous columns of at most [`most_rows`]. The pitch of `states` is at
/// least its columns.
#[inline(always)]
pub unsafe fn reduce<S: Isa, T: Element, F: Fold<T, N>, const N: usize>(
    simd: S,
    op: F,
    x: Block<T, N>,
    states: States<T>,
) {
    if const { is_tuned::<S>() } {
        let width = <T::Vector<S>>::LEN;
        let column = Column::<S, T, F>::new(simd, op, x.rows);
        let mut held = [[<T::Vector<S>>::splat(simd, T::zero()); 2]; MOST_LANES];
        // SAFETY: the caller's promise; only columns below `x.cols` are read.
        unsafe {
            let mut col = 0;
            if const { spans::<S, T, F, N>(4) } {
                col = reduce_close::<S, T, F, N, 4>(simd, op, x, states);
            }
            if const { spans::<S, T, F, N>(8) } && col == 0 {
                col = reduce_close::<S, T, F, N, 8>(simd, op, x, states);
            }
            while x.rows <= width && x.cols - col >= width {
                let mut alone = held;
                let mut first = x.at(0, col);
                for state in &mut alone[..width] {
                    *state = column.register(first, 0);
                    first = advanced(first, x.col_strides, 1);
                }
                states.store::<S, F, N>(col, fold::<S, T, F, N, MOST_LANES>(alone));
                col += width;
            }
            while col < x.cols {
                let mut first = x.at(0, col);
                for state in &mut held[..width.min(x.cols - col)] {
                    *state = column.all(first, x.rows);
                    first = advanced(first, x.col_strides, 1);
                }
                states.store::<S, F, N>(col, fold::<S, T, F, N, MOST_LANES>(held));
                col += width;
            }
        }
    }
}

/// Whether [`reduce_close`] pays at this span: where a load brings several columns, or for positions.
const fn spans<S: Isa, T: Element, F: Fold<T, N>, const N: usize>(span: usize) -> bool {
    let width = <T::Vector<S>>::LEN;
    span < width || (span == width && F::PLANES > 1)
}

/// Takes columns that are so short and so close that one load brings several, each spread over `SPAN`
/// lanes as if the first folds had been made. It says how many columns it took, which may be none.
///
/// # Safety
/// As for [`reduce`].
#[inline(always)]
unsafe fn reduce_close<S: Isa, T: Element, F: Fold<T, N>, const N: usize, const SPAN: usize>(
    simd: S,
    op: F,
    x: Block<T, N>,
    states: States<T>,
) -> usize {
    let width = <T::Vector<S>>::LEN;
    let are_close = SPAN == width || x.col_strides.iter().all(|&ld| ld as usize <= SPAN);
    if x.rows > SPAN || !are_close || x.cols < width {
        return 0;
    }
    let together = width / SPAN;
    let permutation = |source: &dyn Fn(usize) -> usize| -> [u32; MOST_LANES] {
        std::array::from_fn(|lane| source(lane % width) as u32)
    };
    // Where a column is shorter than its span, the last lane is never loaded and holds padding.
    let sources = x.col_strides.map(|ld| {
        permutation(&|lane| match lane / together {
            row if row < x.rows => lane % together * ld as usize + row,
            _ => width - 1,
        })
    });
    let in_order = permutation(&|col| col % together * SPAN + col / together);
    let in_order = <T::Vector<S>>::permutation(simd, &in_order);
    let (mut spreads, mut lanes) = ([in_order; N], [0; N]);
    for input in 0..N {
        spreads[input] = <T::Vector<S>>::permutation(simd, &sources[input]);
        for col in 0..together {
            lanes[input] |= ((1 << x.rows) - 1) << (col * x.col_strides[input] as usize);
        }
    }
    let zero = <T::Vector<S>>::splat(simd, T::zero());

    let (done, mut first) = (x.cols - x.cols % width, x.at(0, 0));
    for col in (0..done).step_by(width) {
        let mut loaded = [[zero; N]; SPAN];
        for inputs in &mut loaded {
            for (i, input) in inputs.iter_mut().enumerate() {
                // SAFETY: those lanes are the rows of `together` columns below `done`.
                *input = unsafe { load_padded(simd, first[i], Some(lanes[i]), op.padding()) };
                *input = input.permute(spreads[i]);
                prefetch_line(first[i]);
            }
            first = advanced(first, x.col_strides, together);
        }
        let mut held = [[zero; 2]; MOST_LANES];
        let [values, positions] = if const { F::PLANES > 1 } {
            // Joining positions costs more than transposing the columns first.
            for (row, &inputs) in into_rows::<S, _, N, SPAN>(loaded).iter().enumerate() {
                if row < x.rows {
                    held[0] = op.take(held[0], inputs, SimdBase::splat(simd, from_position(row)));
                }
            }
            held[0]
        } else {
            for (state, &inputs) in held.iter_mut().zip(&loaded) {
                *state = op.take(*state, inputs, zero);
            }
            fold::<S, T, F, N, SPAN>(held)
        };
        let state = [values.permute(in_order), positions.permute(in_order)];
        // SAFETY: the caller's promise.
        unsafe { states.store::<S, F, N>(col, state) };
    }
    done
}

/// The interleaving of [`fold`] with no joins, which leaves a row in each register.
#[inline(always)]
fn into_rows<S: Isa, V: Vector<S>, const N: usize, const COUNT: usize>(
    mut registers: [[V; N]; COUNT],
) -> [[V; N]; COUNT] {
    for _ in 0..COUNT.ilog2() {
        let before = registers;
        for i in 0..COUNT / 2 {
            for input in 0..N {
                let (low, high) = before[i][input].interleave(before[i + COUNT / 2][input]);
                (registers[2 * i][input], registers[2 * i + 1][input]) = (low, high);
            }
        }
    }
    registers
}

/// The hardware keeps up poorly with masked loads.
#[inline(always)]
fn prefetch_line<T>(address: *const T) {
    prefetch_ahead(address, LINE_BYTES / size_of::<T>());
}

/// What is the same for every column: each register's lanes and positions.
struct Column<S: Isa, T: Element, F> {
    op: F,
    lanes: [u32; REGISTERS],
    positions: [T::Vector<S>; REGISTERS],
}

impl<S: Isa, T: Element, F> Column<S, T, F> {
    const WIDTH: usize = <T::Vector<S>>::LEN;

    #[inline(always)]
    fn new(simd: S, op: F, rows: usize) -> Self {
        let mut column = Self {
            op,
            lanes: [0; REGISTERS],
            positions: [SimdBase::splat(simd, T::zero()); REGISTERS],
        };
        for register in 0..REGISTERS {
            let start = register * Self::WIDTH;
            column.lanes[register] = (1 << rows.saturating_sub(start).min(Self::WIDTH)) - 1;
            column.positions[register] = SimdBase::from_fn(simd, |i| from_position(start + i));
        }
        column
    }

    /// # Safety
    /// The columns at `first` are readable.
    #[inline(always)]
    unsafe fn register<const N: usize>(&self, first: [*mut T; N], at: usize) -> State<T::Vector<S>>
    where
        F: Fold<T, N>,
    {
        let simd = self.positions[0].token();
        let zero = SimdBase::splat(simd, T::zero());
        let mut inputs = [zero; N];
        for (input, first) in inputs.iter_mut().zip(first) {
            let from = first.wrapping_add(at * Self::WIDTH);
            prefetch_line(from);
            // SAFETY: those lanes are rows of the column.
            *input = unsafe { load_padded(simd, from, Some(self.lanes[at]), self.op.padding()) };
        }
        self.op.take([zero; 2], inputs, self.positions[at])
    }

    /// A column's registers, folded into one.
    ///
    /// # Safety
    /// As for [`register`](Self::register).
    #[inline(always)]
    unsafe fn all<const N: usize>(&self, first: [*mut T; N], rows: usize) -> State<T::Vector<S>>
    where
        F: Fold<T, N>,
    {
        // SAFETY: the caller's promise.
        unsafe {
            let (mut even, mut odd) = (self.register(first, 0), self.register(first, 1));
            if rows > 2 * Self::WIDTH {
                even = F::join(even, self.register(first, 2));
                odd = F::join(odd, self.register(first, 3));
            }
            F::join(even, odd)
        }
    }
}

/// Folds the first `COUNT` registers into one, or as many as that has lanes. The counts are spelled
/// out because a loop over them leaves the registers in memory.
#[inline(always)]
fn fold<S: Isa, T: Element, F: Fold<T, N>, const N: usize, const COUNT: usize>(
    mut held: [State<T::Vector<S>>; MOST_LANES],
) -> State<T::Vector<S>> {
    if const { COUNT > 8 } {
        halve::<S, _, F, N, 8>(&mut held);
    }
    if const { COUNT > 4 } {
        halve::<S, _, F, N, 4>(&mut held);
    }
    halve::<S, _, F, N, 2>(&mut held);
    halve::<S, _, F, N, 1>(&mut held);
    held[0]
}

#[inline(always)]
fn halve<S: Isa, V, F: Fold<V::Element, N>, const N: usize, const HALF: usize>(
    held: &mut [State<V>; MOST_LANES],
) where
    V: Vector<S, Element: Element>,
{
    if const { HALF < V::LEN } {
        for i in 0..HALF {
            let values = held[i][0].interleave(held[i + HALF][0]);
            let positions = held[i][1].interleave(held[i + HALF][1]);
            held[i] = F::join([values.0, positions.0], [values.1, positions.1]);
        }
    }
}
