//! Tests that span the crates.

mod mutation;
