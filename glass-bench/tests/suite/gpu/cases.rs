//! Small cases of every kind.

use glass_bench::compare::Role;
use glass_bench::inputs::uniform;
use glass_bench::suite::{Job, compare_with_cpu};
use glass_bench::{Bench, Cublas};
use glass_testkit::gpu_stream;

use crate::{cases, outcomes};

#[test]
fn operands_made_on_the_gpu_are_the_hosts() {
    let stream = gpu_stream();
    let job = Job::<f64>::new(&stream, cases("dot/f64/1000")[0]).unwrap();
    for operand in [0, 1] {
        let expected = Vec::from_iter((0..1000).map(|index| f64::from(uniform(operand, index))));
        assert_eq!(stream.download(&job.buffers[operand]).unwrap(), expected);
    }
}

#[test]
fn every_kind_of_workload_has_the_cpus_bits() {
    let filters = [
        "sum,iamax,axpy/f32,f64/1000+3",
        "dot,swap/f32/100/by-1,by3",
        "argmin,fill,mul/f32/1000",
        "dot_batched,argmin_batched/f64/c,r/5x30",
        "transpose/f32/3x5/1,9",
        "gemm/f32/rc/3x5x7/ld9",
        "shared,strided,list/f32/rcr,crc/3x5x7/9",
        "indexed,scattered/f64/3x5x7/12",
        "prefixes,suffixes/f32/4x4/7/3",
    ];
    for case in filters.into_iter().flat_map(cases) {
        compare_with_cpu(&gpu_stream(), case).unwrap_or_else(|error| panic!("{case}: {error:#}"));
    }
}

#[test]
fn cublas_is_timed_where_it_is_found_and_every_call_agrees() {
    let bench = Bench::on(gpu_stream().device().clone()).unwrap();
    let has_cublas = Cublas::new(&bench.stream).is_ok();
    let filters = [
        "iamax,dot/f64/1000",
        "gemm/f32/cr,rc/9x1x7,1x9x7",
        "shared,list/f64/6x1x5/20",
        "solvers/trsm,getrs,getrs_transposed,gesv/f64/6x1/1,9",
        "solvers/inv/f64/6x6/1,9",
    ];
    for outcome in outcomes(&bench, &filters) {
        assert_eq!(
            outcome.against(Role::Rival).is_some(),
            has_cublas,
            "{outcome:?}"
        );
    }
}
