//! A traced closure, and the one `match` on the device that runs it.

use std::fmt;
use std::marker::PhantomData;
use std::sync::OnceLock;

use glass_core::backend::{Backend, Gpu};
use glass_core::{Result, Scalar, Stream, error};

use super::binding::Bound;
use super::ir::{Precision, Program};
use super::operands::View;
use super::{Operands, Plan, Tracer, cpu, gpu};

/// What happens to one problem, ready to run over a batch on any device. See [the module](super).
///
/// It keeps up to [`MOST_VARIANTS`](super::MOST_VARIANTS) compiled variants, and they do not keep their
/// GPU open. Dropping it unloads them, and waits for the streams that have launched them.
pub struct Kernel<T> {
    program: Program,
    cpu_code: OnceLock<cpu::Code>,
    variants: gpu::Variants,
    forced: gpu::Forced,
    element: PhantomData<T>,
}

impl<T: Scalar> Kernel<T> {
    /// Traces `problem`, which runs once, here.
    ///
    /// # Errors
    /// The closure's first mistake, with its file and line: [`Shape`](crate::Error::Shape) for shapes that
    /// disagree, a name that is declared twice, a value outside its loop or kernel, or what `jacobian`
    /// cannot differentiate; [`OutOfBounds`](crate::Error::OutOfBounds) for an element outside a matrix;
    /// [`Overflow`](crate::Error::Overflow) past [the limits](super#limits).
    pub fn new(problem: impl FnOnce(&Tracer)) -> Result<Self> {
        let tracer = Tracer::new(match T::IS_F64 {
            true => Precision::Double,
            false => Precision::Single,
        });
        problem(&tracer);
        Ok(Self {
            program: tracer.finish()?,
            cpu_code: OnceLock::new(),
            variants: gpu::Variants::default(),
            forced: gpu::Forced::default(),
            element: PhantomData,
        })
    }

    /// Runs every problem. `operands` is a tuple, in the order in which the closure declared them.
    ///
    /// On a GPU it is one launch and does not wait, except that a new variant is compiled first. A warm
    /// call allocates nothing, except that rayon does when it wakes the CPU's threads.
    ///
    /// # Errors
    /// Each names the operand, and nothing is written: [`Shape`](crate::Error::Shape) if it is of the wrong
    /// kind, type, shape or count; [`WrongDevice`](crate::Error::WrongDevice) if it is not on the stream's
    /// device; [`Overflow`](crate::Error::Overflow) for over `u32::MAX` problems. Also
    /// [`OutOfMemory`](crate::Error::OutOfMemory) if the CPU has no working memory, and
    /// [`Driver`](crate::Error::Driver) on a GPU.
    #[inline]
    pub fn run<'a, K>(&self, stream: &Stream, operands: impl Operands<'a, T, K>) -> Result<()> {
        self.run_views("run", stream, operands.into_views().as_ref())
    }

    pub(super) fn run_views(&self, call: &str, stream: &Stream, views: &[View<'_>]) -> Result<()> {
        // SAFETY: the operands have just been bound to this program, on this stream.
        self.with_bound(call, stream, views, |bound| unsafe {
            match stream.backend() {
                _ if bound.count == 0 => Ok(()),
                Backend::Cpu(cpu) => cpu::run::<T>(cpu, &self.program, self.cpu_code(), bound),
                Backend::Cuda(gpu) => self.variants.launch(&self.on(stream, gpu, bound)),
            }
        })
    }

    /// Compiles what [`run`](Self::run) would need for these operands, and runs nothing.
    ///
    /// A variant serves any operands that have the same layouts. It depends on the number of problems only
    /// through the choice of lanes, so preload with the count that you will use.
    ///
    /// # Errors
    /// As `run`.
    pub fn preload<'a, K>(&self, stream: &Stream, operands: impl Operands<'a, T, K>) -> Result<()> {
        self.with_bound(
            "preload",
            stream,
            operands.into_views().as_ref(),
            |bound| match stream.backend() {
                Backend::Cpu(cpu) => {
                    cpu::prepare(cpu, &self.program, self.cpu_code(), bound.count).map(drop)
                }
                Backend::Cuda(gpu) => self
                    .variants
                    .prepare(&self.on(stream, gpu, bound))
                    .map(drop),
            },
        )
    }

    /// How [`run`](Self::run) would map these operands to the device. It compiles and runs nothing.
    ///
    /// # Errors
    /// As `run`.
    pub fn plan<'a, K>(&self, stream: &Stream, operands: impl Operands<'a, T, K>) -> Result<Plan> {
        self.with_bound("plan", stream, operands.into_views().as_ref(), |bound| {
            Ok(match stream.backend() {
                Backend::Cpu(cpu) => Plan::on_cpu(cpu, &self.program, self.cpu_code(), bound.count),
                Backend::Cuda(gpu) => {
                    Plan::on_gpu(self.on(stream, gpu, bound).config()?, bound.count)
                }
            })
        })
    }

    /// The PTX that [`run`](Self::run) would give the driver for these operands.
    ///
    /// # Errors
    /// As `run`, and [`WrongDevice`](crate::Error::WrongDevice) on a CPU's stream.
    pub fn ptx<'a, K>(&self, stream: &Stream, operands: impl Operands<'a, T, K>) -> Result<String> {
        let Backend::Cuda(gpu) = stream.backend() else {
            return Err(error!(
                WrongDevice,
                "ptx: the stream is on the CPU, which has none"
            ));
        };
        self.with_bound("ptx", stream, operands.into_views().as_ref(), |bound| {
            let run = self.on(stream, gpu, bound);
            Ok(run.ptx(&run.config()?))
        })
    }

    /// The same kernel with this many lanes for each problem on a GPU, in place of the library's choice.
    /// That changes its speed and never its results.
    ///
    /// # Errors
    /// [`Config`](crate::Error::Config) unless `lanes` is 1, 2, 4, 8, 16 or 32.
    pub fn with_lanes(mut self, lanes: u32) -> Result<Self> {
        if !lanes.is_power_of_two() || lanes > 32 {
            return Err(error!(
                Config,
                "with_lanes: {lanes} is not 1, 2, 4, 8, 16 or 32"
            ));
        }
        (self.forced.lanes, self.variants) = (Some(lanes), gpu::Variants::default());
        Ok(self)
    }

    /// The same for the problems that a thread interleaves, from 1 to 8, where it has each to itself and
    /// uses no shared memory.
    #[doc(hidden)]
    #[must_use]
    pub fn with_problems_per_thread(mut self, problems: u32) -> Self {
        self.forced.problems_per_thread = Some(problems.clamp(1, 8));
        self
    }

    /// The scalars that the trace made, as a measure of the memory that it holds.
    pub(super) fn size(&self) -> usize {
        self.program.nodes.len()
    }

    #[inline]
    fn with_bound<R>(
        &self,
        call: &str,
        stream: &Stream,
        views: &[View<'_>],
        work: impl FnOnce(&Bound<'_>) -> Result<R>,
    ) -> Result<R> {
        let mut bound = Bound::EMPTY;
        bound.bind(call, stream, &self.program, views)?;
        work(&bound)
    }

    fn cpu_code(&self) -> &cpu::Code {
        self.cpu_code.get_or_init(|| cpu::Code::new(&self.program))
    }

    fn on<'a>(&'a self, stream: &'a Stream, gpu: &'a Gpu, bound: &'a Bound<'a>) -> gpu::Run<'a> {
        gpu::Run {
            program: &self.program,
            forced: self.forced,
            bound,
            gpu,
            device: stream.device(),
        }
    }
}

impl<T: Scalar> fmt::Debug for Kernel<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<&str> = self
            .program
            .operands
            .iter()
            .map(|operand| &*operand.name)
            .collect();
        write!(f, "Kernel<{}>({})", T::NAME, names.join(", "))
    }
}
