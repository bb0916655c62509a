//! The study's tables. Rows are written as they are measured.

use std::io::Write;

use anyhow::Result;
use glass_core::occupancy::{Limit, Limits};
use glass_peers::Dims;

use super::study::{Meter, Padding, Study};
use super::tally::Tally;
use super::variant::Variant;
use crate::table::{Column, duration, heading, row, three_digits};
use crate::{Cublas, GpuTimer};

const VARIANT: Column = ("variant", -14);
const LIBRARY: &str = "library gemm";

/// Writes what the emulator counts, for each element of C.
pub fn counts(
    out: &mut dyn Write,
    study: &mut Study<'_>,
    dims: Dims,
    meter: Meter<'_, Tally>,
) -> Result<()> {
    const COLUMNS: [Column; 7] = [
        VARIANT,
        ("global reads", 12),
        ("load sectors", 12),
        ("instructions", 12),
        ("shared loads", 12),
        ("barriers", 8),
        ("bank conflicts", 14),
    ];
    let per_output = |count: u64| format!("{:.2}", count as f64 / (dims.m * dims.n) as f64);
    let line = |name: &str, counts: &Tally| {
        let figures = [
            counts.reads,
            counts.load_sectors,
            counts.instructions,
            counts.shared_loads,
            counts.barriers,
            counts.bank_conflicts,
        ];
        row(
            &COLUMNS,
            &[&[name.to_owned()][..], &figures.map(per_output)].concat(),
        )
    };
    writeln!(
        out,
        "Counts for each element of C. Reads are floats; the other columns count warps' requests."
    )?;
    writeln!(
        out,
        "With no tiling there are 2k = {} reads, and whole tiles of width W leave 2k/W.\n",
        2 * dims.k
    )?;
    write!(out, "{}", heading(&COLUMNS))?;
    let paddings = sweep(out, study, meter, line)?;
    write!(out, "{}", line(LIBRARY, &study.library(meter)?))?;
    let sectors = |step: &Tally| per_output(step.load_sectors + step.store_sectors);
    let describe = |step: &Tally| {
        format!(
            "{} sectors and {} instructions",
            sectors(step),
            per_output(step.instructions)
        )
    };
    padding(
        out,
        dims,
        &paddings,
        "the step, for each element of C",
        describe,
    )
}

/// Writes each variant's time, and its speed as a share of cuBLAS's if that is present.
pub fn times(
    out: &mut dyn Write,
    study: &mut Study<'_>,
    dims: Dims,
    timer: &GpuTimer<'_>,
) -> Result<()> {
    const COLUMNS: [Column; 4] = [VARIANT, ("time", 9), ("GFLOP/s", 8), ("of cuBLAS", 9)];
    let cublas = Cublas::new(timer.stream());
    let meter: Meter<'_, f64> = &mut |work| timer.median_seconds(work);
    let peer = match cublas {
        Ok(cublas) => Some(study.cublas(&cublas, meter)?),
        Err(reason) => writeln!(out, "No cuBLAS: {reason}.\n").map(|()| None)?,
    };
    let flops = 2.0 * dims.m as f64 * dims.n as f64 * dims.k as f64;
    let line = |name: &str, &seconds: &f64| {
        let share = peer.map_or("-".to_owned(), |peer| {
            format!("{:.1}%", 100.0 * peer / seconds)
        });
        row(
            &COLUMNS,
            &[
                name.to_owned(),
                duration(seconds),
                three_digits(flops / seconds / 1e9),
                share,
            ],
        )
    };
    write!(out, "{}", heading(&COLUMNS))?;
    let paddings = sweep(out, study, meter, line)?;
    write!(out, "{}", line(LIBRARY, &study.library(meter)?))?;
    write!(
        out,
        "{}",
        peer.map(|seconds| line("cuBLAS", &seconds))
            .unwrap_or_default()
    )?;
    padding(out, dims, &paddings, "the step's time", |&seconds| {
        duration(seconds)
    })
}

/// Writes a line for each variant, and returns what padding cost those that needed it.
fn sweep<Cost>(
    out: &mut dyn Write,
    study: &mut Study<'_>,
    meter: Meter<'_, Cost>,
    line: impl Fn(&str, &Cost) -> String,
) -> Result<Vec<(Variant, Padding<Cost>)>> {
    let mut paddings = Vec::new();
    for variant in Variant::ALL {
        let outcome = study.variant(variant, meter)?;
        write!(out, "{}", line(&variant.to_string(), &outcome.product))?;
        paddings.extend(outcome.padding.map(|padding| (variant, padding)));
    }
    Ok(paddings)
}

fn padding<Cost>(
    out: &mut dyn Write,
    dims: Dims,
    paddings: &[(Variant, Padding<Cost>)],
    step: &'static str,
    describe: impl Fn(&Cost) -> String,
) -> Result<()> {
    if paddings.is_empty() {
        return Ok(writeln!(
            out,
            "\nThese sizes are whole tiles at every width, so padding costs nothing."
        )?);
    }
    let columns = [
        VARIANT,
        ("copies' bytes", 13),
        ("of A, B and C", 13),
        (step, 36),
    ];
    let own_bytes = size_of::<f32>() * dims.lens().iter().sum::<usize>();
    writeln!(
        out,
        "\nPadding A and B and cropping C is a step of its own, not included above.\n"
    )?;
    write!(out, "{}", heading(&columns))?;
    for (variant, Padding { step, bytes }) in paddings {
        let share = format!("{:.0}%", 100.0 * *bytes as f64 / own_bytes as f64);
        write!(
            out,
            "{}",
            row(
                &columns,
                &[
                    variant.to_string(),
                    bytes.to_string(),
                    share,
                    describe(step)
                ]
            )
        )?;
    }
    Ok(())
}

/// Writes the resident blocks per SM that each limit allows.
pub fn occupancy(out: &mut dyn Write, limits: &Limits) -> Result<()> {
    const COLUMNS: [Column; 9] = [
        VARIANT,
        ("registers", 9),
        ("shared bytes", 12),
        ("by threads", 10),
        ("by blocks", 9),
        ("by registers", 12),
        ("by shared", 9),
        ("bound by", -13),
        ("occupancy", 9),
    ];
    writeln!(
        out,
        "\nResident blocks per SM that each limit allows, from ptxas's register counts.\n"
    )?;
    write!(out, "{}", heading(&COLUMNS))?;
    for variant in Variant::ALL {
        let usage = variant.usage(limits)?;
        let occupancy = limits.occupancy(usage)?;
        let by = |limit| {
            occupancy
                .blocks_allowed_by(limit)
                .map_or("-".to_owned(), |blocks| blocks.to_string())
        };
        let cells = [
            variant.to_string(),
            usage.registers_per_thread.to_string(),
            usage.shared_bytes.to_string(),
            by(Limit::Threads),
            by(Limit::Blocks),
            by(Limit::Registers),
            by(Limit::SharedMemory),
            occupancy.bound_by().to_string(),
            format!("{:.0}%", 100.0 * occupancy.fraction()),
        ];
        write!(out, "{}", row(&COLUMNS, &cells))?;
    }
    Ok(())
}
