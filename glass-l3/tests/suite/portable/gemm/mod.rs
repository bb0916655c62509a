//! One product.

mod edges;
pub mod paths;
mod plans;
mod properties;
