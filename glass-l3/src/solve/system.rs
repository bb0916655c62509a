//! A checked batch of linear systems, as the back ends receive it.

use glass_core::backend::{Access, RawBatch};

/// The part of a matrix that [`trsm_batched`](crate::trsm_batched) reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Triangle {
    /// The diagonal and what is below it.
    Lower,
    /// The diagonal and what is above it.
    Upper,
    /// What is below the diagonal, which is taken to be ones.
    UnitLower,
    /// What is above the diagonal, which is taken to be ones.
    UnitUpper,
}

impl Triangle {
    #[inline(always)]
    pub(crate) fn is_lower(self) -> bool {
        matches!(self, Self::Lower | Self::UnitLower)
    }

    #[inline(always)]
    pub(crate) fn is_unit(self) -> bool {
        matches!(self, Self::UnitLower | Self::UnitUpper)
    }
}

/// Which call a [`System`] came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Potrf,
    Potrs,
    Posv,
    Trsm(Triangle),
    Getrf,
    Getrs,
    GetrsTransposed,
    Gesv,
    Inv,
}

impl Kind {
    /// Whether the call factors `a`, and so has statuses.
    #[inline(always)]
    pub fn factors(self) -> bool {
        self.writes_a() || self == Self::Inv
    }

    #[inline(always)]
    pub fn is_cholesky(self) -> bool {
        matches!(self, Self::Potrf | Self::Potrs | Self::Posv)
    }

    #[inline(always)]
    pub fn writes_a(self) -> bool {
        matches!(self, Self::Potrf | Self::Posv | Self::Getrf | Self::Gesv)
    }

    /// Whether the pivots are the caller's, and so may be shared or out of range.
    #[inline(always)]
    pub fn reads_pivots(self) -> bool {
        matches!(self, Self::Getrs | Self::GetrsTransposed)
    }

    /// The public function's name.
    #[inline(always)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Potrf => "potrf_batched",
            Self::Potrs => "potrs_batched",
            Self::Posv => "posv_batched",
            Self::Trsm(_) => "trsm_batched",
            Self::Getrf => "getrf_batched",
            Self::Getrs => "getrs_batched",
            Self::GetrsTransposed => "getrs_transposed_batched",
            Self::Gesv => "gesv_batched",
            Self::Inv => "inv_batched",
        }
    }
}

/// At least one system. `a` is square, `b` has as many rows, and both have the same counts.
///
/// The matrices may have no rows, and `b` no columns, but only if there are statuses to write.
/// What the call writes overlaps nothing else.
#[derive(Clone, Copy, Debug)]
pub(crate) struct System<'a, T> {
    pub kind: Kind,
    /// Written by `Potrf`, `Posv`, `Getrf` and `Gesv`.
    pub a: RawBatch<T>,
    /// It has no columns in `Potrf` and `Getrf`, and is the output of `Inv`.
    pub b: RawBatch<T>,
    /// Null if the call has none. Member `(o, i)` has `n` of them, from
    /// `o * pivot_strides[0] + i * pivot_strides[1]` on.
    pub pivots: *mut u32,
    /// `[counts[1] * n, n]`, except that a solve with a shared factor may share its pivots too.
    pub pivot_strides: [usize; 2],
    /// Null if the call has none. Member `(o, i)` has the one at `o * counts[1] + i`.
    pub info: *mut u32,
    /// Of `a`, `b`, `pivots` and `info`. One that the call lacks repeats that of `a`.
    pub accesses: [Access<'a>; 4],
}

// SAFETY: the threads of a call write members of their own, and none of them uses the accesses.
unsafe impl<T: Sync> Sync for System<'_, T> {}
