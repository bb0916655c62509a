//! The harness's own tests. None of them depends on how long anything takes.

mod commands;
mod damaged_reports;
mod emulated_tiling;
mod emulated_timing;
mod emulated_tune;
mod gpu_cases;
mod gpu_check;
mod gpu_reports;
mod gpu_selection;
mod header;
mod ladder;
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
