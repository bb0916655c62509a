//! Paths that are found when a test runs, since its binary may have left the checkout.

use std::path::PathBuf;
use std::{env, fs};

/// The folder above the test binary's: `target/debug`, or the root of an archive.
pub fn build_folder() -> PathBuf {
    let binary = env::current_exe().unwrap();
    binary.ancestors().nth(2).unwrap().to_owned()
}

/// An empty folder of the test's own.
pub fn empty_folder(name: &str) -> PathBuf {
    let path = build_folder().join("tmp").join(name);
    if path.exists() {
        fs::remove_dir_all(&path).unwrap();
    }
    fs::create_dir_all(&path).unwrap();
    path
}
