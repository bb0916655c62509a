//! The `glass-bench` command.

use std::process::ExitCode;

use anyhow::Result;

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

#[cfg(feature = "suite")]
fn run() -> Result<ExitCode> {
    use clap::Parser;

    // SAFETY: no other thread has been started.
    unsafe { glass_peers::use_best_settings() };
    // Rust ignores SIGPIPE, which turns `report --list | head` into a panic.
    #[cfg(unix)]
    // SAFETY: it installs no handler, only the default action.
    unsafe {
        libc::signal(libc::SIGPIPE, libc::SIG_DFL)
    };
    glass_bench::Cli::parse().run().map(|()| ExitCode::SUCCESS)
}

/// The peers, the plots and the emulator would double the build of a newcomer's first command, which
/// uses none of them. So with any argument, this hands over to the same program built with them.
#[cfg(not(feature = "suite"))]
fn run() -> Result<ExitCode> {
    use std::env;
    use std::process::Command;

    use anyhow::Context;

    if env::args_os().len() <= 1 {
        let bench = glass_bench::Bench::on(glass_core::Device::best()?)?;
        return glass_bench::tour::run(&bench).map(|()| ExitCode::SUCCESS);
    }
    if cfg!(windows) {
        // Cargo is about to replace this file, which Windows lets it do only once it is renamed.
        let own = env::current_exe()?;
        std::fs::rename(&own, own.with_extension("old"))?;
    }
    let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let status = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .args(["run", "--features", "suite", "--manifest-path", manifest])
        .args((!cfg!(debug_assertions)).then_some("--release"))
        .arg("--")
        .args(env::args_os().skip(1))
        .status()
        .context("this command needs cargo, or a glass-bench built with `--features suite`")?;
    let code = status.code().and_then(|code| u8::try_from(code).ok());
    Ok(code.map_or(ExitCode::FAILURE, ExitCode::from))
}
