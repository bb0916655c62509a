//! The solvers' part of a GPU's report.

pub mod case;
pub mod race;
mod systems;
pub mod text;
