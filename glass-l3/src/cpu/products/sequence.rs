//! Calls that are many runs of one shape: nested batches, indexed products and chains. They plan once.

use std::ops::Range;

use glass_core::Result;
use glass_core::backend::simd::Element;
use glass_core::backend::{Claim, Cpu, Region, Workspace, even_share};

use super::inspect::SpecialPath;
use super::plan::{Plan, Planner};
use super::run::Run;

/// What a call will compute.
pub struct Work<T, const N: usize> {
    /// Each kind of run that it makes, at its longest.
    pub runs: [Run<T>; N],
    /// The pieces that threads may take independently, and the products in them all.
    pub units: usize,
    pub products: usize,
    /// The scratch elements that the call itself needs: in all, and for each worker.
    pub scratch_lens: [usize; 2],
}

/// A call's plans, threads and scratch memory.
pub struct Sequence<T, const N: usize> {
    claim: Claim,
    /// The threads that compute one run.
    inner: Cpu,
    plans: [Plan; N],
    units: usize,
    tasks: usize,
    workspace: Workspace<T>,
    /// What each worker's region holds: the call's own scratch, and then the plans' workspace.
    own_lens: [usize; 2],
    plan_lens: [usize; 2],
}

/// One task's means of computing runs.
pub struct Worker<'s, T, const N: usize> {
    cpu: Cpu,
    plans: &'s [Plan; N],
    workspace: Workspace<T>,
    /// The scratch memory that the call asked for, for each worker.
    pub scratch: Region<T>,
}

impl<T: Element, const N: usize> Sequence<T, N> {
    /// # Errors
    /// If there is no scratch memory.
    #[inline]
    pub fn new(cpu: Cpu, planner: &Planner<T>, work: &Work<T, N>) -> Result<Self> {
        let (units, products) = (work.units, work.products);
        let nanos = planner.nanos_to_share(&work.runs[0], products);
        let claim = cpu.claim(nanos);
        let threads = claim.threads();
        let run_nanos = nanos / products * work.runs[0].count;
        let shares_runs = planner.cuts_within(units, nanos, threads)
            && run_nanos / threads >= planner.tuning.least_block_nanos / units.min(2);
        let tasks = if shares_runs {
            1
        } else {
            planner.member_tasks(nanos, threads).min(units)
        };
        let inner_threads = if shares_runs { threads } else { 1 };
        let plans = work.runs.each_ref().map(|run| {
            let mut run = *run;
            if tasks > 1 {
                run.count = run
                    .count
                    .min(products.div_ceil(units) * units.div_ceil(tasks));
            }
            let plan = planner
                .plan(&run, products, inner_threads)
                .filter(|plan| !plan.orientation.merges_rows());
            plan.or_else(|| {
                let mut planner = *planner;
                planner.force.without = Some(SpecialPath::Merging);
                planner.plan(&run, products, inner_threads)
            })
            .expect("only a special path is forced off")
        });
        let longest = |[a, b]: [usize; 2], [c, d]: [usize; 2]| [a.max(c), b.max(d)];
        let plan_lens @ [shared, own] = plans
            .iter()
            .map(Plan::scratch_lens::<T>)
            .fold([0; 2], longest);
        let own_lens = [
            work.scratch_lens[1],
            Workspace::<T>::len(shared, own, inner_threads),
        ];
        Ok(Self {
            workspace: Workspace::new(
                cpu,
                work.scratch_lens[0],
                Region::<T>::total(own_lens),
                threads.min(tasks),
            )?,
            inner: claim.at_most(inner_threads),
            claim,
            plans,
            units,
            tasks,
            own_lens,
            plan_lens,
        })
    }

    /// The CPU, with the call's threads.
    pub fn cpu(&self) -> Cpu {
        *self.claim
    }

    /// The scratch memory that the call asked for, for all its workers.
    pub fn shared(&self) -> Region<T> {
        self.workspace.shared()
    }

    /// Calls `work` on ranges that together are the units.
    #[inline]
    pub fn for_each(&self, work: impl Fn(&Worker<'_, T, N>, Range<usize>) + Sync) {
        let (cpu, [shared, own]) = (self.inner, self.plan_lens);
        self.claim.for_each(self.tasks, |worker, task| {
            let [scratch, for_plans] = self.workspace.own(worker).split(self.own_lens);
            let worker = Worker {
                cpu,
                plans: &self.plans,
                workspace: Workspace::within(for_plans, shared, own, cpu.threads()),
                scratch,
            };
            work(&worker, even_share(self.units, self.tasks, task));
        });
    }
}

impl<T: Element, const N: usize> Worker<'_, T, N> {
    /// Whether several threads compute each run, whose members must then have different Cs.
    pub fn shares_runs(&self) -> bool {
        self.cpu.threads() > 1
    }

    /// # Safety
    /// The run is valid, and differs from the work's run number `kind` only in its addresses and its count.
    #[inline]
    pub unsafe fn multiply(&self, kind: usize, mut run: Run<T>) {
        // SAFETY: the caller's promise, and the workspace has the longest of the plans' lengths.
        unsafe { self.plans[kind].execute(self.cpu, &mut run, &self.workspace) }
    }
}
