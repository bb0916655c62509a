//! A table's text, format version 1.
//!
//! A table declares the kernels that it names. That is how a reader tells a damaged name, which is
//! an error, from a kernel of another release, which is not.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use super::{Choice, Problem, Table};

const MAGIC: &str = "glass-tuning";
const VERSION: u32 = 1;
const COLUMNS: &str = "operation type m n k count kernel settings";
/// The words that may start a problem's line. Any other is damage, and is refused at load.
const OPERATIONS: [&str; 4] = ["gemm", "strided", "shared", "list"];

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (operation, bits, [m, n, k]) = (self.operation, 8 * self.element_bytes, self.shape);
        write!(f, "{operation} f{bits} {m} {n} {k} {}", self.count)
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.kernel)?;
        self.values
            .iter()
            .try_for_each(|value| write!(f, " {value}"))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{MAGIC} {VERSION}\ndevice {}", self.device)?;
        let mut declared = Vec::new();
        for (_, Choice { kernel, names, .. }) in &self.entries {
            if !declared.contains(&kernel) {
                declared.push(kernel);
                write!(f, "kernel {kernel}")?;
                names.iter().try_for_each(|name| write!(f, " {name}"))?;
                writeln!(f)?;
            }
        }
        writeln!(f, "# {COLUMNS}")?;
        for (problem, choice) in &self.entries {
            writeln!(f, "{problem} {choice}")?;
        }
        writeln!(f, "end")
    }
}

/// What is wrong with a table, and on which line, counted from 1.
#[derive(Debug)]
pub(super) struct Fault {
    pub line: usize,
    pub reason: String,
}

/// Reads the text of a table that must be for `device`.
pub(super) fn parse(text: &str, device: &str) -> Result<Table, Fault> {
    let text = text.replace("\r\n", "\n");
    let mut reader = Reader::default();
    let mut last = 1;
    for (line, content) in (1..).zip(text.split(['\n', '\r'])) {
        let uncommented = content.split('#').next().unwrap_or_default();
        let words: Vec<_> = uncommented.split_whitespace().collect();
        if !words.is_empty() {
            last = line;
            reader
                .read(&words, device)
                .map_err(|reason| Fault { line, reason })?;
        }
    }
    let reason = match reader.expected {
        Part::Nothing => {
            return Ok(Table {
                device: device.to_owned(),
                entries: reader.entries,
            });
        }
        Part::Version => "the table is empty",
        Part::Device | Part::Body => "the table is cut short: its last line must be `end`",
    };
    Err(Fault {
        line: last,
        reason: reason.to_owned(),
    })
}

#[derive(Clone, Copy, Default)]
enum Part {
    #[default]
    Version,
    Device,
    Body,
    Nothing,
}

#[derive(Default)]
struct Reader<'a> {
    expected: Part,
    /// Each declared kernel, with the names of its settings.
    kernels: HashMap<&'a str, Arc<[String]>>,
    problems: HashSet<Problem>,
    entries: Vec<(Problem, Choice)>,
}

impl<'a> Reader<'a> {
    fn read(&mut self, words: &[&'a str], device: &str) -> Result<(), String> {
        match (self.expected, words) {
            (Part::Version, [MAGIC, version, ..])
                if positive::<u32>("the version", version)? > VERSION =>
            {
                return Err(format!(
                    "the table has format version {version}, and this release reads only {VERSION}"
                ));
            }
            (Part::Version, [MAGIC, _]) => self.expected = Part::Device,
            (Part::Version, _) => return Err(format!("expected `{MAGIC} {VERSION}`")),
            (Part::Device, ["device", name @ ..]) => {
                if !name.iter().copied().eq(device.split_whitespace()) {
                    let name = excerpt(&name.join(" "));
                    return Err(format!(
                        "the table is for `{name}` but the device is `{device}`"
                    ));
                }
                self.expected = Part::Body;
            }
            (Part::Device, _) => return Err("expected `device` and the device's name".into()),
            (Part::Body, ["end"]) => self.expected = Part::Nothing,
            (Part::Body, ["kernel", name, settings @ ..]) => self.declare(name, settings)?,
            (Part::Body, _) => self.read_entry(words)?,
            (Part::Nothing, _) => {
                return Err(format!(
                    "there is text after `end`: {:?}",
                    excerpt(&words.join(" "))
                ));
            }
        }
        Ok(())
    }

    fn declare(&mut self, kernel: &'a str, settings: &[&'a str]) -> Result<(), String> {
        let is_name = |word: &str| word.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
        if let Some(word) = settings.iter().chain([&kernel]).find(|word| !is_name(word)) {
            let word = excerpt(word);
            return Err(format!(
                "{word:?} is not a name of letters, digits and underscores"
            ));
        }
        let names = settings.iter().map(|&name| name.to_owned()).collect();
        if self.kernels.insert(kernel, names).is_some() {
            return Err(format!("kernel `{}` is declared twice", excerpt(kernel)));
        }
        Ok(())
    }

    fn read_entry(&mut self, words: &[&str]) -> Result<(), String> {
        let [operation, scalar, m, n, k, count, kernel, values @ ..] = words else {
            return Err(format!("expected `{COLUMNS}`, a `kernel` line or `end`"));
        };
        let problem = Problem {
            operation: operation_named(operation)?,
            element_bytes: match *scalar {
                "f32" => 4,
                "f64" => 8,
                _ => return Err(format!("the type is {:?}, not f32 or f64", excerpt(scalar))),
            },
            shape: [positive("m", m)?, positive("n", n)?, positive("k", k)?],
            count: positive("count", count)?,
        };
        let names = self
            .kernels
            .get(kernel)
            .ok_or_else(|| format!("no `kernel` line above declares {:?}", excerpt(kernel)))?;
        if names.len() != values.len() {
            let (kernel, wanted, given) = (excerpt(kernel), names.len(), values.len());
            return Err(format!(
                "kernel `{kernel}` takes {wanted} settings, not {given}"
            ));
        }
        let values = names
            .iter()
            .zip(values)
            .map(|(name, value)| positive(name, value));
        let choice = Choice {
            kernel: (*kernel).to_owned(),
            names: Arc::clone(names),
            values: values.collect::<Result<_, _>>()?,
        };
        if !self.problems.insert(problem) {
            return Err(format!("`{problem}` has a line already"));
        }
        self.entries.push((problem, choice));
        Ok(())
    }
}

fn operation_named(word: &str) -> Result<&'static str, String> {
    let found = OPERATIONS.into_iter().find(|&known| known == word);
    found.ok_or_else(|| {
        let known = OPERATIONS.join(", ");
        format!("the operation is {:?}, not one of {known}", excerpt(word))
    })
}

fn positive<N: FromStr + Default + PartialEq>(name: &str, word: &str) -> Result<N, String> {
    let number = word.parse().ok().filter(|number| *number != N::default());
    number.ok_or_else(|| {
        let [name, word] = [name, word].map(excerpt);
        format!("{name} is {word:?}, not a positive whole number in range")
    })
}

/// As much of the file's text as an error quotes.
fn excerpt(text: &str) -> String {
    const MOST_CHARACTERS: usize = 80;
    match text.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.to_owned(),
    }
}
