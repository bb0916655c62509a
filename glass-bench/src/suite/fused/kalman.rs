//! Linear Kalman steps: against a copy of their bytes on a GPU, and against nalgebra on a CPU.

use anyhow::Result;
use glass_core::{Batch, Layout};
use glass_l3::fused::{Kernel, Tracer};
use glass_peers::small::kalman::{SIZES, VARIANCES};

use super::{first_call, random, scaled_difference};
use crate::compare::{Clock, Comparison, Contender, Role};
use crate::stopwatch::Pace;
use crate::suite::context::Place;
use crate::suite::{Case, Context, Element, Platform};

const TOLERANCE: f64 = 1e-4;
const GPU_BYTES: usize = 200_000_000;

fn step(k: &Tracer, [n, m]: [usize; 2]) {
    let (x, p, z) = (k.input("x", n, 1), k.input("p", n, n), k.input("z", m, 1));
    let (f, h, noise) = (
        k.input("f", n, n),
        k.input("h", m, n),
        k.input("noise", 1, 1),
    );
    let (x, p) = (
        f * x,
        f * p * f.t() + f64::from(VARIANCES[0]) * k.identity(n),
    );
    let s = (h * p * h.t() + noise * k.identity(m)).cholesky();
    let gain = s.solve(h * p).t();
    k.output("x", x + gain * (z - h * x));
    k.output("p", p - gain * (h * p));
    k.output_int("status", s.status());
}

/// The bytes that a problem reads, and those that it writes.
fn traffic<T>([n, m]: [usize; 2]) -> [usize; 2] {
    let state = (n + n * n) * size_of::<T>();
    [state + m * size_of::<T>(), state + size_of::<u32>()]
}

pub fn cases<T: Element>(platform: Platform) -> Vec<Case> {
    let mut cases = Vec::new();
    for place in platform.places() {
        for (size, [n, m]) in SIZES.into_iter().enumerate() {
            let count = platform.count(match (platform, place) {
                (Platform::Cpu, Place::Device) => 100_000,
                (Platform::Cpu, _) => 2000,
                _ => GPU_BYTES / traffic::<T>([n, m]).iter().sum::<usize>(),
            });
            let rest = format!("{}/{n}x{m}/{count}", T::NAME);
            cases.push(
                platform.fused_case(("kalman", place), rest, move |context| {
                    set_up::<T>(context, place, size, count)
                }),
            );
        }
    }
    if platform != Platform::Cpu && !T::IS_F64 {
        cases.push(platform.fused_case(
            ("host", Place::Device),
            "kalman/f32/6x3/8",
            hosts_share::<T>,
        ));
    }
    cases
}

/// `f`, `h`, `z`, `x` and `p`, before our first run and after it. They are empty on a GPU.
type Snapshots<T> = [[Vec<T>; 5]; 2];

fn ours<'c, T: Element>(
    context: &'c Context<'c>,
    (place, clock): (Place, Clock<'c>),
    [n, m]: [usize; 2],
    count: usize,
) -> Result<(Comparison<'c>, Snapshots<T>)> {
    // `f` shrinks every state, so that any number of steps can be timed.
    let (s, small, unit) = (
        context.stream_at(place)?,
        0.9 / (n as f32).sqrt(),
        [-1.0, 1.0],
    );
    let mut batches = [
        random::<T>(s, [n, n, 1], [-small, small], 1)?,
        random::<T>(s, [m, n, 1], unit, 2)?,
        random::<T>(s, [m, 1, count], unit, 3)?,
        random::<T>(s, [n, 1, count], unit, 4)?,
        s.batch(Layout::col_major(n, n), count)?,
    ];
    let mut statuses = s.zeros::<u32>(count)?;
    let on_host = |batches: &[Batch<T>; 5]| {
        batches
            .each_ref()
            .map(|batch| match context.bench.is_gpu() {
                true => Vec::new(),
                false => s.download(batch.buffer()).unwrap_or_default(),
            })
    };
    let mut run = move |kernel: &Kernel<T>, [f, h, z, x, p]: &mut [Batch<T>; 5]| {
        let noise = <T as From<f32>>::from(VARIANCES[1]);
        kernel.run(
            s,
            (
                x,
                p,
                &*z,
                f.view().get(0)?,
                h.view().get(0)?,
                noise,
                &mut statuses,
            ),
        )
    };
    let before = on_host(&batches);
    let (kernel, first_call) = first_call(s, || {
        let kernel = context.forced(Kernel::new(|k| step(k, [n, m]))?)?;
        Ok(run(&kernel, &mut batches).map(|()| kernel)?)
    })?;
    let snapshots = [before, on_host(&batches)];
    let comparison = context.comparison(place, clock.calling(move || run(&kernel, &mut batches)));
    Ok((
        comparison.after_first_call(first_call, TOLERANCE),
        snapshots,
    ))
}

fn set_up<'c, T: Element>(
    context: &'c Context<'c>,
    place: Place,
    size: usize,
    count: usize,
) -> Result<Comparison<'c>> {
    let (mut comparison, [[f, h, z, mut x, mut p], after]) =
        ours::<T>(context, (place, context.clock()), SIZES[size], count)?;
    if context.bench.is_gpu() {
        let [read, written] = traffic::<T>(SIZES[size]).map(|bytes| bytes * count);
        return context.against_copy(comparison, read, written);
    }
    if context.admits("nalgebra", Role::Rival) {
        let step = move |x: &mut [T], p: &mut [T]| {
            T::kalman_steps()[size](place == Place::Device, [&f, &h, &z], [x, p])
        };
        step(&mut x, &mut p);
        let difference = scaled_difference(&x, &after[3])?.max(scaled_difference(&p, &after[4])?);
        let runner = Clock::Host.running(move || step(&mut x, &mut p));
        comparison.enter(
            Contender::new(Role::Rival, ["nalgebra", ""], runner),
            Ok(difference),
        );
    }
    Ok(comparison)
}

/// What a warm `run` costs the host, beside the same for one batched product.
fn hosts_share<'c, T: Element>(context: &'c Context<'c>) -> Result<Comparison<'c>> {
    let (s, clock) = (
        context.stream(),
        context.unless_emulated(Clock::Queueing(context.stream())),
    );
    let (mut comparison, _) = ours::<T>(context, (Place::Device, clock), [6, 3], 8)?;
    // A sample is about a hundred calls, which the driver's queue can hold.
    comparison.pace = Pace::CPU;
    let (a, mut c) = (
        random::<T>(s, [6, 6, 8], [-1.0, 1.0], 1)?,
        s.batch(Layout::col_major(6, 6), 8)?,
    );
    let mut product =
        move || glass_l3::gemm_batched(s, T::one(), a.view(), a.view(), T::zero(), c.view_mut());
    product()?;
    Ok(comparison.against(Role::Baseline, "our gemm_batched", clock.calling(product)))
}
