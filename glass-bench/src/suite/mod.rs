//! What is measured: the cases, their data, the library's calls and the speed targets.

mod case;
mod columns;
mod gpu_case;
mod gpu_targets;
mod job;
mod ours;
mod select;
mod shared_job;
mod targets;

pub use case::{Case, Precision};
pub(crate) use case::{VECTOR_OPS, word_for};
pub(crate) use columns::{COLUMN_OPS, packed, reduce_columns};
#[doc(hidden)]
pub use gpu_case::{GpuCase, Twist};
pub(crate) use gpu_targets::LARGE_BYTES;
#[doc(hidden)]
pub use gpu_targets::{Against, GpuTarget, every_gpu_case, gpu_targets};
pub use job::{Element, Job, uniform};
pub use ours::Repeat;
pub(crate) use select::answers_to;
pub use select::select;
#[doc(hidden)]
pub use select::select_for_gpu;
pub(crate) use shared_job::SharedJob;
pub use targets::{Target, every_case, rivals, targets};
pub(crate) use targets::{cases_of, many_core_targets};
