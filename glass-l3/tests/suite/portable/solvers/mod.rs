//! The solvers.

mod edges;
pub mod lqr;
mod machine;
pub mod mistakes;
mod properties;
mod residuals;
mod statuses;
mod strides;
