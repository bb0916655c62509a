//! One row of the suite.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use anyhow::{Result, anyhow};
use cudarc::driver::DriverError;
use cudarc::driver::sys::CUresult::CUDA_ERROR_OUT_OF_MEMORY;
use glass_core::Stream;

use super::{Context, Systems, Workload};
use crate::compare::{Clock, Comparison, Outcome, Runner};
use crate::vendors::Status;

type SetUp = dyn for<'c> Fn(&'c Context<'c>) -> Result<Comparison<'c>>;

/// What a case does.
#[derive(Clone)]
pub enum Task {
    /// A level-1 call or a product, beside every library that has it.
    Workload(Workload),
    /// The same for a solver.
    Systems(Systems),
    /// Anything else, which makes its own operands and enters its own peers.
    Custom(Rc<SetUp>),
}

impl Task {
    /// A workload or some systems, whose names have all their sizes.
    pub fn parse(name: &str) -> Option<Self> {
        Workload::parse(name)
            .map(Self::Workload)
            .or_else(|| Systems::parse(name).map(Self::Systems))
    }

    /// Our call alone, for a name that the suite spells out itself.
    pub(super) fn ours<'c>(name: &str, stream: &'c Stream, clock: Clock<'c>) -> Result<Runner<'c>> {
        match Self::parse(name) {
            Some(Self::Workload(workload)) => workload.ours(stream, clock),
            Some(Self::Systems(systems)) => systems.ours(stream, clock),
            _ => Err(anyhow!("`{name}` is not a case")),
        }
    }
}

/// A benchmark.
#[derive(Clone)]
pub struct Case {
    /// Words joined by `/`.
    pub name: String,
    /// The name of the cases that it is summarised with, in either type.
    pub group: String,
    /// Further words that select it.
    pub aliases: Vec<&'static str>,
    /// What it does.
    pub task: Task,
}

impl Case {
    /// A case that is named after its task.
    pub fn parse(group: &str, name: &str) -> Option<Self> {
        let task = Task::parse(name)?;
        let name = match &task {
            Task::Workload(workload) => workload.to_string(),
            _ => name.to_owned(),
        };
        Some(Self {
            name,
            group: group.to_owned(),
            aliases: Vec::new(),
            task,
        })
    }

    /// The same, for names that the suite spells out itself.
    pub(super) fn all(group: &str, names: impl IntoIterator<Item = String>) -> Vec<Self> {
        let case = |name: String| {
            Self::parse(group, &name).unwrap_or_else(|| panic!("the suite's `{name}` is malformed"))
        };
        names.into_iter().map(case).collect()
    }

    /// Its name is the group's, and then `rest`.
    pub(super) fn custom(
        group: &str,
        rest: impl fmt::Display,
        set_up: impl for<'c> Fn(&'c Context<'c>) -> Result<Comparison<'c>> + 'static,
    ) -> Self {
        Self {
            name: format!("{group}/{rest}"),
            group: group.to_owned(),
            aliases: Vec::new(),
            task: Task::Custom(Rc::new(set_up)),
        }
    }

    pub(super) fn with_alias(mut self, alias: &'static str) -> Self {
        self.aliases.push(alias);
        self
    }

    /// Its workload, if that is its task.
    pub fn workload(&self) -> Option<Workload> {
        match self.task {
            Task::Workload(workload) => Some(workload),
            _ => None,
        }
    }

    /// Makes the operands, runs our call once, and compares each peer's answer with ours.
    ///
    /// # Errors
    /// If our call fails, or the operands do not fit.
    pub fn set_up<'c>(&self, context: &'c Context<'c>) -> Result<Comparison<'c>> {
        let mut comparison = match &self.task {
            Task::Workload(workload) => workload.set_up(context),
            Task::Systems(systems) => systems.set_up(context),
            Task::Custom(set_up) => set_up(context),
        }?;
        comparison.pace = context.adjusted(comparison.pace);
        Ok(comparison)
    }

    /// Sets it up and times it. An error or a panic is an outcome too.
    pub fn run(&self, context: &Context<'_>) -> Outcome {
        let result = catch_unwind(AssertUnwindSafe(|| self.set_up(context)?.run()));
        let outcome = result.unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            Err(anyhow!(
                "it panicked: {}",
                text.or(panic.downcast_ref().copied()).unwrap_or_default()
            ))
        });
        let outcome = outcome.unwrap_or_else(|error| match Some(format!("{error:#}")) {
            skipped if is_out_of_memory(&error) => Outcome {
                skipped,
                ..Outcome::default()
            },
            failure => Outcome {
                failure,
                ..Outcome::default()
            },
        });
        Outcome {
            case: self.name.clone(),
            group: self.group.clone(),
            ..outcome
        }
    }
}

/// A small device cannot hold the largest cases, which is no fault of the library's.
pub(crate) fn is_out_of_memory(error: &anyhow::Error) -> bool {
    matches!(
        error.downcast_ref(),
        Some(glass_core::Error::OutOfMemory(_))
    ) || error.downcast_ref() == Some(&DriverError(CUDA_ERROR_OUT_OF_MEMORY))
        || error.downcast_ref() == Some(&Status::ALLOC_FAILED)
}
