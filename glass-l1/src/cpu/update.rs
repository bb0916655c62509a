//! The elementwise engine.

use fearless_simd::prelude::*;
use glass_core::backend::Cpu;
use glass_core::backend::simd::{Element, Isa, Vector};

use super::operands::Operands;
use super::registers::{elements_to_boundary, load, prefetch_ahead, vectorized};
use super::shares::{THREADED_BYTES, for_each_share, tasks};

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
    for_each_share(cpu, tasks(cpu, bytes), grains, bytes, move |share| {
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

/// One position at a time, in the first lane of a register.
///
/// # Safety
/// As for [`update`].
#[inline(always)]
unsafe fn strided<S: Isa, T: Element, U: Update<T, N>, const N: usize>(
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
