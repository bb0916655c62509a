//! Chooses how a batch is mapped to threads, compiles that variant once, and launches it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glass_core::backend::{Generated, Gpu, Launch};
use glass_core::{Device, Result};

use super::layout::{FEW_OPERANDS, Layout, Parameters, signature};
use super::lower::lower;
use super::machine::Thread;
use super::print::{Mapping, print};
use super::resources::{MAX_REGISTERS, Resources};
use crate::fused::binding::{Bound, MOST_OPERANDS};
use crate::fused::ir::{Program, Statement, walk};

/// The most compiled variants that a kernel keeps. The least recently used one goes first.
pub const MOST_VARIANTS: usize = 32;
/// Fewer lanes are not tried once a thread would need this many registers.
const REGISTER_CUTOFF: u32 = 400;
/// One load in flight for each thread cannot saturate memory, so a streaming kernel's thread takes
/// this many problems.
const STREAMED_PROBLEMS: u32 = 4;
/// The prefetch distance, in warps for each multiprocessor. On an H100, 3 gains up to a tenth on
/// the Kalman steps, and 8 loses that again.
const WARPS_AHEAD: u32 = 3;

/// Choices that the caller has overridden.
#[derive(Clone, Copy, Debug, Default)]
pub struct Forced {
    pub lanes: Option<u32>,
    /// It has no effect on a variant that uses shared memory or several lanes.
    pub problems_per_thread: Option<u32>,
}

/// One launch's shape.
#[derive(Clone, Copy, Debug)]
pub struct LaunchConfig {
    pub resources: Resources,
    pub mapping: Mapping,
    pub warps_per_block: u32,
}

/// Everything that a variant depends on, except the number of problems.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Key {
    architecture: u32,
    target: u32,
    sm_count: u32,
    shared_limit: u32,
    layouts: [Layout; MOST_OPERANDS],
}

/// One number of lanes that is worth considering.
#[derive(Clone, Copy)]
struct Candidate {
    resources: Resources,
    warps_per_block: u32,
    resident_warps: u32,
    /// The register limit at which that many warps fit.
    max_registers: u32,
}

struct Variant {
    key: Key,
    /// Every candidate for this key, since a batch of another length may choose another.
    candidates: Arc<[Candidate]>,
    mapping: Mapping,
    code: Arc<Generated>,
}

/// An LRU cache of compiled variants, the most recently used last.
#[derive(Default)]
pub struct Variants(Mutex<Vec<Variant>>);

/// A kernel and its operands, on a GPU.
pub struct Run<'a> {
    pub program: &'a Program,
    pub forced: Forced,
    pub bound: &'a Bound<'a>,
    pub gpu: &'a Gpu,
    pub device: &'a Device,
}

impl Variants {
    fn lock(&self) -> MutexGuard<'_, Vec<Variant>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Compiles the variant if this is its first use. No lock is held meanwhile, so warm calls go on.
    pub fn prepare(&self, run: &Run<'_>) -> Result<(Arc<Generated>, LaunchConfig)> {
        let key = run.key();
        let mut variants = self.lock();
        let known = variants.iter().rev().find(|variant| variant.key == key);
        let candidates = known.map(|variant| Arc::clone(&variant.candidates));
        if let Some(candidates) = &candidates {
            let config = run.choose(candidates);
            let is_wanted = |variant: &Variant| {
                variant.mapping == config.mapping
                    && variant.key == key
                    && variant.code.is_on(run.gpu)
            };
            if let Some(position) = variants.iter().rposition(is_wanted) {
                let code = Arc::clone(&variants[position].code);
                variants[position..].rotate_left(1);
                return Ok((code, config));
            }
        }
        drop(variants);
        self.compile(run, key, candidates)
    }

    #[cold]
    fn compile(
        &self,
        run: &Run<'_>,
        key: Key,
        candidates: Option<Arc<[Candidate]>>,
    ) -> Result<(Arc<Generated>, LaunchConfig)> {
        let candidates = candidates.map_or_else(|| run.candidates(&key).map(Arc::from), Ok)?;
        let config = run.choose(&candidates);
        let (entry, _) = signature(run.program.operands.len());
        let shared_bytes = config.resources.shared_bytes(config.warps_per_block);
        let code = Arc::new(run.gpu.compile(entry, &run.ptx(&config), shared_bytes)?);
        let mut variants = self.lock();
        variants.push(Variant {
            key,
            candidates,
            mapping: config.mapping,
            code: Arc::clone(&code),
        });
        let evicted = (variants.len() > MOST_VARIANTS).then(|| variants.remove(0));
        // Unloading waits for the GPU, so release the lock first.
        drop(variants);
        drop(evicted);
        Ok((code, config))
    }

    /// # Safety
    /// The operands were bound to the program on this GPU's stream, and there is at least one problem.
    pub unsafe fn launch(&self, run: &Run<'_>) -> Result<()> {
        let (code, config) = self.prepare(run)?;
        let (bound, bytes) = (run.bound, run.program.precision.bytes());
        let (shape, accesses) = (config.launch(bound.count), bound.accesses());
        // SAFETY: the variant was printed for these layouts, and accesses only what a `Bound` allows.
        unsafe {
            if bound.bindings().len() <= FEW_OPERANDS {
                let parameters =
                    Parameters::<FEW_OPERANDS>::new(bound.count, bound.bindings(), bytes);
                code.launch(run.gpu, accesses, shape, (parameters,))
            } else {
                let parameters =
                    Parameters::<MOST_OPERANDS>::new(bound.count, bound.bindings(), bytes);
                code.launch(run.gpu, accesses, shape, (parameters,))
            }
        }
    }
}

impl LaunchConfig {
    pub fn launch(&self, count: u32) -> Launch {
        let per_block =
            32 / self.resources.lanes * self.mapping.problems_per_thread * self.warps_per_block;
        Launch {
            shared_bytes: self.resources.shared_bytes(self.warps_per_block),
            ..Launch::linear(count.div_ceil(per_block), 32 * self.warps_per_block)
        }
    }
}

impl Run<'_> {
    #[inline]
    fn key(&self) -> Key {
        let mut layouts = [Layout::UNUSED; MOST_OPERANDS];
        let operands = self.program.operands.iter().zip(self.bound.bindings());
        for (layout, (declaration, binding)) in layouts.iter_mut().zip(operands) {
            *layout = Layout::of(declaration, binding);
        }
        Key {
            architecture: self.gpu.architecture(),
            target: self.gpu.target(),
            sm_count: self.gpu.sm_count(),
            shared_limit: self.gpu.shared_limit(),
            layouts,
        }
    }

    /// A program whose buffers do not fit does without shared memory, by shuffles and direct accesses.
    fn lower(&self, key: &Key, lanes: u32) -> (Thread, Resources) {
        let layouts = &key.layouts[..self.program.operands.len()];
        let lowered = [true, false].into_iter().find_map(|may_use_shared| {
            let mut thread = lower(self.program, layouts, lanes as usize, may_use_shared);
            let resources = Resources::of(&mut thread, self.program.precision, key.shared_limit)?;
            Some((thread, resources))
        });
        lowered.expect("a program with no buffers fits")
    }

    fn candidates(&self, key: &Key) -> Result<Vec<Candidate>> {
        let (limits, mut widest) = (self.device.limits()?, 1);
        walk(&self.program.body, &mut |statement| {
            if let Statement::Compute(group) | Statement::Load(_, group) = statement {
                widest = group.shape.into_iter().fold(widest, usize::max);
            }
        });
        let is_wanted = |&lanes: &u32| match self.forced.lanes {
            Some(forced) => lanes == forced,
            None => (lanes as usize) < 2 * widest,
        };
        let mut candidates = Vec::new();
        for lanes in [32, 16, 8, 4, 2, 1].into_iter().filter(is_wanted) {
            let (_, resources) = self.lower(key, lanes);
            let (warps_per_block, resident_warps) = resources.occupancy(&limits, key.shared_limit);
            candidates.push(Candidate {
                resources,
                warps_per_block,
                resident_warps,
                max_registers: Resources::registers_for(resident_warps, &limits),
            });
            if resources.registers > REGISTER_CUTOFF && resources.work > 2000.0 {
                break;
            }
        }
        Ok(candidates)
    }

    #[inline]
    fn choose(&self, candidates: &[Candidate]) -> LaunchConfig {
        let (count, sm_count) = (self.bound.count, self.gpu.sm_count());
        let timed = candidates.iter().map(|candidate| {
            (
                candidate
                    .resources
                    .time(count, sm_count, candidate.resident_warps),
                candidate,
            )
        });
        let quickest = timed.min_by(|a, b| a.0.total_cmp(&b.0));
        let (
            _,
            &Candidate {
                resources,
                warps_per_block,
                resident_warps,
                max_registers,
            },
        ) = quickest.expect("some number of lanes was tried");
        let fills_the_gpu = count / STREAMED_PROBLEMS >= 16 * resident_warps * sm_count;
        let has_own_lane = resources.lanes == 1 && resources.shared_bytes(1) == 0;
        let problems_per_thread = match self.forced.problems_per_thread {
            Some(forced) if has_own_lane => forced,
            _ if resources.is_streaming && fills_the_gpu => STREAMED_PROBLEMS,
            _ => 1,
        };
        // Eight warps fit on a multiprocessor however many registers they take.
        let is_occupancy_bound =
            count / (32 / resources.lanes * problems_per_thread) > 8 * sm_count;
        let mapping = Mapping {
            lanes: resources.lanes,
            problems_per_thread,
            max_registers: if is_occupancy_bound {
                max_registers
            } else {
                MAX_REGISTERS
            },
            warps_ahead: is_occupancy_bound.then_some(WARPS_AHEAD * sm_count),
        };
        LaunchConfig {
            resources,
            mapping,
            warps_per_block,
        }
    }

    /// What [`Variants::launch`] would choose. It compiles nothing.
    pub fn config(&self) -> Result<LaunchConfig> {
        Ok(self.choose(&self.candidates(&self.key())?))
    }

    pub fn ptx(&self, config: &LaunchConfig) -> String {
        let key = self.key();
        let (thread, resources) = self.lower(&key, config.resources.lanes);
        let layouts = &key.layouts[..self.program.operands.len()];
        print(
            self.program,
            layouts,
            &thread,
            &resources,
            config.mapping,
            key.target,
        )
    }
}
