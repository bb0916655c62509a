//! Parts of matrices and batches, against the same parts of lists of their elements.

use glass_core::backend::{RawBatch, RawVec};
use glass_core::*;
use glass_testkit::{assert_error, check, streams};
use proptest::prelude::*;

use crate::portable::strides::places;

type Grid = Vec<Vec<usize>>;

fn members(batch: RawBatch<f32>, memory: *const f32) -> Vec<Grid> {
    let [outer, inner] = batch.counts;
    let group = |o| (0..inner).map(move |i| places(batch.at(o, i), memory));
    (0..outer).flat_map(group).collect()
}

fn positions(vector: RawVec<f32>, memory: *const f32) -> Vec<usize> {
    let place = |i| (vector.at(i).addr() - memory.addr()) / size_of::<f32>();
    (0..vector.len).map(place).collect()
}

fn block(grid: &Grid, [top, bottom]: [usize; 2], [left, right]: [usize; 2]) -> Grid {
    let rows = grid[top..bottom].iter();
    rows.map(|row| row[left..right].to_vec()).collect()
}

fn layouts() -> impl Strategy<Value = Layout> {
    let stride = || prop_oneof![Just(1), -6..7isize];
    (0..5usize, 0..5usize, stride(), stride())
        .prop_map(|(rows, cols, down, across)| Layout::strided(rows, cols, down, across))
}

/// Mostly in order, and now and then past the end.
fn ranges(most: usize) -> impl Strategy<Value = [usize; 2]> {
    (0..most / 2, 0..most).prop_map(|(start, end)| [start, end])
}

fn fits([start, end]: [usize; 2], len: usize) -> bool {
    start <= end && end <= len
}

#[test]
fn the_parts_of_a_matrix_have_its_elements() {
    let memory = [0f32; 64];
    let base = memory.as_ptr();
    check(
        3_000,
        (layouts(), ranges(6), ranges(6)),
        |(layout, rows, cols)| {
            let matrix = MatRef::new(&memory, layout).unwrap();
            let (whole, (m, n)) = (places(matrix.raw(), base), (layout.rows(), layout.cols()));
            let diagonal: Vec<_> = (0..m.min(n)).map(|i| whole[i][i]).collect();
            assert_eq!(positions(matrix.diagonal().raw(), base), diagonal);

            let row = matrix.row(rows[1]).map(|row| positions(row.raw(), base));
            assert_eq!(row.ok().as_ref(), whole.get(rows[1]));
            let col = matrix.col(cols[1]).map(|col| positions(col.raw(), base));
            let expected = (cols[1] < n).then(|| whole.iter().map(|row| row[cols[1]]).collect());
            assert_eq!(col.ok(), expected);

            let part = matrix.block(rows[0]..rows[1], cols[0]..cols[1]);
            if fits(rows, m) && fits(cols, n) {
                assert_eq!(places(part.unwrap().raw(), base), block(&whole, rows, cols));
            } else {
                assert_error!(part, OutOfBounds, "is not within");
            }
        },
    );
}

#[test]
fn the_parts_of_a_batch_have_its_elements() {
    let memory = [0f32; 256];
    let base = memory.as_ptr();
    let axes = ([0..4usize, 0..4], [0..13usize, 0..5], any::<bool>());
    let cases = (layouts(), axes, ranges(10), [ranges(4), ranges(4)]);
    check(6_000, cases, |(layout, axes, range, [rows, cols])| {
        let (counts, strides, is_reversed) = axes;
        let mut batch = BatchRef::nested(&memory, layout, counts, strides).unwrap();
        let mut whole = members(batch.raw(), base);
        if is_reversed {
            batch = batch.reversed();
            whole.reverse();
            assert_eq!(members(batch.raw(), base), whole);
        }
        let member = batch.get(range[1]).map(|member| places(member.raw(), base));
        assert_eq!(member.ok().as_ref(), whole.get(range[1]));

        let blocks = batch.block(rows[0]..rows[1], cols[0]..cols[1]);
        let expected = (fits(rows, layout.rows()) && fits(cols, layout.cols()))
            .then(|| whole.iter().map(|grid| block(grid, rows, cols)).collect());
        assert_eq!(blocks.ok().map(|part| members(part.raw(), base)), expected);

        match batch.slice(range[0]..range[1]) {
            Ok(part) => assert_eq!(members(part.raw(), base), whole[range[0]..range[1]]),
            error if !fits(range, whole.len()) => assert_error!(error, OutOfBounds, "matrices"),
            error => {
                assert_error!(error, Shape, "cuts across groups");
                assert_ne!(strides[0], strides[1] * counts[1]);
                assert_ne!(range[0] / counts[1], (range[1] - 1) / counts[1]);
                assert_ne!(range.map(|end| end % counts[1]), [0, 0]);
            }
        }
    });
}

#[test]
fn whole_groups_of_a_nested_batch_stay_nested() -> Result<()> {
    let chains = BatchRef::nested(&[0f32; 12], Layout::col_major(1, 1), [4, 3], [3, 1])?;
    assert_eq!(chains.slice(3..9)?.raw().counts, [2, 3]);
    assert_eq!(chains.slice(2..8)?.raw().counts, [1, 6]);
    Ok(())
}

#[test]
fn the_parts_of_a_split_share_out_the_elements() -> Result<()> {
    let mut memory = [0f32; 12];
    let base = memory.as_ptr();
    let mut batch = BatchMut::packed(&mut memory, Layout::strided(2, 2, -2, 1), 3)?;
    assert_error!(batch.reborrow().split_at(4), OutOfBounds, "3 matrices");
    assert_error!(batch.reborrow().split_at_row(3), OutOfBounds, "2 rows");
    let (front, back) = batch.split_at(2)?;
    let (top, bottom) = front.split_at_row(1)?;
    assert_eq!(members(top.raw(), base), [[[2, 3]], [[6, 7]]]);
    assert_eq!(members(bottom.raw(), base), [[[0, 1]], [[4, 5]]]);
    let (left, right) = back.get(0)?.split_at_col(1)?;
    assert_eq!(positions(left.col(0)?.raw(), base), [10, 8]);
    assert_eq!(positions(right.row(1)?.raw(), base), [9]);
    Ok(())
}

#[test]
fn a_matrix_may_be_repeated_any_number_of_times() -> Result<()> {
    let memory = [0f32; 4];
    let matrix = MatRef::new(&memory, Layout::row_major(2, 2))?;
    let batch = BatchRef::repeat(matrix, usize::MAX).reversed();
    let last = batch.slice(usize::MAX - 2..)?.block(1.., ..)?;
    assert_eq!(members(last.raw(), memory.as_ptr()), [[[2, 3]]; 2]);
    Ok(())
}

#[test]
fn an_owned_batch_knows_its_shape() -> Result<()> {
    let padded = Layout::col_major(2, 2).with_ld(3);
    let numbers: Vec<f64> = (0..12).map(f64::from).collect();
    for stream in streams() {
        let zeros = stream.batch::<f32>(padded, 5)?;
        assert_eq!(stream.download(zeros.buffer())?, [0.0; 30]);
        for len in [11, 12] {
            let mut batch = stream.upload_batch(&numbers[..len], padded, 2)?;
            assert_eq!(stream.download(batch.buffer())?, numbers[..len]);
            assert_eq!((batch.count(), batch.view_mut().layout()), (2, padded));
        }
        let short = stream.upload_batch(&numbers[..10], padded, 2);
        assert_error!(short, OutOfBounds, "needs 11 elements");
        let long = stream.upload_batch(&numbers, padded, 1);
        assert_error!(long, Shape, "has 6 elements but the source has 12");
        assert_error!(
            stream.batch::<f32>(padded.with_ld(0), 1),
            Overlap,
            "overlap"
        );
        assert_error!(
            stream.batch::<f32>(padded, usize::MAX),
            Overflow,
            "overflows"
        );
    }
    Ok(())
}

#[test]
fn an_owned_batch_never_reaches_past_a_buffer_that_was_swapped_in() -> Result<()> {
    let stream = Device::cpu().stream()?;
    let mut batch = stream.batch::<f32>(Layout::col_major(2, 2).with_ld(3), 3)?;
    for (len, count) in [(0, 0), (4, 0), (5, 1), (10, 1), (11, 2), (17, 3), (99, 3)] {
        *batch.buffer_mut() = stream.zeros(len)?;
        assert_eq!(batch.view_mut().count(), count, "{len} elements");
    }
    Ok(())
}
