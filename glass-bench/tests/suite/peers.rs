//! The peers are called correctly. The native ones take part wherever they are installed.

use glass_bench::compare::difference;
use glass_bench::suite::{Element, Job, Precision, Workload, oracle_admits};
use glass_core::Device;
use glass_peers::{Peers, VectorOp, Work};

use crate::cases;

fn assert_agreement<T: Element>(peers: &Peers, case: Workload) {
    let stream = Device::cpu().stream().unwrap();
    let mut job = Job::<T>::new(&stream, case).unwrap();
    let ours = job.answer_of(&mut |job| job.ours()?(1)).unwrap();
    let offered = peers.offering::<T>(case.work);
    assert!(
        !offered.is_empty() || matches!(case.work, Work::Vector(VectorOp::Swap, _)),
        "{case}"
    );
    for peer in offered {
        let theirs = job
            .answer_of(&mut |job| Ok(peer.bind(job.operands()?)(1)))
            .unwrap();
        let gap = difference(&ours, &theirs);
        assert!(
            gap <= case.tolerance(),
            "{case}: {:?} {} is off by {gap}",
            peer.library,
            peer.variant
        );
    }
    let idle = job.answer_of(&mut |_| Ok(0.0)).unwrap();
    assert!(
        difference(&ours, &idle) > case.tolerance(),
        "{case}: doing nothing passes"
    );
}

#[test]
fn every_peer_agrees_with_the_library_and_doing_nothing_does_not() {
    let peers = Peers::find();
    // OpenBLAS 0.3.34's own `ssum` is wrong with AVX-512: on an Ice Lake, from 16 elements up.
    let filters = [
        "sum/f32/15",
        "sum/f64/29",
        "dot,nrm2,asum,min,max,iamax,axpy,scal,copy,swap/f32,f64/29",
        "gemm/f32,f64/cc,cr,rc,rr/3x5x7,17x9x33,19x1x11",
        "shared,strided,list/f32,f64/3x5x7,6x1x6,14x7x14/1,9",
    ];
    for case in filters.into_iter().flat_map(cases) {
        match case.precision {
            Precision::F32 => assert_agreement::<f32>(&peers, case),
            Precision::F64 => assert_agreement::<f64>(&peers, case),
        }
    }
}

#[test]
fn the_oracle_upholds_our_long_sums_and_nothing_near_them() {
    let stream = Device::cpu().stream().unwrap();
    for case in cases("sum,asum,dot,nrm2/f32/100000") {
        let mut job = Job::<f32>::new(&stream, case).unwrap();
        let ours = job.answer_of(&mut |job| job.ours()?(1)).unwrap()[0];
        assert!(oracle_admits(&job, ours).unwrap(), "{case}");
        assert!(!oracle_admits(&job, ours * 1.0001).unwrap(), "{case}");
    }
}

#[test]
fn a_nan_never_agrees() {
    assert_eq!(difference(&[1.0, 2.0], &[1.0, f64::NAN]), 1.0);
    assert_eq!(difference(&[f64::NAN], &[f64::NAN]), 1.0);
}

#[test]
fn a_long_output_is_compared_up_to_its_last_element() {
    let stream = Device::cpu().stream().unwrap();
    let mut job = Job::<f32>::new(&stream, cases("scal/f32/5000001")[0]).unwrap();
    let ours = job.answer_of(&mut |job| job.ours()?(1)).unwrap();
    let mut all_but_the_last = |job: &mut Job<'_, f32>| {
        glass_l1::scal(&stream, -1.0, job.buffers[0].slice_mut(..5_000_000)?)?;
        Ok(0.0)
    };
    assert_eq!(
        difference(&ours, &job.answer_of(&mut all_but_the_last).unwrap()),
        2.0
    );
}

#[test]
fn each_lapack_that_is_installed_agrees_on_every_routine() {
    let filters = [
        "solvers/potrf,getrf/f32,f64/40x0/1,3",
        "solvers/potrs,posv,trsm,getrs,getrs_transposed,gesv/f32/40x1/1",
        "solvers/potrs,posv,trsm,getrs,getrs_transposed,gesv/f64/40x3/3",
        "solvers/inv/f32,f64/40x40/1,3",
    ];
    let has_lapack = Peers::find()
        .missing()
        .iter()
        .all(|(library, _)| library.name() != "OpenBLAS");
    for outcome in crate::cpu_outcomes("lapack", &filters) {
        assert_eq!(
            outcome.compared().any(|peer| peer.library == "OpenBLAS"),
            has_lapack,
            "{outcome:?}"
        );
    }
}
