//! Batched factorisations and solves: a file for each call, and the checked problem that all become.

pub(crate) mod system;

mod call;
mod first_failure;
mod gesv;
mod getrf;
mod getrs;
mod inv;
mod posv;
mod potrf;
mod potrs;
mod trsm;

pub use first_failure::first_failure;
pub use gesv::gesv_batched;
pub use getrf::getrf_batched;
pub use getrs::{getrs_batched, getrs_transposed_batched};
pub use inv::inv_batched;
pub use posv::posv_batched;
pub use potrf::potrf_batched;
pub use potrs::potrs_batched;
pub use system::Triangle;
pub use trsm::trsm_batched;
