//! The `glass-bench` command.

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    // SAFETY: no other thread has been started.
    unsafe { glass_peers::use_best_settings() };
    // Rust ignores SIGPIPE, which turns `report --list | head` into a panic.
    #[cfg(unix)]
    // SAFETY: it installs no handler, only the default action.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL)
    };
    match glass_bench::Cli::parse().run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
