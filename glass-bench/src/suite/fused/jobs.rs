//! The examples, by the wall clock: against JAX and PyTorch on a GPU, and nalgebra or plain Rust on a CPU.

use anyhow::Result;
use glass_core::Stream;
use glass_peers::small::jobs::{self as peer, HORIZON};

use super::examples::arm::{CONTROLS, KNOTS, Problems, STATES};
use super::examples::{controller, filter, riccati, solver};
use super::{COMPILED_AHEAD, first_call, scaled_difference};
use crate::compare::{Clock, Comparison, Contender, Role};
use crate::gpu::Call;
use crate::stopwatch::Pace;
use crate::suite::context::Place;
use crate::suite::{Case, Context, Platform};

/// In `f32`, the libraries' rounding errors differ, and iterations add to them.
const TOLERANCE: f64 = 2e-3;

/// A job after our first run.
struct Job<'c> {
    ours: Call<'c>,
    first_call: f64,
    /// As the Python peers take them.
    inputs: Vec<Vec<f32>>,
    answer: Vec<f32>,
}

type SetUp = for<'c> fn(&'c Context<'c>, &'c Stream, usize) -> Result<Job<'c>>;
/// Given a buffer, it appends its answer.
type PeerCall = Box<dyn FnMut(Option<&mut Vec<f32>>)>;
/// From whether to use threads, and the inputs.
type Peer = fn(bool, Vec<Vec<f32>>) -> PeerCall;

const JOBS: [(&str, usize, SetUp, Peer); 4] = [
    ("ekf", 100_000, ekf, ekf_peer),
    (
        "inverse_kinematics",
        10_000,
        inverse_kinematics,
        inverse_kinematics_peer,
    ),
    ("mppi", 8192, mppi, mppi_peer),
    ("lqr", 4096, lqr, lqr_peer),
];

fn call<'c>(mut call: impl FnMut() -> glass_core::Result<()> + 'c) -> Call<'c> {
    Box::new(move || Ok(call()?))
}

pub fn cases(platform: Platform) -> Vec<Case> {
    let (mut cases, places) = (Vec::new(), platform.places());
    for &place in &places[places.len().saturating_sub(2)..] {
        for job @ (name, count, ..) in JOBS {
            let count = platform.count(count);
            let case = platform.fused_case(
                ("jobs", place),
                format!("f32/{name}/{count}"),
                move |context| set_up(context, place, job, count),
            );
            cases.push(case.with_alias(COMPILED_AHEAD));
        }
    }
    for count in [4096, 64]
        .map(|count| platform.count(count))
        .into_iter()
        .filter(|_| platform == Platform::Gpu)
    {
        cases.push(platform.fused_case(
            ("lqr", Place::Device),
            format!("f32/{count}"),
            move |context| {
                let job = lqr(context, context.stream(), count)?;
                Ok(context
                    .comparison(Place::Device, context.clock().calling(job.ours))
                    .after_first_call(job.first_call, 0.0))
            },
        ));
    }
    let (count, place) = (platform.count(1000), platform.main_place());
    cases.push(
        platform.fused_case(("panda", place), format!("f32/{count}"), move |context| {
            panda(context, place, count)
        }),
    );
    cases
}

/// Until the device has finished, as Python's peers are timed.
fn by_the_wall<'c>(
    context: &'c Context<'c>,
    place: Place,
    ours: Call<'c>,
) -> Result<Comparison<'c>> {
    let clock = context.unless_emulated(Clock::UntilIdle(context.stream_at(place)?));
    let mut comparison = context.comparison(place, clock.calling(ours));
    if context.bench.is_gpu() {
        comparison.pace = Pace {
            rounds: 5,
            ..Pace::GPU
        };
    }
    Ok(comparison)
}

fn set_up<'c>(
    context: &'c Context<'c>,
    place: Place,
    (name, _, ours, peer): (&str, usize, SetUp, Peer),
    count: usize,
) -> Result<Comparison<'c>> {
    let job = ours(context, context.stream_at(place)?, count)?;
    let mut comparison =
        by_the_wall(context, place, job.ours)?.after_first_call(job.first_call, TOLERANCE);
    let library = if name == "mppi" { "Rust" } else { "nalgebra" };
    if let Some(python) = &context.python {
        python.enter(&mut comparison, context, name, &job.inputs, &job.answer)?;
    } else if !context.bench.is_gpu() && context.admits(library, Role::Rival) {
        let (mut peer, mut answer) = (peer(place == Place::Device, job.inputs), Vec::new());
        peer(Some(&mut answer));
        let name = [library, if name == "mppi" { "with rand" } else { "" }];
        let contender = Contender::new(Role::Rival, name, Clock::Host.running(move || peer(None)));
        comparison.enter(contender, scaled_difference(&answer, &job.answer));
    }
    Ok(comparison)
}

/// The gradient from the host to the host. `report panda` has its peers.
fn panda<'c>(context: &'c Context<'c>, place: Place, count: usize) -> Result<Comparison<'c>> {
    let (s, poses) = (context.stream_at(place)?, crate::panda::poses(count));
    let (mut kinematics, first_call) = first_call(s, || {
        let mut kinematics = glass_panda::Kinematics::new(s, count)?;
        kinematics.evaluate(s, &poses)?;
        Ok(kinematics)
    })?;
    let ours = call(move || kinematics.evaluate(s, &poses).map(drop));
    Ok(by_the_wall(context, place, ours)?.after_first_call(first_call, 0.0))
}

fn ekf<'c>(context: &'c Context<'c>, s: &'c Stream, count: usize) -> Result<Job<'c>> {
    let mut tracks = filter::Tracks::new(s, count)?;
    tracks.scan(s, &filter::radar()?, 1)?;
    let inputs = [&tracks.z, &tracks.x, &tracks.p].map(|batch| s.download(batch.buffer()));
    let inputs = inputs.into_iter().collect::<Result<Vec<_>, _>>()?;
    let (kernel, first_call) = first_call(s, || {
        let kernel = context.forced(filter::filter()?)?;
        Ok(tracks.update(s, &kernel).map(|()| kernel)?)
    })?;
    // The states are far larger than their covariances and would hide errors, so their changes are compared.
    let answer = ekf_answer(
        &s.download(tracks.x.buffer())?,
        &inputs[1],
        &s.download(tracks.p.buffer())?,
    );
    Ok(Job {
        ours: call(move || tracks.update(s, &kernel)),
        first_call,
        inputs,
        answer,
    })
}

fn ekf_answer(x: &[f32], before: &[f32], p: &[f32]) -> Vec<f32> {
    x.iter()
        .zip(before)
        .map(|(x, before)| x - before)
        .chain(p.iter().copied())
        .collect()
}

fn ekf_peer(threads: bool, inputs: Vec<Vec<f32>>) -> PeerCall {
    let (mut x, mut p) = (inputs[1].clone(), inputs[2].clone());
    Box::new(move |answer| {
        peer::ekf(threads, &inputs[0], [&mut x, &mut p]);
        answer
            .into_iter()
            .for_each(|answer| answer.extend(ekf_answer(&x, &inputs[1], &p)));
    })
}

fn inverse_kinematics<'c>(
    context: &'c Context<'c>,
    s: &'c Stream,
    count: usize,
) -> Result<Job<'c>> {
    let mut poses = solver::Poses::new(s, count)?;
    let (kernel, first_call) = first_call(s, || {
        let kernel = context.forced(solver::solver()?)?;
        Ok(poses.solve(s, &kernel).map(|()| kernel)?)
    })?;
    let (inputs, answer) = (
        vec![s.download(poses.targets.buffer())?],
        s.download(poses.angles.buffer())?,
    );
    Ok(Job {
        ours: call(move || poses.solve(s, &kernel)),
        first_call,
        inputs,
        answer,
    })
}

fn inverse_kinematics_peer(threads: bool, inputs: Vec<Vec<f32>>) -> PeerCall {
    let mut angles = vec![0.0; inputs[0].len() / 12 * 7];
    Box::new(move |answer| {
        peer::inverse_kinematics(threads, &inputs[0], &mut angles);
        answer.into_iter().for_each(|answer| answer.extend(&angles));
    })
}

/// The same members, from step by step to problem by problem, or back.
fn regrouped(members: &[f32], [groups, group_len]: [usize; 2]) -> Vec<f32> {
    let len = members.len() / (groups * group_len);
    let member = |at: usize| &members[(at % groups * group_len + at / groups) * len..][..len];
    (0..groups * group_len).flat_map(member).copied().collect()
}

/// The peers draw their own noise when they are timed, and are given ours for their answer.
fn mppi<'c>(_: &'c Context<'c>, s: &'c Stream, count: usize) -> Result<Job<'c>> {
    let (mut controller, first_call) = first_call(s, || {
        let mut controller = controller::Controller::new(s, count)?;
        Ok(controller.tick(0).map(|()| controller)?)
    })?;
    let forces = s.download(controller.forces.slice(..HORIZON * count)?)?;
    let (inputs, answer, mut seed) = (
        vec![regrouped(&forces, [HORIZON, count])],
        s.download(&controller.plan)?,
        0,
    );
    let tick = move || {
        seed += 1;
        controller.tick(seed)
    };
    Ok(Job {
        ours: call(tick),
        first_call,
        inputs,
        answer,
    })
}

fn mppi_peer(threads: bool, mut inputs: Vec<Vec<f32>>) -> PeerCall {
    let (mut state, mut plan) = ([0.0, std::f32::consts::PI, 0.0, 0.0], [0.0; HORIZON]);
    let (mut costs, mut seed) = (vec![0.0; inputs[0].len() / HORIZON], 0);
    Box::new(move |answer| {
        seed += 1;
        peer::mppi(
            threads,
            answer.is_none().then_some(seed),
            &mut state,
            &mut plan,
            [&mut inputs[0], &mut costs],
        );
        answer.into_iter().for_each(|answer| answer.extend(plan));
    })
}

fn lqr<'c>(context: &'c Context<'c>, s: &'c Stream, count: usize) -> Result<Job<'c>> {
    let problems = Problems::new(s, count, KNOTS)?;
    let mut policy = problems.empty_policy(s)?;
    let (kernel, first_call) = first_call(s, || {
        let kernel = context.forced(riccati::kernel(KNOTS as u32)?)?;
        Ok(riccati::run(&kernel, s, &problems, &mut policy).map(|()| kernel)?)
    })?;
    let by_problem = |batch: &glass_core::Batch<f32>| {
        s.download(batch.buffer())
            .map(|all| regrouped(&all, [KNOTS, count]))
    };
    let costs = [
        s.download(problems.q.buffer())?,
        s.download(problems.r.buffer())?,
    ];
    let inputs = [by_problem(&problems.a)?, by_problem(&problems.b)?]
        .into_iter()
        .chain(costs)
        .collect();
    let answer = by_problem(&policy.gains)?;
    Ok(Job {
        ours: call(move || riccati::run(&kernel, s, &problems, &mut policy)),
        first_call,
        inputs,
        answer,
    })
}

fn lqr_peer(threads: bool, inputs: Vec<Vec<f32>>) -> PeerCall {
    let (count, mut gains) = (
        inputs[1].len() / (KNOTS * STATES * CONTROLS),
        vec![0.0; inputs[1].len()],
    );
    Box::new(move |answer| {
        peer::lqr(
            threads,
            count,
            [0, 1, 2, 3].map(|i| &inputs[i][..]),
            &mut gains,
        );
        answer.into_iter().for_each(|answer| answer.extend(&gains));
    })
}
