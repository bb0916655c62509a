//! Criterion over the suite's cases, on the best device, by the report's clocks.
//!
//! The names are those of `glass-bench report`, so `cargo bench -p glass-bench -- gemm/f32` filters them.

use std::time::Duration;

use anyhow::Result;
use criterion::{Criterion, SamplingMode, Throughput};
use glass_bench::DeviceArgs;
use glass_bench::compare::OURS;
use glass_bench::suite::{Case, Context, DEFAULT_SEED, Options, Platform, select};
use glass_peers::Work;

/// The cases in which the peers run too. `report` times them in all the others.
const HEADLINE: [&str; 3] = ["sum/f32", "gemm-headline", "shared-headline"];
const OTHERS: [&str; 7] = [
    "sum,dot,nrm2,asum,min,max,iamax,axpy,scal,copy,swap/light",
    "gemm/cc",
    "gemm/f32/light",
    "shared,strided,list/8,1000",
    "solvers/1000",
    "calls",
    "fused",
];

fn main() -> Result<()> {
    // SAFETY: no other thread has been started.
    unsafe { glass_peers::use_best_settings() };
    let bench = DeviceArgs::default().open()?;
    let (platform, context) = (
        Platform::of(&bench),
        Context::new(&bench, Options::default())?,
    );
    eprintln!("{}", context.machine);

    // Hundreds of benchmarks have to fit in a few minutes; the command line can ask for longer.
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(100))
        .measurement_time(Duration::from_millis(400))
        .sample_size(10)
        .nresamples(5000)
        .configure_from_args();
    let headline = select(platform, &HEADLINE, DEFAULT_SEED)?;
    for case in select(platform, &[&HEADLINE[..], &OTHERS].concat(), DEFAULT_SEED)? {
        let has_peers = headline.iter().any(|known| known.name == case.name);
        run(
            &mut criterion,
            &context,
            &case,
            if has_peers {
                context.cpu_peers_of(&case)
            } else {
                Vec::new()
            },
        );
    }
    criterion.final_summary();
    Ok(())
}

fn run(criterion: &mut Criterion, context: &Context<'_>, case: &Case, peers: Vec<String>) {
    let mut group = criterion.benchmark_group(&case.name);
    group.sampling_mode(SamplingMode::Flat);
    if let Some(workload) = case.workload() {
        group.throughput(match workload.work {
            Work::Vector(..) => Throughput::BytesDecimal(workload.traffic() as u64),
            // Criterion has no unit for arithmetic: read Gelem/s as GFLOP/s.
            _ => Throughput::Elements(workload.flops() as u64),
        });
    }
    // A case that the filter leaves out must not allocate its gigabytes.
    let mut comparison = None;
    for name in [OURS.to_owned()].into_iter().chain(peers) {
        group.bench_function(&name, |bencher| {
            let comparison = comparison
                .get_or_insert_with(|| case.set_up(context).expect("the case cannot be set up"));
            let mut all = [&mut comparison.ours]
                .into_iter()
                .chain(&mut comparison.peers);
            let contender = all
                .find(|contender| contender.name() == name)
                .expect("the peer has failed");
            bencher.iter_custom(|calls| {
                let mut seconds = 0.0;
                (contender.runner)(&mut |timed| timed(calls).map(|time| seconds = time))
                    .expect("the call failed");
                Duration::from_secs_f64(seconds)
            });
        });
    }
}
