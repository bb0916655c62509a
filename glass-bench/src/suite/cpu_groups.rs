//! The CPU's workloads.

use glass_peers::VectorOp;

use super::workload::VECTOR_OPS;
use super::{Case, Precision};

pub(super) type Shape = [usize; 3];

/// The orders of A and B.
pub(super) const ORDERS: [&str; 4] = ["cc", "cr", "rc", "rr"];
#[rustfmt::skip]
const GEMMS: [Shape; 13] = [
    [16; 3], [32; 3], [64; 3], [128; 3], [256; 3], [512; 3], [1024; 3], [2048; 3],
    [4096, 32, 512], [32, 4096, 512], [1024, 1024, 16], [16, 16, 65536], [2048, 1, 2048],
];
#[rustfmt::skip]
const SMALL_MEMBERS: [Shape; 8] = [[3; 3], [4; 3], [5; 3], [6; 3], [7; 3], [8; 3], [3, 5, 7], [6, 1, 6]];
const LARGE_MEMBERS: [Shape; 4] = [[12; 3], [16; 3], [32; 3], [14, 7, 14]];
const COUNTS: [usize; 3] = [8, 1000, 100_000];
/// The cases in which `cargo bench` times the peers too, under the words that select them.
const HEADLINES: [(&str, &str); 5] = [
    ("gemm-headline", "gemm/f32/cc/1024x1024x1024"),
    ("gemm-headline", "gemm/f32/cc/1000x1001x999"),
    ("shared-headline", "shared/f32/4x4x4/1000"),
    ("shared-headline", "shared/f32/6x6x6/1000"),
    ("shared-headline", "shared/f32/4x4x4/1000000"),
];

/// Each shape in every layout.
pub(super) fn gemms(precision: Precision, shapes: &[Shape]) -> Vec<String> {
    let layouts =
        |[m, n, k]: &Shape| ORDERS.map(|orders| format!("gemm/{precision}/{orders}/{m}x{n}x{k}"));
    shapes.iter().flat_map(layouts).collect()
}

fn batches(form: &str, precision: Precision, shapes: &[Shape], counts: &[usize]) -> Vec<String> {
    let of_count = |count| {
        shapes
            .iter()
            .map(move |[m, n, k]| format!("{form}/{precision}/{m}x{n}x{k}/{count}"))
    };
    counts.iter().flat_map(of_count).collect()
}

pub(super) fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for precision in Precision::ALL {
        for (name, op) in VECTOR_OPS {
            let longest = match (op, precision) {
                (VectorOp::Sum | VectorOp::Dot | VectorOp::Nrm2, _) | (_, Precision::F32) => {
                    1 << 28
                }
                // Still far beyond the caches, and it spares the report a minute of page faults.
                _ => 1 << 26,
            };
            cases.extend(Case::all(
                name,
                [1000, 100_000, 1 << 22, longest].map(|len| format!("{name}/{precision}/{len}")),
            ));
        }
        // The order of operations costs a row-major A times one column a transpose in registers.
        let (row_gemv, rest): (Vec<_>, _) = gemms(precision, &GEMMS)
            .into_iter()
            .partition(|name| name.contains("/r") && name.contains("x1x"));
        let members = [&SMALL_MEMBERS[..], &LARGE_MEMBERS].concat();
        let shared = |shapes, counts| batches("shared", precision, shapes, counts);
        for (group, names) in [
            ("gemm", rest),
            ("row-gemv", row_gemv),
            ("shared-small", shared(&SMALL_MEMBERS, &COUNTS[..2])),
            ("shared-large", shared(&SMALL_MEMBERS, &COUNTS[2..])),
            ("shared-large", shared(&LARGE_MEMBERS, &COUNTS)),
            ("strided", batches("strided", precision, &members, &COUNTS)),
            ("list", batches("list", precision, &members, &COUNTS)),
        ] {
            cases.extend(Case::all(group, names));
        }
    }
    cases.extend(Case::all("gemm", [HEADLINES[1].1.to_owned()]));
    cases.extend(Case::all("shared-large", [HEADLINES[4].1.to_owned()]));
    for case in &mut cases {
        case.aliases.extend(
            HEADLINES
                .iter()
                .filter(|entry| entry.1 == case.name)
                .map(|entry| entry.0),
        );
    }
    cases
}

/// The work that many cores share, with sizes at which threads just pay or just fill their caches.
pub(super) fn many_cores() -> Vec<Case> {
    let shapes = [&GEMMS[..], &[[4000, 24, 500], [24, 4000, 500]]].concat();
    let large = [&LARGE_MEMBERS[..], &[[14; 3]]].concat();
    let lens = [1000, 100_000, 1_000_000, 3_000_000, 1 << 22, 1 << 26];
    let of_type = |precision| {
        let sums = ["sum", "dot"].map(|op| lens.map(|len| format!("{op}/{precision}/{len}")));
        [
            Case::all("gemm", gemms(precision, &shapes)),
            Case::all("sum-dot", sums.concat()),
            Case::all(
                "shared-small",
                batches("shared", precision, &SMALL_MEMBERS, &COUNTS),
            ),
            Case::all(
                "shared-large",
                batches("shared", precision, &large, &[8, 90, 1000, 100_000]),
            ),
        ]
    };
    Precision::ALL
        .into_iter()
        .flat_map(of_type)
        .flatten()
        .collect()
}
