//! A GPU's workloads.

use super::cpu_groups::{ORDERS, Shape, gemms};
use super::workload::COLUMN_OPS;
use super::{Case, Precision};

/// The largest operand of a batch that is to leave the L2 cache.
pub(super) const LARGE_BYTES: usize = 200_000_000;

const TINY_SIZES: [usize; 16] = [3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 16, 17, 20, 23, 24];
#[rustfmt::skip]
const TINY_RECTANGLES: [Shape; 9] = [
    [3, 5, 7], [14, 7, 14], [24, 4, 12], [4, 20, 9], [12, 12, 3],
    [4, 1, 4], [6, 1, 6], [13, 1, 13], [24, 1, 24],
];
/// Every layout of a tiny batch but the plain one. Shapes take them in turn.
const MIXED_LAYOUTS: [&str; 7] = ["rrr", "rcc", "crc", "rrc", "ccr", "rcr", "crr"];
const MEDIUM_SIZES: [usize; 15] = [
    25, 27, 32, 33, 40, 48, 56, 64, 65, 96, 100, 128, 160, 200, 256,
];
#[rustfmt::skip]
const CUBES: [Shape; 9] = [
    [1000; 3], [1024; 3], [1536; 3], [2048; 3], [2501; 3], [3001, 2999, 3003], [4096; 3], [6144; 3],
    [8192; 3],
];
#[rustfmt::skip]
const SMALL_AND_SKINNY: [Shape; 16] = [
    [64; 3], [128; 3], [199; 3], [256; 3], [384; 3], [512; 3], [768; 3],
    [4096, 32, 512], [32, 4096, 512], [4096, 4096, 16], [16, 16, 1 << 20], [256, 256, 16384],
    [4096, 16, 4096], [1024, 128, 4096], [1024, 1, 1024], [8192, 1, 8192],
];
const LONG_SUMS: [usize; 6] = [1 << 22, 10_000_019, 1 << 24, 1 << 26, 150_000_001, 1 << 28];
const SHORT_SUMS: [usize; 6] = [1000, 4096, 10_000, 1 << 16, 300_007, 1_000_000];
#[rustfmt::skip]
const OTHER_OPS: [&str; 13] = [
    "dot", "nrm2", "asum", "min", "max", "iamax", "argmin", "axpy", "scal", "copy", "swap", "fill", "mul",
];
#[rustfmt::skip]
const OTHER_LENGTHS: [usize; 8] = [1003, 4096, 10_000, 100_003, 1 << 20, 10_000_019, 1 << 26, 1 << 28];
/// The rows of some large matrices, and the columns of others.
const FEW_ROWS: [usize; 7] = [3, 7, 16, 33, 100, 700, 4096];
const FEW_COLUMNS: [usize; 4] = [1000, 100, 17, 3];
/// The members of large batches. A dimension of 0 takes all that is left, and so makes one matrix.
#[rustfmt::skip]
const TRANSPOSES: [[usize; 2]; 14] = [
    [3, 3], [4, 4], [7, 14], [16, 16], [33, 33], [64, 64], [100, 65], [500, 500],
    [3, 0], [0, 3], [100, 0], [0, 100], [4096, 0], [7001, 0],
];

/// All of them answer to `gpu`.
pub(super) fn cases() -> Vec<Case> {
    let of_type = |precision| {
        let names = Names(precision);
        [
            ("sum-long", names.sums(&LONG_SUMS, &["", "+1"])),
            ("sum-short", names.sums(&SHORT_SUMS, &[""])),
            ("vectors", names.other_vectors()),
            ("columns", names.columns()),
            ("transposes", names.transposes()),
            ("tiny-200mb", names.tiny_large()),
            ("tiny-few", names.tiny_few()),
            ("chains-indexed", names.chains_and_indexed()),
            ("gemm-cubes", gemms(precision, &CUBES)),
            ("gemm-skinny", gemms(precision, &SMALL_AND_SKINNY)),
            ("medium-200mb", names.medium(&MEDIUM_SIZES, None)),
            ("medium-1000", names.medium(&MEDIUM_SIZES[..8], Some(1000))),
            (
                "long-k",
                vec![names.batch("strided", "ccc", [1, 1, 65536], Some(64))],
            ),
        ]
    };
    let groups = Precision::ALL.into_iter().flat_map(of_type);
    groups
        .flat_map(|(group, names)| Case::all(group, names))
        .map(|case| case.with_alias("gpu"))
        .collect()
}

/// Spells out the cases of one element type.
struct Names(Precision);

impl Names {
    fn case(&self, operation: &str, sizes: &str) -> String {
        format!("{operation}/{}/{sizes}", self.0)
    }

    /// How many members of `len` elements make a large operand.
    fn large_count(&self, len: usize) -> usize {
        LARGE_BYTES / (len * self.0.bytes())
    }

    /// With no count, a large batch.
    fn batch(&self, form: &str, layouts: &str, [m, n, k]: Shape, count: Option<usize>) -> String {
        let a = if form == "shared" { 0 } else { m * k };
        let count = count.unwrap_or_else(|| self.large_count(a.max(k * n).max(m * n)));
        self.case(form, &format!("{layouts}/{m}x{n}x{k}/{count}"))
    }

    fn sums(&self, lengths: &[usize], offsets: &[&str]) -> Vec<String> {
        let of_length = |len| {
            offsets
                .iter()
                .map(move |offset| self.case("sum", &format!("{len}{offset}")))
        };
        lengths.iter().flat_map(of_length).collect()
    }

    fn other_vectors(&self) -> Vec<String> {
        let at_each_length = |op| OTHER_LENGTHS.map(|len| self.case(op, &len.to_string()));
        OTHER_OPS.into_iter().flat_map(at_each_length).collect()
    }

    /// `asum` and `min` are left out, as they share the kernels of `sum` and `max`.
    fn columns(&self) -> Vec<String> {
        let wide = FEW_ROWS.map(|rows| (rows, self.large_count(rows)));
        let tall = FEW_COLUMNS.map(|cols| (self.large_count(cols), cols));
        let mut cases = Vec::new();
        for (op, _) in &COLUMN_OPS[..5] {
            for order in ["c", "r"] {
                let case = |(rows, cols)| self.case(op, &format!("{order}/{rows}x{cols}"));
                cases.extend(wide.into_iter().chain(tall).map(case));
            }
        }
        cases
    }

    fn transposes(&self) -> Vec<String> {
        let case = |shape: [usize; 2]| {
            let [rows, cols] = match shape {
                [0, cols] => [self.large_count(cols), cols],
                [rows, 0] => [rows, self.large_count(rows)],
                shape => shape,
            };
            let count = self.large_count(rows * cols);
            self.case("transpose", &format!("{rows}x{cols}/{count}"))
        };
        TRANSPOSES.map(case).into()
    }

    /// Each tiny shape in each form, in the plain layout and in a mixed one, where `keep` accepts
    /// the form and whether that layout is the one chosen for that shape.
    fn tiny(&self, count: Option<usize>, keep: impl Fn(&str, bool) -> bool) -> Vec<String> {
        let shapes = TINY_SIZES
            .map(|n| [n; 3])
            .into_iter()
            .chain(TINY_RECTANGLES);
        let forms = ["shared", "strided", "list"].into_iter();
        let pairs = forms.flat_map(|form| shapes.clone().map(move |shape| (form, shape)));
        let mut cases = Vec::new();
        for (index, (form, shape)) in pairs.enumerate() {
            let layouts = ["ccc", MIXED_LAYOUTS[index % MIXED_LAYOUTS.len()]];
            for (parity, layouts) in layouts.into_iter().enumerate() {
                if keep(form, index % 2 == parity) {
                    cases.push(self.batch(form, layouts, shape, count));
                }
            }
        }
        cases
    }

    /// A list of millions takes far longer to build than to time, so each shape has only one.
    fn tiny_large(&self) -> Vec<String> {
        self.tiny(None, |form, is_chosen| form != "list" || is_chosen)
    }

    fn tiny_few(&self) -> Vec<String> {
        [
            self.tiny(Some(8), |_, is_chosen| !is_chosen),
            self.tiny(Some(1000), |_, is_chosen| is_chosen),
        ]
        .concat()
    }

    fn chains_and_indexed(&self) -> Vec<String> {
        let chains = format!("4x4/7/{}", self.large_count(7 * 16));
        let mut cases = vec![
            self.case("prefixes", &chains),
            self.case("suffixes", &chains),
        ];
        for n in [4, 6] {
            let sizes = format!("{n}x{n}x{n}/{}", self.large_count(n * n));
            cases.extend(["indexed", "scattered"].map(|word| self.case(word, &sizes)));
        }
        cases
    }

    /// Strided in all four layout pairs, and each other form in one of them.
    fn medium(&self, sizes: &[usize], count: Option<usize>) -> Vec<String> {
        let mut cases = Vec::new();
        for (index, &n) in sizes.iter().enumerate() {
            let strided = [0, 1, 2, 3].map(|pair| ("strided", pair));
            for (form, pair) in strided
                .into_iter()
                .chain([("shared", index), ("list", index + 2)])
            {
                let layouts = format!("{}c", ORDERS[pair % ORDERS.len()]);
                cases.push(self.batch(form, &layouts, [n; 3], count));
            }
        }
        cases
    }
}
