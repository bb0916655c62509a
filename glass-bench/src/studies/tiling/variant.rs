//! The study's kernels, and what each takes of an SM.

use std::fmt;

use anyhow::{Context, Result};
use glass_core::backend::Kernel;
use glass_core::occupancy::{Limits, Usage};

use crate::catalogue::tiling;

const MANIFEST: &str = include_str!("../../../kernels/prebuilt/tiling.registers");

/// How a kernel reaches A and B.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Straight from global memory.
    Untiled,
    /// Through shared tiles, from copies that are padded with zeros to whole tiles.
    Padded,
    /// Through shared tiles, with a test on each load.
    Guarded,
    /// As `Guarded`, with the tiles transposed so that a warp's lanes meet in the same banks.
    Conflicting,
}

/// One kernel of the study.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    /// How it reaches A and B.
    pub style: Style,
    /// The width of its square block, and of its tiles.
    pub width: usize,
    symbol: &'static str,
}

impl Variant {
    /// In the order of the study's tables.
    pub const ALL: [Self; 15] = [
        Self::new(Style::Untiled, 16, "untiled"),
        Self::new(Style::Padded, 1, "padded_1"),
        Self::new(Style::Padded, 2, "padded_2"),
        Self::new(Style::Padded, 4, "padded_4"),
        Self::new(Style::Padded, 8, "padded_8"),
        Self::new(Style::Padded, 16, "padded_16"),
        Self::new(Style::Padded, 32, "padded_32"),
        Self::new(Style::Guarded, 1, "guarded_1"),
        Self::new(Style::Guarded, 2, "guarded_2"),
        Self::new(Style::Guarded, 4, "guarded_4"),
        Self::new(Style::Guarded, 8, "guarded_8"),
        Self::new(Style::Guarded, 16, "guarded_16"),
        Self::new(Style::Conflicting, 16, "conflicting_16"),
        Self::new(Style::Guarded, 32, "guarded_32"),
        Self::new(Style::Conflicting, 32, "conflicting_32"),
    ];

    const fn new(style: Style, width: usize, symbol: &'static str) -> Self {
        Self {
            style,
            width,
            symbol,
        }
    }

    pub(super) fn kernel(self) -> Result<&'static Kernel> {
        let mut kernels = tiling::ALL.iter().copied();
        let found = kernels.find(|kernel| kernel.symbol == self.symbol);
        found.with_context(|| format!("the catalogue has no {self}"))
    }

    /// What a block takes, by `ptxas` for the newest architecture that it assembled which is no
    /// newer than the device's, or else the oldest.
    pub fn usage(self, limits: &Limits) -> Result<Usage> {
        let numbers = |first: &str| {
            let mut lines = MANIFEST.lines().map(str::split_whitespace);
            let words = lines.find_map(|mut words| (words.next()? == first).then_some(words));
            let number = |word: &str| word.trim_start_matches("sm_").parse::<u32>().ok();
            let numbers = words.map(|words| words.filter_map(number).collect::<Vec<_>>());
            numbers.with_context(|| format!("the register manifest has no line for `{first}`"))
        };
        let (major, minor) = limits.compute_capability;
        let column = numbers("kernel")?
            .iter()
            .rposition(|&sm| sm <= 10 * major + minor);
        let line = numbers(self.symbol)?;
        Ok(Usage {
            threads_per_block: u32::try_from(self.width * self.width)?,
            registers_per_thread: line[1 + column.unwrap_or(0)],
            shared_bytes: line[0],
        })
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.symbol.replace('_', " "))
    }
}
