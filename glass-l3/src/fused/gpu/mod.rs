//! The GPU's back end: PTX for the driver to compile, with 1 to 32 lanes for each problem.
//!
//! | Module | Stage |
//! |---|---|
//! | [`layout`] | says what a variant may assume of each operand |
//! | [`lower`], [`gather`], [`memory`] | distribute each statement over the lanes, giving [`machine`] instructions |
//! | [`resources`] | places shared memory, and estimates registers and time |
//! | [`print`], [`print_access`], [`templates`] | write the PTX |
//! | [`variants`] | chooses the lanes for a batch, and keeps what has been compiled |

mod gather;
mod layout;
mod lower;
mod machine;
mod memory;
mod print;
mod print_access;
mod resources;
mod templates;
mod variants;

pub use variants::{Forced, LaunchConfig, MOST_VARIANTS, Run, Variants};
