//! An operand on another device gets an error that names it.

use glass_l1::{self as l1, BatchMut, BatchRef, Device, Error, Layout, Result, Stream};
use glass_testkit::{gpu_stream, private_gpu};

use crate::portable::mistakes::{matrix, matrix_mut};

/// Calls every operation with its `stranger`th operand, if it has one, on `other`'s device.
fn assert_strangers_refused(s: &Stream, other: &Stream, stranger: usize) -> Result<()> {
    let home = |operand| if operand == stranger { other } else { s };
    let [mut a, mut b, mut c] = [0, 1, 2].map(|operand| home(operand).upload(&[7.0f32]).unwrap());
    let (mut index, one) = (home(1).zeros(1)?, Layout::col_major(1, 1));
    let outcomes: [(&str, &[&str], _); 35] = [
        ("argmin", &["x"], l1::argmin(s, &a).err()),
        (
            "argmax_into",
            &["x", "out"],
            l1::argmax_into(s, &a, &mut index).err(),
        ),
        (
            "argmin_batched",
            &["x", "out"],
            l1::argmin_batched(s, matrix(&a, 1, 1), &mut index).err(),
        ),
        (
            "max_batched",
            &["x", "out"],
            l1::max_batched(s, matrix(&a, 1, 1), &mut b).err(),
        ),
        ("fill", &["x"], l1::fill(s, 7.0, &mut a).err()),
        ("mul", &["x", "y"], l1::mul(s, &a, &mut b).err()),
        (
            "scal_batched",
            &["alphas", "x"],
            l1::scal_batched(s, &a, matrix_mut(&mut b, 1, 1)).err(),
        ),
        (
            "axpy_batched",
            &["alphas", "x", "y"],
            l1::axpy_batched(s, &a, matrix(&b, 1, 1), matrix_mut(&mut c, 1, 1)).err(),
        ),
        (
            "copy_matrix",
            &["from", "to"],
            l1::copy_matrix(s, matrix(&a, 1, 1), matrix_mut(&mut b, 1, 1)).err(),
        ),
        (
            "copy_batched",
            &["from", "to"],
            l1::copy_batched(
                s,
                BatchRef::packed(&a, one, 1)?,
                BatchMut::packed(&mut b, one, 1)?,
            )
            .err(),
        ),
        ("sum", &["x"], l1::sum(s, &a).err()),
        ("asum", &["x"], l1::asum(s, &a).err()),
        ("nrm2", &["x"], l1::nrm2(s, &a).err()),
        ("min", &["x"], l1::min(s, &a).err()),
        ("max", &["x"], l1::max(s, &a).err()),
        ("iamax", &["x"], l1::iamax(s, &a).err()),
        ("scal", &["x"], l1::scal(s, 1.0, &mut a).err()),
        ("clamp", &["x"], l1::clamp(s, 0.0, 9.0, &mut a).err()),
        ("dot", &["x", "y"], l1::dot(s, &a, &b).err()),
        ("sum_into", &["x", "out"], l1::sum_into(s, &a, &mut b).err()),
        (
            "asum_into",
            &["x", "out"],
            l1::asum_into(s, &a, &mut b).err(),
        ),
        (
            "nrm2_into",
            &["x", "out"],
            l1::nrm2_into(s, &a, &mut b).err(),
        ),
        ("min_into", &["x", "out"], l1::min_into(s, &a, &mut b).err()),
        ("max_into", &["x", "out"], l1::max_into(s, &a, &mut b).err()),
        (
            "iamax_into",
            &["x", "out"],
            l1::iamax_into(s, &a, &mut index).err(),
        ),
        ("axpy", &["x", "y"], l1::axpy(s, 1.0, &a, &mut b).err()),
        ("scal_by", &["alpha", "x"], l1::scal_by(s, &a, &mut b).err()),
        ("copy", &["from", "to"], l1::copy(s, &a, &mut b).err()),
        ("swap", &["x", "y"], l1::swap(s, &mut a, &mut b).err()),
        (
            "nrm2_batched",
            &["x", "out"],
            l1::nrm2_batched(s, matrix(&a, 1, 1), &mut b).err(),
        ),
        (
            "dot_into",
            &["x", "y", "out"],
            l1::dot_into(s, &a, &b, &mut c).err(),
        ),
        (
            "axpy_by",
            &["alpha", "x", "y"],
            l1::axpy_by(s, &a, &b, &mut c).err(),
        ),
        (
            "clamp_by",
            &["low", "high", "x"],
            l1::clamp_by(s, &a, &b, &mut c).err(),
        ),
        (
            "div_or_zero",
            &["numerator", "divisor", "out"],
            l1::div_or_zero(s, &a, &b, &mut c).err(),
        ),
        (
            "dot_batched",
            &["x", "y", "out"],
            l1::dot_batched(s, matrix(&a, 1, 1), matrix(&b, 1, 1), &mut c).err(),
        ),
    ];
    for (operation, operands, error) in outcomes {
        match (operands.get(stranger), error) {
            (None, None) => {}
            (Some(operand), Some(Error::WrongDevice(text))) => {
                assert!(
                    text.to_string()
                        .starts_with(&format!("{operation}: {operand} is on ")),
                    "{text}"
                );
            }
            (_, error) => panic!("{operation} with operand {stranger} elsewhere: {error:?}"),
        }
    }
    assert_eq!(home(2).download(&c)?, [7.0]);
    Ok(())
}

#[test]
fn operands_of_the_cpu_or_another_gpu_are_refused() -> Result<()> {
    let (cpu, gpu, another) = (
        Device::cpu().stream()?,
        gpu_stream(),
        private_gpu().stream()?,
    );
    for (stream, other) in [(&cpu, &gpu), (&gpu, &cpu), (&gpu, &another)] {
        (0..3).try_for_each(|stranger| assert_strangers_refused(stream, other, stranger))?;
    }
    Ok(())
}
