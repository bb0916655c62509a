//! Small cases of every kind on the tests' GPU, which may be a real one.

use glass_bench::race::{compare_gpu_case_with_cpu, race_on_gpu};
use glass_bench::suite::{Job, uniform};
use glass_bench::{Cublas, GpuTimer};
use glass_testkit::gpu_stream;

use crate::{cases, gpu_cases};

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
fn every_kind_of_case_has_the_cpus_bits() {
    let filters = [
        "sum,iamax,axpy/f32,f64/1000+3",
        "argmin,fill,mul/f32/1000",
        "dot_batched,argmin_batched/f64/c,r/5x30",
        "transpose/f32/3x5/1,9",
        "shared,strided,list/f32/rcr,crc/3x5x7/9",
        "indexed,scattered/f64/3x5x7/12",
        "prefixes,suffixes/f32/4x4/7/3",
    ];
    for case in filters.into_iter().flat_map(gpu_cases) {
        compare_gpu_case_with_cpu(&gpu_stream(), case)
            .unwrap_or_else(|error| panic!("{case}: {error:#}"));
    }
}

#[test]
fn cublas_is_raced_where_it_is_found_and_every_call_agrees() {
    let stream = gpu_stream();
    let (mut timer, cublas) = (GpuTimer::new(&stream).unwrap(), Cublas::new(&stream).ok());
    let filters = [
        "iamax,dot/f64/1000",
        "gemm/f32/cr,rc/9x1x7,1x9x7",
        "shared,list/f64/6x1x5/20",
    ];
    for case in filters.into_iter().flat_map(cases) {
        let outcome = race_on_gpu(&mut timer, cublas.as_ref(), case, 1).unwrap();
        assert_eq!(outcome.peers.is_empty(), cublas.is_none(), "{case}");
        assert_eq!(outcome.dissenters().count(), 0, "{outcome:?}");
    }
}
