//! Holds the tests that need both level crates, or every optional feature.
