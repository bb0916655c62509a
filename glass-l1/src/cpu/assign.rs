//! Copying, which needs no arithmetic and so has faster ways than the other updates.

use glass_core::backend::simd::{Element, Isa, Vector};
use glass_core::backend::{Cpu, non_temporal};

use super::update::{Role, UNCACHED_BYTES, Update};

#[derive(Clone, Copy)]
pub struct Assign;

impl<T: Element> Update<T, 2> for Assign {
    const ROLES: [Role; 2] = [Role::In, Role::Out];

    #[inline(always)]
    fn apply<S: Isa, V: Vector<S, Element = T>>(self, [from, to]: &mut [V; 2]) {
        *to = *from;
    }

    #[inline(always)]
    unsafe fn on_contiguous(self, _: Cpu, [from, to]: [*mut T; 2], len: usize, footprint: usize) {
        // SAFETY: the caller vouches for `len` elements of each, and `to` aliases nothing.
        unsafe {
            if footprint < UNCACHED_BYTES {
                return to.copy_from_nonoverlapping(from, len);
            }
            non_temporal::copy(from.cast(), to.cast(), len * size_of::<T>());
            non_temporal::fence();
        }
    }
}
