//! The CPU back end.

mod caches;
pub(crate) mod entries;
pub(crate) mod products;
pub(crate) mod solve;
