//! The element types that operations compute in.

use std::fmt::{Debug, Display};

use bytemuck::Pod;
use num_traits::Float;

use crate::cuda::param::Param;

/// `f32` or `f64`. The trait is sealed.
pub trait Scalar:
    Float + Pod + Default + Debug + Display + Send + Sync + sealed::Sealed + Param
{
    /// `"f32"` or `"f64"`.
    #[doc(hidden)]
    const NAME: &'static str;

    #[doc(hidden)]
    const IS_F64: bool = size_of::<Self>() == 8;

    /// Chooses the value made for this type. It lets a generic function call code that was
    /// compiled once in the library, rather than again in every crate that uses it.
    #[doc(hidden)]
    fn pick<F: Family>(single: F::Of<f32>, double: F::Of<f64>) -> F::Of<Self>;
}

/// A type constructor over the scalar type, such as `fn(&[T]) -> T`, for [`Scalar::pick`].
pub trait Family {
    /// The type for `T`.
    type Of<T: Scalar>;
}

impl Scalar for f32 {
    const NAME: &'static str = "f32";

    #[inline(always)]
    fn pick<F: Family>(single: F::Of<f32>, _: F::Of<f64>) -> F::Of<f32> {
        single
    }
}

impl Scalar for f64 {
    const NAME: &'static str = "f64";

    #[inline(always)]
    fn pick<F: Family>(_: F::Of<f32>, double: F::Of<f64>) -> F::Of<f64> {
        double
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}
