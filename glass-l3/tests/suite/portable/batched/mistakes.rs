//! Each mistake is an error that names its cause, and leaves the output as it was.

use glass_l3::{
    BatchMut, BatchRef, Buffer, IndexList, Layout, ListMut, ListRef, MatRef, Result, Stream,
    chain_prefixes, chain_suffixes, gemm_batched, gemm_batched_1d, gemm_batched_indexed,
    gemm_strided_batched_1d,
};
use glass_testkit::streams;

pub const SQUARE: Layout = Layout::col_major(2, 2);
const WIDE: Layout = Layout::col_major(2, 3);

/// `call` gets a stream, an input of ones and an output.
#[track_caller]
pub fn refused_on(
    stream: &Stream,
    cause: &str,
    call: impl Fn(&Stream, &Buffer<f32>, &mut Buffer<f32>) -> Result<()>,
) {
    let (input, mut out) = (
        stream.upload(&[1.0; 48]).unwrap(),
        stream.upload(&[5.0; 48]).unwrap(),
    );
    let message = call(stream, &input, &mut out).unwrap_err().to_string();
    assert!(message.starts_with(cause), "{message}");
    assert_eq!(stream.download(&out).unwrap(), [5.0; 48]);
}

#[track_caller]
fn refused(cause: &str, call: impl Fn(&Stream, &Buffer<f32>, &mut Buffer<f32>) -> Result<()>) {
    for stream in streams() {
        refused_on(&stream, cause, &call);
    }
}

#[test]
fn shapes_that_disagree_are_refused_even_in_an_empty_batch() {
    for count in [0, 1] {
        refused("gemm_batched: a is 2x3 but b is 2x3", |s, x, c| {
            let x = BatchRef::packed(x, WIDE, count)?;
            gemm_batched(s, 1.0, x, x, 0.0, BatchMut::packed(c, WIDE, count)?)
        });
        refused(
            "gemm_strided_batched_1d: a * b is 2x3 but c is 2x2",
            |s, x, c| {
                let (a, b) = (MatRef::new(x, SQUARE)?, BatchRef::packed(x, WIDE, count)?);
                gemm_strided_batched_1d(s, 1.0, a, b, 0.0, BatchMut::packed(c, SQUARE, count)?)
            },
        );
        refused("gemm_batched_1d: a is 2x3 but b is 2x3", |s, x, c| {
            let x = ListRef::new(s, WIDE, [x].into_iter().take(count))?;
            let mut c = ListMut::new(s, WIDE, [c].into_iter().take(count))?;
            gemm_batched_1d(s, 1.0, &x, &x, 0.0, &mut c)
        });
        refused("gemm_batched_indexed: a is 2x3 but b is 2x3", |s, x, c| {
            let (x, indices) = (BatchRef::packed(x, WIDE, 1)?, &[0][..count]);
            let list = IndexList::new(s, indices, indices, indices)?;
            gemm_batched_indexed(s, 1.0, x, x, 0.0, BatchMut::packed(c, WIDE, 1)?, &list)
        });
        refused("chain_prefixes: links are 2x3 and out is 2x3", |s, x, c| {
            chain_prefixes(
                s,
                BatchRef::packed(x, WIDE, count)?,
                BatchMut::packed(c, WIDE, count)?,
            )
        });
        refused("chain_suffixes: links are 2x2 and out is 2x3", |s, x, c| {
            chain_suffixes(
                s,
                BatchRef::packed(x, SQUARE, count)?,
                BatchMut::packed(c, WIDE, count)?,
            )
        });
    }
}

#[test]
fn counts_that_disagree_are_refused() {
    for (name, [a, b]) in [("a", [3, 1]), ("b", [1, 3])] {
        refused(
            &format!("gemm_batched: {name} has 3 matrices but c has 1"),
            |s, x, c| {
                let (a, b) = (
                    BatchRef::packed(x, SQUARE, a)?,
                    BatchRef::packed(x, SQUARE, b)?,
                );
                gemm_batched(s, 1.0, a, b, 0.0, BatchMut::packed(c, SQUARE, 1)?)
            },
        );
        refused(
            &format!("gemm_batched_1d: {name} has 3 matrices but c has 1"),
            |s, x, c| {
                let list = |count| ListRef::new(s, SQUARE, vec![x; count]);
                gemm_batched_1d(
                    s,
                    1.0,
                    &list(a)?,
                    &list(b)?,
                    0.0,
                    &mut ListMut::new(s, SQUARE, [c])?,
                )
            },
        );
    }
    refused(
        "gemm_strided_batched_1d: b has 2 matrices but c has 3",
        |s, x, c| {
            let (a, b) = (MatRef::new(x, SQUARE)?, BatchRef::packed(x, SQUARE, 2)?);
            gemm_strided_batched_1d(s, 1.0, a, b, 0.0, BatchMut::packed(c, SQUARE, 3)?)
        },
    );
    refused(
        "chain_prefixes: links has 2 matrices but out has 3",
        |s, x, c| {
            chain_prefixes(
                s,
                BatchRef::packed(x, SQUARE, 2)?,
                BatchMut::packed(c, SQUARE, 3)?,
            )
        },
    );
    refused(
        "index list: a has 1 indices, b has 2 and c has 1",
        |s, _, _| IndexList::new(s, &[0], &[0, 0], &[0]).map(drop),
    );
}

#[test]
fn batches_nested_in_different_ways_are_refused() {
    refused(
        "gemm_batched: a is nested as [2, 3] but b as [3, 2]",
        |s, x, c| {
            let nested = |counts| BatchRef::nested(x, SQUARE, counts, [4, 0]);
            let c = BatchMut::packed(c, SQUARE, 6)?;
            gemm_batched(s, 1.0, nested([2, 3])?, nested([3, 2])?, 0.0, c)
        },
    );
    refused(
        "chain_suffixes: links is nested as [2, 3] but out as [3, 2]",
        |s, x, c| {
            let links = BatchRef::nested(x, SQUARE, [2, 3], [12, 4])?;
            chain_suffixes(s, links, BatchMut::nested(c, SQUARE, [3, 2], [8, 4])?)
        },
    );
}

#[test]
fn an_index_out_of_range_is_refused() {
    for (pool, name) in ["a", "b", "c"].into_iter().enumerate() {
        let list = |stream: &Stream, index| {
            let mut indices = [[0, 1, 2]; 3];
            indices[pool][1] = index;
            IndexList::new(stream, &indices[0], &indices[1], &indices[2])
        };
        let cause = format!("gemm_batched_indexed: product 1 takes {name}[3] but {name} has 3");
        refused(&cause, |s, x, c| {
            let (x, c) = (
                BatchRef::packed(x, SQUARE, 3)?,
                BatchMut::packed(c, SQUARE, 3)?,
            );
            gemm_batched_indexed(s, 1.0, x, x, 0.0, c, &list(s, 3)?)
        });
        let cause = format!("index list: product 1 takes {name}[4294967296]");
        refused(&cause, |s, _, _| list(s, 1 << 32).map(drop));
    }
}

#[test]
fn a_nested_pool_must_be_evenly_spaced() -> Result<()> {
    let square_the_last = |s: &Stream, x: &Buffer<f32>, c: &mut Buffer<f32>, counts, strides| {
        let x = BatchRef::nested(x, Layout::col_major(1, 1), counts, strides)?;
        let list = IndexList::new(s, &[3], &[3], &[0])?;
        gemm_batched_indexed(
            s,
            1.0,
            x,
            x,
            0.0,
            BatchMut::packed(c, x.layout(), 1)?,
            &list,
        )
    };
    let cause = "gemm_batched_indexed: a pool is evenly spaced, but a is [2, 2] at strides [3, 1]";
    refused(cause, |s, x, c| square_the_last(s, x, c, [2, 2], [3, 1]));
    for stream in streams() {
        let x = stream.upload(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0])?;
        for (counts, strides) in [([2, 2], [4, 2]), ([4, 1], [2, 9])] {
            let mut c = stream.zeros(1)?;
            square_the_last(&stream, &x, &mut c, counts, strides)?;
            assert_eq!(stream.download(&c)?, [36.0]);
        }
    }
    Ok(())
}
