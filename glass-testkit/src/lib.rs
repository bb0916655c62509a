//! What the test suites of the GLASS-rs crates share.
