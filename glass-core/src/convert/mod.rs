//! `TryFrom` conversions from other crates' arrays to our views, with no copy.

#[cfg(feature = "faer-0_24")]
mod faer;
#[cfg(feature = "nalgebra-0_35")]
mod nalgebra;
#[cfg(feature = "ndarray-0_17")]
mod ndarray;
mod strided;

/// Implements `TryFrom<Source>` for a view, given the source's pointer, shape and strides.
///
/// A source borrows its elements for `'a`, and does so uniquely where the view is mutable.
macro_rules! convert {
    ($([$($generics:tt)*] $source:ty => $view:ident: |$it:pat_param| $parts:expr;)+) => {$(
        impl<'a, T: $crate::Scalar, $($generics)*> TryFrom<$source> for $crate::$view<'a, T> {
            type Error = $crate::Error;

            fn try_from($it: $source) -> $crate::Result<Self> {
                // SAFETY: the pointer, shape and strides come from the source, which borrows those
                // elements for `'a`.
                unsafe { $crate::convert::strided::View::from_parts($parts) }
            }
        }
    )+};
}
use convert;
