//! One product.

mod edges;
pub mod paths;
mod properties;
