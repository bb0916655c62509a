//! The things that an operand can be made from.

use bytemuck::Pod;

use crate::{Buffer, Slice, SliceMut};
use sealed::Key;

/// Contiguous memory to read: `&Buffer`, a [`Slice`], `&[T]`, `&Vec<T>`, `&[T; N]` or, with the
/// `cuda` feature, cudarc's `&CudaSlice`, `&CudaView` or `&CudaViewMut`. The trait is sealed.
///
/// Plain slices belong to the CPU device and are never copied. Each of these is a vector as it
/// stands: it converts into a [`VecRef`](crate::VecRef).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not contiguous memory",
    label = "expected `&Buffer` or a slice",
    note = "lend a `Buffer`, a `Vec` or a `CudaView` with `&`; for a `Batch`, pass `batch.buffer()`"
)]
pub trait Memory<'a>: Sized {
    /// The type of the elements.
    type Element: Pod;

    #[doc(hidden)]
    fn into_slice(self, key: Key) -> Slice<'a, Self::Element>;
}

/// Contiguous memory to write: the `&mut` forms of [`Memory`], or a [`SliceMut`]. The trait is
/// sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not writable contiguous memory",
    label = "expected `&mut Buffer` or a mutable slice",
    note = "lend a `Buffer`, a `Vec` or a `CudaViewMut` with `&mut`; for a `Batch`, pass `batch.buffer_mut()`"
)]
pub trait MemoryMut<'a>: Sized {
    /// The type of the elements.
    type Element: Pod;

    #[doc(hidden)]
    fn into_slice_mut(self, key: Key) -> SliceMut<'a, Self::Element>;
}

pub(crate) mod sealed {
    /// Other crates can neither name nor make one, so they cannot implement or call the methods.
    pub struct Key(pub(crate) ());
}

/// Any input memory as a [`Slice`].
#[inline]
pub fn slice_of<'a, M: Memory<'a>>(memory: M) -> Slice<'a, M::Element> {
    memory.into_slice(Key(()))
}

/// Any output memory as a [`SliceMut`].
#[inline]
pub fn slice_mut_of<'a, M: MemoryMut<'a>>(memory: M) -> SliceMut<'a, M::Element> {
    memory.into_slice_mut(Key(()))
}

/// Implements one of the two traits for each listed type, by the expression beside it.
macro_rules! memory {
    ($trait:ident::$method:ident -> $slice:ident; $([$($generics:tt)*] $type:ty: $it:ident => $body:expr;)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, T: Pod, $($generics)*> $trait<'a> for $type {
            type Element = T;

            #[inline]
            fn $method(self, _: Key) -> $slice<'a, T> {
                let $it = self;
                $body
            }
        }
    )+};
}

memory! {
    Memory::into_slice -> Slice;
    [] &'a [T]: it => Slice::from_host(it);
    [] &'a &[T]: it => Slice::from_host(it);
    [] &'a Vec<T>: it => Slice::from_host(it);
    [const N: usize] &'a [T; N]: it => Slice::from_host(it);
    [] &'a Buffer<T>: it => it.whole();
    [] &'a &Buffer<T>: it => it.whole();
    [] Slice<'a, T>: it => it;
    [] &'a Slice<'_, T>: it => *it;
    [] &'a SliceMut<'_, T>: it => it.as_ref();
}

memory! {
    MemoryMut::into_slice_mut -> SliceMut;
    [] &'a mut [T]: it => SliceMut::from_host(it);
    [] &'a mut &mut [T]: it => SliceMut::from_host(it);
    [] &'a mut Vec<T>: it => SliceMut::from_host(it);
    [const N: usize] &'a mut [T; N]: it => SliceMut::from_host(it);
    [] &'a mut Buffer<T>: it => it.whole_mut();
    [] &'a mut &mut Buffer<T>: it => it.whole_mut();
    [] SliceMut<'a, T>: it => it;
    [] &'a mut SliceMut<'_, T>: it => it.reborrow();
}
