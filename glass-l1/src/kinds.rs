//! The choices by which one engine serves several reductions.

/// Which end of the order a reduction looks for.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Least,
    Greatest,
}

/// What to find for each column of one matrix, where that is an element.
#[derive(Clone, Copy, PartialEq)]
pub enum Summary {
    Sum,
    Asum,
    Nrm2,
    Extremum(End),
}
