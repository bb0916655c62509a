//! `eigh`, `svd`, `qr` and `lstsq` of square matrices, against the vendors' batched calls or the CPU's loops.

use anyhow::Result;
use glass_core::{Batch, Buffer, Layout, Stream};
use glass_peers::Real;
use glass_peers::small::decompositions::{Decomposition, SIZES};

use super::{COMPILED_AHEAD, first_call, random, scaled_difference};
use crate::compare::{Comparison, Contender, Role, runner};
use crate::suite::context::Place;
use crate::suite::solvers::add_to_diagonals;
use crate::suite::{Case, Context, Element, Platform};
use crate::vendors::BatchedDecomposition;

const KINDS: [(Decomposition, &str); 4] = [
    (Decomposition::Eigh, "eigh"),
    (Decomposition::Svd, "svd"),
    (Decomposition::Qr, "qr"),
    (Decomposition::Lstsq, "lstsq"),
];
/// The members whose answers are compared.
const CHECKED: usize = 32;
const TOLERANCE: f64 = 1e-3;

pub fn cases<T: Element>(platform: Platform) -> Vec<Case> {
    let (place, mut cases) = (platform.main_place(), Vec::new());
    let (counts, larger): (&[usize], &[usize]) = match platform {
        Platform::Gpu => (&[100_000, 1000], &[24, 32]),
        _ => (&[1000], &[]),
    };
    for (kind, name) in KINDS {
        for count in counts.iter().map(|&count| platform.count(count)) {
            for &n in SIZES.iter().chain(larger) {
                let rest = format!("{}/{n}x{n}/{count}", T::NAME);
                let case = platform.fused_case((name, place), rest, move |context| {
                    set_up::<T>(context, place, kind, [n, count])
                });
                cases.push(case.with_alias(COMPILED_AHEAD));
            }
        }
    }
    cases
}

struct Operands<T> {
    a: Batch<T>,
    b: Batch<T>,
    column: Batch<T>,
    matrices: [Batch<T>; 2],
    info: Buffer<u32>,
}

impl<T: Element> Operands<T> {
    fn run(&mut self, s: &Stream, kind: Decomposition) -> glass_core::Result<()> {
        let (a, column, info) = (self.a.view(), self.column.view_mut(), &mut self.info);
        let [first, second] = self.matrices.each_mut().map(Batch::view_mut);
        match kind {
            Decomposition::Eigh => glass_l3::eigh_batched(s, a, column, first, info),
            Decomposition::Svd => glass_l3::svd_batched(s, a, first, column, second, info),
            Decomposition::Qr => glass_l3::qr_batched(s, a, first, second),
            Decomposition::Lstsq => glass_l3::lstsq_batched(s, a, self.b.view(), column, info),
        }
    }
}

/// What every library agrees on: each member's column, or R's diagonal, as sorted magnitudes.
fn invariants<T: Real>(elements: &[T], n: usize, [member_stride, stride]: [usize; 2]) -> Vec<f64> {
    let member = |member: &[T]| {
        let mut magnitudes = Vec::from_iter((0..n).map(|i| member[i * stride].into().abs()));
        magnitudes.sort_by(f64::total_cmp);
        magnitudes
    };
    elements
        .chunks(member_stride)
        .take(CHECKED)
        .flat_map(member)
        .collect()
}

fn set_up<'c, T: Element>(
    context: &'c Context<'c>,
    place: Place,
    kind: Decomposition,
    [n, count]: [usize; 2],
) -> Result<Comparison<'c>> {
    let (s, clock) = (context.stream_at(place)?, context.clock());
    let zeros = |cols| s.batch::<T>(Layout::col_major(n, cols), count);
    let mut operands = Operands {
        a: random(s, [n, n, count], [-1.0, 1.0], 1)?,
        b: random(s, [n, 1, count], [-1.0, 1.0], 2)?,
        column: zeros(1)?,
        matrices: [zeros(n)?, zeros(n)?],
        info: s.zeros(count)?,
    };
    if kind == Decomposition::Lstsq {
        // No contender's time depends on the values, and ill-conditioned ones could not be compared.
        add_to_diagonals(s, operands.a.buffer_mut(), [n, 1], n as f32)?;
    }
    let ((), first_call) = first_call(s, || Ok(operands.run(s, kind)?))?;
    let answers = |column: &Buffer<T>, r: &Buffer<T>| -> Result<Vec<f64>> {
        let (buffer, strides) = if kind == Decomposition::Qr {
            (r, [n * n, n + 1])
        } else {
            (column, [n, 1])
        };
        Ok(invariants(
            &s.download(buffer.slice(..CHECKED.min(count) * strides[0])?)?,
            n,
            strides,
        ))
    };
    let ours = answers(operands.column.buffer(), operands.matrices[1].buffer())?;

    let mut peers = Vec::new();
    for mut peer in context
        .cpu_peers
        .iter()
        .flat_map(|peers| peers.decomposers::<T>(kind, n))
    {
        let (name, member) = (peer.library.name(), n + 2 * n * n);
        if context.admits(name, Role::Rival) {
            let (a, b) = (
                s.download(operands.a.buffer())?,
                s.download(operands.b.buffer())?,
            );
            let mut out = vec![T::zero(); member * count];
            peer.run(&a, &b, &mut out);
            let theirs = invariants(&out, n, [member, 1]);
            peers.push((
                [name, ""],
                Ok((theirs, clock.running(move || peer.run(&a, &b, &mut out)))),
            ));
        }
    }
    if let (Some(cublas), Some(cusolver)) = (&context.cublas, &context.cusolver) {
        let routines = BatchedDecomposition::<T>::routines(kind).iter();
        for &routine in
            routines.filter(|routine| context.admits(&routine.name().join(" "), Role::Rival))
        {
            let started =
                BatchedDecomposition::new(s, cublas, cusolver, routine, &operands.a, &operands.b)
                    .and_then(|mut peer| {
                        peer.restore().and_then(|()| peer.run())?;
                        let theirs = answers(&peer.column, &peer.a)?;
                        Ok((
                            theirs,
                            runner(move |calls| {
                                clock.restoring(
                                    calls,
                                    &mut peer,
                                    BatchedDecomposition::restore,
                                    BatchedDecomposition::run,
                                )
                            }),
                        ))
                    });
            peers.push((routine.name(), started));
        }
    }
    let comparison = context.comparison(place, clock.calling(move || operands.run(s, kind)));
    let mut comparison = comparison.after_first_call(first_call, TOLERANCE);
    for (name, started) in peers {
        match started {
            Ok((theirs, runner)) => comparison.enter(
                Contender::new(Role::Rival, name, runner),
                scaled_difference(&theirs, &ours),
            ),
            Err(error) => comparison.note_absent(&name.join(" "), &error),
        }
    }
    Ok(comparison)
}
