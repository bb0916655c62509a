//! Checks that batches have matching counts, and reshapes plain ones to match nested ones.

use glass_core::backend::{RawBatch, different_counts};
use glass_core::{Result, error};

#[inline(always)]
pub(crate) fn same_count(
    operation: &str,
    (name, count): (&str, usize),
    (other, other_count): (&str, usize),
) -> Result<()> {
    if count == other_count {
        return Ok(());
    }
    Err(different_counts(
        operation,
        (name, count),
        (other, other_count),
        false,
    ))
}

/// The outer and inner counts that the nested batches among these share. The plain ones must have the
/// same total. The first batch is an output, and so are the rest unless `are_inputs`.
#[inline]
pub(crate) fn common_counts<const N: usize>(
    operation: &str,
    batches: [(&str, [usize; 2]); N],
    are_inputs: bool,
) -> Result<[usize; 2]> {
    let (mut source, mut common) = batches[0];
    for (name, counts) in batches {
        if counts == common {
            continue;
        }
        let total = |[outer, inner]: [usize; 2]| outer * inner;
        let (given, wanted) = (total(counts), total(common));
        if given != wanted {
            let could_repeat = are_inputs && given == 1;
            return Err(different_counts(
                operation,
                (name, given),
                (source, wanted),
                could_repeat,
            ));
        }
        match (counts[0], common[0]) {
            (1, _) => {}
            (_, 1) => (source, common) = (name, counts),
            _ => {
                return Err(error!(
                    Shape,
                    "{operation}: {name} is nested as {counts:?} but {source} as {common:?}"
                ));
            }
        }
    }
    Ok(common)
}

/// The same members on the axes that [`common_counts`] chose.
#[inline(always)]
pub(crate) fn nested_as<T>(batch: RawBatch<T>, counts: [usize; 2]) -> RawBatch<T> {
    if batch.counts == counts {
        return batch;
    }
    let stride = batch.strides[1];
    RawBatch {
        counts,
        strides: [stride.wrapping_mul(counts[1]), stride],
        ..batch
    }
}
