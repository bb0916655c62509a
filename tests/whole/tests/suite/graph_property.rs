//! Random programs give the same bits with a graph as without.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread;

use cudarc::driver::{CudaFunction, CudaSlice, PushKernelArg};
use glass_l1::{self as l1, Buffer, Graph, Layout, MatMut, MatRef, Result, Stream, VecMut};
use glass_l3::{self as l3, BatchMut, BatchRef, IndexList, ListMut, ListRef};
use glass_testkit::{Rng, Values, assert_same_bits, check, streams, values};

use crate::gpu::cudarc::{ONE_THREAD, users_kernel};

/// Enough for a reduction of several blocks.
const LEN: usize = 20_000;
const BUFFERS: usize = 4;
const OPERATIONS: usize = 27;
const RUNS: usize = 8;

#[derive(Clone, Copy, Debug)]
enum Kind {
    Operation(usize),
    Value,
    Upload,
    Download,
    Wait,
    Replace,
    Temporary,
    List,
    OtherStream,
    OtherThread,
    /// Runs the next steps in another graph, of this stream or of the other.
    Nest,
    UsersKernel,
    UsersSlice,
    Mistake,
    Panic,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    kind: Kind,
    scalar: f32,
    /// Which buffers it takes.
    first: usize,
    side: usize,
}

impl Step {
    fn random(rng: &mut Rng) -> Self {
        use Kind::*;
        let others = [
            Value,
            Upload,
            Download,
            Wait,
            Replace,
            Temporary,
            List,
            OtherStream,
            OtherThread,
            Nest,
            UsersKernel,
            UsersSlice,
        ];
        let kind = match rng.below(200) {
            0 => Mistake,
            1 => Panic,
            2..90 => others[rng.below(others.len())],
            _ => Operation(rng.below(OPERATIONS)),
        };
        let (scalar, first, side) = (
            rng.below(199) as f32 / 100.0 - 0.995,
            rng.below(BUFFERS),
            1 + rng.below(9),
        );
        Self {
            kind,
            scalar,
            first,
            side,
        }
    }

    fn len(self) -> usize {
        if self.side == 9 {
            LEN
        } else {
            3 + 7 * self.side
        }
    }
}

/// The next tick's program: the same, or with other scalars, buffers, shapes or counts.
fn vary(steps: &mut Vec<Step>, rng: &mut Rng) {
    let (at, other) = (rng.below(steps.len()), Step::random(rng));
    match rng.below(8) {
        0 => steps.iter_mut().for_each(|step| step.scalar *= -0.9),
        1 => steps.iter_mut().for_each(|step| step.first += 1),
        2 => steps[at].scalar = other.scalar,
        3 => steps[at].side = other.side,
        4 => steps.insert(at, other),
        5 => drop(steps.remove(at)),
        _ => {}
    }
}

struct World<'s> {
    other: &'s Stream,
    /// `None` while it runs, and in the world that has no graphs.
    inner: [Option<Graph>; 2],
    buffers: [Buffer<f32>; BUFFERS],
    index: Buffer<u64>,
    products: IndexList,
    users: Option<(CudaFunction, CudaSlice<f32>)>,
    /// All that the program has seen.
    seen: Vec<f32>,
}

impl World<'_> {
    fn run(&mut self, s: &Stream, mut steps: &[Step]) -> Result<()> {
        while let Some(&step) = steps.split_off_first() {
            if let Kind::Nest = step.kind {
                let (nested, which) = (
                    steps.split_off(..step.side.min(steps.len())),
                    step.first % 2,
                );
                let (nested, mut graph) = (nested.unwrap(), self.inner[which].take());
                // The second graph is the other stream's, so these calls are not its own.
                let outcome = match &mut graph {
                    Some(graph) => graph.run(|_| self.run(s, nested)),
                    None => self.run(s, nested),
                };
                self.inner[which] = graph;
                outcome?;
            } else {
                self.step(s, step)?;
            }
        }
        Ok(())
    }

    fn step(&mut self, s: &Stream, step: Step) -> Result<()> {
        let (alpha, len, other) = (step.scalar, step.len(), self.other);
        let chosen = [0, 1, 2].map(|next| (step.first + next) % BUFFERS);
        let [x, y, z] = self.buffers.get_disjoint_mut(chosen).unwrap();
        match step.kind {
            Kind::Operation(which) => {
                operate(s, which, step, [x, y, z], &mut self.index, &self.products)?
            }
            Kind::Value => self
                .seen
                .push(l1::dot(s, x.slice(..len)?, y.slice(..len)?)?),
            Kind::Upload => s.upload_into(&vec![alpha; len], z.slice_mut(..len)?)?,
            Kind::Download => self.seen.extend(s.download(z.slice(..step.side)?)?),
            Kind::Wait => s.synchronize()?,
            Kind::Replace => {
                let mut new = s.zeros(LEN)?;
                l1::axpy(s, alpha, &*z, &mut new)?;
                *z = new;
            }
            Kind::Temporary => l1::axpy(
                s,
                alpha,
                &other.upload(&vec![0.5; len])?,
                z.slice_mut(..len)?,
            )?,
            Kind::List => {
                let shape = Layout::col_major(step.side, step.side);
                let (a, b) = (
                    ListRef::new(s, shape, [&*x])?,
                    ListRef::new(s, shape, [&*y])?,
                );
                l3::gemm_batched_1d(
                    s,
                    alpha / 9.0,
                    &a,
                    &b,
                    0.5,
                    &mut ListMut::new(s, shape, [z])?,
                )?;
            }
            Kind::OtherStream => l1::axpy(other, alpha, x.slice(..len)?, z.slice_mut(..len)?)?,
            Kind::OtherThread => {
                let work = || {
                    l1::axpy(
                        [s, other][step.side % 2],
                        alpha,
                        x.slice(..len)?,
                        z.slice_mut(..len)?,
                    )
                };
                thread::scope(|scope| scope.spawn(work).join().unwrap())?;
            }
            Kind::UsersKernel => {
                if let Some((kernel, slice)) = &mut self.users {
                    let mut launch = s.as_cudarc()?.launch_builder(kernel);
                    l1::scal(s, alpha, x.slice_mut(..3)?)?;
                    let input = s.kernel_arg(&*x)?;
                    // SAFETY: both have the lengths that one thread of the kernel uses.
                    unsafe { launch.arg(&input).arg(&mut *slice).launch(ONE_THREAD) }.unwrap();
                    if alpha > 0.0 {
                        self.seen
                            .extend(&slice.stream().clone_dtoh(slice).unwrap()[..2]);
                    }
                }
            }
            Kind::UsersSlice => {
                if let Some((_, slice)) = &mut self.users {
                    l1::axpy(s, alpha, x.slice(..2)?, VecMut::strided(&mut *slice, 2, 1)?)?;
                    self.seen
                        .extend(&slice.stream().clone_dtoh(slice).unwrap()[..2]);
                }
            }
            Kind::Mistake => l1::copy(s, x.slice(..1)?, z)?,
            // This skips the panic hook's message.
            Kind::Panic => resume_unwind(Box::new(())),
            Kind::Nest => unreachable!("`run` takes those"),
        }
        Ok(())
    }
}

/// Every call that only queues kernels.
fn operate(
    s: &Stream,
    which: usize,
    step: Step,
    [a, b, c]: [&mut Buffer<f32>; 3],
    index: &mut Buffer<u64>,
    products: &IndexList,
) -> Result<()> {
    let (alpha, len, n) = (step.scalar, step.len(), step.side);
    let (small, square, columns) = (
        alpha / 9.0,
        Layout::col_major(n, n),
        Layout::col_major(7, n),
    );
    let (x, y) = (a.slice(..len)?, b.slice(..len)?);
    let batch = |memory| BatchRef::packed(memory, square, 3);
    let links = BatchRef::nested(&*a, square, [2, 2], [2 * n * n, n * n])?;
    let (z, one) = c.slice_mut(..)?.split_at_mut(len.min(LEN - 1))?;
    let one = one.slice_mut(..1)?;
    let (xs, ys) = (x.slice(..z.len())?, y.slice(..z.len())?);
    match which {
        0 => l1::sum_into(s, x, one),
        1 => l1::asum_into(s, x, one),
        2 => l1::dot_into(s, x, y, one),
        3 => l1::nrm2_into(s, x, one),
        4 => l1::min_into(s, x, one),
        5 => l1::max_into(s, x, one),
        6 => l1::iamax_into(s, x, index),
        7 => l1::axpy(s, alpha, xs, z),
        8 => l1::axpy_by(s, y.slice(..1)?, xs, z),
        9 => l1::scal(s, alpha, z),
        10 => l1::scal_by(s, y.slice(..1)?, z),
        11 => l1::copy(s, xs, z),
        12 => l1::swap(s, a.slice_mut(..z.len())?, z),
        13 => l1::div_or_zero(s, xs, ys, z).and(l1::clamp(s, -2.0, 2.0, c)),
        14 => l1::clamp(s, -alpha.abs(), 1.0, z),
        15 => l1::clamp_by(s, xs, ys, z),
        16 => l1::dot_batched(
            s,
            MatRef::new(&*a, columns)?,
            MatRef::new(&*b, columns)?,
            c.slice_mut(..n)?,
        ),
        17 => l1::nrm2_batched(s, MatRef::new(&*a, columns)?, c.slice_mut(..n)?),
        18 | 19 => {
            // The longer product has several panels, which may need scratch.
            let k = if which == 18 { n } else { 2100 };
            let (a, b) = (
                MatRef::new(&*a, Layout::col_major(n, k))?,
                MatRef::new(&*b, Layout::col_major(k, n))?,
            );
            l3::gemm(s, alpha / k as f32, a, b, 0.5, MatMut::new(c, square)?)
        }
        20 | 21 => l3::gemm_batched(
            s,
            small,
            batch(&*a)?,
            batch(&*b)?,
            alpha,
            BatchMut::packed(c, square, 3)?,
        ),
        22 | 23 => l3::gemm_strided_batched_1d(
            s,
            small,
            MatRef::new(&*a, square)?,
            batch(&*b)?,
            0.5,
            BatchMut::packed(c, square, 3)?,
        ),
        24 => l3::gemm_batched_indexed(
            s,
            small,
            batch(&*a)?,
            batch(&*b)?,
            0.5,
            BatchMut::packed(c, square, 3)?,
            products,
        ),
        25 => l3::chain_prefixes(
            s,
            links,
            BatchMut::nested(c, square, [2, 2], [2 * n * n, n * n])?,
        ),
        _ => l3::chain_suffixes(
            s,
            links,
            BatchMut::nested(c, square, [2, 2], [2 * n * n, n * n])?,
        ),
    }
}

/// All that the program of this seed sees, with how each of its runs ended.
fn play(s: &Stream, seed: u64, with_graphs: bool) -> Result<Vec<f32>> {
    let (rng, other) = (&mut Rng(seed), &s.device().stream()?);
    // A stream that the program has never had takes other paths.
    let theirs = (seed.is_multiple_of(2))
        .then(|| s.as_cudarc().ok())
        .flatten();
    let mut world = World {
        other,
        inner: [s, other].map(|stream| with_graphs.then(|| stream.graph())),
        buffers: [(); BUFFERS].map(|()| s.upload(&rng.fill(LEN, Values::Uniform)).unwrap()),
        index: s.zeros(1)?,
        products: IndexList::new(s, &[0, 2, 1], &[1, 1, 0], &[2, 0, 2])?,
        users: theirs.map(|theirs| (users_kernel(theirs), theirs.alloc_zeros(6).unwrap())),
        seen: Vec::new(),
    };
    let mut graph = s.graph();
    let mut steps: Vec<_> = (0..RUNS + rng.below(16))
        .map(|_| Step::random(rng))
        .collect();
    for _ in 0..RUNS {
        let mut tick = |s: &Stream| {
            world.run(s, &steps)?;
            // Values that ran away to NaN would hide every later difference.
            (world.buffers.iter_mut())
                .try_for_each(|x| l1::clamp(s, -2.0, 2.0, x.slice_mut(..400)?))
        };
        let ending = catch_unwind(AssertUnwindSafe(|| match with_graphs {
            true => graph.run(tick),
            false => tick(s),
        }));
        world.seen.push(match ending {
            Ok(Ok(())) => 0.0,
            Ok(Err(l1::Error::Shape(_))) => 1.0,
            Ok(Err(error)) => return Err(error),
            Err(panic) if panic.is::<()>() => 2.0,
            Err(panic) => resume_unwind(panic),
        });
        vary(&mut steps, rng);
    }
    for buffer in &world.buffers {
        world.seen.extend(other.download(buffer)?);
    }
    world.seen.push(other.download(&world.index)?[0] as f32);
    Ok(world.seen)
}

#[test]
fn a_graph_changes_no_bit_of_any_program() {
    check(64, values(), |(_, seed)| {
        // The last two are a CPU's and, unless there is none, a GPU's.
        for stream in streams().iter().rev().take(2) {
            let [plain, graphed] =
                [false, true].map(|with_graphs| play(stream, seed, with_graphs).unwrap());
            assert_same_bits(&graphed, &plain, format_args!("{stream:?}"));
        }
    });
}
