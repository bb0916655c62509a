//! Carrying out a plan.

use glass_core::backend::simd::{Element, InstructionSet, Isa};
use glass_core::backend::{Cpu, Region, Workspace};
use glass_core::{Result, with_simd};

use super::inspect::Force;
use super::plan::{Kernel, Plan, Planner, tiny, transposing_a};
use super::run::Run;
use super::split::Split;
use super::tuning::Tuning;
use super::{compact, update};

/// Plans and computes a run.
///
/// # Safety
/// The run is valid, and its C is not empty.
pub unsafe fn multiply<T: Element>(cpu: Cpu, run: &mut Run<T>) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe { with_simd!(cpu.instruction_set(), simd => multiply_with(simd, cpu, run)) }
}

/// The planner's first rung is evaluated here, where the instruction set's numbers are constants.
#[inline(always)]
unsafe fn multiply_with<S: Isa, T: Element>(simd: S, cpu: Cpu, run: &mut Run<T>) -> Result<()> {
    let is_batch = run.count > 1;
    // SAFETY: the caller's promise, and `tiny` has oriented the run for the kernel that it chose.
    unsafe {
        match tiny(const { Tuning::of(S::KIND) }, run, run.count) {
            Some((_, Some(kernel))) => kernel.multiply(simd, run),
            Some((_, None)) => return multiply_transposing(simd, cpu, run, is_batch),
            None => return multiply_planned(cpu, run),
        }
    }
    Ok(())
}

#[inline(never)]
unsafe fn multiply_transposing<S: Isa, T: Element>(
    simd: S,
    cpu: Cpu,
    run: &mut Run<T>,
    is_batch: bool,
) -> Result<()> {
    let small = transposing_a(const { Tuning::of(S::KIND) }, run, is_batch, None);
    let staging = small.staging.as_ref().expect("A is copied");
    let workspace = Workspace::new(cpu, staging.scratch_len::<T>(), 0, 0)?;
    // SAFETY: the caller vouches for an oriented run, and the workspace has the length that its plan needs.
    unsafe {
        staging.multiply(
            simd,
            cpu.instruction_set(),
            small.kernel,
            run,
            workspace.shared(),
        )
    };
    Ok(())
}

#[inline(never)]
unsafe fn multiply_planned<T: Element>(cpu: Cpu, run: &mut Run<T>) -> Result<()> {
    let planner = Planner::new(cpu.instruction_set().kind());
    let claim = cpu.claim(planner.nanos_to_share(run, run.count));
    let plan = planner.plan(run, run.count, claim.threads());
    // SAFETY: the caller's promise, and the plan is the run's.
    unsafe { with_scratch(*claim, &plan.expect("nothing is forced"), run) }
}

/// [`multiply`] with some decisions made already.
///
/// # Safety
/// As for [`multiply`].
pub unsafe fn multiply_forced<T: Element>(
    cpu: Cpu,
    run: &mut Run<T>,
    force: Force,
) -> Result<Option<Plan>> {
    const MOST_THREADS: usize = 1024;
    let mut planner = Planner::new(cpu.instruction_set().kind());
    planner.force = force;
    let claim = cpu.claim(planner.nanos_to_share(run, run.count));
    let (cpu, threads) = match force.threads {
        Some(threads) => (cpu, threads.clamp(1, MOST_THREADS)),
        None => (*claim, claim.threads()),
    };
    let Some(plan) = planner.plan(run, run.count, threads) else {
        return Ok(None);
    };
    // SAFETY: the caller's promise, and the plan is the run's.
    unsafe { with_scratch(cpu, &plan, run)? };
    Ok(Some(plan))
}

/// Takes all the scratch memory that the plan needs, and only then writes.
unsafe fn with_scratch<T: Element>(cpu: Cpu, plan: &Plan, run: &mut Run<T>) -> Result<()> {
    // SAFETY: the caller vouches for the run and its plan, and the workspace has the plan's lengths.
    unsafe {
        let (cpu, [shared, own]) = (cpu.at_most(plan.threads), plan.scratch_lens::<T>());
        plan.execute(cpu, run, &Workspace::new(cpu, shared, own, cpu.threads())?);
    }
    Ok(())
}

impl Plan {
    /// # Safety
    /// The run is valid, and the plan serves for it. The workspace has the plan's
    /// [lengths](Self::scratch_lens), for each of `cpu`'s threads.
    #[inline]
    pub(super) unsafe fn execute<T: Element>(
        &self,
        cpu: Cpu,
        run: &mut Run<T>,
        workspace: &Workspace<T>,
    ) {
        self.orientation.apply(run);
        run.lookahead = self.lookahead;
        // SAFETY: the caller's promise.
        unsafe {
            match self.split {
                Split::No => self
                    .kernel
                    .multiply(cpu.instruction_set(), run, workspace.own(0)),
                _ => self.split.multiply(cpu, &self.kernel, run, workspace),
            }
        }
    }
}

impl Kernel {
    /// Computes the members in order, on this thread.
    ///
    /// # Safety
    /// The run is valid, and is the oriented one that this was chosen for, or a part that the plan's split cuts.
    pub(super) unsafe fn multiply<T: Element>(
        &self,
        isa: InstructionSet,
        run: &Run<T>,
        scratch: Region<T>,
    ) {
        // SAFETY: the caller's promise is what each family asks for.
        unsafe {
            match self {
                Self::Scale => run
                    .members()
                    .for_each(|member| update::scale_matrix(run.beta, run.product(member).c)),
                Self::Small(small) => small.multiply(isa, run, scratch),
                Self::Gemv(gemv) => with_simd!(isa, simd => gemv.multiply(simd, isa, run, scratch)),
                Self::Compact { .. } => compact::multiply(isa, run, scratch),
                Self::Blocked(blocking) => blocking.multiply(isa, run, scratch),
            }
        }
    }
}
