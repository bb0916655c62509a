//! An operand on another device gets an error that names it.

use glass_l3::{
    BatchMut, BatchRef, Device, Error, IndexList, Layout, ListMut, ListRef, MatMut, MatRef,
    chain_prefixes, gemm, gemm_batched, gemm_batched_1d, gemm_batched_indexed,
    gemm_strided_batched_1d,
};
use glass_testkit::gpu_stream;

use crate::portable::batched::mistakes::{SQUARE, refused_on};
use crate::portable::solvers::mistakes::Call;
use crate::systems::case::Solver;

#[test]
fn operands_mixed_between_cpu_and_gpu_are_named_and_leave_c_untouched() {
    let (cpu, gpu) = (Device::cpu().stream().unwrap(), gpu_stream());
    let one = Layout::col_major(1, 1);
    for (stream, other) in [(&cpu, &gpu), (&gpu, &cpu)] {
        for stray in ["a", "b", "c"] {
            let home = |name| if name == stray { other } else { stream };
            let [x, y, mut z] = ["a", "b", "c"].map(|name| home(name).upload(&[2.0f32]).unwrap());
            let (a, b) = (MatRef::new(&x, one).unwrap(), MatRef::new(&y, one).unwrap());
            let error =
                gemm(stream, 1.0, a, b, 0.0, MatMut::new(&mut z, one).unwrap()).unwrap_err();
            assert!(matches!(error, Error::WrongDevice(_)), "{error:?}");
            assert!(
                error.to_string().starts_with(&format!("gemm: {stray} ")),
                "{error}"
            );
            assert_eq!(home("c").download(&z).unwrap(), [2.0]);
        }
    }
}

#[test]
fn a_batchs_operand_is_refused_between_the_cpu_and_a_gpu() {
    let streams = [Device::cpu().stream().unwrap(), gpu_stream()];
    for (stream, other) in [(&streams[0], &streams[1]), (&streams[1], &streams[0])] {
        let foreign = other.upload(&[1.0f32; 4]).unwrap();
        let batch = BatchRef::packed(&foreign, SQUARE, 1).unwrap();
        refused_on(stream, "gemm_batched: a is on", |s, x, c| {
            let (b, c) = (
                BatchRef::packed(x, SQUARE, 1)?,
                BatchMut::packed(c, SQUARE, 1)?,
            );
            gemm_batched(s, 1.0, batch, b, 0.0, c)
        });
        refused_on(stream, "gemm_strided_batched_1d: b is on", |s, x, c| {
            let (a, c) = (MatRef::new(x, SQUARE)?, BatchMut::packed(c, SQUARE, 1)?);
            gemm_strided_batched_1d(s, 1.0, a, batch, 0.0, c)
        });
        refused_on(stream, "gemm_batched_1d: c is on", |s, x, _| {
            let x = ListRef::new(s, SQUARE, [x])?;
            let mut c = ListMut::owned(other, SQUARE, vec![other.zeros(4)?])?;
            gemm_batched_1d(s, 1.0, &x, &x, 0.0, &mut c)
        });
        refused_on(
            stream,
            "gemm_batched_indexed: the index list is on",
            |s, x, c| {
                let (x, c) = (
                    BatchRef::packed(x, SQUARE, 1)?,
                    BatchMut::packed(c, SQUARE, 1)?,
                );
                gemm_batched_indexed(
                    s,
                    1.0,
                    x,
                    x,
                    0.0,
                    c,
                    &IndexList::new(other, &[0], &[0], &[0])?,
                )
            },
        );
        refused_on(stream, "chain_prefixes: links is on", |s, _, c| {
            chain_prefixes(s, batch, BatchMut::packed(c, SQUARE, 1)?)
        });
    }
}

#[test]
fn a_solvers_operand_is_refused_between_the_cpu_and_a_gpu() {
    let streams = [Device::cpu().stream().unwrap(), gpu_stream()];
    let takes = [
        |_| true,
        Solver::has_b,
        Solver::has_pivots,
        Solver::has_info,
    ];
    for (stream, other) in [(&streams[0], &streams[1]), (&streams[1], &streams[0])] {
        for (operand, cause) in [" is on", " is on", "pivots is on", "info is on"]
            .into_iter()
            .enumerate()
        {
            let mut call = Call::on(stream);
            call.homes[operand] = other;
            for solver in Solver::ALL
                .into_iter()
                .filter(|&solver| takes[operand](solver))
            {
                let error = call.refused(stream, solver, cause);
                assert!(matches!(error, Error::WrongDevice(_)), "{error:?}");
            }
        }
    }
}
