//! Bad operands get an error that names the cause, and outputs stay as they were.

use glass_l1::{self as l1, BatchMut, BatchRef, Buffer, Error, Layout, MatMut, MatRef, Result};
use glass_testkit::streams;

#[track_caller]
fn assert_refused<T>(outcome: Result<T>, message: &str) {
    match outcome {
        Err(Error::Shape(text)) => assert_eq!(text.to_string(), message),
        other => panic!("{:?} instead of `{message}`", other.err()),
    }
}

pub fn matrix(memory: &Buffer<f32>, rows: usize, cols: usize) -> MatRef<'_, f32> {
    MatRef::new(memory, Layout::col_major(rows, cols)).unwrap()
}

pub fn matrix_mut(memory: &mut Buffer<f32>, rows: usize, cols: usize) -> MatMut<'_, f32> {
    MatMut::new(memory, Layout::col_major(rows, cols)).unwrap()
}

#[test]
fn matrices_and_batches_that_disagree_are_refused() -> Result<()> {
    for s in &streams() {
        let (ones, out) = (&s.upload(&[1.0f32; 6])?, &mut s.upload(&[7.0f32; 6])?);
        let (x, two, mut indices) = (matrix(ones, 3, 2), ones.slice(..2)?, s.upload(&[7; 3])?);
        let (column, row) = (Layout::col_major(2, 1), Layout::col_major(1, 2));
        let mut copy = |to, count| {
            let from = BatchRef::packed(ones, column, 3)?;
            l1::copy_batched(s, from, BatchMut::packed(&mut *out, to, count)?)
        };
        #[rustfmt::skip]
        let outcomes = [
            (copy(column, 2), "copy_batched: from has 3 matrices but to has 2"),
            (copy(row, 3), "copy_batched: from is 2x1 but to is 1x2"),
            (l1::copy_matrix(s, x, matrix_mut(out, 2, 3)), "copy_matrix: from is 3x2 but to is 2x3"),
            (l1::mul(s, two, &mut *out), "mul: x has 2 elements but y has 6"),
            (l1::sum_batched(s, x, &mut *out), "sum_batched: x has 2 columns but out has 6 elements"),
            (l1::argmax_batched(s, x, &mut indices), "argmax_batched: x has 2 columns but out has 3 elements"),
            (l1::axpy_batched(s, two, x, matrix_mut(out, 2, 2)), "axpy_batched: x is 3x2 but y is 2x2"),
            (l1::axpy_batched(s, ones, x, matrix_mut(out, 3, 2)), "axpy_batched: x has 2 columns but alphas has 6 elements"),
            (l1::scal_batched(s, two, matrix_mut(out, 2, 3)), "scal_batched: x has 3 columns but alphas has 2 elements"),
            (l1::min_batched(s, matrix(ones, 0, 6), &mut *out), "min_batched: x has no rows, so there are no results to store"),
            (l1::argmin_batched(s, matrix(ones, 0, 3), &mut indices), "argmin_batched: x has no rows, so there are no results to store"),
        ];
        for (outcome, message) in outcomes {
            assert_refused(outcome, message);
        }
        assert_eq!(
            (s.download(&*out)?, s.download(&indices)?),
            (vec![7.0; 6], vec![7; 3])
        );
    }
    Ok(())
}

#[test]
fn lengths_that_disagree_are_refused() -> Result<()> {
    for s in &streams() {
        let (two, three) = (&s.upload(&[1.0f32; 2])?, &s.upload(&[1.0f32; 3])?);
        let (one, out, other) = (
            &mut s.upload(&[5.0])?,
            &mut s.upload(&[7.0; 3])?,
            &mut s.upload(&[1.0; 2])?,
        );
        assert_refused(l1::dot(s, two, three), "dot: x has 2 elements but y has 3");
        assert_refused(
            l1::dot_into(s, two, three, &mut *one),
            "dot_into: x has 2 elements but y has 3",
        );
        assert_refused(
            l1::axpy(s, 0.0, two, &mut *out),
            "axpy: x has 2 elements but y has 3",
        );
        assert_refused(
            l1::axpy_by(s, &*one, two, &mut *out),
            "axpy_by: x has 2 elements but y has 3",
        );
        assert_refused(
            l1::copy(s, two, &mut *out),
            "copy: from has 2 elements but to has 3",
        );
        assert_refused(
            l1::swap(s, other, &mut *out),
            "swap: x has 2 elements but y has 3",
        );
        assert_refused(
            l1::div_or_zero(s, three, two, &mut *out),
            "div_or_zero: numerator has 3 elements but divisor has 2",
        );
        assert_refused(
            l1::div_or_zero(s, two, two, &mut *out),
            "div_or_zero: numerator has 2 elements but out has 3",
        );
        assert_refused(
            l1::clamp_by(s, two, three, &mut *out),
            "clamp_by: low has 2 elements but x has 3",
        );
        assert_refused(
            l1::clamp_by(s, three, two, &mut *out),
            "clamp_by: high has 2 elements but x has 3",
        );
        let (row, column) = (matrix(three, 1, 3), matrix(three, 3, 1));
        assert_refused(
            l1::dot_batched(s, row, column, &mut *out),
            "dot_batched: x is 1x3 but y is 3x1",
        );
        assert_refused(
            l1::dot_batched(s, row, row, &mut *one),
            "dot_batched: x has 3 columns but out has 1 elements",
        );
        assert_refused(
            l1::nrm2_batched(s, matrix(two, 1, 2), &mut *out),
            "nrm2_batched: x has 2 columns but out has 3 elements",
        );
        assert_eq!(
            (s.download(&*one)?, s.download(&*out)?),
            (vec![5.0], vec![7.0; 3])
        );
    }
    Ok(())
}

#[test]
fn a_result_or_an_alpha_in_memory_is_exactly_one_element() -> Result<()> {
    for (s, len) in streams().iter().flat_map(|s| [(s, 0), (s, 2)]) {
        let (x, mut out) = (&s.upload(&[1.0f32; 2])?, s.upload(&[7.0f32; 2])?);
        let outcomes = [
            ("sum_into: out", l1::sum_into(s, x, out.slice_mut(..len)?)),
            ("asum_into: out", l1::asum_into(s, x, out.slice_mut(..len)?)),
            (
                "dot_into: out",
                l1::dot_into(s, x, x, out.slice_mut(..len)?),
            ),
            ("nrm2_into: out", l1::nrm2_into(s, x, out.slice_mut(..len)?)),
            ("min_into: out", l1::min_into(s, x, out.slice_mut(..len)?)),
            ("max_into: out", l1::max_into(s, x, out.slice_mut(..len)?)),
            ("iamax_into: out", l1::iamax_into(s, x, &mut s.zeros(len)?)),
            (
                "axpy_by: alpha",
                l1::axpy_by(s, x.slice(..len)?, x, &mut out),
            ),
            ("scal_by: alpha", l1::scal_by(s, x.slice(..len)?, &mut out)),
        ];
        for (operand, outcome) in outcomes {
            assert_refused(
                outcome,
                &format!("{operand} has {len} elements but must have 1"),
            );
        }
        assert_eq!(s.download(&out)?, [7.0; 2]);
    }
    Ok(())
}

#[test]
fn an_extreme_of_nothing_cannot_be_stored() -> Result<()> {
    for s in &streams() {
        let (x, mut out, mut index) = (&s.zeros::<f32>(0)?, s.upload(&[7.0])?, s.upload(&[7])?);
        let why = "x is empty, so there is no result to store";
        assert_refused(l1::min_into(s, x, &mut out), &format!("min_into: {why}"));
        assert_refused(l1::max_into(s, x, &mut out), &format!("max_into: {why}"));
        assert_refused(
            l1::iamax_into(s, x, &mut index),
            &format!("iamax_into: {why}"),
        );
        assert_refused(
            l1::argmin_into(s, x, &mut index),
            &format!("argmin_into: {why}"),
        );
        assert_refused(
            l1::argmax_into(s, x, &mut index),
            &format!("argmax_into: {why}"),
        );
        assert_eq!((s.download(&out)?[0], s.download(&index)?[0]), (7.0, 7));
    }
    Ok(())
}

#[test]
fn limits_with_nothing_between_them_are_refused() -> Result<()> {
    for s in &streams() {
        let mut x = s.upload(&[7.0f32])?;
        for (low, high) in [(2.0, 1.0), (f32::NAN, 1.0), (0.0, f32::NAN)] {
            let message = format!("clamp: no number lies between low {low} and high {high}");
            assert_refused(l1::clamp(s, low, high, &mut x), &message);
        }
        assert_eq!(s.download(&x)?, [7.0]);
    }
    Ok(())
}
