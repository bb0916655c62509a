//! A bad index list or pool is an error that names its cause, and leaves the output as it was. Operands
//! that disagree in shape or device are tested for every operation at once, in `tests/whole`.

use glass_l3::{
    BatchMut, BatchRef, Buffer, IndexList, Layout, Result, Stream, gemm_batched_indexed,
};
use glass_testkit::streams;

const SQUARE: Layout = Layout::col_major(2, 2);

/// `call` gets a stream, an input of ones and an output.
#[track_caller]
fn refused(cause: &str, call: impl Fn(&Stream, &Buffer<f32>, &mut Buffer<f32>) -> Result<()>) {
    for stream in streams() {
        let [input, mut out] = [1.0, 5.0].map(|value| stream.upload(&[value; 48]).unwrap());
        let message = call(&stream, &input, &mut out).unwrap_err().to_string();
        assert!(message.starts_with(cause), "{message}");
        assert_eq!(stream.download(&out).unwrap(), [5.0; 48]);
    }
}

#[test]
fn indices_of_different_lengths_are_refused() {
    refused(
        "index list: a has 1 indices, b has 2 and c has 1",
        |s, _, _| IndexList::new(s, &[0], &[0, 0], &[0]).map(drop),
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
