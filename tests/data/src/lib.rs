//! Random operands, and comparisons of results. `glass-testkit` re-exports all of it; it is a crate
//! of its own so that `glass-operations` can be built without the emulator.

mod bits;
mod random;

pub use bits::{TestScalar, assert_admitted, assert_same_bits};
pub use random::{Rng, Values};
