//! Random programs give the same bits with a graph as without.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::thread;

use cudarc::driver::{CudaFunction, CudaSlice, PushKernelArg};
use glass_l1::{self as l1, Buffer, Graph, Result, Stream, VecMut};
use glass_operations::{Family, Operands, Operation, Stored, all, named};
use glass_testkit::{Rng, Values, assert_same_bits, check, streams, values};

use crate::gpu::cudarc::{ONE_THREAD, users_kernel};

/// Enough for a reduction of several blocks.
const LEN: usize = 20_000;
const BUFFERS: usize = 4;
const RUNS: usize = 8;

#[derive(Clone, Copy, Debug)]
enum Kind {
    /// A row of the table.
    Operation(usize),
    Value,
    Upload,
    Download,
    Wait,
    Replace,
    Temporary,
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
    size: usize,
    is_deep: bool,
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
            _ => Operation(random_operation(rng)),
        };
        let (scalar, first, size) = (
            rng.below(199) as f32 / 100.0 - 0.995,
            rng.below(BUFFERS),
            1 + rng.below(9),
        );
        Self {
            kind,
            scalar,
            first,
            size,
            is_deep: rng.below(2) == 0,
        }
    }

    fn len(self) -> usize {
        if self.size == 9 {
            LEN
        } else {
            3 + 7 * self.size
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
        3 => steps[at].size = other.size,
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
    /// The table's other operands.
    operands: Operands<f32>,
    users: Option<(CudaFunction, CudaSlice<f32>)>,
    /// All that the program has seen.
    seen: Vec<f32>,
}

impl World<'_> {
    fn run(&mut self, s: &Stream, mut steps: &[Step]) -> Result<()> {
        while let Some(&step) = steps.split_off_first() {
            if let Kind::Nest = step.kind {
                let (nested, which) = (
                    steps.split_off(..step.size.min(steps.len())),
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
                operate(s, &all()[which], step, [x, y, z], &mut self.operands)?
            }
            Kind::Value => self
                .seen
                .push(l1::dot(s, x.slice(..len)?, y.slice(..len)?)?),
            Kind::Upload => s.upload_into(&vec![alpha; len], z.slice_mut(..len)?)?,
            Kind::Download => self.seen.extend(s.download(z.slice(..step.size)?)?),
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
            Kind::OtherStream => l1::axpy(other, alpha, x.slice(..len)?, z.slice_mut(..len)?)?,
            Kind::OtherThread => {
                let work = || {
                    l1::axpy(
                        [s, other][step.size % 2],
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

/// Makes a call from the table, with three of the program's buffers in the place of `x`, `y` and `z`.
fn operate(
    s: &Stream,
    operation: &Operation<f32>,
    step: Step,
    mut buffers: [&mut Buffer<f32>; 3],
    operands: &mut Operands<f32>,
) -> Result<()> {
    let n = step.size;
    // The longer product has several panels, which may need scratch.
    let k = if step.is_deep && !operation.is_batched() {
        2100
    } else {
        n
    };
    let sizes = match operation.family {
        Family::Vectors => [step.len(), 1, 0, 1, 1],
        Family::Chain => [n, 0, 0, 2, 2],
        Family::Product => [n, n, k, 3, 1],
        _ => [7, n, 0, 3, 1],
    };
    operands.reshape(operation, sizes);
    let arguments = &mut operands.arguments;
    (arguments.alpha, arguments.beta) = match operation.family {
        Family::Product => (step.scalar / k.max(9) as f32, step.scalar),
        _ => (step.scalar, 0.0),
    };
    arguments.limits = [-step.scalar.abs(), 1.0];
    let mut exchange = |operands: &mut Operands<f32>| {
        for (stored, buffer) in operands.reals_mut().into_iter().zip(&mut buffers) {
            std::mem::swap(&mut stored.buffer, buffer);
        }
    };
    exchange(operands);
    let outcome = operation.run(s, operands);
    exchange(operands);
    match operation.name {
        // A quotient may be huge.
        "div_or_zero" => outcome.and(l1::clamp(s, -2.0, 2.0, &mut *buffers[2])),
        _ => outcome,
    }
}

/// A call that only queues kernels, from either level equally often. The solvers are left to
/// `portable::graphs`: random matrices would fill the buffers with NaN, and hide every difference.
fn random_operation(rng: &mut Rng) -> usize {
    let is_level_1 = rng.below(2) == 0;
    let is_wanted = |row: &Operation<f32>| {
        row.family.is_level_1() == is_level_1 && row.family != Family::Solver && !row.waits()
    };
    let rows = Vec::from_iter((0..all::<f32>().len()).filter(|&row| is_wanted(&all()[row])));
    rows[rng.below(rows.len())]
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
        operands: named("gemm_batched_indexed").operands(s, [1, 1, 1, 3, 1], true),
        users: theirs.map(|theirs| (users_kernel(theirs), theirs.alloc_zeros(6).unwrap())),
        seen: Vec::new(),
    };
    world.operands.indices = Stored::contiguous(s, &[0; 9]);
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
    let indices = other.download(&world.operands.indices.buffer)?;
    world.seen.extend(indices.iter().map(|&index| index as f32));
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
