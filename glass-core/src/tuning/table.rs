//! What a table's lines say.

use std::sync::Arc;

/// The words that may start a line of a version 1 table. The core knows them only to refuse any
/// other as damage, when the file is loaded; what they mean is for the level that launches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operation {
    /// One product of any size.
    Gemm,
    /// A strided batch in which each product has its own A.
    Strided,
    /// A strided batch with one A.
    Shared,
    /// A batch reached through tables of pointers.
    List,
}

impl Operation {
    /// Every operation.
    pub const ALL: [Self; 4] = [Self::Gemm, Self::Strided, Self::Shared, Self::List];

    /// The word for it in a table.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gemm => "gemm",
            Self::Strided => "strided",
            Self::Shared => "shared",
            Self::List => "list",
        }
    }
}

/// A call, as far as tuning tells calls apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Problem {
    /// The kind of call.
    pub operation: Operation,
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
    /// Of the settings. The choices of one kernel in a file share them.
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
