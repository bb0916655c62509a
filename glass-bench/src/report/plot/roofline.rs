//! The f32 cases under the machine's roofs.

use anyhow::Result;
use glass_peers::Work;
use plotters::prelude::*;

use super::Plain;
use super::canvas::{COLOURS, FONT, GRID, page};
use crate::limits::{Bandwidth, Limits};
use crate::report::Report;
use crate::suite::Precision;

const INTENSITIES: (f64, f64) = (0.08, 600.0);
const KINDS: [(&str, RGBColor); 3] = [
    ("vectors", COLOURS[1]),
    ("gemm", COLOURS[0]),
    ("batches", COLOURS[3]),
];

pub(super) fn draw(report: &Report, limits: &Limits, cases: &[Plain<'_>]) -> Result<String> {
    let peak = limits.f32_flops / 1e9;
    let best = |probe: &Bandwidth| probe.read.max(probe.mixed) / 1e9;
    let memory = limits.bandwidths.last().map_or(peak, best);
    let cache = limits.bandwidths.iter().map(best).fold(memory, f64::max);

    let plotted = cases
        .iter()
        .filter(|case| case.workload.precision == Precision::F32 && case.workload.flops() > 0.0);
    let points: Vec<_> = plotted
        .map(|case| {
            let kind = match case.workload.work {
                Work::Vector(..) => 0,
                Work::Gemm(..) => 1,
                Work::Batch(..) => 2,
            };
            let flops = case.workload.flops();
            (
                (flops / case.workload.traffic(), flops / case.seconds / 1e9),
                KINDS[kind].1,
            )
        })
        .collect();
    let (left, right) = INTENSITIES;
    let lowest = points
        .iter()
        .map(|point| point.0.1)
        .fold(memory * left, f64::min);

    page(
        &report.machine.caption(),
        "Roofline of the f32 cases",
        &KINDS,
        480,
        &|area| {
            let mut chart = ChartBuilder::on(area)
                .margin(12)
                .x_label_area_size(42)
                .y_label_area_size(64)
                .build_cartesian_2d(
                    (left..right).log_scale(),
                    (0.8 * lowest..2.0 * peak).log_scale(),
                )?;
            let plain = |value: &f64| format!("{}", (value * 1000.0).round() / 1000.0);
            chart
                .configure_mesh()
                .light_line_style(GRID.mix(0.4))
                .bold_line_style(GRID)
                .label_style((FONT, 15))
                .x_label_formatter(&plain)
                .y_label_formatter(&plain)
                .x_desc("Operations for each byte of the operands")
                .y_desc("GFLOP/s")
                .draw()?;
            let mut roofs = vec![("main memory", memory, BLACK)];
            if cache > memory {
                roofs.push(("the nearest cache", cache, COLOURS[6]));
            }
            for (name, bandwidth, colour) in roofs.into_iter().rev() {
                let corner = (peak / bandwidth).clamp(left, right);
                let roof = [left, corner, right]
                    .map(|intensity| (intensity, peak.min(intensity * bandwidth)));
                chart
                    .draw_series(LineSeries::new(roof, colour.stroke_width(2)))?
                    .label(format!(
                        "{bandwidth:.0} GB/s from {name}, up to {peak:.0} GFLOP/s"
                    ))
                    .legend(move |(x, y)| {
                        PathElement::new([(x, y), (x + 18, y)], colour.stroke_width(2))
                    });
            }
            chart.draw_series(
                points
                    .iter()
                    .map(|&(at, colour)| Circle::new(at, 3, colour.mix(0.6).filled())),
            )?;
            let mut key = chart.configure_series_labels();
            Ok(key
                .position(SeriesLabelPosition::LowerRight)
                .label_font((FONT, 15))
                .background_style(WHITE)
                .draw()?)
        },
    )
}
