//! Loaded modules and their functions.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;

use crate::error::{Result, Status, invalid};
use crate::profile::{MAX_THREADS_PER_BLOCK, REGISTERS_PER_SM, Specs};
use crate::program::{Kernel, Program};

pub(crate) struct Module {
    pub(super) program: Arc<Program>,
    pub(super) globals: Arc<[u64]>,
    /// A handle for each kernel.
    pub(super) functions: Vec<usize>,
}

pub(crate) struct Function {
    pub(super) program: Arc<Program>,
    pub(super) index: usize,
    pub globals: Arc<[u64]>,
    pub specs: &'static Specs,
    pub(super) max_dynamic_shared: AtomicU32,
    pub(super) carveout: AtomicU32,
}

impl Module {
    pub fn function(&self, name: &str) -> Result<usize> {
        let index = self
            .program
            .kernels
            .iter()
            .position(|kernel| kernel.signature.name == name);
        let index = index.ok_or_else(|| {
            Status::NOT_FOUND.because(format!("the module has no kernel `{name}`"))
        })?;
        Ok(self.functions[index])
    }

    /// A variable's address and size.
    pub fn global(&self, name: &str) -> Result<(u64, usize)> {
        let index = self
            .program
            .globals
            .iter()
            .position(|global| global.name == name);
        let index = index.ok_or_else(|| {
            Status::NOT_FOUND.because(format!("the module has no variable `{name}`"))
        })?;
        Ok((self.globals[index], self.program.globals[index].size))
    }
}

impl Function {
    pub fn kernel(&self) -> &Kernel {
        &self.program.kernels[self.index]
    }

    pub fn max_threads(&self) -> u32 {
        let declared = self.kernel().signature.max_threads;
        declared.map_or(MAX_THREADS_PER_BLOCK, |threads| {
            threads.min(MAX_THREADS_PER_BLOCK)
        })
    }

    pub fn static_shared(&self) -> u32 {
        self.kernel().shared.size() as u32
    }

    pub fn max_dynamic_shared(&self) -> u32 {
        self.max_dynamic_shared.load(SeqCst)
    }

    /// An estimate, as only `ptxas` knows. It is capped so that it never forbids a launch.
    fn registers(&self) -> u32 {
        let kernel = self.kernel();
        let threads = self
            .max_threads()
            .next_multiple_of(128)
            .saturating_mul(kernel.bounds.min_blocks.unwrap_or(1));
        let cap = (REGISTERS_PER_SM / threads / 8 * 8)
            .min(kernel.bounds.max_registers.unwrap_or(u32::MAX));
        kernel.register_pressure.min(cap).clamp(16, 255)
    }

    pub fn blocks_per_sm(&self, threads: u32, dynamic_shared: usize) -> u32 {
        if threads == 0
            || threads > self.max_threads()
            || dynamic_shared > self.max_dynamic_shared() as usize
        {
            return 0;
        }
        self.specs.resident_blocks(
            threads,
            self.registers(),
            self.static_shared() + dynamic_shared as u32,
        )
    }

    /// The value of a `CUfunction_attribute`.
    pub fn attribute(&self, attribute: u32) -> Result<u32> {
        let constants = self.program.globals.iter().filter(|global| global.is_const);
        Ok(match attribute {
            0 => self.max_threads(),
            1 => self.static_shared(),
            2 => constants.map(|global| global.size).sum::<usize>() as u32,
            3 => self.kernel().local.size() as u32,
            4 => self.registers(),
            5 => self.program.header.target,
            6 => self.specs.architecture(),
            8 => self.max_dynamic_shared(),
            9 => self.carveout.load(SeqCst),
            // The cache mode, and the attributes of clusters.
            7 | 10..=15 => 0,
            _ => return invalid(format!("{attribute} is not a function's attribute")),
        })
    }

    pub fn set_attribute(&self, attribute: u32, value: i32) -> Result {
        let room = self.specs.max_shared_per_block() - self.static_shared();
        match attribute {
            8 if value as u32 <= room => self.max_dynamic_shared.store(value as u32, SeqCst),
            8 => {
                return invalid(format!(
                    "{value} bytes of dynamic shared memory are more than the {room} available"
                ));
            }
            9 if (-1..=100).contains(&value) => self.carveout.store(value as u32, SeqCst),
            _ => {
                return invalid(format!(
                    "function attribute {attribute} cannot be set to {value}"
                ));
            }
        }
        Ok(())
    }
}
