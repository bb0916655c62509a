//! The Rust values that can be a kernel's operands, and the one description that they all become.

use std::marker::PhantomData;
use std::ptr;

use bytemuck::Pod;
use glass_core::backend::{Access, RawBatch, RawMat, RawVec, slice_mut_of, slice_of};
use glass_core::{
    Batch, BatchMut, BatchRef, MatMut, MatRef, Memory, MemoryMut, Scalar, VecMut, VecRef,
};

/// The operands of one run: a tuple of up to 32 [`Operand`]s, in the order of their declarations.
///
/// `Kinds` is always inferred. It only keeps the implementations apart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not the operands of a `Kernel<{T}>`",
    note = "operands are a tuple, and one alone is `(&mut x,)`",
    note = "each is a batch, a matrix, a vector, a buffer or a number, of `{T}`, `u32` or `u64`"
)]
pub trait Operands<'a, T, Kinds> {
    #[doc(hidden)]
    fn into_views(self) -> impl AsRef<[View<'a>]>;
}

/// A batch, a matrix, a vector, a buffer or a plain number. [The module](super#operands) says which
/// declaration takes which.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an operand of a `Kernel<{T}>`",
    note = "lend a `Batch` or a `Buffer` of `{T}`, `u32` or `u64` with `&` or `&mut`, or pass a view or a number"
)]
pub trait Operand<'a, T, Kind> {
    #[doc(hidden)]
    fn into_view(self) -> View<'a>;
}

/// What an operand's elements are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Real,
    U32,
    U64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// A plain number, by its bits.
    Value(u64),
    /// A negative `i32`, which no declaration takes.
    Negative,
    Matrix,
    Vector,
    Batch,
}

/// Any operand. Only this crate can make one, so its memory is always a checked view's, borrowed for `'a`.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    pub(super) form: Form,
    pub(super) element: Element,
    /// A matrix is stored as a batch of one, and a vector as a batch of 1x1 matrices. The strides count
    /// elements, and a negative one wraps.
    pub(super) batch: RawBatch<u8>,
    /// A plain number has none.
    pub(super) access: Option<Access<'a>>,
    pub(super) is_mutable: bool,
}

impl<'a> View<'a> {
    fn of_batch<E>(element: Element, batch: RawBatch<E>, access: Access<'a>) -> Self {
        let RawBatch { first, .. } = batch;
        let first = RawMat {
            ptr: first.ptr.cast(),
            rows: first.rows,
            cols: first.cols,
            row_stride: first.row_stride,
            col_stride: first.col_stride,
        };
        Self {
            form: Form::Batch,
            element,
            batch: RawBatch {
                first,
                counts: batch.counts,
                strides: batch.strides,
            },
            access: Some(access),
            is_mutable: access.is_write(),
        }
    }

    fn of_matrix<E>(element: Element, first: RawMat<E>, access: Access<'a>) -> Self {
        Self {
            form: Form::Matrix,
            ..Self::of_batch(element, evenly_spaced(first, 1, 0), access)
        }
    }

    fn of_vector<E>(element: Element, vector: RawVec<E>, access: Access<'a>) -> Self {
        let batch = evenly_spaced(scalar_at(vector.ptr), vector.len, vector.inc as usize);
        Self {
            form: Form::Vector,
            ..Self::of_batch(element, batch, access)
        }
    }

    fn of_value(element: Element, form: Form) -> Self {
        Self {
            form,
            element,
            batch: evenly_spaced(scalar_at(ptr::null_mut()), 1, 0),
            access: None,
            is_mutable: false,
        }
    }
}

fn scalar_at<E>(ptr: *mut E) -> RawMat<E> {
    RawMat {
        ptr,
        rows: 1,
        cols: 1,
        row_stride: 1,
        col_stride: 1,
    }
}

/// A batch of one dimension: its outer count is 1.
fn evenly_spaced<E>(first: RawMat<E>, count: usize, stride: usize) -> RawBatch<E> {
    RawBatch {
        first,
        counts: [1, count],
        strides: [0, stride],
    }
}

// The values of the `Kind` parameters. Blanket implementations that could overlap, such as for any `Scalar`
// and for any `Memory`, get different ones, and the compiler infers the one that applies.
pub struct Real;
pub struct Integer;
/// In these three, `Of` is the `Kind` of the element type.
pub struct ReadMemory<Of>(PhantomData<Of>);
pub struct WriteMemory<Of>(PhantomData<Of>);
pub struct Shaped<Of>(PhantomData<Of>);

/// `T`, `u32` or `u64`.
pub trait Number<T, Kind>: Pod {
    const ELEMENT: Element;
}

impl<T: Scalar> Number<T, Real> for T {
    const ELEMENT: Element = Element::Real;
}

impl<T> Number<T, Integer> for u32 {
    const ELEMENT: Element = Element::U32;
}

impl<T> Number<T, Integer> for u64 {
    const ELEMENT: Element = Element::U64;
}

impl<'a, T: Scalar> Operand<'a, T, Real> for T {
    #[inline]
    fn into_view(self) -> View<'a> {
        let bits = match T::IS_F64 {
            true => bytemuck::pod_read_unaligned(bytemuck::bytes_of(&self)),
            false => bytemuck::pod_read_unaligned::<u32>(bytemuck::bytes_of(&self)).into(),
        };
        View::of_value(Element::Real, Form::Value(bits))
    }
}

impl<'a, T> Operand<'a, T, Integer> for u32 {
    #[inline]
    fn into_view(self) -> View<'a> {
        View::of_value(Element::U32, Form::Value(self.into()))
    }
}

impl<'a, T> Operand<'a, T, Integer> for u64 {
    #[inline]
    fn into_view(self) -> View<'a> {
        View::of_value(Element::U64, Form::Value(self))
    }
}

/// `i32` is accepted because it is the type of a literal with no suffix.
impl<'a, T> Operand<'a, T, Integer> for i32 {
    #[inline]
    fn into_view(self) -> View<'a> {
        let form = u64::try_from(self).map_or(Form::Negative, Form::Value);
        View::of_value(Element::U32, form)
    }
}

/// A row is `Kind [more generics] Type: name => constructor(view, accessor);`. It implements `Operand` for
/// `Type` as `View::constructor(element, view.raw(), view.accessor())`, with `name` standing for `self`.
macro_rules! operands {
    ($($kind:ident [$($generics:tt)*] $type:ty: $it:ident => $view:ident($value:expr, $access:ident);)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a, T, K, E: Number<T, K>, $($generics)*> Operand<'a, T, $kind<K>> for $type {
            #[inline]
            fn into_view(self) -> View<'a> {
                let $it = self;
                let view = $value;
                View::$view(E::ELEMENT, view.raw(), view.$access())
            }
        }
    )+};
}

operands! {
    ReadMemory [M: Memory<'a, Element = E>] M: it => of_vector(slice_of(it), access);
    WriteMemory [M: MemoryMut<'a, Element = E>] M: it => of_vector(slice_mut_of(it), into_access);
    Shaped [] VecRef<'a, E>: it => of_vector(it, access);
    Shaped [] &'a VecRef<'_, E>: it => of_vector(it, access);
    Shaped [] VecMut<'a, E>: it => of_vector(it, into_access);
    Shaped [] &'a mut VecMut<'_, E>: it => of_vector(it.reborrow(), into_access);
    Shaped [] MatRef<'a, E>: it => of_matrix(it, access);
    Shaped [] &'a MatRef<'_, E>: it => of_matrix(it, access);
    Shaped [] MatMut<'a, E>: it => of_matrix(it, into_access);
    Shaped [] &'a mut MatMut<'_, E>: it => of_matrix(it.reborrow(), into_access);
    Shaped [] BatchRef<'a, E>: it => of_batch(it, access);
    Shaped [] &'a BatchRef<'_, E>: it => of_batch(it, access);
    Shaped [] BatchMut<'a, E>: it => of_batch(it, into_access);
    Shaped [] &'a mut BatchMut<'_, E>: it => of_batch(it.reborrow(), into_access);
    Shaped [] &'a Batch<E>: it => of_batch(it.view(), access);
    Shaped [] &'a mut Batch<E>: it => of_batch(it.view_mut(), into_access);
}

impl<'a, T> Operands<'a, T, ()> for () {
    fn into_views(self) -> impl AsRef<[View<'a>]> {
        []
    }
}

macro_rules! tuples {
    () => {};
    ($first:ident $first_kind:ident $($rest:ident $kind:ident)*) => {
        impl<'a, T, $first_kind, $first: Operand<'a, T, $first_kind>, $($kind, $rest: Operand<'a, T, $kind>),*>
            Operands<'a, T, ($first_kind, $($kind),*)> for ($first, $($rest),*)
        {
            #[inline]
            #[allow(non_snake_case, reason = "each binding is named after its type")]
            fn into_views(self) -> impl AsRef<[View<'a>]> {
                let ($first, $($rest),*) = self;
                [$first.into_view(), $($rest.into_view()),*]
            }
        }
        tuples!($($rest $kind)*);
    };
}
tuples!(
    A0 K0 A1 K1 A2 K2 A3 K3 A4 K4 A5 K5 A6 K6 A7 K7 A8 K8 A9 K9 A10 K10 A11 K11 A12 K12 A13 K13 A14 K14 A15 K15
    A16 K16 A17 K17 A18 K18 A19 K19 A20 K20 A21 K21 A22 K22 A23 K23 A24 K24 A25 K25 A26 K26 A27 K27 A28 K28
    A29 K29 A30 K30 A31 K31
);
