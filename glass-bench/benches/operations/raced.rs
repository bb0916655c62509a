//! The operations that peers have too.

use std::time::Instant;

use anyhow::Result;
use criterion::{Criterion, SamplingMode, Throughput};
use glass_bench::race::{OURS, peer_name};
use glass_bench::suite::{Case, Element, Job, Precision, select};
use glass_core::Stream;
use glass_peers::{Peers, Work};

/// The cases in which the peers run too. `report` races them in all the others.
const HEADLINE: [&str; 3] = ["sum/f32", "gemm-headline", "shared-headline"];
const OTHERS: [&str; 4] = [
    "sum,dot,nrm2,asum,min,max,iamax,axpy,scal,copy,swap/light",
    "gemm/cc",
    "gemm/f32/light",
    "shared,strided,list/8,1000",
];

pub fn run(criterion: &mut Criterion, stream: &Stream, peers: Option<&Peers>) -> Result<()> {
    let filters: Vec<_> = HEADLINE
        .iter()
        .chain(&OTHERS)
        .map(ToString::to_string)
        .collect();
    let headline = select(&filters[..HEADLINE.len()])?;
    for case in select(&filters)? {
        let peers = peers.filter(|_| headline.contains(&case));
        match case.precision {
            Precision::F32 => run_case::<f32>(criterion, stream, peers, case),
            Precision::F64 => run_case::<f64>(criterion, stream, peers, case),
        }
    }
    Ok(())
}

fn run_case<T: Element>(
    criterion: &mut Criterion,
    stream: &Stream,
    peers: Option<&Peers>,
    case: Case,
) {
    let mut group = criterion.benchmark_group(case.to_string());
    group
        .sampling_mode(SamplingMode::Flat)
        .throughput(match case.work {
            Work::Vector(..) => Throughput::BytesDecimal(case.traffic() as u64),
            // Criterion has no unit for arithmetic: read Gelem/s as GFLOP/s.
            _ => Throughput::Elements(case.flops() as u64),
        });
    // A case that the filter leaves out must not allocate its gigabytes.
    let mut job = None;
    let allocate = || Job::<T>::new(stream, case).expect("the operands do not fit");
    group.bench_function(OURS, |bencher| {
        let mut repeat = job
            .get_or_insert_with(allocate)
            .ours()
            .expect("the views are refused");
        crate::timing::time(bencher, stream, &mut repeat);
    });
    for peer in peers
        .iter()
        .flat_map(|peers| peers.offering::<T>(case.work))
    {
        group.bench_function(peer_name(peer.library.name(), &peer.variant), |bencher| {
            let operands = job.get_or_insert_with(allocate).operands();
            let mut repeat = peer.bind(operands.expect("peers run on the CPU"));
            bencher.iter_custom(|calls| {
                peer.on_its_thread(|| {
                    let start = Instant::now();
                    repeat(calls);
                    start.elapsed()
                })
            });
        });
    }
}
