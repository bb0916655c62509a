//! The solvers.

mod edges;
pub mod lqr;
mod properties;
mod residuals;
mod statuses;
pub mod strides;
