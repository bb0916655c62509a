//! Rate against size, with a line for each library.

use anyhow::Result;
use glass_peers::{Dims, Order, Work};
use plotters::prelude::*;

use super::Plain;
use super::canvas::{Area, COLOURS, FONT, GRID, category, page};
use crate::compare::OURS;
use crate::report::Report;
use crate::statistics::grouped;

const PANEL_HEIGHT: u32 = 230;

/// Each keeps its colour from plot to plot.
const LIBRARIES: [(&str, RGBColor); 9] = [
    (OURS, COLOURS[0]),
    ("OpenBLAS", COLOURS[1]),
    ("MKL", COLOURS[2]),
    ("libxsmm", COLOURS[3]),
    ("cuBLAS", COLOURS[3]),
    ("CUB", COLOURS[1]),
    ("faer", COLOURS[4]),
    ("ndarray", COLOURS[5]),
    ("nalgebra", COLOURS[6]),
];

fn panel_title(case: &Plain<'_>) -> String {
    let by = |order| {
        if order == Order::Col {
            "columns"
        } else {
            "rows"
        }
    };
    match case.workload.work {
        Work::Vector(..) => case.workload.operation().to_owned(),
        Work::Gemm(_, [a, b]) => format!("A by {}, B by {}", by(a), by(b)),
        Work::Batch(.., count) => format!("Batches of {count}"),
    }
}

fn size_label(case: &Plain<'_>) -> String {
    match case.workload.work {
        Work::Vector(_, len) if len.is_power_of_two() => format!("2^{}", len.ilog2()),
        Work::Vector(_, len) => len.to_string(),
        Work::Gemm(Dims { m, n, k }, _) | Work::Batch(Dims { m, n, k }, ..) => {
            match m == n && n == k {
                true => format!("{m}³"),
                false => format!("{m}x{n}x{k}"),
            }
        }
    }
}

/// A library's rate in its fastest variant.
fn rate(case: &Plain<'_>, library: &str) -> Option<f64> {
    let seconds = match library {
        OURS => case.seconds,
        _ => {
            case.outcome
                .fastest(|peer| peer.library == library)?
                .0
                .time
                .seconds
        }
    };
    Some(case.workload.rate(seconds).0)
}

pub(super) fn draw(report: &Report, name: &str, cases: &[Plain<'_>]) -> Result<String> {
    let mut panels = grouped(cases.iter().copied(), panel_title);
    for (_, cases) in &mut panels {
        cases.sort_by_key(|case| match case.workload.work {
            Work::Vector(_, len) => (false, len as u64),
            Work::Gemm(Dims { m, n, k }, _) => (m != n || n != k, case.workload.flops() as u64),
            Work::Batch(..) => (false, case.workload.flops() as u64),
        });
    }
    // A lone point is no curve, and the table has it.
    if panels.iter().any(|panel| panel.1.len() > 1) {
        panels.retain(|panel| panel.1.len() > 1);
    }
    let columns = if panels.iter().all(|panel| panel.1.len() <= 4) {
        3.min(panels.len())
    } else {
        1
    };
    let rows = panels.len().div_ceil(columns);
    let was_timed = |library: &(&str, _)| cases.iter().any(|case| rate(case, library.0).is_some());
    let legend: Vec<_> = LIBRARIES.into_iter().filter(was_timed).collect();
    let title = format!(
        "{name}: {} against size, each library at its best",
        cases[0].workload.rate(1.0).1
    );
    page(
        &report.machine.caption(),
        &title,
        &legend,
        PANEL_HEIGHT * rows as u32,
        &|area| {
            let areas = area.split_evenly((rows, columns));
            areas
                .iter()
                .zip(&panels)
                .try_for_each(|(area, (title, cases))| panel(area, title, cases))
        },
    )
}

fn panel(area: &Area<'_>, title: &str, cases: &[Plain<'_>]) -> Result<()> {
    let labels: Vec<_> = cases.iter().map(size_label).collect();
    let curves = LIBRARIES.map(|(library, colour)| {
        let point = |(at, case): (usize, &Plain<'_>)| Some((at as f64, rate(case, library)?));
        (
            library,
            colour,
            cases
                .iter()
                .enumerate()
                .filter_map(point)
                .collect::<Vec<_>>(),
        )
    });
    let top = curves
        .iter()
        .flat_map(|curve| &curve.2)
        .map(|point| point.1)
        .fold(0.0, f64::max);
    let mut chart = ChartBuilder::on(area)
        .caption(title, (FONT, 16))
        .margin(8)
        .x_label_area_size(22)
        .y_label_area_size(44)
        .build_cartesian_2d(-0.5..labels.len() as f64 - 0.5, 0.0..1.08 * top)?;
    chart
        .configure_mesh()
        .disable_x_mesh()
        .max_light_lines(0)
        .bold_line_style(GRID)
        .label_style((FONT, if labels.len() > 12 { 10 } else { 13 }))
        .x_labels(labels.len() + 1)
        .y_labels(7)
        .x_label_formatter(&|&at| category(&labels, at))
        .y_label_formatter(&|rate| format!("{}", (rate * 1000.0).round() / 1000.0))
        .draw()?;
    // Ours goes last, on top.
    for (library, colour, points) in curves.into_iter().rev() {
        let width = if library == OURS { 2 } else { 1 };
        chart.draw_series(
            LineSeries::new(points, colour.filled().stroke_width(width)).point_size(width + 1),
        )?;
    }
    Ok(())
}
