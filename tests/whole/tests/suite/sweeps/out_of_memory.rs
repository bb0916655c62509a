//! Whichever allocation fails, a call gives the right result, or an error with nothing written.

use glass_l3::*;
use glass_operations::{Family, Operation, Shape, Sizes, all};
use glass_testkit::{TestScalar, assert_error, in_child_process, in_pool};

use super::failing_allocator::with_heap_for;

/// Enough for threads, and for working memory.
pub fn demanding_sizes<T: TestScalar>(call: &Operation<T>) -> Vec<Sizes> {
    match call.family {
        Family::Product if !call.is_batched() => vec![
            [100, 70, 300, 1, 1],
            [9, 9, 2100, 1, 1],
            [200, 1, 200, 1, 1],
            [5, 5, 5, 1, 1],
        ],
        Family::Vectors
            if call
                .parameters
                .iter()
                .any(|each| each.shape == Shape::Element) =>
        {
            vec![[600, 500, 1, 1, 1]]
        }
        Family::Vectors => vec![[300, 250, 1, 1, 1]],
        Family::Columns | Family::Matrices => vec![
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
fn sweep(stream: &Stream, call: &Operation<f32>, sizes: [usize; 5], is_packed: bool) -> usize {
    let mut operands = call.operands(stream, sizes, is_packed);
    let before = operands.contents(stream);
    call.run(stream, &mut operands).unwrap();
    let after = operands.contents(stream);
    let is_enough = |&allocations: &usize| {
        operands.restore(stream, &before);
        // New threads, which have no working memory from an earlier call.
        let (outcome, was_refused) = in_pool(2, || {
            with_heap_for(allocations, || call.run(stream, &mut operands))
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
        for call in all() {
            let cases = demanding_sizes(call)
                .into_iter()
                .flat_map(|sizes| [(sizes, true), (sizes, false)]);
            let refusals = cases.map(|(sizes, is_packed)| sweep(&stream, call, sizes, is_packed));
            let takes_scratch = !call.family.is_level_1() && !call.waits();
            assert!(
                refusals.sum::<usize>() > 0 || !takes_scratch,
                "{call} never allocates"
            );
        }
    });
}

#[test]
fn idle_scratch_in_a_child_process_is_freed_before_a_buffer_is_refused() {
    in_child_process(&[], || {
        let stream = Device::cpu().serial_stream().unwrap();
        let buffer = || with_heap_for(0, || stream.zeros::<f32>(2000).map(drop)).0;
        assert_error!(buffer(), OutOfMemory, "out of memory");
        let (square, ones, mut c) = (
            Layout::row_major(200, 200),
            vec![1f32; 80_000],
            vec![0f32; 40_000],
        );
        let stepped = MatRef::new(&ones, Layout::strided(200, 200, 2, 400)).unwrap();
        gemm(
            &stream,
            1.0,
            stepped,
            stepped,
            0.0,
            MatMut::new(&mut c, square).unwrap(),
        )
        .unwrap();
        assert_eq!(buffer(), Ok(()));
    });
}

pub const SHAPE: Layout = Layout::col_major(2, 2);

#[test]
fn every_constructor_in_a_child_process_survives_each_allocation_failing() {
    let constructors: [fn(&Stream) -> Result<()>; 8] = [
        |s| s.zeros::<f32>(9999).map(drop),
        |s| s.download(&s.upload(&[1u8; 9999])?).map(drop),
        |s| s.pinned::<f32>(9999).map(drop),
        |s| s.batch::<f32>(SHAPE, 999).map(drop),
        |s| s.upload_batch(&[0f32; 8000], SHAPE, 2000).map(drop),
        // The filter hides the length, so the table grows.
        |s| ListRef::new(s, SHAPE, [&[0f32; 4]; 999].into_iter().filter(|_| true)).map(drop),
        |s| ListMut::new(s, SHAPE, [[0f32; 4]; 999].iter_mut()).map(drop),
        |s| IndexList::new(s, &[0; 9999], &[0; 9999], &[7; 9999]).map(drop),
    ];
    in_child_process(&[], || {
        for (place, constructor) in constructors.into_iter().enumerate() {
            for allocations in 0.. {
                let make = || Device::cpu().stream()?.graph().run(constructor);
                match with_heap_for(allocations, make) {
                    (Ok(()), false) if allocations > 0 => break,
                    (outcome, _) => assert!(
                        matches!(outcome, Err(Error::OutOfMemory(_))),
                        "constructor {place} with {allocations} allocations: {outcome:?}"
                    ),
                }
            }
        }
    });
}
