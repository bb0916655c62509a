//! The values that a kernel can take.

use bytemuck::NoUninit;

/// A parameter as PTX declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamType {
    /// `.u32`, which stands for `int` too.
    U32,
    /// `.u64`, which stands for `long long` and pointers too.
    U64,
    /// `.f32`.
    F32,
    /// `.f64`.
    F64,
    /// A struct: `.align A .b8 name[N]`.
    Bytes {
        /// `N`.
        size: usize,
        /// `A`.
        align: usize,
    },
}

impl ParamType {
    pub(super) fn size(self) -> usize {
        match self {
            Self::U32 | Self::F32 => 4,
            Self::U64 | Self::F64 => 8,
            Self::Bytes { size, .. } => size,
        }
    }
}

/// A number or a struct that a kernel can take. A graph copies and compares its launches' arguments
/// as bytes, so each byte must have a value. [`param_struct!`](crate::param_struct) declares one.
pub trait Param: NoUninit {
    /// How PTX declares it.
    const TYPE: ParamType = ParamType::Bytes {
        size: size_of::<Self>(),
        align: align_of::<Self>(),
    };
}

macro_rules! params {
    ($($type:ty => $declared:ident),+) => {$(
        impl Param for $type {
            const TYPE: ParamType = ParamType::$declared;
        }
    )+};
}
params!(u32 => U32, i32 => U32, u64 => U64, i64 => U64, f32 => F32, f64 => F64);

/// Declares a `#[repr(C)]` struct that is a [`Param`]. Its fields are numbers, arrays and other such
/// structs, and an address is a `u64`. It does what `#[derive(Pod)]` would, without adding a
/// procedural macro to every program's build.
///
/// ```
/// glass_core::param_struct! {
///     struct Vector { address: u64, len: u32, padding: u32 }
/// }
/// ```
///
/// Padding that is not a field is refused:
///
/// ```compile_fail,E0080
/// glass_core::param_struct! {
///     struct Vector { address: u64, len: u32 }
/// }
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! param_struct {
    ($(#[$attribute:meta])* $visibility:vis struct $name:ident {
        $($(#[$doc:meta])* $field_visibility:vis $field:ident: $type:ty),+ $(,)?
    }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy)]
        #[repr(C)]
        $visibility struct $name {
            $($(#[$doc])* $field_visibility $field: $type,)+
        }

        const _: () = {
            use $crate::backend::bytemuck::{Pod, Zeroable};

            const fn size_of_pod<T: Pod>() -> usize {
                size_of::<T>()
            }
            assert!(size_of::<$name>() == 0 $(+ size_of_pod::<$type>())+, "the struct has padding");

            // SAFETY: it is `repr(C)`, and the assertion shows that `Pod` fields fill it.
            unsafe impl Pod for $name {}
            // SAFETY: as for `Pod`.
            unsafe impl Zeroable for $name {}
            impl $crate::backend::Param for $name {}
        };
    };
}

/// A [`Param`] or a pointer, neither of which has an uninitialised byte. Other crates cannot name
/// this trait, and so cannot implement it.
pub trait Arg: Copy {
    const DECLARED: ParamType;
}

impl<P: Param> Arg for P {
    const DECLARED: ParamType = P::TYPE;
}

// A GPU is refused on a host whose pointers are not 64 bits wide.
impl<T> Arg for *const T {
    const DECLARED: ParamType = ParamType::U64;
}

impl<T> Arg for *mut T {
    const DECLARED: ParamType = ParamType::U64;
}
