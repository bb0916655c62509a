//! What a healthy GPU, or its driver, cannot run.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::sync::Mutex;

use crate::limits::Capacity;
use crate::suite::Case;

/// How a test says, on stderr, that it has left something out.
const PREFIX: &str = "cannot run: ";

/// Each line once, whichever step or test binary gave it.
#[derive(Default)]
pub(super) struct Omissions(Mutex<BTreeSet<String>>);

impl Omissions {
    pub fn add(&self, line: impl Into<String>) {
        self.0.lock().expect("no holder panics").insert(line.into());
    }

    pub fn add_from_tests(&self, stderr: &str) {
        let lines = stderr.lines().filter_map(|line| line.strip_prefix(PREFIX));
        lines.for_each(|line| self.add(line));
    }

    /// Notes the cases that must be shrunk or left out, and returns those that are to run.
    pub fn fit(&self, cases: &[Case], capacity: &Capacity) -> Vec<Case> {
        let (mut fitted, mut shrunk) = (Vec::new(), Vec::new());
        for case in cases {
            match capacity.fit(case) {
                Some(smaller) => {
                    shrunk.extend(
                        (smaller.name != case.name).then(|| (&case.name, smaller.name.clone())),
                    );
                    fitted.push(smaller);
                }
                None => self.add(format!(
                    "the case {}: it is too large or too slow",
                    case.name
                )),
            }
        }
        if let Some((case, smaller)) = shrunk.first() {
            let count = shrunk.len();
            self.add(format!(
                "whole batches in {count} case(s), which ran shorter: {case} as {smaller}, and so on"
            ));
        }
        fitted
    }
}

impl Display for Omissions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = self.0.lock().expect("no holder panics");
        if lines.is_empty() {
            return writeln!(f, "Nothing, in the steps that ran.");
        }
        writeln!(f, "None of these is a fault.\n")?;
        lines.iter().try_for_each(|line| writeln!(f, "- {line}"))
    }
}
