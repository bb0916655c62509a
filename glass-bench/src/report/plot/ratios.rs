//! Some machines' ratios to their fastest rivals, on one scale.

use anyhow::Result;
use glass_peers::{Dims, Work};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::canvas::{Area, COLOURS, FONT, GRID, page};
use crate::compare::{Outcome, Role};
use crate::report::Report;
use crate::statistics::{geometric_mean, grouped};
use crate::suite::Workload;
use crate::table::ratio;

const LINE_HEIGHT: i32 = 30;
/// The pixels across which ratios lie. Names are to their left, and figures to their right.
const LEFT: i32 = 190;
const RIGHT: i32 = 770;
/// Of the columns for the cases, their mean and their least.
const FIGURE_ENDS: [i32; 3] = [825, 885, 945];

/// The kinds of work, from the top.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Kind {
    Vectors,
    Gemm,
    TinyBatches,
    LargerBatches,
    Random,
    Solvers,
    OneSystem,
    Decompositions,
    Functions,
    Algorithms,
}

/// The longest dimension of a tiny product, as in a GPU's suite.
const TINY: usize = 24;

/// One case.
struct Dot<'r> {
    ratio: f64,
    /// The library that was fastest.
    rival: &'r str,
}

/// One kind of work, of which there is some.
struct Line<'r> {
    name: &'static str,
    dots: Vec<Dot<'r>>,
}

/// One machine.
struct Panel<'r> {
    title: String,
    lines: Vec<Line<'r>>,
}

/// Its kind, and that in words.
fn kind(outcome: &Outcome) -> (Kind, &'static str) {
    let work = Workload::parse(&outcome.case).map(|workload| workload.work);
    match (&Vec::from_iter(outcome.group.split('/'))[..], work) {
        (["random"], _) => (Kind::Random, "random products"),
        (_, Some(Work::Vector(..))) => (Kind::Vectors, "vectors"),
        (_, Some(Work::Gemm(..))) => (Kind::Gemm, "gemm"),
        (_, Some(Work::Batch(Dims { m, n, k }, ..))) if m.max(n).max(k) <= TINY => {
            (Kind::TinyBatches, "batches, up to 24x24")
        }
        (_, Some(Work::Batch(..))) => (Kind::LargerBatches, "larger batches"),
        (["one-system"], _) => (Kind::OneSystem, "one large system"),
        (["fused", "eigh" | "svd" | "qr" | "lstsq", ..], _) => {
            (Kind::Decompositions, "decompositions")
        }
        (["fused", "functions", ..], _) => (Kind::Functions, "exp, sin and the like"),
        (["fused" | "panda", ..], _) => (Kind::Algorithms, "whole algorithms"),
        _ => (Kind::Solvers, "small solvers"),
    }
}

fn panel(report: &Report) -> Panel<'_> {
    // A GPU's Panda gradient has rivals on the CPU, to show when the GPU pays.
    let outcomes = report
        .outcomes
        .iter()
        .filter(|outcome| !(report.machine.gpu && outcome.group == "panda"));
    let dots = outcomes.filter_map(|outcome| {
        let (peer, ratio) = outcome.against(Role::Rival)?;
        Some((
            kind(outcome),
            Dot {
                ratio,
                rival: &peer.library,
            },
        ))
    });
    let mut kinds = grouped(dots, |entry| entry.0);
    kinds.sort_by_key(|kind| kind.0);
    let lines = kinds.into_iter().map(|((_, name), dots)| Line {
        name,
        dots: dots.into_iter().map(|entry| entry.1).collect(),
    });
    Panel {
        title: report.machine.caption(),
        lines: lines.collect(),
    }
}

pub(in crate::report) fn draw(reports: &[&Report]) -> Result<String> {
    let panels = &Vec::from_iter(reports.iter().map(|report| panel(report)));
    let lines = || panels.iter().flat_map(|panel| &panel.lines);
    let dots = || lines().flat_map(|line| &line.dots);
    let rivals = grouped(dots(), |dot| dot.rival);
    let legend = Vec::from_iter(
        rivals
            .iter()
            .map(|rival| rival.0)
            .zip(COLOURS.into_iter().cycle()),
    );
    let octaves = dots().map(|dot| dot.ratio.log2());
    let (low, high) = octaves.fold((-1.0f64, 1.0f64), |(low, high), x| {
        (low.min(x), high.max(x))
    });
    let across =
        |ratio: f64| LEFT + ((ratio.log2() - low) / (high - low) * f64::from(RIGHT - LEFT)) as i32;
    let bottom = (panels.len() + lines().count()) as i32 * LINE_HEIGHT;

    let title = "The fastest rival's time over ours: right of the black line is a win";
    let caption = "A dot for each case, in f32 or f64, coloured by that rival; a bar for their geometric mean";
    page(
        caption,
        title,
        &legend,
        (bottom + LINE_HEIGHT) as u32,
        &|area| {
            for octave in low.ceil() as i32..=high as i32 {
                let ratio = f64::from(octave).exp2();
                let (x, colour) = (across(ratio), if octave == 0 { BLACK } else { GRID });
                let mut top = 0;
                for panel in panels {
                    let end = top + (1 + panel.lines.len() as i32) * LINE_HEIGHT;
                    area.draw(&PathElement::new(
                        [(x, top + LINE_HEIGHT), (x, end)],
                        colour,
                    ))?;
                    top = end;
                }
                let text = match octave {
                    ..0 => format!("1/{}", ratio.recip()),
                    _ => format!("{ratio}x"),
                };
                label(area, &text, (x, bottom + 14), HPos::Center)?;
            }
            let mut y = LINE_HEIGHT / 2;
            for panel in panels {
                let bold = (FONT, 17, FontStyle::Bold);
                area.draw(&Text::new(panel.title.as_str(), (14, y - 4), bold))?;
                figures(area, ["cases", "mean", "least"].map(String::from), y + 4)?;
                y += LINE_HEIGHT;
                for Line { name, dots } in &panel.lines {
                    label(area, name, (LEFT - 14, y), HPos::Right)?;
                    for (place, dot) in (0..).zip(dots) {
                        let rival = legend.iter().find(|rival| rival.0 == dot.rival);
                        let colour = rival.map_or(BLACK, |rival| rival.1).mix(0.5);
                        // Spread over the line's height, so that equal ratios do not hide each other.
                        let centre = (across(dot.ratio), y + place * 7 % 17 - 8);
                        area.draw(&Circle::new(centre, 2, colour.filled()))?;
                    }
                    let ratios = Vec::from_iter(dots.iter().map(|dot| dot.ratio));
                    let least = ratios.iter().copied().fold(f64::INFINITY, f64::min);
                    let mean = geometric_mean(&ratios);
                    let bar = [y - 12, y + 12].map(|y| (across(mean), y));
                    area.draw(&PathElement::new(bar, BLACK.stroke_width(3)))?;
                    figures(
                        area,
                        [
                            dots.len().to_string(),
                            format!("{}x", ratio(mean)),
                            format!("{}x", ratio(least)),
                        ],
                        y,
                    )?;
                    y += LINE_HEIGHT;
                }
            }
            Ok(())
        },
    )
}

fn figures(area: &Area<'_>, texts: [String; 3], y: i32) -> Result<()> {
    let mut columns = texts.iter().zip(FIGURE_ENDS);
    columns.try_for_each(|(text, x)| label(area, text, (x, y), HPos::Right))
}

fn label(area: &Area<'_>, text: &str, at: (i32, i32), anchor: HPos) -> Result<()> {
    let style = TextStyle::from((FONT, 17)).pos(Pos::new(anchor, VPos::Center));
    Ok(area.draw(&Text::new(text, at, style))?)
}
