//! Uploads and downloads of batches and of views with any strides.

use glass_cpu_ref::Matrix;
use glass_l1::{BatchRef, Device, Layout, MatMut, MatRef, Result, VecMut, VecRef};
use glass_testkit::{Rng, TestScalar, Values, assert_error, check, streams};
use proptest::prelude::*;

use crate::strided::{Arranged, Arrangement, inputs, outputs};

/// The order in which the host holds a view's elements.
fn packed<T: TestScalar>(members: &[Matrix<T>], layout: Layout) -> Vec<T> {
    let in_order = |member: &Matrix<T>| match layout.is_row_major() {
        true => Matrix::from_fn(member.cols(), member.rows(), |j, i| {
            member.get(i, j).unwrap()
        })
        .as_slice()
        .to_vec(),
        false => member.as_slice().to_vec(),
    };
    members.iter().flat_map(in_order).collect()
}

fn round_trip<T: TestScalar>(
    [rows, cols, inner, outer]: [usize; 4],
    how: [Arrangement; 2],
) -> Result<()> {
    let mut rng = Rng(7);
    let [from, to] = how.map(|how| {
        let members = (0..inner * outer).map(|_| {
            let elements = rng.fill::<T>(rows * cols, Values::Uniform);
            Matrix::from_fn(rows, cols, |i, j| elements[i + j * rows])
        });
        Arranged::new(&Vec::from_iter(members), inner, how)
    });
    let members = from.members();
    for s in &streams() {
        let (input, mut output) = (from.upload(s), to.upload(s));
        let (source, destination) = (from.batch(&input), to.batch_mut(&mut output));
        assert_eq!((source.rows(), destination.cols()), (rows, cols));
        assert_eq!(s.download(source)?, packed(&members, source.layout()));
        let last = source.get(members.len() - 1)?;
        assert_eq!(
            s.download(last)?,
            packed(&members[members.len() - 1..], last.layout())
        );
        let diagonal =
            |m: &Matrix<T>| Vec::from_iter((0..rows.min(cols)).map(|i| m.as_slice()[i + i * rows]));
        assert_eq!(
            s.download(source.diagonal())?,
            Vec::from_iter(members.iter().flat_map(diagonal))
        );
        s.upload_into(&packed(&members, destination.layout()), destination)?;
        to.assert_became(&members, s, &output);
    }
    Ok(())
}

#[test]
fn any_view_is_copied_in_its_layouts_order_and_its_gaps_are_untouched() {
    let cases = (
        [0..7usize, 1..7, 1..5, 1..4],
        inputs(),
        outputs(),
        any::<bool>(),
    );
    check(
        150,
        cases,
        |(counts, from, to, is_double)| match is_double {
            true => round_trip::<f64>(counts, [from, to]).unwrap(),
            false => round_trip::<f32>(counts, [from, to]).unwrap(),
        },
    );
}

/// Elements of three bytes straddle the pieces in which a GPU stages a long copy.
#[test]
fn a_long_reversed_vector_of_odd_sized_elements_is_copied_whole() -> Result<()> {
    let host = Vec::from_iter((0..360_000u32).map(|i| [i as u8, (i >> 8) as u8, (i >> 16) as u8]));
    let s = streams().pop().unwrap();
    let mut x = s.zeros(host.len())?;
    s.upload_into(&host, VecMut::strided(&mut x, host.len(), -1)?)?;
    assert!(s.download(&x)?.iter().rev().eq(&host));
    let mut pinned = s.pinned(host.len())?;
    s.download_into(VecRef::strided(&x, host.len(), -1)?, &mut pinned)?;
    assert!(pinned[..] == host);
    Ok(())
}

#[test]
fn an_owned_batch_is_copied_with_its_padding_and_its_clone_is_independent() -> Result<()> {
    for s in &streams() {
        let mut batch =
            s.upload_batch(&[1, 2, 9, 3, 4, 9], Layout::row_major(1, 2).with_ld(3), 2)?;
        let clone = batch.try_clone(s)?;
        s.upload_into(&[5, 6, 0, 7, 8, 0], &mut batch)?;
        s.upload_into(&[-1, -2], batch.view_mut().diagonal())?;
        assert_eq!(s.download(&batch)?, [-1, 6, 0, -2, 8, 0]);
        assert_eq!(s.download(&clone)?, [1, 2, 9, 3, 4, 9]);
        assert_eq!(s.download(clone.view())?, [1, 2, 3, 4]);
        assert_eq!(
            (clone.layout(), clone.count(), clone.rows(), clone.cols()),
            (batch.layout(), 2, 1, 2)
        );
        assert_eq!(s.batch::<f32>(batch.layout(), 0)?.try_clone(s)?.count(), 0);
    }
    Ok(())
}

#[test]
fn copies_inside_a_graph_see_the_calls_before_them() -> Result<()> {
    for s in &streams() {
        let (mut x, mut graph) = (s.batch::<f32>(Layout::col_major(2, 2), 1)?, s.graph());
        for value in [1.0, 2.0] {
            let (clone, diagonal) = graph.run(|s| {
                glass_l1::fill(s, value, x.buffer_mut())?;
                let clone = x.try_clone(s)?;
                glass_l1::scal(s, 10.0, x.buffer_mut())?;
                Ok((clone, s.download(x.view().diagonal())?))
            })?;
            assert_eq!(
                (s.download(&clone)?, diagonal),
                (vec![value; 4], vec![10.0 * value; 2])
            );
        }
    }
    Ok(())
}

#[test]
fn a_copy_of_the_wrong_size_or_device_is_refused() -> Result<()> {
    let layout = Layout::col_major(2, 2).with_ld(3);
    for s in &streams() {
        let mut x = s.upload(&[7.0f32; 6])?;
        assert_error!(
            s.upload_into(&[0.0; 6], MatMut::new(&mut x, layout)?),
            Shape,
            "the source has 6 elements but the destination has 4"
        );
        let endless = BatchRef::repeat(MatRef::new(&x, layout)?, usize::MAX);
        assert_error!(s.download(endless), OutOfMemory, "out of memory");
        assert_eq!(s.download(&x)?, [7.0; 6]);
        if s.device().is_cuda() {
            assert_error!(
                x.try_clone(&Device::cpu().stream()?),
                WrongDevice,
                "try_clone"
            );
            assert_error!(
                s.download(MatRef::new(&[0.0f32; 6], layout)?),
                WrongDevice,
                "download"
            );
        }
    }
    Ok(())
}
