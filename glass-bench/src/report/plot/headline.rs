//! Every case's ratio to its fastest rival, on one page.

use anyhow::Result;
use plotters::prelude::*;

use super::canvas::{COLOURS, FONT, GRID, category, page};
use crate::race::Outcome;
use crate::report::groups::grouped;
use crate::report::record::Report;
use crate::statistics::geometric_mean;
use crate::suite::Precision;

const PRECISIONS: [(Precision, &str, RGBColor, f64); 2] = [
    (Precision::F32, "f32", COLOURS[0], 0.19),
    (Precision::F64, "f64", COLOURS[1], -0.19),
];

fn operation(case_name: &str) -> String {
    match case_name.split('/').next().unwrap_or_default() {
        "shared" => "batch, shared A",
        "strided" => "batch, strided",
        "list" => "batch, pointers",
        other => other,
    }
    .to_owned()
}

pub(super) fn draw(report: &Report, races: &[(String, Outcome)]) -> Result<String> {
    let rivalled = races
        .iter()
        .filter(|(_, race)| !report.machine.gpu || race.ratio().is_some());
    let mut rows = grouped(rivalled, |(name, _)| operation(name));
    rows.reverse();
    let labels: Vec<_> = rows.iter().map(|row| row.0.clone()).collect();
    let octaves = races
        .iter()
        .filter_map(|(_, race)| race.ratio())
        .map(f64::log2);
    let (low, high) = octaves.fold((-1.0f64, 1.0f64), |(low, high), x| {
        (low.min(x), high.max(x))
    });
    let rows_span = -0.6..rows.len() as f64 - 0.4;

    let title =
        "Speed against the fastest rival: a dot for each case, a bar for their geometric mean";
    let legend = PRECISIONS.map(|(_, name, colour, _)| (name, colour));
    page(
        &report.machine.caption(),
        title,
        &legend,
        60 + 30 * rows.len() as u32,
        &|area| {
            let mut chart = ChartBuilder::on(area)
                .margin(8)
                .margin_right(20)
                .x_label_area_size(42)
                .y_label_area_size(110)
                .build_cartesian_2d(low - 0.1..high + 0.1, rows_span.clone())?;
            chart
                .configure_mesh()
                .max_light_lines(0)
                .bold_line_style(GRID)
                .label_style((FONT, 15))
                .x_labels((high - low) as usize + 2)
                .y_labels(rows.len() + 1)
                .x_label_formatter(&|octave| {
                    format!("{}x", (octave.exp2() * 1000.0).round() / 1000.0)
                })
                .y_label_formatter(&|&row| category(&labels, row))
                .x_desc("The rival's time divided by ours: right of the black line is a win")
                .draw()?;
            chart.draw_series(LineSeries::new(
                [(0.0, rows_span.start), (0.0, rows_span.end)],
                BLACK,
            ))?;
            for (row, (_, outcomes)) in rows.iter().enumerate() {
                for (precision, _, colour, offset) in PRECISIONS {
                    let own = outcomes
                        .iter()
                        .map(|(_, race)| race)
                        .filter(|outcome| outcome.case.precision == precision);
                    let ratios: Vec<_> = own.filter_map(|outcome| outcome.ratio()).collect();
                    if ratios.is_empty() {
                        continue;
                    }
                    let (y, mean) = (row as f64 + offset, geometric_mean(&ratios).log2());
                    let dot =
                        |ratio: &f64| Circle::new((ratio.log2(), y), 3, colour.mix(0.5).filled());
                    chart.draw_series(ratios.iter().map(dot))?;
                    chart.draw_series(LineSeries::new(
                        [(mean, y - 0.24), (mean, y + 0.24)],
                        colour.stroke_width(3),
                    ))?;
                }
            }
            Ok(())
        },
    )
}
