//! The elementwise engine.

use fearless_simd::prelude::*;
use glass_core::backend::Cpu;
use glass_core::backend::simd::{Element, Isa, Vector, Window, has_cheap_masked_stores};

use super::operands::Operands;
use super::registers::{
    PREFETCHED_BYTES, elements_to_boundary, load, prefetch_ahead, vectorized, with_span,
};
use super::shares::{Shares, THREADED_BYTES};

/// A call that touches this much is taken to outgrow the last cache. Prefetching and stores past
/// the cache slow shorter ones, and speed up longer ones (`scal`, `axpy` and `copy` of 2^22).
pub const UNCACHED_BYTES: usize = 24 << 20;

/// What an update does with one of its vectors.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    In,
    Out,
    InOut,
}

/// An operation on `N` vectors that treats each position alone. The last vector is an output.
pub trait Update<T: Element, const N: usize>: Copy + Sync {
    const ROLES: [Role; N];

    fn apply<S: Isa, V: Vector<S, Element = T>>(self, lanes: &mut [V; N]);

    /// Updates one thread's part of a call that touches `footprint` bytes.
    ///
    /// # Safety
    /// As for [`update`], with `len` contiguous elements at each address.
    #[inline(always)]
    unsafe fn on_contiguous(self, cpu: Cpu, vectors: [*mut T; N], len: usize, footprint: usize) {
        let prefetches = footprint >= UNCACHED_BYTES;
        // SAFETY: the caller's promise.
        vectorized!(cpu, simd => unsafe { contiguous(simd, self, vectors, len, prefetches) });
    }
}

/// # Safety
/// The vectors are readable; the outputs are writable, and alias nothing.
#[inline(always)]
pub unsafe fn update<T: Element, U: Update<T, N>, const N: usize>(
    cpu: Cpu,
    op: U,
    operands: Operands<T, N>,
) {
    // SAFETY: the caller's promise.
    unsafe {
        match operands.len < THREADED_BYTES / size_of::<[T; N]>() {
            true => on_this_thread(cpu, op, operands, 0),
            false => on_threads(cpu, op, &{ operands }),
        }
    }
}

/// # Safety
/// As for [`update`].
#[inline(never)]
unsafe fn on_threads<T: Element, U: Update<T, N>, const N: usize>(
    cpu: Cpu,
    op: U,
    &operands: &Operands<T, N>,
) {
    /// Shares are whole pages, so that threads rarely write to one cache line.
    const GRAIN: usize = 1024;

    let (bytes, grains) = (operands.bytes(), operands.len.div_ceil(GRAIN));
    Shares::new(cpu, bytes).for_each(grains, move |share| {
        let part = operands.part(share.start * GRAIN, share.len() * GRAIN);
        // SAFETY: the tasks have disjoint parts of the caller's vectors.
        unsafe { on_this_thread(cpu, op, part, bytes) }
    });
}

/// `footprint` is the bytes that all threads touch, or 0 if they are few.
///
/// # Safety
/// As for [`update`].
#[inline(always)]
unsafe fn on_this_thread<T: Element, U: Update<T, N>, const N: usize>(
    cpu: Cpu,
    op: U,
    operands: Operands<T, N>,
    footprint: usize,
) {
    // SAFETY: the caller's promise.
    unsafe {
        match operands.contiguous() {
            Some(vectors) => op.on_contiguous(cpu, vectors, operands.len, footprint),
            None => at_any_strides(cpu, op, &{ operands }, footprint),
        }
    }
}

/// # Safety
/// As for [`update`].
#[inline(never)]
unsafe fn at_any_strides<T: Element, U: Update<T, N>, const N: usize>(
    cpu: Cpu,
    op: U,
    &operands: &Operands<T, N>,
    footprint: usize,
) {
    // The order of the positions does not matter, so the last output is made to run forwards.
    let operands = match operands.vectors[N - 1].inc < 0 {
        true => operands.reversed(),
        false => operands,
    };
    // SAFETY: the caller's promise.
    unsafe {
        match operands.contiguous() {
            Some(vectors) => op.on_contiguous(cpu, vectors, operands.len, footprint),
            None => vectorized!(cpu, simd => strided(simd, op, operands)),
        }
    }
}

/// # Safety
/// As for [`update`], with `len` contiguous elements at each address.
#[inline(always)]
unsafe fn contiguous<S: Isa, T: Element, U: Update<T, N>, const N: usize>(
    simd: S,
    op: U,
    vectors: [*mut T; N],
    len: usize,
    prefetches: bool,
) {
    const UNROLL: usize = 4;
    let width = <T::Vector<S>>::LEN;
    let mut at = match len > UNROLL * width {
        true => elements_to_boundary::<S, T>(vectors[N - 1]),
        false => 0,
    };
    // SAFETY: every lane that is touched is one of the positions 0..len.
    unsafe {
        if at != 0 {
            registers::<S, T, U, N, 1>(simd, op, vectors, 0, Some((1 << at) - 1));
        }
        while prefetches && len - at >= UNROLL * width {
            for vector in vectors {
                prefetch_ahead(vector.wrapping_add(at), UNROLL * width);
            }
            registers::<S, T, U, N, UNROLL>(simd, op, vectors, at, None);
            at += UNROLL * width;
        }
        while len - at >= UNROLL * width {
            registers::<S, T, U, N, UNROLL>(simd, op, vectors, at, None);
            at += UNROLL * width;
        }
        for _ in 1..UNROLL {
            if len - at >= width {
                registers::<S, T, U, N, 1>(simd, op, vectors, at, None);
                at += width;
            }
        }
        if at != len {
            registers::<S, T, U, N, 1>(simd, op, vectors, at, Some((1 << (len - at)) - 1));
        }
    }
}

/// Updates `COUNT` registers' worth of positions from `at` on: all, or those in `lanes`.
///
/// # Safety
/// As for [`contiguous`], and those positions are below the length.
#[inline(always)]
unsafe fn registers<S: Isa, T: Element, U: Update<T, N>, const N: usize, const COUNT: usize>(
    simd: S,
    op: U,
    vectors: [*mut T; N],
    at: usize,
    lanes: Option<u32>,
) {
    let address = |i: usize, row| vectors[i].wrapping_add(at + row * <T::Vector<S>>::LEN);
    let mut rows = [[<T::Vector<S>>::splat(simd, T::zero()); N]; COUNT];
    for (row, registers) in rows.iter_mut().enumerate() {
        for (i, register) in registers.iter_mut().enumerate() {
            if U::ROLES[i] != Role::Out {
                // SAFETY: the caller's promise.
                *register = unsafe { load(simd, address(i, row), lanes) };
            }
        }
        op.apply(registers);
    }
    for (i, role) in U::ROLES.iter().enumerate() {
        for (row, registers) in rows.iter().enumerate() {
            let (to, register) = (address(i, row), registers[i]);
            // SAFETY: the caller's promise; only outputs are stored.
            unsafe {
                match (role, lanes) {
                    (Role::In, _) => {}
                    (_, None) => register.store(to),
                    (_, Some(bits)) => register.store_lanes(to, <T::Vector<S>>::lanes(simd, bits)),
                }
            }
        }
    }
}

/// # Safety
/// As for [`update`].
#[inline(always)]
unsafe fn strided<S: Isa, T: Element, U: Update<T, N>, const N: usize>(
    simd: S,
    op: U,
    operands: Operands<T, N>,
) {
    /// Fewer positions do not repay the making of windows.
    const FEWEST: usize = 16;

    let strides = operands.strides();
    let is_stored_whole = |i: usize| U::ROLES[i] == Role::In || strides[i].unsigned_abs() == 1;
    let stores_are_cheap = (0..N).all(is_stored_whole) || has_cheap_masked_stores(S::KIND);
    // SAFETY: the caller's promise. An output of several elements has no stride of 0.
    unsafe {
        with_span!(
            S,
            (operands.len >= FEWEST && stores_are_cheap).then_some(strides),
            SPAN => through(simd, op, operands.windows::<S, SPAN>(simd), operands.len),
            one_by_one(simd, op, operands)
        )
    }
}

/// # Safety
/// As for [`update`], with `len` positions in each window's vector, which are a register's worth or more.
#[inline(always)]
unsafe fn through<S: Isa, T: Element, U: Update<T, N>, const N: usize, const SPAN: usize>(
    simd: S,
    op: U,
    mut windows: [Window<S, T, SPAN>; N],
    len: usize,
) {
    let width = <T::Vector<S>>::LEN;
    let prefetches = SPAN > 1 && len >= PREFETCHED_BYTES / size_of::<T>();
    let (mut left, mut part) = (len, windows[N - 1].positions_to_boundary());
    // SAFETY: every position that is touched is below `len`.
    unsafe {
        // Once for the positions before the aligned windows, and once for those after them.
        while left > 0 {
            if part != 0 {
                update_windows(simd, op, &mut windows, Some([0, part]));
                left -= part;
            }
            while prefetches && left >= width {
                windows
                    .iter()
                    .for_each(|window| window.prefetch(window.well_ahead()));
                update_windows(simd, op, &mut windows, None);
                left -= width;
            }
            while left >= width {
                update_windows(simd, op, &mut windows, None);
                left -= width;
            }
            part = left;
        }
    }
}

/// Updates the windows, or a part of them, and slides them past it.
///
/// # Safety
/// As for [`through`], and those positions are below the length.
#[inline(always)]
unsafe fn update_windows<S: Isa, T: Element, U: Update<T, N>, const N: usize, const SPAN: usize>(
    simd: S,
    op: U,
    windows: &mut [Window<S, T, SPAN>; N],
    part: Option<[usize; 2]>,
) {
    let mut registers = [<T::Vector<S>>::splat(simd, T::zero()); N];
    for (i, register) in registers.iter_mut().enumerate() {
        if U::ROLES[i] != Role::Out {
            // SAFETY: the caller's promise.
            *register = unsafe { windows[i].load(part) };
        }
    }
    op.apply(&mut registers);
    for (i, &register) in registers.iter().enumerate() {
        if U::ROLES[i] != Role::In {
            // SAFETY: the caller's promise, and this vector is an output.
            unsafe { windows[i].store(part, register) };
        }
        windows[i].slide(part.map_or(<T::Vector<S>>::LEN, |[_, end]| end) as isize);
    }
}

/// One position at a time, in the first lane of a register.
///
/// # Safety
/// As for [`update`].
#[inline(always)]
unsafe fn one_by_one<S: Isa, T: Element, U: Update<T, N>, const N: usize>(
    simd: S,
    op: U,
    Operands { vectors, len }: Operands<T, N>,
) {
    for position in 0..len {
        let mut registers = [<T::Vector<S>>::splat(simd, T::zero()); N];
        for (i, register) in registers.iter_mut().enumerate() {
            if U::ROLES[i] != Role::Out {
                // SAFETY: the position is below the length.
                *register = SimdBase::splat(simd, unsafe { *vectors[i].at(position) });
            }
        }
        op.apply(&mut registers);
        for (i, register) in registers.iter().enumerate() {
            if U::ROLES[i] != Role::In {
                // SAFETY: as above, and this vector is an output.
                unsafe { *vectors[i].at(position) = register[0] };
            }
        }
    }
}
