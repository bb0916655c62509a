//! Compiles the CUDA kernels to the checked-in PTX and its catalogue, and checks them.

mod catalogue;
mod lint;
mod listing;
mod nvrtc;
mod ptxas;
mod sources;
mod tools;
mod variation;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use catalogue::Section;
use listing::Listing;
use sources::{FOLDERS, Folder, Role, Rules, Source};
use tools::Tools;

const USAGE: &str = "\
usage: cargo run -p glass-generator -- [--check | --ptx-only] [FILE.cu...]

Compiles the kernels, and writes their PTX, their register counts and their catalogue. Naming some
files limits the work to their folders, and ptxas to those files.
  --check     write nothing, and fail if a checked-in file differs
  --ptx-only  skip ptxas and leave the register counts stale, for a quick trial";

/// A kernel is out of date only if none of this many compilations gives it.
const CHECKED_ATTEMPTS: usize = 12;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Write,
    Check,
    PtxOnly,
}

struct Generator {
    root: PathBuf,
    tools: Tools,
    mode: Mode,
    named: Vec<PathBuf>,
}

/// Each file by its path among its folder's outputs, with its text unless that is left as it is.
type Files = Vec<(String, Option<String>)>;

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
    let found = FOLDERS
        .iter()
        .map(|folder| Ok((folder, folder.discover(&root)?)));
    let folders: Vec<_> = found.collect::<Result<_>>()?;
    for file in &named {
        let mut sources = folders.iter().flat_map(|(_, sources)| sources);
        let known = sources.any(|source| source.path == *file);
        ensure!(known, "{} is not in a kernel folder", file.display());
    }
    let generator = Generator {
        tools: Tools::find(&root)?,
        root,
        mode,
        named,
    };
    folders
        .par_iter()
        .filter(|(_, sources)| sources.iter().any(|source| generator.is_wanted(source)))
        .try_for_each(|(folder, sources)| generator.folder(folder, sources))
}

impl Generator {
    fn is_wanted(&self, source: &Source) -> bool {
        self.named.is_empty() || self.named.contains(&source.path)
    }

    fn folder(&self, folder: &Folder, sources: &[Source]) -> Result<()> {
        let build = |source: &Source| {
            let (name, built) = (
                format!("{}/{}.cu", folder.sources, source.name),
                self.source(folder, source),
            );
            match &built {
                Ok(_) => println!("ok     {name}"),
                Err(error) => eprintln!("FAILED {name}: {error:#}"),
            }
            built.ok()
        };
        let built: Vec<_> = sources
            .par_iter()
            .with_max_len(1)
            .filter_map(build)
            .collect();
        let failures = sources.len() - built.len();
        ensure!(failures == 0, "{failures} in {} failed", folder.sources);

        let (files, sections): (Vec<_>, Vec<_>) = built.into_iter().unzip();
        let mut files = files.concat();
        if folder.role != Role::User {
            let names = sources.iter().map(|source| source.name.as_str());
            let text = catalogue::text(&names.zip(&sections).collect::<Vec<_>>());
            files.push(("catalogue.rs".to_owned(), Some(text)));
        }
        self.publish(&self.root.join(folder.outputs), &files)
    }

    /// Compiles, lints and assembles each build of a source.
    fn source(&self, folder: &Folder, source: &Source) -> Result<(Files, Section)> {
        let (mut files, mut section) = (Files::new(), Section::default());
        for build in &source.builds {
            let (name, infix) = (&source.name, source.infix(build));
            let file_of = |symbol: &str| match source.role {
                Role::Library => format!("{name}/{symbol}{infix}.ptx"),
                _ => format!("{name}{infix}.ptx"),
            };
            let outputs = self.root.join(folder.outputs);
            let checked_in = |symbol: &str| fs::read_to_string(outputs.join(file_of(symbol))).ok();
            let attempts = if self.mode == Mode::Check {
                CHECKED_ATTEMPTS
            } else {
                1
            };
            let ptx = variation::stable_output(
                || self.tools.compile(source, build),
                attempts,
                checked_in,
            )?;
            let most_spilled = source.rules.most_spilled();
            if source.rules != Rules::Waived {
                lint::check(&ptx, source.rules == Rules::AllButFloatAtomics)?;
            }
            let assemble =
                || ptxas::manifest(&self.tools.ptxas, &ptx, build.served.clone(), most_spilled);
            let manifest = (self.mode != Mode::PtxOnly && self.is_wanted(source)).then(assemble);
            files.push((format!("{name}{infix}.registers"), manifest.transpose()?));

            let listing = Listing::parse(&ptx)?;
            if source.role != Role::User {
                section.add(&listing, build.served.start, file_of)?;
            }
            if source.role == Role::Library {
                let modules = listing.entries.iter();
                files.extend(
                    modules.map(|entry| (file_of(entry.symbol), Some(listing.module_of(entry)))),
                );
            } else {
                files.push((file_of(""), Some(ptx.clone())));
            }
        }
        Ok((files, section))
    }

    /// Makes `folder` hold these files and no others.
    fn publish(&self, folder: &Path, files: &Files) -> Result<()> {
        let may_change = |path: &Path| {
            let path = path.display();
            ensure!(
                self.mode != Mode::Check,
                "{path} is out of date: run `cargo run -p glass-generator`"
            );
            Ok(())
        };
        for path in sources::files_under(folder)? {
            if !files.iter().any(|(name, _)| folder.join(name) == path) {
                may_change(&path)?;
                fs::remove_file(path)?;
            }
        }
        for (name, text) in files {
            let path = folder.join(name);
            if let Some(text) = text
                && !fs::read_to_string(&path).is_ok_and(|old| old == *text)
            {
                may_change(&path)?;
                fs::create_dir_all(path.parent().context("an output has a folder")?)?;
                fs::write(&path, text).with_context(|| path.display().to_string())?;
            }
        }
        Ok(())
    }
}
