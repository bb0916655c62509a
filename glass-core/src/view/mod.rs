//! Borrowed, checked descriptions of operands.
//!
//! Every view holds a raw pointer rather than a slice, since a slice across a strided view's gaps
//! would alias whatever lives in them. Its lifetime stands for the borrow that it was made from.
//!
//! Checked constructors, `block`, `get` and a batch's `slice` are always inlined. A view that is
//! returned through memory is written a word at a time and then copied with vector loads, which
//! defeats store forwarding. That stall takes longer than a small product.

pub mod batch;
mod extent;
pub mod layout;
pub mod list;
pub mod matrix;
mod overlap;
mod parts;
mod range;
pub mod raw;
pub mod slice;
pub mod vector;

/// The parts that each `Ref` and `Mut` pair has in common. `Mut` wraps `Ref`.
macro_rules! view_pair {
    ($shared:ident, $unique:ident, $raw:ident) => {
        impl<'a, T: Pod> $shared<'a, T> {
            #[doc(hidden)]
            #[inline]
            pub fn raw(&self) -> $raw<T> {
                self.raw
            }

            #[doc(hidden)]
            #[inline]
            pub fn access(&self) -> $crate::memory_space::Access<'a> {
                self.space.access($crate::mode::Mode::Read)
            }

            /// # Safety
            /// The elements are distinct and writable, and nothing else uses them during `'a`.
            #[inline]
            pub(crate) unsafe fn assume_unique(self) -> $unique<'a, T> {
                $unique(self, PhantomData)
            }
        }

        impl<'a, T: Pod> $unique<'a, T> {
            /// The same elements for all of the borrow. Their pointer may still be written through.
            #[inline]
            pub(crate) fn into_ref(self) -> $shared<'a, T> {
                self.0
            }

            /// As `access`, but valid for all of `'a`, so the view itself need not be kept.
            #[doc(hidden)]
            #[inline]
            pub fn into_access(self) -> $crate::memory_space::Access<'a> {
                self.0.space.access($crate::mode::Mode::Write)
            }
        }

        impl<T: Pod> $unique<'_, T> {
            /// The same view for a shorter time, so that a call does not use this one up.
            #[inline]
            pub fn reborrow(&mut self) -> $unique<'_, T> {
                $unique(self.0, PhantomData)
            }

            /// The same elements, to read.
            #[inline]
            pub fn as_ref(&self) -> $shared<'_, T> {
                self.0
            }

            #[doc(hidden)]
            #[inline]
            pub fn raw(&self) -> $raw<T> {
                self.0.raw
            }

            #[doc(hidden)]
            #[inline]
            pub fn access(&self) -> $crate::memory_space::Access<'_> {
                self.0.space.access($crate::mode::Mode::Write)
            }
        }
    };
}
use view_pair;
