//! One table of the library's operations, for the tests and benchmarks that must cover them all.
//!
//! Each row of `table.rs` is an [`Operation`]: its operands' names and shapes, the call, its oracle
//! and its cost. Every row takes its arguments from one struct, [`Operands`], so a test is a loop
//! over [`all`]. The decompositions are fused kernels, and are tested with those.

mod arrangement;
mod contents;
mod operands;
mod operation;
mod oracle;
mod stored;
mod table;

pub use arrangement::{Arrangement, Counts};
pub use contents::Contents;
pub use operands::{Arguments, IndexedProducts, Operands, Returned};
pub use operation::{Dimension, Family, Operation, Parameter, Shape, Sizes, Slot};
pub use stored::Stored;
pub use table::{all, named};
