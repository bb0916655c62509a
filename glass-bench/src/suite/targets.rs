//! The CPU speed targets, whose cases make up the suite.

use glass_peers::{BatchForm, Dims, Library, Order, VectorOp, Work};

use super::case::{ORDERS, VECTOR_OPS};
use super::{Case, Precision};

const GEMM_CUBES: [usize; 8] = [16, 32, 64, 128, 256, 512, 1024, 2048];
const GEMM_SKINNY: [[usize; 3]; 5] = [
    [4096, 32, 512],
    [32, 4096, 512],
    [1024, 1024, 16],
    [16, 16, 65536],
    [2048, 1, 2048],
];

#[rustfmt::skip]
const SMALL_MEMBERS: [[usize; 3]; 8] = [
    [3; 3], [4; 3], [5; 3], [6; 3], [7; 3], [8; 3], [3, 5, 7], [6, 1, 6],
];
const LARGE_MEMBERS: [[usize; 3]; 4] = [[12; 3], [16; 3], [32; 3], [14, 7, 14]];
const COUNTS: [usize; 3] = [8, 1000, 100_000];

/// How fast some cases should be, as multiples of the fastest of their [`rivals`].
pub struct Target {
    /// A name that also works as a filter.
    pub name: String,
    /// The cases that it judges.
    pub cases: Vec<Case>,
    /// The least geometric mean of their ratios.
    pub mean: f64,
    /// The least single ratio.
    pub floor: f64,
}

/// The specialist libraries that a kind of work is held to. The others are timed for comparison.
pub fn rivals(work: Work) -> &'static [&'static str] {
    const OPENBLAS: &str = Library::OpenBlas.name();
    const MKL: &str = Library::Mkl.name();
    match work {
        Work::Vector(..) => &[OPENBLAS, MKL],
        Work::Gemm(..) => const { &[OPENBLAS, MKL, Library::Faer.name()] },
        Work::Batch(..) => const { &[OPENBLAS, MKL, Library::Xsmm.name()] },
    }
}

/// Every target.
pub fn targets() -> Vec<Target> {
    let mut all = vector_targets();
    all.extend(gemm_targets());
    all.extend(batch_targets());
    all
}

/// Every case of every target once, with a family's cases together.
pub fn every_case() -> Vec<Case> {
    cases_of(targets())
}

pub(crate) fn cases_of(targets: Vec<Target>) -> Vec<Case> {
    let mut cases = Vec::new();
    for case in targets.into_iter().flat_map(|target| target.cases) {
        if !cases.contains(&case) {
            cases.push(case);
        }
    }
    let families: Vec<_> = cases.iter().map(|case| case.family()).collect();
    cases.sort_by_cached_key(|case| {
        let name = case.family();
        let within = match case.work {
            Work::Vector(_, len) => [len, 0, 0],
            Work::Gemm(Dims { m, n, k }, _) => [usize::from(m != n || n != k), m * n * k, m],
            Work::Batch(Dims { m, n, k }, _, count) => [count, m * n * k, m],
        };
        (families.iter().position(|family| *family == name), within)
    });
    cases
}

fn target(name: &str, precision: Precision, works: Vec<Work>, mean: f64, floor: f64) -> Target {
    let cases = works
        .into_iter()
        .map(|work| Case { work, precision })
        .collect();
    Target {
        name: name.to_owned(),
        cases,
        mean,
        floor,
    }
}

const BOTH: [(&str, Precision); 2] = [("f32", Precision::F32), ("f64", Precision::F64)];

fn dims([m, n, k]: [usize; 3]) -> Dims {
    Dims { m, n, k }
}

fn vector_targets() -> Vec<Target> {
    let mut all = Vec::new();
    for (suffix, precision) in BOTH {
        for (name, op) in VECTOR_OPS {
            let (mean, floor) = match op {
                VectorOp::Sum => (1.1, 0.9),
                VectorOp::Dot => (1.0, 0.85),
                VectorOp::Nrm2 => (1.3, 0.9),
                _ => (0.9, 0.9),
            };
            let longest = match (op, precision) {
                (VectorOp::Sum | VectorOp::Dot | VectorOp::Nrm2, _) | (_, Precision::F32) => {
                    1 << 28
                }
                // Still far beyond the caches, and it spares the report a minute of page faults.
                _ => 1 << 26,
            };
            let works = [1000, 100_000, 1 << 22, longest]
                .map(|len| Work::Vector(op, len))
                .into();
            all.push(target(
                &format!("{name}-{suffix}"),
                precision,
                works,
                mean,
                floor,
            ));
        }
    }
    all
}

fn gemm_targets() -> Vec<Target> {
    let headline =
        [[1024; 3], [1000, 1001, 999]].map(|shape| Work::Gemm(dims(shape), [Order::Col; 2]));
    let mut all = vec![target(
        "gemm-headline",
        Precision::F32,
        headline.into(),
        0.8,
        0.8,
    )];

    let shapes = GEMM_CUBES
        .map(|side| [side; 3])
        .into_iter()
        .chain(GEMM_SKINNY);
    // The order of operations costs a row-major A times one column a transpose in registers.
    let (by_rows, rest): (Vec<_>, Vec<_>) = shapes
        .flat_map(|shape| ORDERS.map(|(_, orders)| Work::Gemm(dims(shape), orders)))
        .partition(|work| matches!(work, Work::Gemm(Dims { n: 1, .. }, [Order::Row, _])));
    for (suffix, precision) in BOTH {
        all.push(target(
            &format!("gemm-{suffix}"),
            precision,
            rest.clone(),
            1.05,
            0.85,
        ));
        all.push(target(
            &format!("row-gemv-{suffix}"),
            precision,
            by_rows.clone(),
            0.6,
            0.6,
        ));
    }
    all
}

fn batches(form: BatchForm, shapes: &[[usize; 3]], counts: &[usize]) -> Vec<Work> {
    let of_count = |&count| {
        shapes
            .iter()
            .map(move |&shape| Work::Batch(dims(shape), form, count))
    };
    counts.iter().flat_map(of_count).collect()
}

fn batch_targets() -> Vec<Target> {
    use BatchForm::{List, Shared, Strided};
    use Precision::{F32, F64};
    let headline = [
        batches(Shared, &[[4; 3], [6; 3]], &[1000]),
        batches(Shared, &[[4; 3]], &[1_000_000]),
    ];
    let small = batches(Shared, &SMALL_MEMBERS, &COUNTS[..2]);
    let large = [
        batches(Shared, &SMALL_MEMBERS, &COUNTS[2..]),
        batches(Shared, &LARGE_MEMBERS, &COUNTS),
    ];
    let whole = |form| {
        batches(
            form,
            &[&SMALL_MEMBERS[..], &LARGE_MEMBERS].concat(),
            &COUNTS,
        )
    };
    vec![
        target("shared-headline", F32, headline.concat(), 1.2, 1.2),
        target("shared-small-f32", F32, small, 2.0, 0.95),
        target("shared-large-f32", F32, large.concat(), 1.05, 0.85),
        target("shared-f64", F64, whole(Shared), 1.1, 0.8),
        target("strided-f32", F32, whole(Strided), 1.1, 0.8),
        target("strided-f64", F64, whole(Strided), 1.1, 0.8),
        target("list-f32", F32, whole(List), 1.1, 0.8),
        target("list-f64", F64, whole(List), 1.1, 0.8),
    ]
}

/// The work that many cores share, with sizes at which threads just pay or just fill their caches.
pub(crate) fn many_core_targets() -> Vec<Target> {
    let shapes = GEMM_CUBES
        .map(|side| [side; 3])
        .into_iter()
        .chain(GEMM_SKINNY)
        .chain([[4000, 24, 500], [24, 4000, 500]]);
    let gemm: Vec<_> = shapes
        .flat_map(|shape| ORDERS.map(|(_, orders)| Work::Gemm(dims(shape), orders)))
        .collect();
    let lens = [1000, 100_000, 1_000_000, 3_000_000, 1 << 22, 1 << 26];
    let sums = [VectorOp::Sum, VectorOp::Dot]
        .map(|op| lens.map(|len| Work::Vector(op, len)))
        .concat();
    let small = batches(BatchForm::Shared, &SMALL_MEMBERS, &COUNTS);
    let large = [&LARGE_MEMBERS[..], &[[14; 3]]].concat();
    let large = batches(BatchForm::Shared, &large, &[8, 90, 1000, 100_000]);
    let mut all = Vec::new();
    for (name, works, mean, floor) in [
        ("gemm", gemm, 1.05, 0.8),
        ("sum-dot", sums, 1.05, 0.9),
        ("shared-small", small, 1.8, 0.95),
        ("shared-large", large, 1.25, 0.9),
    ] {
        let of = |(suffix, precision)| {
            target(
                &format!("{name}-{suffix}"),
                precision,
                works.clone(),
                mean,
                floor,
            )
        };
        all.extend(BOTH.map(of));
    }
    all
}
