//! Whichever allocation fails, the host's or a GPU's, a call is right or writes nothing.

use glass_l3::*;
use glass_operations::{Family, all, named};
use glass_testkit::{assert_error, in_child_process};

use crate::emulated::failures::lone_gpu;
use crate::sweeps::failing_allocator::with_heap_for;
use crate::sweeps::out_of_memory::SHAPE;

/// Each attempt has a new GPU, on which nothing is loaded or allocated yet.
#[test]
fn every_call_on_an_emulated_gpu_in_a_child_process_survives_each_allocation_failing() {
    in_child_process(&[], || {
        let (cpu, (_, ordinal, _)) = (Device::cpu().stream().unwrap(), lone_gpu(32 << 20));
        let mut refused = 0;
        for call in all::<f32>() {
            let sizes = match call.family {
                Family::Product if !call.is_batched() => [5, 4, 1100, 1, 1],
                _ if call.is_reduction() && !call.waits() => [600, 500, 1, 1, 1],
                family if family.is_level_1() => [70, 70, 1, 1, 1],
                _ => [5, 5, 5, 2, 2],
            };
            let mut on_cpu = call.operands(&cpu, sizes, true);
            let before = on_cpu.contents(&cpu);
            call.run(&cpu, &mut on_cpu).unwrap();
            let after = on_cpu.contents(&cpu);
            let is_enough = |&allocations: &usize| {
                let device = Device::cuda(ordinal).unwrap();
                let (first, second) = (device.stream().unwrap(), device.stream().unwrap());
                let mut operands = call.operands(&first, sizes, true);
                let run = || second.graph().run(|s| call.run(s, &mut operands));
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

#[test]
fn a_full_emulated_gpu_gives_an_error_with_nothing_written() {
    let (_, _, device) = lone_gpu(32 << 20);
    // The first two need copies, and the last needs scratch only after it has copied its first link.
    for (call, sizes, is_packed) in [
        (named::<f32>("gemm"), [200, 200, 200, 1, 1], false),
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
        assert_error!(call.run(stream, &mut operands), OutOfMemory, "memory");
        drop(ballast);
        operands.contents(stream).assert_same(&before, call.name);
    }
}
