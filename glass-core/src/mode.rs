//! What an operation does to an operand.

/// Whether an operand is read or written. It is a whole word, because copying a struct just after a
/// one-byte store into it defeats store forwarding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(usize)]
pub(crate) enum Mode {
    Read,
    /// Implies `Read`.
    Write,
}
