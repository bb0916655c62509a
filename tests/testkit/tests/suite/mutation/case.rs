//! One random use of a kernel, on a context of its own.

use std::sync::Arc;

use cudarc::driver::CudaContext;
use glass_core::backend::Kernel;
use glass_core::{Buffer, Device, Stream};
use glass_operations::{Arrangement, Operands, named};
use glass_testkit::{Rng, TestScalar, Values};

/// The bits of a case's results.
pub type Outcome = Result<Vec<u8>, Box<dyn std::error::Error>>;

/// A fresh context, so that modules are loaded anew and a fault goes no further.
pub struct Rig {
    pub context: Arc<CudaContext>,
    pub device: Device,
    pub stream: Stream,
}

impl Rig {
    pub fn new(ordinal: usize, target: u32) -> Self {
        let context = CudaContext::new_non_primary(ordinal, 0).unwrap();
        let device = Device::from_cudarc(&context).unwrap().with_ptx(target);
        let stream = device.stream().unwrap();
        Self {
            context,
            device,
            stream,
        }
    }
}

/// One random use of one kernel. Buffers have no slack, so a stray access is out of bounds.
pub struct Case<'a> {
    pub rig: &'a Rig,
    pub kernel: &'static Kernel,
    /// The kernel's module, damaged or not.
    pub ptx: &'a str,
    pub rng: Rng,
}

impl Case<'_> {
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.below(choices.len())]
    }

    pub fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.rng.below(most - least + 1)
    }

    pub fn buffer<T: TestScalar>(&mut self, len: usize) -> glass_core::Result<Buffer<T>> {
        self.rig
            .stream
            .upload(&self.rng.fill(len, Values::Uniform)[..])
    }

    /// Makes a call from the table of operations, and gives the bits of its outputs.
    pub fn call<T: TestScalar>(
        &self,
        name: &str,
        [m, n]: [usize; 2],
        arrangements: [Arrangement; 3],
        buffers: [Buffer<T>; 3],
    ) -> Outcome {
        let (stream, operation) = (&self.rig.stream, named(name));
        let mut operands = Operands::new(stream, operation, [m, n, 0, 1, 1], arrangements, buffers);
        operation.run(stream, &mut operands)?;
        let indices = stream.download(&operands.indices.buffer)?;
        Ok([
            &self.bits(&operands.z.buffer)?,
            bytemuck::cast_slice(&indices),
        ]
        .concat())
    }

    pub fn bits<T: TestScalar>(&self, buffer: &Buffer<T>) -> Outcome {
        Ok(bytemuck::cast_slice(&self.rig.stream.download(buffer)?).to_vec())
    }
}
