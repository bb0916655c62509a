//! The contents of a tuning table.

use std::sync::Arc;

/// The key of a table's line: the properties of a call that decide its kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    /// The first word of its line. `glass-l3` gives it a meaning.
    pub operation: &'static str,
    /// 4 for `f32` and 8 for `f64`.
    pub element_bytes: usize,
    /// m, n and k.
    pub shape: [usize; 3],
    /// The number of products.
    pub count: usize,
}

/// A kernel, and how to launch it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    pub(super) kernel: String,
    /// The settings' names. All of a file's choices of one kernel share them.
    pub(super) names: Arc<[String]>,
    pub(super) values: Vec<u32>,
}

impl Choice {
    /// Names are single words. They are stored in users' tables, so none may take a new meaning.
    pub fn new(kernel: &str, settings: &[(&str, u32)]) -> Self {
        Self {
            kernel: kernel.to_owned(),
            names: settings.iter().map(|&(name, _)| name.to_owned()).collect(),
            values: settings.iter().map(|&(_, value)| value).collect(),
        }
    }

    /// The kernel's name.
    pub fn kernel(&self) -> &str {
        &self.kernel
    }

    /// The value of the setting of that name.
    pub fn setting(&self, name: &str) -> Option<u32> {
        let place = self.names.iter().position(|known| known == name)?;
        Some(self.values[place])
    }
}

/// The choices made on one model of GPU. It displays as the text of its file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Table {
    pub(super) device: String,
    pub(super) entries: Vec<(Problem, Choice)>,
}

impl Table {
    /// Sets the choice for a problem, in place of any earlier one.
    pub fn insert(&mut self, problem: Problem, choice: Choice) {
        self.entries.retain(|(known, _)| *known != problem);
        self.entries.push((problem, choice));
    }

    /// Each problem, with its choice.
    pub fn entries(&self) -> &[(Problem, Choice)] {
        &self.entries
    }
}
