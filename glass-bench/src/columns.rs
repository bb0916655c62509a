//! The CPU's column reductions: a row-major matrix against a column-major one, and short columns
//! against a plain loop.

use std::hint::black_box;

use anyhow::Result;
use glass_core::{Device, MatRef, Stream};
use glass_peers::{Order, VectorOp};

use crate::race::{Pace, Stopwatch};
use crate::statistics::geometric_mean;
use crate::suite::{COLUMN_OPS, Element, packed, reduce_columns, uniform};
use crate::table::{Column, duration, heading, row, table};

#[rustfmt::skip]
const SHAPES: [(usize, usize); 7] = [
    (4096, 4096), (1000, 1000), (300, 300), (100, 30_000), (30_000, 100), (200_000, 17), (1_000_000, 3),
];
const SHORT_COLUMNS: usize = 100_000;
/// The least ratio that either target allows.
const FLOOR: f64 = 0.5;
const CASES: [Column; 4] = [("Case", -36), ("Time", 8), ("Other", 8), ("Ratio", 5)];

/// Time the CPU's column reductions by rows against by columns, and short columns against a plain loop
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Fewer and shorter turns
    #[arg(long)]
    quick: bool,
    /// One thread for the first table too, as the second always has
    #[arg(long)]
    serial: bool,
    /// Only the cases with this in their names
    #[arg(default_value = "")]
    filter: String,
}

pub fn run(args: &Args) -> Result<()> {
    let device = Device::cpu();
    let (threaded, serial) = (device.stream()?, device.serial_stream()?);
    let stream = if args.serial { &serial } else { &threaded };
    let mut verdicts = Vec::new();

    println!("On {device}. The other is the same call by columns.\n");
    print!("{}", heading(&CASES));
    verdicts.extend(verdict("by rows, f32", by_rows::<f32>(args, stream)?));
    verdicts.extend(verdict("by rows, f64", by_rows::<f64>(args, stream)?));
    println!("\nThe other is a plain loop down packed columns, whose length it is compiled for.\n");
    print!("{}", heading(&CASES));
    verdicts.extend(verdict("short, f32", short::<f32>(args, &serial)?));
    verdicts.extend(verdict("short, f64", short::<f64>(args, &serial)?));

    let columns = [
        ("Target", -12),
        ("Geometric mean", 14),
        ("Least", 5),
        ("Wanted", 6),
        ("Result", -6),
        ("Least in", -36),
    ];
    print!("\n{}", table(&columns, verdicts));
    Ok(())
}

/// Each case's name, and the other's time divided by ours.
type Ratios = Vec<(String, f64)>;

fn verdict(name: &str, cases: Ratios) -> Option<[String; 6]> {
    let mean = geometric_mean(&Vec::from_iter(cases.iter().map(|case| case.1)));
    let (worst, least) = cases.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
    let [mean, shown, floor] = [mean, least, FLOOR].map(|ratio| format!("{ratio:.2}"));
    let result = if least < FLOOR { "missed" } else { "met" };
    Some([name.into(), mean, shown, floor, result.into(), worst])
}

fn operands<T: Element>(len: usize) -> [Vec<T>; 2] {
    [0, 1].map(|operand| (0..len).map(|at| uniform(operand, at).into()).collect())
}

type Call<'a> = Box<dyn FnMut() -> Result<()> + 'a>;

fn ours<'a, T: Element>(
    stream: &'a Stream,
    op: VectorOp,
    [x, y]: &'a [Vec<T>; 2],
    (order, rows, cols): (Order, usize, usize),
) -> Result<Call<'a>> {
    let layout = packed(order, rows, cols);
    let inputs = [MatRef::new(x, layout)?, MatRef::new(y, layout)?];
    let (mut values, mut indices) = (stream.zeros(cols)?, stream.zeros(cols)?);
    Ok(Box::new(move || {
        Ok(reduce_columns(
            stream,
            op,
            inputs,
            &mut values,
            &mut indices,
        )?)
    }))
}

/// Times ours and the other in turns, and prints their line.
fn race(args: &Args, name: String, mut calls: [Call<'_>; 2]) -> Result<Option<(String, f64)>> {
    if !name.contains(&args.filter) {
        return Ok(None);
    }
    let pace = if args.quick { Pace::QUICK } else { Pace::FULL };
    let mut watches = [Stopwatch::default(), Stopwatch::default()];
    for _ in 0..pace.rounds {
        for (watch, call) in watches.iter_mut().zip(&mut calls) {
            let mut repeat = |times| (0..times).try_for_each(|_| call()).map(|()| 0.0);
            watch.take_turn(pace, &mut repeat)?;
        }
    }
    let [ours, other] = watches.map(|watch| watch.seconds());
    let ratio = format!("{:.2}", other / ours);
    let cells = [name.clone(), duration(ours), duration(other), ratio];
    print!("{}", row(&CASES, &cells));
    Ok(Some((name, other / ours)))
}

fn by_rows<T: Element>(args: &Args, stream: &Stream) -> Result<Ratios> {
    let mut ratios = Vec::new();
    for (rows, cols) in SHAPES {
        let memory = operands::<T>(rows * cols);
        for &(word, op) in &COLUMN_OPS[..5] {
            let [by_rows, by_columns] = [Order::Row, Order::Col]
                .map(|order| ours(stream, op, &memory, (order, rows, cols)));
            let name = format!("{word}/{}/r/{rows}x{cols}", T::NAME);
            ratios.extend(race(args, name, [by_rows?, by_columns?])?);
        }
    }
    Ok(ratios)
}

fn short<T: Element>(args: &Args, stream: &Stream) -> Result<Ratios> {
    type Plain<T> = fn(VectorOp, &[Vec<T>; 2], &mut [T], &mut [u64]);
    let loops: [(usize, Plain<T>); 6] = [
        (3, plain::<T, 3>),
        (4, plain::<T, 4>),
        (5, plain::<T, 5>),
        (8, plain::<T, 8>),
        (9, plain::<T, 9>),
        (16, plain::<T, 16>),
    ];
    let (mut ratios, cols) = (Vec::new(), SHORT_COLUMNS);
    for (rows, plain) in loops {
        let memory = &operands::<T>(rows * cols);
        for &(word, op) in &COLUMN_OPS[..5] {
            for (letter, order) in [("c", Order::Col), ("r", Order::Row)] {
                let (mut values, mut indices) = (vec![T::zero(); cols], vec![0; cols]);
                let other = Box::new(move || {
                    plain(
                        op,
                        black_box(memory),
                        black_box(&mut values),
                        black_box(&mut indices),
                    );
                    Ok(())
                });
                let name = format!("{word}/{}/{letter}/{rows}x{cols}", T::NAME);
                let ours = ours(stream, op, memory, (order, rows, cols))?;
                ratios.extend(race(args, name, [ours, other])?);
            }
        }
    }
    Ok(ratios)
}

/// It keeps no order of operations, and takes no care over NaNs, zeros or overflow.
fn plain<T: Element, const ROWS: usize>(
    op: VectorOp,
    [x, y]: &[Vec<T>; 2],
    values: &mut [T],
    indices: &mut [u64],
) {
    fn store<R>(out: &mut [R], results: impl Iterator<Item = R>) {
        out.iter_mut()
            .zip(results)
            .for_each(|(out, result)| *out = result);
    }
    let (x, y) = (x.as_chunks::<ROWS>().0.iter(), y.as_chunks::<ROWS>().0);
    let dot =
        |(x, y): (&[T; ROWS], &[T; ROWS])| (1..ROWS).fold(x[0] * y[0], |s, i| s + x[i] * y[i]);
    let sum = |x: &[T; ROWS]| (1..ROWS).fold(x[0], |sum, i| sum + x[i]);
    let max = |x: &[T; ROWS]| (1..ROWS).fold(x[0], |max, i| if x[i] > max { x[i] } else { max });
    let argmin = |x: &[T; ROWS]| {
        let keep = |best: (T, u64), i: usize| {
            if x[i] < best.0 {
                (x[i], i as u64)
            } else {
                best
            }
        };
        (1..ROWS).fold((x[0], 0), keep).1
    };
    match op {
        VectorOp::Dot => store(values, x.zip(y).map(dot)),
        VectorOp::Nrm2 => store(values, x.map(|x| dot((x, x)).sqrt())),
        VectorOp::Max => store(values, x.map(max)),
        VectorOp::Iamax => store(indices, x.map(argmin)),
        _ => store(values, x.map(sum)),
    }
}
