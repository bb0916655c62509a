//! What each special path of the CPU's products is worth: the time with it forced off, over the time with it.
//!
//! A path should go if no ordinary shape loses a tenth without it. Some need many cores or a large cache to be
//! chosen at all, and are then listed as not taken. Any argument but `--bench` prints each plan too.

use std::time::{Duration, Instant};

use glass_l3::cpu_plans::{Force, Plan, SpecialPath, gemm_batched_forced};
use glass_l3::{BatchMut, BatchRef, Device, Layout, Result, Stream};

/// `f32` products: `c` or `r` for the order of each of A, B and C, and `s` if they share A; m, n and k; the count.
type Case = (&'static str, [usize; 3], usize);

#[rustfmt::skip]
const CASES: [(SpecialPath, &[Case]); 13] = {
    use SpecialPath::*;
    [
        (Merging, &[("cccs", [3, 3, 3], 1000), ("cccs", [200, 1, 200], 100)]),
        (Exchanging, &[("crcs", [300, 2, 300], 100)]),
        (MultiColumn, &[("ccc", [3, 3, 3], 500), ("cccs", [4, 4, 4], 1000)]),
        (AStationary, &[("ccc", [7, 7, 7], 200), ("ccc", [12, 12, 12], 60), ("rcc", [6, 6, 6], 200)]),
        (TwoVectors, &[("ccc", [12, 6, 4], 100), ("cccs", [12, 12, 6], 60)]),
        (SquareGemv, &[("rcc", [16, 1, 16], 100), ("rcc", [32, 1, 32], 1)]),
        (NonTemporal, &[("cccs", [4, 4, 4], 4_000_000)]),
        (Gemv, &[("ccc", [1500, 1, 1500], 1), ("rcc", [1000, 1, 1000], 1)]),
        (Compact, &[("ccc", [1, 1, 500], 200), ("ccc", [2, 2, 300], 400)]),
        (FusedPacking, &[("ccc", [4096, 32, 512], 1), ("ccc", [2000, 64, 1000], 1)]),
        (SharedB, &[("crc", [2048, 2048, 1024], 1), ("crc", [8000, 600, 1000], 1)]),
        (SplitK, &[("ccc", [16, 16, 65_536], 1), ("ccc", [2, 2, 30_000], 1)]),
        (Wavefront, &[("ccc", [2048, 1, 2048], 1), ("ccc", [1024, 1, 1024], 1)]),
    ]
};
const ROUNDS: usize = 7;
/// Long enough for a threaded stream to have all its threads, and for their caches to settle.
const PHASE: Duration = Duration::from_millis(2);

/// The plans with the path and without it, and the ratio of their median times.
fn compare(
    stream: &Stream,
    path: SpecialPath,
    (orders, [m, n, k], count): Case,
) -> Result<([Plan; 2], f64)> {
    let layout = |index: usize, rows, cols| match orders.as_bytes()[index] {
        b'r' => Layout::row_major(rows, cols),
        _ => Layout::col_major(rows, cols),
    };
    let a_stride = if orders.ends_with('s') { 0 } else { m * k };
    let [a, b, c] = [m * k + a_stride * (count - 1), k * n * count, m * n * count]
        .map(|len| stream.upload(&vec![0.5f32; len]));
    let (a, b, mut c) = (a?, b?, c?);
    let inputs = [
        BatchRef::strided(&a, layout(0, m, k), count, a_stride)?,
        BatchRef::packed(&b, layout(1, k, n), count)?,
    ];
    let mut c = BatchMut::packed(&mut c, layout(2, m, n), count)?;
    let mut time = |without| -> Result<(f64, Plan)> {
        let (force, start, mut calls) = (
            Force {
                without,
                ..Force::default()
            },
            Instant::now(),
            0.0,
        );
        loop {
            let plan = gemm_batched_forced(stream, force, [1.0, 0.0], inputs, c.reborrow())?;
            calls += 1.0;
            if start.elapsed() > PHASE {
                return Ok((
                    start.elapsed().as_secs_f64() / calls,
                    plan.expect("a path can always be left out"),
                ));
            }
        }
    };
    let mut warm_time = |without| time(without).and_then(|_| time(without));
    let rounds = (0..ROUNDS).map(|_| Ok([warm_time(None)?, warm_time(Some(path))?]));
    let rounds = rounds.collect::<Result<Vec<_>>>()?;
    let mut ratios = Vec::from_iter(rounds.iter().map(|[with, without]| without.0 / with.0));
    ratios.sort_by(f64::total_cmp);
    Ok((rounds[ROUNDS - 1].map(|(_, plan)| plan), ratios[ROUNDS / 2]))
}

fn main() -> Result<()> {
    let (device, prints_plans) = (
        Device::cpu(),
        std::env::args().skip(1).any(|word| word != "--bench"),
    );
    let streams = [device.serial_stream()?, device.stream()?];
    println!(
        "{device}\n{:14}{:32}{:>10}{:>10}",
        "Path", "Case", "Serial", "Threaded"
    );
    for (path, cases) in CASES {
        for &case @ (orders, [m, n, k], count) in cases {
            let [serial, threaded] = streams.each_ref().map(|stream| compare(stream, path, case));
            let outcomes = [serial?, threaded?];
            let [serial, threaded] =
                outcomes.map(|([with, without], ratio)| match with == without {
                    true => "not taken".to_owned(),
                    false => format!("{ratio:.2}"),
                });
            let (path, case) = (format!("{path:?}"), format!("{orders}/{m}x{n}x{k}/{count}"));
            println!("{path:14}{case:32}{serial:>10}{threaded:>10}");
            if prints_plans {
                outcomes
                    .iter()
                    .flat_map(|(plans, _)| plans)
                    .for_each(|plan| println!("    {plan:?}"));
            }
        }
    }
    Ok(())
}
