//! Tuning tables: which kernel a GPU runs for which product. No choice changes a result's bits.
//!
//! A table is text, described at [`Device::load_tuning`](crate::Device::load_tuning). This module
//! knows only that format. Whoever launches a kernel decides which lines apply to a call.

mod device;
mod file;
mod shared;
mod table;
mod text;

pub(crate) use shared::Tuning;
pub use table::{Choice, Problem, Table};
