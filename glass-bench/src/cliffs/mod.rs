//! What awkward layouts and shapes cost on one thread of the CPU, at each of its SIMD levels.

mod cases;

use anyhow::{Result, ensure};
use glass_core::backend::simd::{InstructionSet, Kind};
use glass_core::{Device, Stream};
use serde::{Deserialize, Serialize};

use crate::race::{Pace, Stopwatch};
use crate::suite::{Element, Precision, answers_to};
use cases::Work;

/// The first word of their names, and of a filter that asks for them.
const FILTER: &str = "cliffs";

/// One awkward case's time beside its yardstick's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cliff {
    /// Such as `cliffs/layouts/avx2/f32`.
    pub group: String,
    /// The rest of its name, such as `rcc/7x7x7/1000`.
    pub case: String,
    pub seconds: f64,
    pub yardstick: String,
    pub yardstick_seconds: f64,
}

/// A case that is yet to be timed.
#[derive(Clone)]
pub struct Entry {
    level: InstructionSet,
    precision: Precision,
    word: &'static str,
    yardstick: &'static str,
    works: [Work; 2],
}

pub fn is_filter(filter: &str) -> bool {
    filter.split('/').next() == Some(FILTER)
}

/// The cases that any of these filters names, or all of them if there is none.
pub fn select(filters: &[&String]) -> Result<Vec<Entry>> {
    let mut levels: Vec<_> = InstructionSet::available().collect();
    if levels.len() > 1 {
        levels.retain(|level| level.kind() != Kind::Scalar);
    }
    let mut entries = Vec::new();
    for group in cases::groups() {
        for (&level, precision) in levels
            .iter()
            .flat_map(|level| Precision::ALL.map(|precision| (level, precision)))
        {
            entries.extend(group.cases.iter().map(|&works| Entry {
                level,
                precision,
                word: group.word,
                yardstick: group.yardstick,
                works,
            }));
        }
    }
    let answers = |entry: &Entry, filter: &str| {
        answers_to(filter, &Vec::from_iter(entry.to_string().split('/')))
    };
    for filter in filters {
        ensure!(
            entries.iter().any(|entry| answers(entry, filter)),
            "no case matches `{filter}`: `report --list {FILTER}` prints their names"
        );
    }
    entries
        .retain(|entry| filters.is_empty() || filters.iter().any(|filter| answers(entry, filter)));
    Ok(entries)
}

impl Entry {
    fn group(&self) -> String {
        format!(
            "{FILTER}/{}/{}/{}",
            self.word,
            self.level.name(),
            self.precision.name()
        )
    }

    /// Times the case and its yardstick in turns, on the same memory.
    pub fn race(&self) -> Result<Cliff> {
        let stream = Device::cpu_at(self.level).serial_stream()?;
        let [seconds, yardstick_seconds] = match self.precision {
            Precision::F32 => race::<f32>(&stream, self.works)?,
            Precision::F64 => race::<f64>(&stream, self.works)?,
        };
        Ok(Cliff {
            group: self.group(),
            case: self.works[0].to_string(),
            seconds,
            yardstick: self.yardstick.to_owned(),
            yardstick_seconds,
        })
    }
}

impl std::fmt::Display for Entry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.group(), self.works[0])
    }
}

fn race<T: Element>(stream: &Stream, works: [Work; 2]) -> Result<[f64; 2]> {
    let mut operands = cases::operands::<T>(stream, works)?;
    let mut watches = [Stopwatch::default(), Stopwatch::default()];
    for _ in 0..Pace::BRIEF.rounds {
        for (watch, work) in watches.iter_mut().zip(works) {
            watch.take_turn(Pace::BRIEF, &mut |times| {
                work.repeat(stream, &mut operands, times).map(|()| 0.0)
            })?;
        }
    }
    Ok(watches.map(|watch| watch.seconds()))
}
