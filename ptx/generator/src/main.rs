//! Compiles the CUDA kernels to the checked-in PTX, and checks it.

mod lint;
mod nvrtc;
mod ptxas;
mod sources;
mod tools;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use sources::{Module, Rules};
use tools::Tools;

const USAGE: &str = "\
usage: cargo run -p glass-generator -- [--check | --ptx-only] [FILE.cu...]

Compiles the named kernels, or all of them, and writes each one's PTX and register counts.
  --check     write nothing, and fail if a checked-in file differs
  --ptx-only  skip ptxas and leave the register counts stale, for a quick trial";

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Write,
    Check,
    PtxOnly,
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let mut mode = Mode::Write;
    let mut named = Vec::new();
    for argument in std::env::args().skip(1) {
        match argument.as_str() {
            "--check" if mode == Mode::Write => mode = Mode::Check,
            "--ptx-only" if mode == Mode::Write => mode = Mode::PtxOnly,
            "--help" | "-h" => {
                println!("{USAGE}");
                return Ok(());
            }
            flag if flag.starts_with('-') => bail!("unexpected {flag}\n{USAGE}"),
            file => named.push(fs::canonicalize(file).with_context(|| file.to_owned())?),
        }
    }

    let root = fs::canonicalize(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."))?;
    let mut modules = sources::discover(&root)?;
    if named.is_empty() {
        for orphan in sources::orphans(&root, &modules)? {
            ensure!(mode != Mode::Check, "{} has no source", orphan.display());
            fs::remove_file(orphan)?;
        }
    } else {
        modules = select(modules, &named)?;
    }

    let tools = Tools::find(&root)?;
    let failures = modules
        .iter()
        .par_bridge()
        .filter(|module| {
            let name = module.ptx.strip_prefix(&root).unwrap_or(&module.ptx);
            let outcome = build(&tools, module, mode);
            match &outcome {
                Ok(bytes) => println!("ok     {} ({} KB)", name.display(), bytes.div_ceil(1000)),
                Err(error) => eprintln!("FAILED {}: {error:#}", name.display()),
            }
            outcome.is_err()
        })
        .count();
    ensure!(failures == 0, "{failures} of {} failed", modules.len());
    Ok(())
}

fn select(mut modules: Vec<Module>, named: &[PathBuf]) -> Result<Vec<Module>> {
    for file in named {
        let known = modules.iter().any(|module| module.source == *file);
        ensure!(known, "{} is not in a kernel folder", file.display());
    }
    modules.retain(|module| named.contains(&module.source));
    Ok(modules)
}

/// Compiles, lints and assembles one module, and returns the size of its PTX.
fn build(tools: &Tools, module: &Module, mode: Mode) -> Result<usize> {
    let ptx = tools.compile(module)?;
    if module.rules != Rules::Waived {
        lint::check(&ptx, module.rules == Rules::AllButFloatAtomics)?;
    }
    publish(&module.ptx, &ptx, mode)?;
    if mode != Mode::PtxOnly {
        let manifest = ptxas::manifest(&tools.ptxas, &module.ptx, module.rules == Rules::Waived)?;
        publish(&module.manifest(), &manifest, mode)?;
    }
    Ok(ptx.len())
}

fn publish(path: &Path, text: &str, mode: Mode) -> Result<()> {
    if fs::read_to_string(path).is_ok_and(|old| old == text) {
        return Ok(());
    }
    ensure!(
        mode != Mode::Check,
        "{} is out of date: run `cargo run -p glass-generator`",
        path.display()
    );
    fs::create_dir_all(path.parent().context("an output has a folder")?)?;
    fs::write(path, text).with_context(|| path.display().to_string())
}
