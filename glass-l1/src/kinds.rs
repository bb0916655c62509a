//! Selectors that let several reductions share one implementation.

/// Which end of the order a reduction looks for.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Least,
    Greatest,
}

/// A reduction of a column whose result has the element type, unlike a position.
#[derive(Clone, Copy, PartialEq)]
pub enum Summary {
    Sum,
    Asum,
    Nrm2,
    Extremum(End),
}
