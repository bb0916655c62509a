//! A user's kernel on the device header, against the loop that they would write.

use anyhow::{Result, ensure};
use glass_core::Stream;
use glass_core::backend::{Kernel, Launch};
use glass_peers::{BatchForm, Dims, Work};

use super::context::Place;
use super::gpu_groups::LARGE_BYTES;
use super::workload::BoundJob;
use super::{Case, Context, Element, Platform, Precision, Variant, Workload, for_type};
use crate::catalogue::header::ALL;
use crate::compare::{Comparison, Role};
use crate::gpu::Call;
use crate::gpu::harness::{gpu_of, pointer_table};

const EMULATED_BLOCKS: usize = 2;

pub(super) fn cases(platform: Platform) -> Vec<Case> {
    // A kernel is named like `header_list_3_4_f32`: its form, its size, and the threads for a product.
    let case = |header: &'static Kernel| {
        let name = header.symbol.strip_prefix("header_")?;
        let plain = *ALL
            .iter()
            .find(|kernel| kernel.symbol.strip_prefix("plain_") == Some(name))?;
        let [form, n, threads, precision] = Vec::from_iter(name.split('_')).try_into().ok()?;
        let (n, threads, precision): (usize, usize, _) = (
            n.parse().ok()?,
            threads.parse().ok()?,
            Precision::parse(precision)?,
        );
        let per_block = header.threads as usize / threads;
        let blocks = match platform {
            Platform::Emulator => EMULATED_BLOCKS,
            _ => LARGE_BYTES / (n * n * precision.bytes()) / per_block,
        };
        // The library's strided call gives the bits to expect, with no list to build on the host.
        let (function, form) = match form {
            "list" => ("gemm_batched_1d", BatchForm::Strided),
            _ => ("gemm_strided_batched_1d", BatchForm::Shared),
        };
        let work = Work::Batch(Dims { m: n, n, k: n }, form, blocks * per_block);
        let workload = Workload {
            work,
            precision,
            variant: Variant::None,
        };
        let group = if threads == n * n {
            "header/thread-per-element"
        } else {
            "header/thread-per-row"
        };
        let rest = format!("{function}/{precision}/{n}x{n}x{n}/{}", blocks * per_block);
        Some(Case::custom(group, rest, move |context| {
            for_type!(
                precision,
                set_up(context, workload, [header, plain], blocks)
            )
        }))
    };
    ALL.iter().copied().filter_map(case).collect()
}

/// Both kernels must give the bits of the library's own call.
fn set_up<'c, T: Element>(
    context: &'c Context<'c>,
    workload: Workload,
    kernels: [&'static Kernel; 2],
    blocks: usize,
) -> Result<Comparison<'c>> {
    let (stream, job) = (
        context.stream(),
        BoundJob::<T>::new(context.stream(), workload)?,
    );
    let expected = job.shared.fingerprint(&mut job.ours.borrow_mut())?;
    let [header, plain] = kernels.map(|kernel| {
        let (mut arguments, mut tables) =
            (job.shared.at.operands.map(|first| first as u64), Vec::new());
        if let Work::Batch(Dims { m, .. }, BatchForm::Strided, count) = workload.work {
            for (argument, first) in arguments.iter_mut().zip(job.shared.at.operands) {
                let table = pointer_table(stream, first, m * m, count, 1)?;
                *argument = stream.kernel_arg(&table)?.address();
                tables.push(table);
            }
        }
        // SAFETY: the job and the tables have a member for each product of each block, and the runner keeps both.
        let mut launch = unsafe { launcher(stream, kernel, blocks.try_into()?, arguments) }?;
        ensure!(
            job.shared.fingerprint(&mut launch)? == expected,
            "{} does not give the library's bits",
            kernel.symbol
        );
        let call = move || {
            let _kept = &tables;
            launch()
        };
        Ok(job.runner(context.clock(), Box::new(call)))
    });
    Ok(context
        .comparison(Place::Device, header?)
        .against(Role::Baseline, "a plain loop", plain?))
}

/// # Safety
/// The addresses hold the operands of that many blocks, for as long as the call is used.
unsafe fn launcher<'s>(
    stream: &'s Stream,
    kernel: &'static Kernel,
    blocks: u32,
    [a, b, c]: [u64; 3],
) -> Result<Call<'s>> {
    let gpu = gpu_of(stream)?;
    let (function, shape) = (gpu.load(kernel)?, Launch::linear(blocks, kernel.threads));
    Ok(Box::new(move || {
        // SAFETY: the caller vouches for the operands.
        Ok(gpu.enqueue(&[], |queue| unsafe {
            queue.launch(function, shape, (a, b, c))
        })?)
    }))
}
