//! Deciding who computes a run: how many threads, and the small kernels or `gemm`.

use std::ops::Range;

use glass_core::backend::simd::{Element, Kind};
use glass_core::backend::{Cpu, even_share};

use super::repacked;
use crate::cpu::gemm;
use crate::cpu::kernels::{Geometry, abreast, plan, turned};
use crate::cpu::run::Run;
use crate::product::PANEL;

// The batched rows of `glass-bench report` chose these, on a Zen 5.

/// The [`cost`] of about a microsecond.
const MICROSECOND: usize = 400_000;
/// A job is shared among threads from this cost up.
const SHARED_FROM: usize = 5 * MICROSECOND / 2;
/// And gets a thread for each this much.
const COST_PER_THREAD: usize = 3 * MICROSECOND / 4;
/// Enough tasks for the others to make up for a thread that starts late.
const TASKS_PER_THREAD: usize = 8;
/// Smaller jobs are likely to be in a cache, where prefetches cost a tenth and gain nothing.
const PREFETCHED_FROM_BYTES: usize = 16 << 20;
/// How far ahead to prefetch, over all three operands.
const LOOKAHEAD_BYTES: usize = 8 << 10;
/// Tiles read A again for every few columns of C. From here up, packing it pays.
const LARGE_A_BYTES: usize = 64 << 10;
/// A member this wide is work enough for several threads, which only `gemm` can give it.
const LARGE_COLUMNS: usize = 4096;

/// # Safety
/// The run is valid.
pub unsafe fn multiply<T: Element>(cpu: Cpu, run: &mut Run<T>) {
    run.orient();
    // A quick test for the jobs whose time a longer one would show in. None of them is large.
    let is_brief = (run.m | run.n | run.k) < 64
        && (run.count < 16 || (run.k < 32 && run.a_is_in_columns()))
        && run.count < 1 << 10
        && run.count * (run.m + 4) * (run.n + 2) * (run.k + 2) * size_of::<T>() < SHARED_FROM / 2;
    // SAFETY: the caller's promise, and the run suits the kernels if the first branch is taken.
    unsafe {
        if is_brief && run.has_sums() && run.has_unit_stride() {
            return plan::multiply(cpu.instruction_set(), run);
        }
        multiply_shared(cpu, run)
    }
}

#[inline(never)]
unsafe fn multiply_shared<T: Element>(cpu: Cpu, run: &mut Run<T>) {
    let has_unit_stride = run.has_unit_stride();
    // SAFETY: the caller's promise.
    if !has_unit_stride
        && run.has_sums()
        && unsafe { repacked::with_shared_inputs(cpu, run, multiply) }
    {
        return;
    }
    if has_unit_stride && is_large(run) && run.b.row_stride == 1 && run.c.row_stride == 1 {
        run.join_members();
    }
    run.lookahead = lookahead(run, run.count);
    let run = &*run;
    #[cfg(target_arch = "x86_64")]
    if has_unit_stride && super::non_temporal::suits(run) && run.has_sums() && !is_large(run) {
        return share(cpu, run, run.count, run.count, &|cpu, members| {
            // SAFETY: the conditions above are the kernels', and each part has its own members of C.
            unsafe {
                super::non_temporal::multiply(
                    cpu.instruction_set(),
                    &run.part(members.start, members.len()),
                )
            };
        });
    }
    share(cpu, run, run.count, run.count, &|cpu, members| {
        // SAFETY: the parts of a valid run are valid, and each has its own members of C.
        unsafe { multiply_here(cpu, &mut run.part(members.start, members.len())) }
    })
}

/// Computes the members in order, with no threads but those that `gemm` takes from `cpu`.
///
/// # Safety
/// The run is valid.
pub unsafe fn multiply_here<T: Element>(cpu: Cpu, run: &mut Run<T>) {
    run.orient();
    // SAFETY: the caller's promise, and each branch has its conditions checked.
    unsafe {
        if run.has_sums() && run.has_unit_stride() && multiply_abreast(cpu, run) {
            return;
        }
        if run.has_sums() && run.has_unit_stride() && !is_large(run) {
            run.join_members();
            if !gemm::is_flat(Geometry::of::<T>(cpu.instruction_set()), run) {
                return plan::multiply(cpu.instruction_set(), run);
            }
        }
        let is_done = run.has_sums()
            && (repacked::with_shared_inputs(cpu, run, multiply_here)
                || (repacked::suits(run) && repacked::multiply(cpu, run, multiply_here).is_ok()));
        if !is_done {
            for member in run.members() {
                gemm::gemm_regardless(cpu, &run.product(member));
            }
        }
    }
}

/// It returns false, having done nothing, if the members are better taken in turn.
#[inline(always)]
unsafe fn multiply_abreast<T: Element>(cpu: Cpu, run: &Run<T>) -> bool {
    let geometry = Geometry::of::<T>(cpu.instruction_set());
    // `gemm` runs a member's panels side by side, which is better if they are more.
    let members = run.count.min(abreast::GROUP);
    // SAFETY: the caller vouches for a run that has sums and is in lines.
    run.k / PANEL <= members
        && abreast::suits(geometry, run)
        && unsafe { abreast::multiply(cpu, run) }.is_ok()
}

fn is_large<T: Element>(run: &Run<T>) -> bool {
    let (most, deepest) = match run.a_is_in_columns() {
        true => (LARGE_A_BYTES, PANEL),
        // A shared A that is larger is better with `gemm`, which reads B once.
        false if run.a.step == 0 => (turned::MOST_BYTES, turned::MOST_DEPTH),
        false => (LARGE_A_BYTES, turned::MOST_DEPTH),
    };
    run.k > deepest
        || run.n > LARGE_COLUMNS
        || run.m * run.k > most / size_of::<T>()
        || gemm::is_crowded(run)
}

/// The lookahead for a job of `products` like those of `run`.
pub fn lookahead<T: Element>(run: &Run<T>, products: usize) -> usize {
    lookahead_from(PREFETCHED_FROM_BYTES, run, products)
}

/// Likewise, where prefetches pay from `least_bytes` up.
pub fn lookahead_from<T: Element>(least_bytes: usize, run: &Run<T>, products: usize) -> usize {
    let bytes = run.member_bytes();
    match bytes.saturating_mul(products) < least_bytes || bytes > LARGE_A_BYTES {
        true => 0,
        false => LOOKAHEAD_BYTES.div_ceil(bytes),
    }
}

/// Roughly the time of one member: the bytes of its multiply-adds, with short columns rounded up,
/// and an allowance for loading A and storing C.
fn cost<T: Element>(cpu: Cpu, run: &Run<T>) -> usize {
    let slowness = match cpu.instruction_set().kind() {
        Kind::Avx512 => 1,
        Kind::Avx2 => 2,
        Kind::Neon | Kind::Scalar => 4,
    };
    let columns = if run.a.step == 0 { run.n } else { run.n + 4 };
    let factors = [run.m.max(4), columns, run.k + 2, size_of::<T>() * slowness];
    factors.into_iter().fold(1, usize::saturating_mul)
}

/// Calls `work` on ranges that cover `0..units`, on several threads if that pays. The units are
/// independent, and together hold `products` products like those of `run`.
pub fn share<T: Element>(
    cpu: Cpu,
    run: &Run<T>,
    units: usize,
    products: usize,
    work: &(dyn Fn(Cpu, Range<usize>) + Sync),
) {
    let total = cost(cpu, run).saturating_mul(products);
    let cpu = cpu.at_most(if total < SHARED_FROM {
        1
    } else {
        (total / COST_PER_THREAD).max(2)
    });
    let threads = cpu.threads();
    // A few large members keep all threads busy only if `gemm` shares each one.
    if threads == 1 || units == 1 || (units < 4 * threads && is_large(run)) {
        return work(cpu, 0..units);
    }
    let per_thread = (total / threads / (4 * MICROSECOND)).clamp(1, TASKS_PER_THREAD);
    let tasks = units.min(threads * per_thread);
    cpu.for_each(tasks, |_, task| {
        work(cpu.serial(), even_share(units, tasks, task))
    });
}
