//! JAX and PyTorch, each job in a process of its own, which runs `peers/python/serve.py`.

use std::cell::RefCell;
use std::fs;
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context as _, Result, ensure};
use tempfile::TempDir;

use super::scaled_difference;
use crate::compare::{Comparison, Contender, Role, runner};
use crate::suite::Context;

const SCRIPTS: [(&str, &str); 4] = [
    ("serve.py", include_str!("../../../peers/python/serve.py")),
    ("models.py", include_str!("../../../peers/python/models.py")),
    (
        "jax_jobs.py",
        include_str!("../../../peers/python/jax_jobs.py"),
    ),
    (
        "torch_jobs.py",
        include_str!("../../../peers/python/torch_jobs.py"),
    ),
];
/// Each library's name, how it is called, and its module.
const LIBRARIES: [([&str; 2], &str); 2] = [
    (["JAX", ""], "jax_jobs"),
    (["PyTorch", "compiled"], "torch_jobs"),
];

/// An interpreter that has both libraries.
pub(in crate::suite) struct Python {
    interpreter: PathBuf,
    versions: String,
    /// Those that were started ahead of their cases, by job and module.
    started: RefCell<Vec<([String; 2], Server)>>,
}

/// One library's process for one job. It is stopped when it is dropped.
struct Server {
    process: Child,
    replies: Lines<BufReader<ChildStdout>>,
    folder: TempDir,
}

impl Server {
    /// The median of some calls. The first time, it waits until they are compiled.
    fn seconds(&mut self) -> Result<f64> {
        writeln!(self.process.stdin.as_mut().context("it has no input")?)
            .context("its process has ended")?;
        Ok(self
            .replies
            .next()
            .context("its process has ended")??
            .parse()?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

impl Python {
    pub fn new(interpreter: &Path) -> Result<Self> {
        let script = "from importlib.metadata import version as v; print('JAX', v('jax'), 'and PyTorch', v('torch'))";
        let output = Command::new(interpreter)
            .args(["-c", script])
            .output()
            .context("the interpreter does not run")?;
        ensure!(output.status.success(), "it lacks JAX or PyTorch");
        Ok(Self {
            interpreter: interpreter.to_owned(),
            versions: String::from_utf8_lossy(&output.stdout).trim().into(),
            started: RefCell::default(),
        })
    }

    pub fn versions(&self) -> String {
        self.versions.clone()
    }

    fn start(&self, [job, module]: &[String; 2], inputs: &[Vec<f32>]) -> Result<Server> {
        let folder = tempfile::tempdir()?;
        for (name, text) in SCRIPTS {
            fs::write(folder.path().join(name), text)?;
        }
        for (i, input) in inputs.iter().enumerate() {
            fs::write(
                folder.path().join(format!("input-{i}")),
                bytemuck::cast_slice(input),
            )?;
        }
        let mut command = Command::new(&self.interpreter);
        command
            .arg(folder.path().join("serve.py"))
            .args([module, job]);
        let mut process = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let replies = BufReader::new(process.stdout.take().context("it has no output")?).lines();
        Ok(Server {
            process,
            replies,
            folder,
        })
    }

    /// One that has failed says so again when its case is set up.
    pub(super) fn wait_until_compiled(&self) {
        self.started
            .borrow_mut()
            .iter_mut()
            .for_each(|(_, server)| drop(server.seconds()));
    }

    /// Enters each library for a job. While the context is only compiling, it only starts them.
    pub(super) fn enter(
        &self,
        comparison: &mut Comparison<'_>,
        context: &Context<'_>,
        job: &str,
        inputs: &[Vec<f32>],
        ours: &[f32],
    ) -> Result<()> {
        let mut started = self.started.borrow_mut();
        for (name, module) in LIBRARIES
            .into_iter()
            .filter(|library| context.wants(&library.0.join(" "), Role::Rival))
        {
            let key = [job, module].map(String::from);
            let mut server = match started.iter().position(|entry| entry.0 == key) {
                Some(at) => started.remove(at).1,
                None => self.start(&key, inputs)?,
            };
            if context.is_compiling.get() {
                started.push((key, server));
                continue;
            }
            let answer = server.seconds().and_then(|_| {
                Ok(fs::read(
                    server.folder.path().join(format!("answer-{module}")),
                )?)
            });
            let difference = answer.and_then(|bytes| {
                scaled_difference(&bytemuck::pod_collect_to_vec::<u8, f32>(&bytes), ours)
            });
            let timed = runner(move |calls| Ok(server.seconds()? * calls as f64));
            comparison.enter(Contender::new(Role::Rival, name, timed), difference);
        }
        Ok(())
    }
}
