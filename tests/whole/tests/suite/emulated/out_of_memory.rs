//! Whichever allocation fails, the host's or a GPU's, a call is right or writes nothing.

use glass_l3::*;
use glass_testkit::{assert_error, in_child_process, in_pool};

use crate::emulated::failures::lone_gpu;
use crate::sweeps::calls::{self, Kind};
use crate::sweeps::failing_allocator::with_heap_for;
use crate::sweeps::out_of_memory::SHAPE;

/// Each attempt has a new GPU, on which nothing is loaded or allocated yet.
#[test]
fn every_call_on_an_emulated_gpu_in_a_child_process_survives_each_allocation_failing() {
    in_child_process(&[], || {
        let (cpu, (_, ordinal, _)) = (Device::cpu().stream().unwrap(), lone_gpu(32 << 20));
        let mut refused = 0;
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
            refused += (0..).find(is_enough).unwrap();
        }
        assert!(refused > 0, "no call allocates");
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
            IndexList::new(&s, &[0; 999], &[0; 999], &[7; 999])?;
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
