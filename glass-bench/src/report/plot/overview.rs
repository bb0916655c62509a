//! Several machines' ratios to their fastest rivals, on one scale.

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::canvas::{Area, COLOURS, FONT, GRID, page};
use crate::report::groups::grouped;
use crate::statistics::geometric_mean;

const LINE_HEIGHT: i32 = 30;
/// The pixels across which ratios lie. Names are to their left, and figures to their right.
const LEFT: i32 = 175;
const RIGHT: i32 = 770;
/// Of the columns for the cases, their mean and their least.
const FIGURE_ENDS: [i32; 3] = [825, 885, 945];

/// One case.
pub struct Dot {
    pub ratio: f64,
    /// The library that was fastest.
    pub rival: String,
}

/// One kind of work, of which there is some.
pub struct Line {
    pub name: &'static str,
    pub dots: Vec<Dot>,
}

/// One machine.
pub struct Panel {
    pub title: String,
    pub is_gpu: bool,
    pub lines: Vec<Line>,
}

pub fn draw(panels: &[Panel]) -> Result<String> {
    let lines = || panels.iter().flat_map(|panel| &panel.lines);
    let dots = || lines().flat_map(|line| &line.dots);
    let rivals = grouped(dots(), |dot| dot.rival.as_str());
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
                label(area, &format!("{ratio}x"), (x, bottom + 14), HPos::Center)?;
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
                            format!("{mean:.2}x"),
                            format!("{least:.2}x"),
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

fn label(area: &Area<'_>, text: &str, at: (i32, i32), side: HPos) -> Result<()> {
    let style = TextStyle::from((FONT, 17)).pos(Pos::new(side, VPos::Center));
    Ok(area.draw(&Text::new(text, at, style))?)
}
