//! The values that a kernel can take.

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

/// A value that a kernel can take. A `#[repr(C)]` struct needs only an empty `impl`.
pub trait Param: Copy {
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

// A GPU is refused on a host whose pointers are not 64 bits wide.
impl<T> Param for *const T {
    const TYPE: ParamType = ParamType::U64;
}

impl<T> Param for *mut T {
    const TYPE: ParamType = ParamType::U64;
}
