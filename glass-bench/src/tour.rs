//! The default command: three jobs on one device, each checked against the oracle and timed.

use anyhow::{Result, ensure};
use glass_core::Device;
use glass_core::backend::simd::InstructionSet;
use glass_cpu_ref::{Matrix, exact, ordered, same_bits};
use glass_panda::Kinematics;
use glass_peers::{Dims, Order, VectorOp, Work};

use crate::machine::Machine;
use crate::panda;
use crate::race::{Pace, Stopwatch};
use crate::suite::{Case, Job, Precision};
use crate::table::{Column, duration, heading, row, three_digits};
use crate::{Bench, GpuTimer};

const COLUMNS: [Column; 4] = [
    ("Job, in f32", -31),
    ("Time", 8),
    ("Rate", 14),
    ("Against the oracle", -33),
];

/// The sum's length as a power of two, the matrices' side, and the number of poses.
const SIZES: (u32, usize, usize) = (28, 1024, 1000);
const EMULATED_SIZES: (u32, usize, usize) = (16, 64, 4);

/// Runs the three jobs and prints a row for each.
///
/// # Errors
/// If an answer is not the oracle's.
pub fn run(bench: &Bench) -> Result<()> {
    print!("{}", Machine::describe(bench)?);
    if let Some(reason) = bench.device.fallback_reason() {
        println!("- No GPU: {reason}");
    }
    let (bits, side, poses) = if bench.is_emulated() {
        EMULATED_SIZES
    } else {
        SIZES
    };
    print!("\n{}", heading(&COLUMNS));
    print!("{}", row(&COLUMNS, &sum(bench, bits)?));
    print!("{}", row(&COLUMNS, &gemm(bench, side)?));
    print!("{}", row(&COLUMNS, &gradient(bench, poses)?));
    println!("\nTo race other libraries: cargo run --release -p glass-bench -- report");
    Ok(())
}

/// By events on a GPU, and by the clock on the CPU.
fn seconds(bench: &Bench, repeat: &mut dyn FnMut(u64) -> Result<f64>) -> Result<f64> {
    if bench.is_gpu() {
        return GpuTimer::new(&bench.stream)?.median_seconds(&mut || repeat(1).map(drop));
    }
    let mut watch = Stopwatch::default();
    for _ in 0..3 * Pace::FULL.rounds {
        watch.take_turn(Pace::FULL, repeat)?;
    }
    Ok(watch.seconds())
}

fn new_job(bench: &Bench, work: Work) -> Result<Job<'_, f32>> {
    Job::new(
        &bench.stream,
        Case {
            work,
            precision: Precision::F32,
        },
    )
}

fn timed_row(
    bench: &Bench,
    job: &mut Job<'_, f32>,
    name: String,
    check: String,
) -> Result<[String; 4]> {
    let seconds = seconds(bench, &mut job.ours()?)?;
    let (rate, unit) = job.case.rate(seconds);
    Ok([
        name,
        duration(seconds),
        format!("{} {unit}", three_digits(rate)),
        check,
    ])
}

fn sum(bench: &Bench, bits: u32) -> Result<[String; 4]> {
    let mut job = new_job(bench, Work::Vector(VectorOp::Sum, 1 << bits))?;
    let total = glass_l1::sum(&bench.stream, &job.buffers[0])?;
    let x = bench.stream.download(&job.buffers[0])?;
    let (expected, estimate) = (ordered::sum(&x), exact::sum(&x));
    ensure!(
        same_bits(total, expected),
        "sum gave {total}, but the oracle gives {expected}"
    );
    ensure!(
        estimate.admits(total),
        "sum gave {total}, too far from the exact {}",
        estimate.value()
    );
    let error = (f64::from(total) / estimate.value() - 1.0).abs();
    let check = format!("same bits; relative error {error:.1e}");
    timed_row(bench, &mut job, format!("sum of 2^{bits} elements"), check)
}

fn gemm(bench: &Bench, side: usize) -> Result<[String; 4]> {
    let mut job = new_job(
        bench,
        Work::Gemm(
            Dims {
                m: side,
                n: side,
                k: side,
            },
            [Order::Col; 2],
        ),
    )?;
    job.ours()?(1)?;
    let matrix = |operand: usize| {
        let elements = bench.stream.download(&job.buffers[operand]);
        elements.map(|elements| Matrix::from_fn(side, side, |i, j| elements[i + j * side]))
    };
    let c = matrix(2)?;
    let expected = ordered::gemm(1.0, &matrix(0)?, &matrix(1)?, 0.0, &c)?;
    let compared = all_same(
        "gemm",
        c.as_slice().iter().copied(),
        expected.as_slice().iter().copied(),
    )?;
    timed_row(
        bench,
        &mut job,
        format!("gemm of {side}x{side}x{side}"),
        compared,
    )
}

fn gradient(bench: &Bench, count: usize) -> Result<[String; 4]> {
    let (poses, mut kinematics) = (panda::poses(count), Kinematics::new(&bench.stream, count)?);
    let expected: Vec<_> = poses.iter().map(panda::with_oracle).collect();
    let found = kinematics.evaluate(&bench.stream, &poses)?;
    // The oracle has no sines in f32, so the bits are held to those of the CPU's portable code.
    let portable = InstructionSet::available()
        .next()
        .map_or_else(Device::cpu, Device::cpu_at)
        .stream()?;
    let mut on_portable = Kinematics::new(&portable, count)?;
    let same = on_portable.evaluate(&portable, &poses)?;
    all_same(
        "the Panda gradient, whose oracle is the portable code",
        found.iter().flat_map(panda::numbers),
        same.iter().flat_map(panda::numbers),
    )?;
    let errors = found
        .iter()
        .flat_map(panda::numbers)
        .zip(expected.iter().flat_map(panda::numbers))
        .map(|(found, expected)| (f64::from(found) - expected).abs());
    let error = errors.max_by(f64::total_cmp).unwrap_or_default();
    ensure!(
        error <= panda::TOLERANCE.into(),
        "the Panda gradient is {error} m from the oracle's"
    );
    let compared = format!("same bits; within {error:.1e} m");
    let seconds = seconds(bench, &mut |calls| {
        (0..calls).try_for_each(|_| kinematics.evaluate(&bench.stream, &poses).map(drop))?;
        Ok(0.0)
    })?;
    let rate = format!("{} poses/ms", three_digits(count as f64 / seconds / 1e3));
    Ok([
        format!("Panda gradient at {count} poses"),
        duration(seconds),
        rate,
        compared,
    ])
}

fn all_same(
    job: &str,
    found: impl Iterator<Item = f32>,
    expected: impl Iterator<Item = f32>,
) -> Result<String> {
    let mut count = 0;
    for (found, expected) in found.zip(expected) {
        ensure!(
            same_bits(found, expected),
            "{job}: value {count} is {found}, but the oracle gives {expected}"
        );
        count += 1;
    }
    Ok(format!("same bits in all {count} values"))
}
