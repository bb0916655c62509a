//! What the first word of a tuning table's line means.

/// The kinds of call that are tuned apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// One product of any size.
    Gemm,
    /// A strided batch in which each product has its own A.
    Strided,
    /// A strided batch with one A.
    Shared,
    /// A batch reached through tables of pointers.
    List,
}

impl Operation {
    /// Every operation.
    pub const ALL: [Self; 4] = [Self::Gemm, Self::Strided, Self::Shared, Self::List];

    /// The word for it in a table, which must be one that the table's format allows.
    #[inline]
    pub fn word(self) -> &'static str {
        match self {
            Self::Gemm => "gemm",
            Self::Strided => "strided",
            Self::Shared => "shared",
            Self::List => "list",
        }
    }
}
