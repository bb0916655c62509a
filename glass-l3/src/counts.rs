//! Checking that batches have members for each other, and pairing plain ones with nested ones.

use glass_core::backend::RawBatch;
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
        [(name, count), (other, other_count)],
    ))
}

#[cold]
fn different_counts(
    operation: &str,
    [(name, count), (other, other_count)]: [(&str, usize); 2],
) -> glass_core::Error {
    error!(
        Shape,
        "{operation}: {name} has {count} matrices but {other} has {other_count}"
    )
}

/// The counts that the nested batches among these share. The plain ones have the same total.
#[inline]
pub(crate) fn common_counts<const N: usize>(
    operation: &str,
    batches: [(&str, [usize; 2]); N],
) -> Result<[usize; 2]> {
    let (mut source, mut common) = batches[0];
    for (name, counts) in batches {
        if counts == common {
            continue;
        }
        let total = |[outer, inner]: [usize; 2]| outer * inner;
        same_count(operation, (name, total(counts)), (source, total(common)))?;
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
