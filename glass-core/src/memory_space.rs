//! Where a view's memory lives, and how an operation uses it.

use std::fmt;

use crate::cuda::order::DeviceResource;
use crate::mode::Mode;

/// The host's memory (`None`), or the GPU resource that holds a view's elements and orders their
/// uses.
#[derive(Clone, Copy)]
pub(crate) struct MemorySpace<'a>(pub Option<&'a dyn DeviceResource>);

/// An operand's memory, and whether the operation writes it.
#[derive(Clone, Copy, Debug)]
pub struct Access<'a> {
    pub(crate) space: MemorySpace<'a>,
    pub(crate) mode: Mode,
}

impl Access<'_> {
    /// A placeholder, for the unused entries of a fixed-size array.
    pub const NONE: Self = Self {
        space: MemorySpace::HOST,
        mode: Mode::Read,
    };

    /// Whether the operation may write the memory.
    #[inline]
    pub fn is_write(self) -> bool {
        self.mode == Mode::Write
    }

    /// Whether the memory is the host's.
    #[inline]
    pub fn is_host(self) -> bool {
        self.space.0.is_none()
    }
}

impl<'a> MemorySpace<'a> {
    pub const HOST: Self = Self(None);

    #[inline]
    pub fn access(self, mode: Mode) -> Access<'a> {
        Access { space: self, mode }
    }
}

impl fmt::Debug for MemorySpace<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            None => f.write_str("cpu"),
            Some(resource) => write!(f, "cuda:{}", resource.context_id().ordinal),
        }
    }
}
