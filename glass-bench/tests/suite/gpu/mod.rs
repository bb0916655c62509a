//! The suite on the tests' GPU, which may be a real one.

mod cases;
mod reports;
