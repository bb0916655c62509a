//! The default command: three jobs on one device, each checked against the oracle and timed.

use anyhow::{Result, ensure};
use glass_core::backend::simd::InstructionSet;
use glass_core::{Device, Layout, MatMut, MatRef};
use glass_cpu_ref::{Matrix, exact, ordered, same_bits};
use glass_panda::Kinematics;

use crate::machine::Machine;
use crate::stopwatch::{Pace, Stopwatch, on_host};
use crate::table::{Column, duration, heading, row, three_digits};
use crate::{Bench, GpuTimer, inputs, panda};

const COLUMNS: [Column; 4] = [
    ("Job, in f32", -31),
    ("Time", 8),
    ("Rate", 14),
    ("Against the oracle", -33),
];

/// The sum's length as a power of two, the matrices' size, and the number of poses.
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
    let (bits, size, poses) = if bench.is_emulated() {
        EMULATED_SIZES
    } else {
        SIZES
    };
    print!("\n{}", heading(&COLUMNS));
    print!("{}", row(&COLUMNS, &sum(bench, bits)?));
    print!("{}", row(&COLUMNS, &gemm(bench, size)?));
    print!("{}", row(&COLUMNS, &gradient(bench, poses)?));
    println!("\nTo compare with other libraries: cargo run --release -p glass-bench -- report");
    Ok(())
}

/// By events on a GPU, and by the clock on the CPU.
fn seconds(bench: &Bench, call: &mut dyn FnMut() -> Result<()>) -> Result<f64> {
    if bench.is_gpu() {
        return GpuTimer::new(&bench.stream)?.median_seconds(call);
    }
    let mut watch = Stopwatch::default();
    for _ in 0..3 * Pace::CPU.rounds {
        watch.take_turn(Pace::CPU, &mut |calls| {
            on_host(|| (0..calls).try_for_each(|_| call()))
        })?;
    }
    Ok(watch.seconds())
}

fn giga(amount: usize, seconds: f64, unit: &str) -> String {
    format!("{} {unit}", three_digits(amount as f64 / seconds / 1e9))
}

fn sum(bench: &Bench, bits: u32) -> Result<[String; 4]> {
    let s = &bench.stream;
    let (on_device, mut out) = (inputs::random::<f32>(s, 0, 1 << bits)?, s.zeros(1)?);
    let seconds = seconds(bench, &mut || {
        Ok(glass_l1::sum_into(s, &on_device, &mut out)?)
    })?;
    let (total, x) = (s.download(&out)?[0], s.download(&on_device)?);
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
    Ok([
        format!("sum of 2^{bits} elements"),
        duration(seconds),
        giga(size_of_val(&x[..]), seconds, "GB/s"),
        format!("same bits; relative error {error:.1e}"),
    ])
}

fn gemm(bench: &Bench, n: usize) -> Result<[String; 4]> {
    let (s, square) = (&bench.stream, Layout::col_major(n, n));
    let [a, b, c] = [0, 1, 2].map(|operand| inputs::random::<f32>(s, operand, n * n));
    let (a, b, mut c) = (a?, b?, c?);
    let factors = (MatRef::new(&a, square)?, MatRef::new(&b, square)?);
    let seconds = seconds(bench, &mut || {
        Ok(glass_l3::gemm(
            s,
            1.0,
            factors.0,
            factors.1,
            0.0,
            MatMut::new(&mut c, square)?,
        )?)
    })?;
    let [a, b, c] = [a, b, c].map(|buffer| {
        let elements = s.download(&buffer);
        elements.map(|elements| Matrix::from_fn(n, n, |i, j| elements[i + j * n]))
    });
    let c = c?;
    let expected = ordered::gemm(1.0, &a?, &b?, 0.0, &c)?;
    let [found, expected] = [&c, &expected].map(|matrix| matrix.as_slice().iter().copied());
    Ok([
        format!("gemm of {n}x{n}x{n}"),
        duration(seconds),
        giga(2 * n * n * n, seconds, "GFLOP/s"),
        all_same("gemm", found, expected)?,
    ])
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
    let seconds = seconds(bench, &mut || {
        Ok(kinematics.evaluate(&bench.stream, &poses).map(drop)?)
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
