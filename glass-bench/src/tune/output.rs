//! Replacing a file so that a reader, or a crash, finds the old contents or the new.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process;

use anyhow::{Context, Result, ensure};

pub(super) struct Output {
    path: PathBuf,
    /// Beside `path`, since a rename is atomic only within a file system.
    draft: PathBuf,
}

impl Output {
    /// Checks that the file can be written, before minutes are spent on its contents.
    pub fn new(path: &Path) -> Result<Self> {
        let failed = || format!("cannot write {}", path.display());
        // A link stays a link, and its target is replaced.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        ensure!(
            target.is_file() || !target.exists(),
            "{}: it is not a regular file",
            failed()
        );
        let mut draft = target.clone().into_os_string();
        draft.push(format!(".{}.tmp", process::id()));
        let output = Self {
            path: target,
            draft: draft.into(),
        };
        File::create_new(&output.draft)
            .and_then(|_| fs::remove_file(&output.draft))
            .with_context(failed)?;
        Ok(output)
    }

    pub fn replace(&self, contents: &str) -> Result<()> {
        let write = || -> io::Result<()> {
            let mut file = File::create_new(&self.draft)?;
            file.write_all(contents.as_bytes())?;
            file.sync_all()?;
            fs::rename(&self.draft, &self.path)
        };
        // The first error is the one to report, whether or not the draft can be removed.
        let written = write().inspect_err(|_| drop(fs::remove_file(&self.draft)));
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}
