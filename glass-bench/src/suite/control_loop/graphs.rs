//! A sequence of small dependent calls, with a graph and without.

use anyhow::{Result, ensure};
use glass_core::{Buffer, Stream};

use super::GROUP;
use crate::compare::{Clock, Comparison, Role};
use crate::stopwatch::Pace;
use crate::suite::Case;

const CALLS: usize = 200;
const LEN: usize = 256;

struct Sequence {
    vectors: [Buffer<f32>; 2],
    ticks: usize,
    /// Whether every scalar differs from the last tick's.
    changes: bool,
}

impl Sequence {
    fn new(s: &Stream, changes: bool) -> Result<Self> {
        let vectors = [s.upload(&[1.0; LEN])?, s.zeros(LEN)?];
        Ok(Self {
            vectors,
            ticks: 0,
            changes,
        })
    }

    /// Each call reads what the last one wrote. Together they rotate a point about the origin.
    fn tick(&mut self, s: &Stream) -> glass_core::Result<()> {
        self.ticks += usize::from(self.changes);
        let (step, [x, y]) = (1e-3 + 1e-6 * self.ticks as f32, &mut self.vectors);
        for _ in 0..CALLS / 2 {
            glass_l1::axpy(s, step, &*x, &mut *y)?;
            glass_l1::axpy(s, -step, &*y, &mut *x)?;
        }
        s.synchronize()
    }
}

pub(super) fn cases() -> Vec<Case> {
    let case = |(scalars, changes)| {
        Case::custom(
            GROUP,
            format!("graph/{CALLS}-calls/{scalars}"),
            move |context| set_up(context.stream(), changes),
        )
    };
    [("same-scalars", false), ("new-scalars", true)]
        .map(case)
        .into()
}

fn set_up(s: &Stream, changes: bool) -> Result<Comparison<'_>> {
    let (mut graphed, mut plain, mut graph) = (
        Sequence::new(s, changes)?,
        Sequence::new(s, changes)?,
        s.graph(),
    );
    // The first tick builds the graph, the second may update it, and the third is as all the rest.
    for _ in 0..3 {
        graph.run(|s| graphed.tick(s)).and(plain.tick(s))?;
    }
    let agree = s.download(&graphed.vectors[0])? == s.download(&plain.vectors[0])?;
    ensure!(agree, "the calls give another result in a graph");
    let comparison = Comparison::new(
        Pace::TICKS,
        Clock::Host.calling(move || graph.run(|s| graphed.tick(s))),
    );
    Ok(comparison.against(
        Role::Baseline,
        "no graph",
        Clock::Host.calling(move || plain.tick(s)),
    ))
}
