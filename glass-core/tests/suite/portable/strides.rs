//! Layouts with any strides, against lists of their offsets.

use std::collections::HashSet;

use glass_core::backend::RawMat;
use glass_core::*;
use glass_testkit::{assert_error, check};

/// The place in `memory` of each element, by rows.
pub fn places<T>(matrix: RawMat<T>, memory: *const T) -> Vec<Vec<usize>> {
    let place = |i, j| (matrix.at(i, j).addr() - memory.addr()) / size_of::<T>();
    let row = |i| (0..matrix.cols).map(|j| place(i, j)).collect();
    (0..matrix.rows).map(row).collect()
}

/// As in BLAS, position 0 is at the far end if the stride is negative.
fn along(count: usize, stride: isize, position: usize) -> usize {
    let steps = if stride < 0 {
        count - 1 - position
    } else {
        position
    };
    steps * stride.unsigned_abs()
}

#[test]
fn a_strided_matrix_has_the_elements_that_its_strides_name() {
    let cases = ([0..5usize, 0..5], [-7..8isize, -7..8], 0..40usize);
    check(5_000, cases, |([rows, cols], [down, across], len)| {
        let layout = Layout::strided(rows, cols, down, across);
        assert_eq!([layout.row_stride(), layout.col_stride()], [down, across]);
        let place = |i, j| along(rows, down, i) + along(cols, across, j);
        let row = |i| (0..cols).map(|j| place(i, j)).collect();
        let expected: Vec<Vec<usize>> = (0..rows).map(row).collect();
        let distinct: HashSet<usize> = expected.concat().into_iter().collect();

        let mut memory = vec![0f32; len];
        let output = MatMut::new(&mut memory, layout).map(drop);
        let input = MatRef::new(&memory, layout);
        if distinct.iter().any(|&place| place >= len) {
            assert_error!(&input, OutOfBounds, &format!("its memory has {len}"));
            return assert_eq!(input.map(drop), output);
        }
        let input = input.unwrap();
        let again = MatRef::new(&memory, input.t().layout().t()).unwrap();
        assert_eq!(places(input.raw(), memory.as_ptr()), expected);
        assert_eq!(places(again.raw(), memory.as_ptr()), expected);
        match distinct.len() == rows * cols {
            true => assert_eq!(output, Ok(())),
            false => assert_error!(output, Overlap, "overlap"),
        }
    });
}

#[test]
fn interleaved_axes_overlap_exactly_when_listing_their_offsets_says_so() {
    let counts = [1..7usize, 1..6, 1..4, 1..4];
    let strides = [1..40usize, 1..60, 1..150, 1..300];
    check(10_000, (counts, strides), |(counts, strides)| {
        let mut offsets = vec![0];
        for (count, stride) in counts.into_iter().zip(strides) {
            let along = |base| (0..count).map(move |i| base + i * stride);
            offsets = offsets.into_iter().flat_map(along).collect();
        }
        offsets.sort_unstable();
        let layout = Layout::strided(
            counts[0],
            counts[1],
            strides[0] as _,
            -(strides[1] as isize),
        );
        let memory = &mut [(); 2000];
        let output = BatchMut::nested(
            memory,
            layout,
            [counts[2], counts[3]],
            [strides[2], strides[3]],
        );
        assert_eq!(output.is_ok(), offsets.is_sorted_by(|a, b| a < b));
    });
}

/// Trying each step along even one of these axes would take minutes.
#[test]
fn overlap_is_decided_without_walking_long_axes() {
    let memory = &mut [(); usize::MAX][..];
    let (side, stride) = (1 << 30, (1 << 30) + 1);
    let woven = |rows| Layout::strided(rows, side + 2, stride, stride - 2);
    assert!(MatMut::new(&mut *memory, woven(side - 1)).is_ok());
    assert_error!(MatMut::new(&mut *memory, woven(side)), Overlap, "overlap");

    let side = 1 << 15;
    let layout = Layout::strided(side, side, (1 << 46) + 1, (1 << 46) + (1 << 15));
    let strides = [(1 << 46) + (1 << 30), 1 << 46];
    assert!(BatchMut::nested(&mut *memory, layout, [8, 8], strides).is_ok());
    let tangle = BatchMut::nested(memory, layout, [side; 2], strides);
    assert_error!(tangle, Overlap, "overlap");
}

#[test]
fn extreme_strides_are_errors_unless_they_address_nothing() {
    let one = [0f32];
    for stride in [isize::MIN, isize::MAX] {
        assert!(MatRef::new(&one, Layout::strided(1, 1, stride, stride)).is_ok());
        assert!(MatRef::new(&one, Layout::strided(0, 9, stride, stride)).is_ok());
        let layout = Layout::strided(3, 3, stride, stride);
        assert_error!(MatRef::new(&one, layout), Overflow, "with strides");
        assert!(BatchRef::packed(&one, layout, 0).is_ok());
    }
}

#[test]
fn an_ld_that_addresses_nothing_is_accepted() {
    let (numbers, row) = ([0f32; 128], Layout::row_major(1, 64).with_ld(1));
    let matrix = MatRef::new(&numbers, row).unwrap();
    assert_eq!(matrix.layout(), Layout::row_major(1, 64));
    assert_eq!(
        BatchRef::packed(&numbers, row, 2).unwrap().raw().strides[1],
        64
    );
}
