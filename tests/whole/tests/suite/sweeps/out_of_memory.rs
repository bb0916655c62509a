//! Whichever allocation fails, a call gives the right result, or an error with nothing written.

use glass_l3::*;
use glass_testkit::{assert_error, in_child_process, in_pool};

use super::calls::{self, Call, Kind};
use super::failing_allocator::with_heap_for;
use crate::emulated_failures::lone_gpu;

/// Enough for threads, and for working memory.
pub fn demanding_sizes(kind: Kind) -> Vec<[usize; 5]> {
    match kind {
        Kind::Product => vec![
            [100, 70, 300, 1, 1],
            [9, 9, 2100, 1, 1],
            [200, 1, 200, 1, 1],
            [5, 5, 5, 1, 1],
        ],
        Kind::Vectors | Kind::Batches => vec![[300, 250, 1, 1, 1]],
        Kind::Columns => vec![
            [300, 250, 1, 1, 1],
            [3, 20_000, 1, 1, 1],
            [30_000, 2, 1, 1, 1],
        ],
        _ => vec![
            [135, 5, 135, 2, 1],
            [66, 2, 66, 2, 4],
            [20, 20, 20, 4, 8],
            [4, 4, 4, 7, 90],
        ],
    }
}

/// Returns how many of the attempts were refused some memory.
fn sweep(stream: &Stream, call: &Call<f32>, sizes: [usize; 5], is_packed: bool) -> usize {
    let mut operands = call.operands(stream, sizes, is_packed);
    let before = operands.contents(stream);
    (call.run)(stream, &mut operands).unwrap();
    let after = operands.contents(stream);
    let is_enough = |&allocations: &usize| {
        operands.restore(stream, &before);
        // New threads, which have no working memory from an earlier call.
        let (outcome, was_refused) = in_pool(2, || {
            with_heap_for(allocations, || (call.run)(stream, &mut operands))
        });
        let what = format!(
            "{} {sizes:?} with {allocations} allocations: {outcome:?}",
            call.name
        );
        let expected = match outcome {
            Ok(()) => &after,
            Err(Error::OutOfMemory(_)) if was_refused => &before,
            Err(_) => panic!("{what}"),
        };
        operands.contents(stream).assert_same(expected, &what);
        !was_refused
    };
    (0..).find(is_enough).unwrap()
}

#[test]
fn every_call_in_a_child_process_survives_each_allocation_failing() {
    in_child_process(&[], || {
        let stream = Device::cpu().stream().unwrap();
        for call in calls::all() {
            let cases = demanding_sizes(call.kind)
                .into_iter()
                .flat_map(|sizes| [(sizes, true), (sizes, false)]);
            let refusals = cases.map(|(sizes, is_packed)| sweep(&stream, &call, sizes, is_packed));
            assert!(refusals.sum::<usize>() > 0, "{} never allocates", call.name);
        }
    });
}

const SHAPE: Layout = Layout::col_major(2, 2);

#[test]
fn every_constructor_in_a_child_process_survives_each_allocation_failing() {
    let constructors: [fn(&Stream) -> Result<()>; 8] = [
        |s| s.zeros::<f32>(9).map(drop),
        |s| s.download(&s.upload(&[1u8; 9])?).map(drop),
        |s| s.pinned::<f32>(9).map(drop),
        |s| s.batch::<f32>(SHAPE, 9).map(drop),
        |s| s.upload_batch(&[0f32; 8], SHAPE, 2).map(drop),
        // The filter hides the length, so the table grows.
        |s| ListRef::new(s, SHAPE, [&[0f32; 4]; 99].into_iter().filter(|_| true)).map(drop),
        |s| ListMut::new(s, SHAPE, [&mut [0f32; 4]]).map(drop),
        |s| IndexList::new(s, &[0; 9999], &[0; 9999], &[7; 9999]).map(drop),
    ];
    in_child_process(&[], || {
        for (place, constructor) in constructors.into_iter().enumerate() {
            for allocations in 0.. {
                let make = || Device::cpu_at(level()).stream()?.graph().run(constructor);
                match with_heap_for(allocations, make) {
                    (Ok(()), false) if allocations > 0 => break,
                    (outcome, _) => assert!(
                        matches!(outcome, Err(Error::OutOfMemory(_))),
                        "constructor {place} with {allocations} allocations: {outcome:?}"
                    ),
                }
            }
        }
        let (mistake, _) = with_heap_for(0, || MatRef::new(&[0f32], SHAPE).map(drop));
        assert_error!(mistake, OutOfBounds, "out of memory");
    });
}

/// Unlike `Device::cpu`, it does not read `GLASS_SIMD` into a string.
fn level() -> backend::simd::Level {
    backend::simd::Level::available().next().unwrap()
}

/// Each attempt has a new GPU, on which nothing is loaded or allocated yet.
#[test]
fn every_call_on_an_emulated_gpu_in_a_child_process_survives_each_allocation_failing() {
    in_child_process(&[], || {
        let (cpu, (_, ordinal, _)) = (Device::cpu().stream().unwrap(), lone_gpu(32 << 20));
        for call in calls::all::<f32>() {
            let sizes = match call.kind {
                Kind::Product => [5, 4, 1100, 1, 1],
                Kind::Vectors | Kind::Batches | Kind::Columns => [70, 70, 1, 1, 1],
                _ => [5, 5, 5, 2, 2],
            };
            let mut on_cpu = call.operands(&cpu, sizes, true);
            let before = on_cpu.contents(&cpu);
            (call.run)(&cpu, &mut on_cpu).unwrap();
            let after = on_cpu.contents(&cpu);
            let is_enough = |&allocations: &usize| {
                let device = Device::cuda(ordinal).unwrap();
                let (first, second) = (device.stream().unwrap(), device.stream().unwrap());
                let mut operands = call.operands(&first, sizes, true);
                let run = || second.graph().run(|s| (call.run)(s, &mut operands));
                let (outcome, was_refused) = with_heap_for(allocations, run);
                let what = format!("{} with {allocations} allocations: {outcome:?}", call.name);
                let expected = match outcome {
                    Ok(()) => &after,
                    Err(Error::OutOfMemory(_)) if was_refused => &before,
                    Err(_) => panic!("{what}"),
                };
                operands.contents(&first).assert_same(expected, &what);
                !was_refused
            };
            assert!(
                (0..).find(is_enough).unwrap() > 0,
                "{} never allocates",
                call.name
            );
        }
    });
}

#[test]
fn every_constructor_on_an_emulated_gpu_in_a_child_process_survives_each_allocation_failing() {
    in_child_process(&[], || {
        let (emulator, ordinal, _) = lone_gpu(32 << 20);
        let make = || {
            let s = Device::cuda(ordinal)?.stream()?;
            let (mut zeros, batch) = (s.zeros::<f32>(4)?, s.upload_batch(&[1f32; 8], SHAPE, 2)?);
            s.upload_into(&s.pinned::<f32>(4)?[..], &mut zeros)?;
            ListRef::new(&s, SHAPE, [&zeros])?;
            IndexList::new(&s, &[0; 9], &[0; 9], &[7; 9])?;
            s.download(batch.buffer())
        };
        let is_enough = |&allocations: &usize| {
            let (outcome, was_refused) = with_heap_for(allocations, make);
            match outcome {
                Ok(ones) => assert_eq!(ones, [1.0; 8]),
                Err(error) => assert!(
                    was_refused && matches!(error, Error::OutOfMemory(_)),
                    "{error}"
                ),
            }
            assert_eq!(emulator.live(ordinal), Default::default());
            !was_refused
        };
        assert!((0..).find(is_enough).unwrap() > 0);
    });
}

/// Their operands have one element, which the table of calls has no place for.
#[test]
fn scalars_in_memory_on_the_cpu_and_an_emulated_gpu_in_a_child_process_survive_each_allocation_failing()
 {
    type Run = fn(&Stream, &mut Buffer<f32>, &mut Buffer<f32>, &mut Buffer<u64>) -> Result<()>;
    const LEN: usize = 300_000;
    let calls: [Run; 11] = [
        |s, x, out, _| glass_l1::sum_into(s, &*x, out),
        |s, x, out, _| glass_l1::asum_into(s, &*x, out),
        |s, x, out, _| glass_l1::dot_into(s, &*x, &*x, out),
        |s, x, out, _| glass_l1::nrm2_into(s, &*x, out),
        |s, x, out, _| glass_l1::min_into(s, &*x, out),
        |s, x, out, _| glass_l1::max_into(s, &*x, out),
        |s, x, _, index| glass_l1::iamax_into(s, &*x, index),
        |s, x, _, index| glass_l1::argmin_into(s, &*x, index),
        |s, x, _, index| glass_l1::argmax_into(s, &*x, index),
        |s, x, alpha, _| glass_l1::scal_by(s, &*alpha, x),
        |s, x, alpha, _| {
            let (x, y) = x.slice_mut(..)?.split_at_mut(LEN / 2)?;
            glass_l1::axpy_by(s, &*alpha, &x, y)
        },
    ];
    in_child_process(&[], || {
        let (numbers, (_, ordinal, _)) = (vec![0.5; LEN], lone_gpu(32 << 20));
        let attempt = |on_gpu: bool, run: Run, allocations| {
            let device = if on_gpu {
                Device::cuda(ordinal).unwrap()
            } else {
                Device::cpu()
            };
            let s = device.stream().unwrap();
            let (mut x, mut one) = (s.upload(&numbers).unwrap(), s.upload(&[3.0]).unwrap());
            let mut index = s.upload(&[7]).unwrap();
            let work = || run(&s, &mut x, &mut one, &mut index);
            let (outcome, was_refused) = in_pool(2, || with_heap_for(allocations, work));
            let last = s.download(x.slice(LEN - 1..).unwrap()).unwrap()[0];
            let outputs = (
                last,
                s.download(&one).unwrap()[0],
                s.download(&index).unwrap()[0],
            );
            (outcome, was_refused, outputs)
        };
        for (run, on_gpu) in calls
            .into_iter()
            .flat_map(|run| [(run, false), (run, true)])
        {
            let (before, after) = ((0.5, 3.0, 7), attempt(false, run, 1 << 20).2);
            assert_ne!(before, after);
            for allocations in 0.. {
                let (outcome, was_refused, outputs) = attempt(on_gpu, run, allocations);
                match outcome {
                    Ok(()) => assert_eq!(outputs, after),
                    Err(Error::OutOfMemory(_)) if was_refused => assert_eq!(outputs, before),
                    Err(error) => panic!("{error}"),
                }
                if !was_refused {
                    break;
                }
            }
        }
    });
}

#[test]
fn a_full_emulated_gpu_gives_an_error_with_nothing_written() {
    let (_, _, device) = lone_gpu(32 << 20);
    let calls = calls::all::<f32>();
    let named = |name| calls.iter().find(|call| call.name == name).unwrap();
    // The first two need copies, and the last needs scratch only after it has copied its first link.
    for (call, sizes, is_packed) in [
        (named("gemm"), [200, 200, 200, 1, 1], false),
        (named("chain_suffixes"), [40, 0, 0, 2, 1], false),
        (named("chain_prefixes"), [1025, 0, 0, 2, 1], true),
    ] {
        let stream = device.stream().unwrap();
        let mut operands = call.operands(&stream, sizes, is_packed);
        let before = operands.contents(&stream);
        let sizes = (10..25).rev().map(|power| 1 << power);
        let stream = &stream;
        let fill = |bytes| std::iter::from_fn(move || stream.zeros::<u8>(bytes).ok());
        let ballast: Vec<_> = sizes.flat_map(fill).collect();
        assert_error!((call.run)(stream, &mut operands), OutOfMemory, "memory");
        drop(ballast);
        operands.contents(stream).assert_same(&before, call.name);
    }
}
