//! What is measured: the cases, their data, the library's calls and the speed targets.

mod case;
mod job;
mod ours;
mod select;
mod targets;

pub use case::{Case, Precision};
pub use job::{Element, Job, uniform};
pub use ours::Repeat;
pub use select::select;
pub use targets::{Target, every_case, rivals, targets};
