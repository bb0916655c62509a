//! The stores of the kernels that keep A in registers.

use fearless_simd::prelude::*;
use glass_core::backend::simd::{Element, Isa, Kind, Vector};

use crate::cpu::products::lanes::{Lanes, times_in};
use crate::cpu::products::mode::{GENERAL, PLAIN};
use crate::cpu::products::run::Run;
use crate::cpu::products::update::scaled_sum;

/// Stores vectors that hold whole columns of C, without masks where it can.
pub struct Output<S: Isa, T: Element, const MODE: usize> {
    simd: S,
    alpha: T,
    beta: T,
    /// A full-width store is allowed when at least this many columns are left. Its spare lanes land on later
    /// columns of the same matrix, which are overwritten afterwards.
    whole_from: usize,
    /// Below this address a full-width store may run past this matrix of C into the following ones. That is
    /// sound because this call owns them and overwrites them afterwards.
    followed_until: usize,
    is_followed: bool,
    /// The general mode stores each vector a step late. A masked load waits for any store in flight
    /// within a vector of it, so it must come before the store of the columns just above it.
    pending: Option<Store<S, T>>,
    member: *mut T,
}

struct Store<S: Isa, T: Element> {
    values: T::Vector<S>,
    c: *mut T,
    lanes: Lanes<S, T>,
    is_whole: bool,
}

impl<S: Isa, T: Element> Store<S, T> {
    /// # Safety
    /// The lanes at `c` are writable, and so are the others if `is_whole`.
    #[inline(always)]
    unsafe fn write(self) {
        // SAFETY: the caller's promise.
        unsafe {
            match self.is_whole {
                true => self.values.store(self.c),
                false => self.values.store_lanes(self.c, self.lanes),
            }
        }
    }
}

impl<S: Isa, T: Element, const MODE: usize> Output<S, T, MODE> {
    /// Only AVX-512 has masked stores that are cheap on every CPU.
    const IS_MASKED: bool = matches!(S::KIND, Kind::Avx512);

    /// For vectors of `columns` columns.
    #[inline(always)]
    pub fn new(simd: S, run: &Run<T>, columns: usize) -> Self {
        let (lanes, size) = (T::Vector::<S>::LEN, size_of::<T>());
        let spills = run.m < lanes && !run.listed && run.c.step == run.m * run.n * size;
        let last = run.c.advanced(run.count.wrapping_sub(1)).at.addr();
        Self {
            simd,
            alpha: run.alpha,
            beta: run.beta,
            whole_from: match MODE {
                _ if Self::IS_MASKED => columns,
                GENERAL if columns * run.m != lanes => usize::MAX,
                _ => times_in(lanes - 1, run.m) + 1,
            },
            followed_until: usize::from(spills) * last.saturating_sub(lanes * size),
            is_followed: false,
            pending: None,
            member: std::ptr::null_mut(),
        }
    }

    /// Whether [`store_early`](Self::store_early) may be used with `left` columns to go.
    #[inline(always)]
    pub fn is_early(&self, left: usize, columns_before: usize) -> bool {
        MODE != GENERAL && left >= self.whole_from() + columns_before
    }

    /// Begins a matrix of C, which in a list may be the last one again.
    #[inline(always)]
    pub fn begin(&mut self, c: *mut T) {
        if MODE == GENERAL && std::mem::replace(&mut self.member, c) == c {
            self.finish();
        }
        self.is_followed = !Self::IS_MASKED && MODE != GENERAL && c.addr() <= self.followed_until;
    }

    #[inline(always)]
    fn whole_from(&self) -> usize {
        if self.is_followed { 1 } else { self.whole_from }
    }

    /// Completes the stores so far.
    #[inline(always)]
    pub fn finish(&mut self) {
        if let Some(store) = self.pending.take() {
            // SAFETY: the caller of `store` vouched for it.
            unsafe { store.write() };
        }
    }

    /// # Safety
    /// `lanes` at `c` are a full vector's columns of C, for which `is_early` holds.
    #[inline(always)]
    pub unsafe fn store_early(&self, sums: T::Vector<S>, c: *mut T, lanes: Lanes<S, T>) {
        let (values, is_whole) = (self.scaled(sums), !Self::IS_MASKED);
        // SAFETY: the caller's promise, and from `whole_from` columns a vector of C is yet to be computed.
        unsafe {
            Store::<S, T> {
                values,
                c,
                lanes,
                is_whole,
            }
            .write()
        }
    }

    /// # Safety
    /// `lanes` at `c` are the first of the `left` columns that end a matrix of C.
    #[inline(always)]
    pub unsafe fn store(&mut self, sums: T::Vector<S>, c: *mut T, lanes: Lanes<S, T>, left: usize) {
        let values = if MODE == GENERAL && self.beta != T::zero() {
            // SAFETY: the caller's promise.
            let old = unsafe { Vector::load_lanes(self.simd, c, lanes) };
            scaled_sum(sums, self.alpha, self.beta, old)
        } else {
            self.scaled(sums)
        };
        let is_whole = !Self::IS_MASKED && left >= self.whole_from();
        let store = Store {
            values,
            c,
            lanes,
            is_whole,
        };
        if MODE == GENERAL {
            self.finish();
            self.pending = Some(store);
        } else {
            // SAFETY: the caller's promise, and from `whole_from` columns a vector of C is yet to be computed.
            unsafe { store.write() };
        }
    }

    #[inline(always)]
    fn scaled(&self, sums: T::Vector<S>) -> T::Vector<S> {
        match MODE {
            PLAIN => sums,
            _ => sums * self.alpha,
        }
    }
}
