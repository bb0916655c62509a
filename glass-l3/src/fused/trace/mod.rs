//! The first stage: the types that a user's closure computes with, which record a program.

mod array;
mod builder;
mod int;
mod jacobian;
mod loops;
mod mask;
mod mat;
mod memory;
mod operators;
mod state;
mod tracer;

pub(super) use array::{Array, describe};
pub use builder::MOST_OPERATIONS;
pub(super) use builder::{TraceError, Zeros, mistake};
pub use int::{Int, IntoInt};
pub(super) use jacobian::Partials;
pub use mask::Mask;
pub use mat::{IntoMat, Mat};
pub use memory::{Reader, Writer};
pub use state::State;

pub use tracer::Tracer;
