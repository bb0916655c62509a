//! What an operation does to an operand.

/// A whole word, as copying a struct just after a one-byte store into it stalls the CPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(usize)]
pub(crate) enum Mode {
    Read,
    /// Reads too, so it stands in for `Read`.
    Write,
}
