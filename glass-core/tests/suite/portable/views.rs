use std::collections::HashSet;

use glass_core::*;
use glass_testkit::check;
use proptest::prelude::*;

use glass_testkit::assert_error;

const HUGE: usize = usize::MAX / 2;

#[test]
fn a_batch_is_accepted_exactly_when_listing_its_offsets_says_so() {
    let counts = [0..4usize, 0..4, 0..4, 0..4];
    let strides = [0..7usize, 0..14, 0..30];
    check(
        20_000,
        (counts, strides, any::<bool>(), 0..90usize),
        |case| {
            let ([length, lines, inner, outer], [ld, step, leap], row_major, len) = case;
            let layout = Layout::col_major(length, lines).with_ld(ld);
            let layout = if row_major { layout.t() } else { layout };
            let mut offsets = vec![0];
            for (count, stride) in [(length, 1), (lines, ld), (inner, step), (outer, leap)] {
                let along = |base| (0..count).map(move |i| base + i * stride);
                offsets = offsets.into_iter().flat_map(along).collect();
            }
            let mut memory = vec![0f32; len];
            let input = BatchRef::nested(&memory, layout, [outer, inner], [leap, step]).map(drop);
            let output =
                BatchMut::nested(&mut memory, layout, [outer, inner], [leap, step]).map(drop);

            if ld != 0 && ld < length && lines > 1 {
                assert_error!(&input, Shape, "ld is below");
                assert_eq!(input, output);
            } else if offsets.iter().any(|&offset| offset >= len) {
                assert_error!(&input, OutOfBounds, &format!("its memory has {len}"));
                assert_eq!(input, output);
            } else if offsets.iter().collect::<HashSet<_>>().len() < offsets.len() {
                assert_eq!(input, Ok(()));
                assert_error!(output, Overlap, "overlap");
            } else {
                assert_eq!((input, output), (Ok(()), Ok(())));
            }
        },
    );
}

#[test]
fn sizes_that_overflow_are_errors_even_when_they_repeat_one_element() {
    let one = [0f32];
    let scalar = Layout::col_major(1, 1);
    assert_error!(
        MatRef::new(&one, Layout::col_major(HUGE, 3)),
        Overflow,
        "overflows"
    );
    assert_error!(
        MatRef::new(&one, Layout::col_major(1, 4).with_ld(HUGE)),
        Overflow,
        "overflows"
    );
    assert_error!(VecRef::strided(&one, 3, isize::MIN), Overflow, "overflows");
    assert_error!(VecRef::strided(&one, usize::MAX, 0), Overflow, "overflows");
    assert_error!(
        BatchRef::packed(&one, Layout::col_major(4, 4), HUGE),
        Overflow,
        "overflows"
    );
    assert_error!(
        BatchRef::nested(&one, scalar, [HUGE, 3], [0, 0]),
        Overflow,
        "overflows"
    );
    assert_error!(
        BatchRef::packed(&one, Layout::col_major(HUGE, 3), 0),
        Overflow,
        "overflows"
    );
}

#[test]
fn a_stride_that_addresses_nothing_never_reaches_a_kernel() {
    let column = Layout::col_major(2, 1).with_ld(usize::MAX);
    let raw = BatchRef::nested(&[0f32; 2], column, [1, 1], [usize::MAX; 2])
        .unwrap()
        .raw();
    assert_eq!((raw.first.col_stride, raw.strides), (2, [2, 2]));
    assert_eq!(
        VecRef::strided(&[0f32], 1, isize::MIN).unwrap().raw().inc,
        1
    );
}

#[test]
fn a_negative_stride_starts_from_the_far_end() {
    let numbers = [1f32, 2.0, 3.0, 4.0, 5.0, 6.0];
    let raw = VecRef::strided(&numbers, 3, -2).unwrap().raw();
    let expected = [4, 2, 0].map(|i| &raw const numbers[i]);
    assert_eq!([0, 1, 2].map(|i| raw.at(i).cast_const()), expected);
    assert_error!(
        VecRef::strided(&numbers, 4, -2),
        OutOfBounds,
        "needs 7 elements"
    );
}

#[test]
fn only_an_input_may_repeat_memory() {
    let mut numbers = [0f32; 3];
    let repeated = Layout::row_major(5, 3).with_ld(0);
    assert_eq!(MatRef::new(&numbers, repeated).unwrap().layout(), repeated);
    assert_eq!(VecRef::strided(&numbers, 9, 0).unwrap().len(), 9);
    assert_error!(
        MatMut::new(&mut numbers, repeated),
        Overlap,
        "5x3 row-major"
    );
    assert_error!(VecMut::strided(&mut numbers, 2, 0), Overlap, "stride 0");
}

#[test]
fn ranges_are_checked() {
    let stream = Device::cpu().stream().unwrap();
    let mut buffer = stream.upload(&[0, 1, 2, 3, 4u8]).unwrap();
    let inner = buffer.slice(1..).unwrap().slice(1..=2).unwrap();
    assert_eq!(stream.download(inner).unwrap(), [2, 3]);
    assert!(buffer.slice(5..).unwrap().is_empty());
    assert_error!(buffer.slice(..6), OutOfBounds, "0..6 is not within 5");
    assert_error!(buffer.slice(6..), OutOfBounds, "6..5");
    assert_error!(buffer.slice(..=usize::MAX), OutOfBounds, "within 5");
    assert_error!(
        buffer.slice_mut(..).unwrap().split_at_mut(6),
        OutOfBounds,
        "within 5"
    );
}

#[test]
fn a_list_names_the_member_that_is_wrong() {
    let stream = Device::cpu().stream().unwrap();
    let shape = Layout::col_major(2, 2);
    let members = [vec![0f32; 4], vec![0.0; 3]];
    assert_error!(
        ListRef::new(&stream, shape, &members),
        OutOfBounds,
        "member 1"
    );
    let list = ListRef::new(&stream, shape, &members[..1]).unwrap();
    assert_error!(list.get(1), OutOfBounds, "a list of 1 has no member 1");
}

#[test]
fn a_list_stops_borrowing_at_its_last_use() {
    let stream = Device::cpu().stream().unwrap();
    let mut members = vec![vec![0f32; 1]; 2];
    let mut list = ListMut::new(&stream, Layout::col_major(1, 1), members.iter_mut()).unwrap();
    let input = list.as_ref();
    assert_eq!(input.count(), 2);
    stream
        .upload_into(&[7.0], list.get_mut(1).unwrap())
        .unwrap();
    assert_eq!(members, [[0.0], [7.0]]);
}

#[test]
fn everything_is_send_and_sync() {
    fn assert_thread_safe<T: Send + Sync>() {}
    assert_thread_safe::<(Device, Stream, Buffer<f32>, Error, Layout)>();
    assert_thread_safe::<(Slice<f32>, SliceMut<f32>, VecRef<f32>, VecMut<f32>)>();
    assert_thread_safe::<(MatRef<f64>, MatMut<f64>, BatchRef<f64>, BatchMut<f64>)>();
    assert_thread_safe::<(ListRef<f32>, ListMut<f32>)>();
}

#[test]
fn a_list_takes_collections_of_borrows() {
    let (stream, shape) = (Device::cpu().stream().unwrap(), Layout::col_major(1, 1));
    let (mut buffer, mut host) = (stream.zeros::<f32>(1).unwrap(), [0f32; 2]);
    let mut pieces: Vec<_> = host.chunks_mut(1).collect();
    assert_eq!(
        ListMut::new(&stream, shape, pieces.iter_mut())
            .unwrap()
            .count(),
        2
    );
    assert_eq!(
        ListMut::new(&stream, shape, [&mut buffer].iter_mut())
            .unwrap()
            .count(),
        1
    );
    assert_eq!(
        ListRef::new(&stream, shape, [&buffer; 3].iter())
            .unwrap()
            .count(),
        3
    );
}
