//! Calls that should take about as long as another call of ours, which is their baseline.

use glass_peers::VectorOp;

use super::context::{Place, instruction_sets};
use super::workload::VECTOR_OPS;
use super::{Case, Platform, Precision, Task};
use crate::compare::{Role, Runner};

/// Two calls, by their names.
struct Pair {
    ours: String,
    baseline: String,
    /// What the baseline is, in words.
    label: String,
    /// The baseline's calls that do the work of one of ours.
    calls: u64,
}

impl Pair {
    fn new(ours: String, baseline: String, label: impl Into<String>) -> Self {
        Self {
            ours,
            baseline,
            label: label.into(),
            calls: 1,
        }
    }

    fn case(self, group: &str, place: Place) -> Case {
        let rest = self.ours.trim_start_matches("solvers/").to_owned();
        Case::custom(group, rest, move |context| {
            let (stream, clock, factor) = (context.stream_at(place)?, context.clock(), self.calls);
            let mut one = Task::ours(&self.baseline, stream, clock)?;
            let baseline: Runner<'_> = Box::new(move |sampler| {
                one(&mut |timed| sampler(&mut |calls| timed(factor * calls)))
            });
            let comparison = context.comparison(place, Task::ours(&self.ours, stream, clock)?);
            Ok(comparison.against(Role::Baseline, &self.label, baseline))
        })
    }
}

/// Awkward layouts and shapes on one thread, with each instruction set.
pub(super) fn awkward() -> Vec<Case> {
    let mut cases = Vec::new();
    for (index, set) in instruction_sets().into_iter().enumerate() {
        for (kind, pair) in Precision::ALL.into_iter().flat_map(awkward_pairs) {
            cases.push(pair.case(
                &format!("cliffs/{kind}/{}", set.name()),
                Place::SerialAt(index),
            ));
        }
    }
    cases
}

fn awkward_pairs(t: Precision) -> Vec<(&'static str, Pair)> {
    const SIZES: [usize; 16] = [3, 4, 5, 6, 7, 8, 9, 12, 14, 16, 17, 20, 24, 32, 39, 45];
    /// Each m, n, k and count.
    #[rustfmt::skip]
    const LONG: [[usize; 4]; 6] = [
        [1, 1, 65_536, 1], [2, 2, 30_000, 1], [4, 4, 1_000_000, 1], [1, 1, 65_536, 8], [1, 1, 500, 200], [2, 2, 3000, 50],
    ];
    let mut pairs = Vec::new();
    let mixed = |orders, [m, n, k]: [usize; 3]| {
        let [ours, plain] =
            [orders, "ccc"].map(|orders| format!("strided/{t}/{orders}/{m}x{n}x{k}/1000"));
        Pair::new(ours, plain, "all column-major")
    };
    for n in SIZES {
        pairs.extend(
            ["ccr", "crc", "crr", "rcc", "rcr", "rrc", "rrr"]
                .map(|orders| ("layouts", mixed(orders, [n; 3]))),
        );
    }
    pairs.extend(SIZES.map(|n| ("column", mixed("rcc", [n, 1, n]))));
    for [m, n, k, count] in LONG {
        let ours = match count {
            1 => format!("gemm/{t}/cc/{m}x{n}x{k}"),
            _ => format!("strided/{t}/{m}x{n}x{k}/{count}"),
        };
        pairs.push((
            "long",
            Pair::new(
                ours,
                format!("dot/{t}/{}", (m + n) * k * count / 2),
                "a dot of its bytes",
            ),
        ));
    }
    for ld in [1024, 4096, 65_536] {
        for packed in super::cpu_groups::gemms(t, &[[64; 3]]) {
            pairs.push((
                "ld",
                Pair::new(format!("{packed}/ld{ld}"), packed, "packed"),
            ));
        }
    }
    let vectors = |(op, _): (&str, VectorOp)| [1000, 30_000].map(|len| format!("{op}/{t}/{len}"));
    for (kind, stride) in [("reversed", -1), ("stepped", 2), ("stepped", 3)] {
        for plain in VECTOR_OPS.into_iter().flat_map(vectors) {
            pairs.push((
                kind,
                Pair::new(format!("{plain}/by{stride}"), plain, "a stride of 1"),
            ));
        }
    }
    pairs
}

/// Shapes at which one more row or column has cost several times as much, each beside the other.
pub(super) fn known_cliffs(platform: Platform) -> Vec<Case> {
    use Place::{Device, Serial};
    #[rustfmt::skip]
    let rows: &[_] = match platform {
        Platform::Cpu => &[
            (Device, "solvers/trsm/f64/32x100000/1", 1, "solvers/trsm/f64/32x1000/100"),
            (Serial, "solvers/potrs/f64/500x1/10/shared", 1, "solvers/potrs/f64/500x10/1"),
            (Device, "strided/f32/100x3x164/50", 1, "strided/f32/100x3x163/50"),
            (Device, "sum_batched/f64/r/4097x500", 1, "sum_batched/f64/r/4096x500"),
            (Serial, "gemm/f32/cc/3x20000x3", 5, "gemm/f32/cc/3x4000x3"),
            (Serial, "strided/f32/ccr/256x2x128/16", 1, "strided/f32/ccr/256x2x129/16"),
            (Serial, "transpose/f32/15x4096/1", 1, "transpose/f32/16x4096/1"),
        ],
        _ => &[(Device, "solvers/getrs/f64/97x24/500", 1, "solvers/getrs/f64/96x24/500")],
    };
    let case = |&(place, ours, calls, baseline): &(Place, &str, u64, &str)| {
        let label = match calls {
            1 => baseline.to_owned(),
            _ => format!("{calls} of {baseline}"),
        };
        Pair {
            calls,
            ..Pair::new(ours.into(), baseline.into(), label)
        }
        .case("neighbours", place)
    };
    rows.iter().map(case).collect()
}

/// A batch that shares A, beside the one wide product that does the same.
pub(super) fn product_or_batch() -> Vec<Case> {
    #[rustfmt::skip]
    const BATCHES: [[usize; 4]; 8] = [
        [3, 1, 3, 20_000], [4, 4, 4, 10_000], [7, 3, 7, 5000], [16, 16, 16, 1000], [100, 3, 164, 50],
        [64, 64, 64, 64], [500, 1, 500, 100], [256, 128, 256, 8],
    ];
    let of_type = |t| {
        BATCHES.map(|[m, n, k, count]| {
            let names = (
                format!("shared/{t}/{m}x{n}x{k}/{count}"),
                format!("gemm/{t}/cc/{m}x{}x{k}", n * count),
            );
            Pair::new(names.0, names.1, "one wide product").case("product-or-batch", Place::Device)
        })
    };
    Precision::ALL.map(of_type).concat()
}

/// Right-hand sides as members that share a factor, beside the same as columns; and one call beside its parts.
pub(super) fn right_hand_sides() -> Vec<Case> {
    let mut cases = Vec::new();
    for t in Precision::ALL {
        for (n, most) in [(8, 100_000), (32, 100_000), (200, 10_000)] {
            for rhs in [1, 10, 1000, most] {
                let columns = |routine| format!("solvers/{routine}/{t}/{n}x{rhs}/1");
                for routine in ["potrs", "getrs", "trsm"] {
                    let pair = Pair::new(
                        columns(routine),
                        format!("solvers/{routine}/{t}/{n}x1/{rhs}/shared"),
                        "as members",
                    );
                    cases.push(pair.case("rhs-members", Place::Device));
                }
                for routine in ["posv", "gesv"] {
                    let pair = Pair::new(
                        columns(routine),
                        columns(routine) + "/parts",
                        "its two parts",
                    );
                    cases.push(pair.case("rhs-parts", Place::Device));
                }
            }
        }
    }
    cases
}
