//! The harness's own tests. None of them depends on how long anything takes.

mod commands;
mod damaged_reports;
mod emulated;
mod gpu;
mod peers;
mod reports;
mod selection;
mod stopwatch;

use glass_bench::suite::{Case, GpuCase, select, select_for_gpu};
use glass_testkit::empty_folder as folder;

fn cases(filter: &str) -> Vec<Case> {
    select(&[filter.to_owned()]).unwrap()
}

fn gpu_cases(filter: &str) -> Vec<GpuCase> {
    select_for_gpu(&[filter.to_owned()]).unwrap()
}
