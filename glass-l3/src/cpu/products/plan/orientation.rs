//! How the caller's run becomes the one that the kernels see. No such change affects a bit of the result.

use glass_core::Scalar;

use super::Planner;
use crate::cpu::products::inspect::SpecialPath;
use crate::cpu::products::run::Run;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orientation {
    pub merge: Merge,
    pub is_transposed: bool,
}

/// Members that share an input make wider products, which use it more for each time that they load it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Merge {
    No,
    /// One product `A * [B1 B2 ...]`, if all the columns are evenly spaced.
    Columns,
    /// One product `[A1; A2; ...] * B`, likewise.
    Rows,
    /// Otherwise, a product for each column of a member, which takes that column of them all.
    ExchangedColumns,
    /// The same for each row.
    ExchangedRows,
}

impl Merge {
    /// Into one product, if that can be.
    #[inline(always)]
    pub fn whole<T: Scalar>(run: &Run<T>) -> Self {
        match run.count {
            1 => Self::No,
            _ if run.a.step == 0 && run.has_even_columns() => Self::Columns,
            _ if run.b.step == 0 && run.t().has_even_columns() => Self::Rows,
            _ => Self::No,
        }
    }

    pub fn is_exchange(self) -> bool {
        matches!(self, Self::ExchangedColumns | Self::ExchangedRows)
    }

    fn is_of_rows(self) -> bool {
        matches!(self, Self::Rows | Self::ExchangedRows)
    }

    #[inline(always)]
    pub fn apply<T: Scalar>(self, run: &mut Run<T>) {
        match self {
            Self::No => {}
            Self::Columns => run.merge_columns(),
            _ => self.apply_rarer(run),
        }
    }

    #[inline(never)]
    fn apply_rarer<T: Scalar>(self, run: &mut Run<T>) {
        let mut wide = if self.is_of_rows() { run.t() } else { *run };
        match self.is_exchange() {
            true => wide.exchange_columns(),
            false => wide.merge_columns(),
        }
        *run = if self.is_of_rows() { wide.t() } else { wide };
    }
}

impl Orientation {
    #[inline(always)]
    pub fn apply<T: Scalar>(self, run: &mut Run<T>) {
        self.merge.apply(run);
        run.orient(self.is_transposed);
    }

    /// Whether the kernels' `m` depends on the number of members.
    pub fn merges_rows(self) -> bool {
        self.merge != Merge::No && self.merge.is_of_rows() != self.is_transposed
    }
}

impl<T: Scalar> Planner<T> {
    pub(super) fn merge(&self, run: &Run<T>) -> Merge {
        if !run.has_terms() || !self.allows(SpecialPath::Merging) {
            return Merge::No;
        }
        match Merge::whole(run) {
            Merge::No if self.suits_exchange(run) => Merge::ExchangedColumns,
            Merge::No if self.suits_exchange(&run.t()) => Merge::ExchangedRows,
            merge => merge,
        }
    }

    /// Whether narrow members share a large A, or have interleaved Cs that the exchange makes row-major.
    fn suits_exchange(&self, run: &Run<T>) -> bool {
        let (tuning, Run { m, n, k, count, .. }) = (self.tuning, *run);
        let has_large_a = m * k >= tuning.exchange_from_bytes / size_of::<T>()
            && n < tuning.exchange_below_cols
            && count >= 2 * n
            && (run.c.row_stride == 1 || k >= tuning.exchange_from_depth);
        let has_interleaved_c = run.c.step == size_of::<T>() && count >= 3;
        run.a.step == 0
            && self.allows(SpecialPath::Exchanging)
            && (has_large_a || has_interleaved_c)
    }
}
