//! Where a view's memory lives, and what an operation is about to do to it.

use std::fmt;

use crate::cuda::order::Residence;

/// `None` is the host's memory.
#[derive(Clone, Copy)]
pub(crate) struct Home<'a>(pub Option<&'a dyn Residence>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mode {
    Read,
    /// Reads too, so it stands in for `Read`.
    Write,
}

/// An operand's memory, and whether the operation writes it.
#[derive(Clone, Copy, Debug)]
pub struct Access<'a> {
    pub(crate) home: Home<'a>,
    pub(crate) mode: Mode,
}

impl<'a> Home<'a> {
    pub const HOST: Self = Self(None);

    #[inline]
    pub fn access(self, mode: Mode) -> Access<'a> {
        Access { home: self, mode }
    }
}

impl fmt::Debug for Home<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            None => f.write_str("cpu"),
            Some(residence) => write!(f, "cuda:{}", residence.owner().ordinal),
        }
    }
}
