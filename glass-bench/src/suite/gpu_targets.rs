//! The speed targets for a Hopper GPU, whose cases make up a GPU's suite.

use super::case::ORDERS;
use super::{COLUMN_OPS, GpuCase, Precision};

type Shape = [usize; 3];

/// The largest operand of a batch that is to leave the L2 cache.
pub(crate) const LARGE_BYTES: usize = 200_000_000;

const TINY_SIDES: [usize; 16] = [3, 4, 5, 6, 7, 8, 9, 11, 12, 13, 14, 16, 17, 20, 23, 24];
#[rustfmt::skip]
const TINY_RECTANGLES: [Shape; 9] = [
    [3, 5, 7], [14, 7, 14], [24, 4, 12], [4, 20, 9], [12, 12, 3],
    [4, 1, 4], [6, 1, 6], [13, 1, 13], [24, 1, 24],
];
/// Every layout of a tiny batch but the plain one. Shapes take them in turn.
const MIXED_LAYOUTS: [&str; 7] = ["rrr", "rcc", "crc", "rrc", "ccr", "rcr", "crr"];
const MEDIUM_SIDES: [usize; 15] = [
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
/// The members of large batches. A side of 0 takes all that is left, and so makes one matrix.
#[rustfmt::skip]
const TRANSPOSES: [[usize; 2]; 14] = [
    [3, 3], [4, 4], [7, 14], [16, 16], [33, 33], [64, 64], [100, 65], [500, 500],
    [3, 0], [0, 3], [100, 0], [0, 100], [4096, 0], [7001, 0],
];

/// Whose time a target divides by ours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Against {
    /// A kernel that only moves the same bytes.
    Copy,
    /// The fastest of cuBLAS's calls.
    Cublas,
    /// CUB's reduction.
    Cub,
    /// The faster of the two.
    CubOrCublas,
    /// The fastest sequence of cuSOLVER's and cuBLAS's calls, for a solver.
    CusolverOrCublas,
    /// Our own `sum` of the same bytes; for two matrices, `dot`.
    Sum,
    /// Our own `dot_batched`, for products of a row and a column.
    DotBatched,
}

/// How fast some cases should be. Two targets share a name if they judge the same cases.
pub struct GpuTarget<C = GpuCase> {
    /// A name that also works as a filter, with or without its `-f32` or `-f64`.
    pub name: String,
    /// The cases that it judges.
    pub cases: Vec<C>,
    /// What their speeds are multiples of.
    pub against: Against,
    /// The least geometric mean of their ratios.
    pub mean: f64,
    /// The least single ratio.
    pub floor: f64,
}

/// Every target.
pub fn gpu_targets() -> Vec<GpuTarget> {
    use Against::{Copy, Cub, CubOrCublas, Cublas, DotBatched, Sum};
    let mut all = Vec::new();
    for precision in [Precision::F32, Precision::F64] {
        let names = Names(precision);
        let by_type = |single, double| {
            if precision == Precision::F32 {
                single
            } else {
                double
            }
        };
        let medium = |sides: &[usize], count| names.medium(sides, count);
        #[rustfmt::skip]
        let table = [
            ("sum-long", names.sums(&LONG_SUMS, &["", "+1"]), Cub, (1.0, 0.95)),
            ("sum-short", names.sums(&SHORT_SUMS, &[""]), Cub, (0.95, 0.85)),
            ("vectors", names.other_vectors(), CubOrCublas, (1.1, 0.85)),
            ("columns", names.columns(), Sum, (0.8, 0.5)),
            ("transposes", names.transposes(), Copy, (0.8, 0.6)),
            ("tiny-200mb", names.tiny_large(), Copy, (0.85, 0.6)),
            ("tiny-200mb", names.tiny_large(), Cublas, (1.0, 1.0)),
            ("tiny-few", names.tiny_few(), Cublas, (1.2, 0.9)),
            ("chains-indexed", names.chains_and_indexed(), Copy, (0.7, 0.7)),
            ("gemm-cubes", names.gemms(&CUBES), Cublas, by_type((1.0, 0.88), (0.9, 0.78))),
            ("gemm-skinny", names.gemms(&SMALL_AND_SKINNY), Cublas, by_type((1.0, 0.75), (0.85, 0.55))),
            ("medium-200mb", medium(&MEDIUM_SIDES, None), Cublas, by_type((1.0, 0.8), (0.9, 0.7))),
            ("medium-1000", medium(&MEDIUM_SIDES[..8], Some(1000)), Cublas, (1.0, 0.85)),
            ("long-k", vec![names.batch("strided", "ccc", [1, 1, 65536], Some(64))], DotBatched, (0.5, 0.5)),
        ];
        all.extend(
            table.map(|(name, cases, against, (mean, floor))| GpuTarget {
                name: format!("{name}-{}", names.precision()),
                cases,
                against,
                mean,
                floor,
            }),
        );
    }
    all
}

/// Every case of every target once.
pub fn every_gpu_case() -> Vec<GpuCase> {
    let mut targets = gpu_targets();
    targets.dedup_by(|a, b| a.name == b.name);
    targets
        .into_iter()
        .flat_map(|target| target.cases)
        .collect()
}

/// Spells out the cases of one element type.
struct Names(Precision);

impl Names {
    fn precision(&self) -> String {
        format!("f{}", 8 * self.0.bytes())
    }

    fn case(&self, operation: &str, sizes: &str) -> GpuCase {
        let name = format!("{operation}/{}/{sizes}", self.precision());
        GpuCase::parse(&name).expect("the suite's names are well formed")
    }

    /// How many members of `len` elements make a large operand.
    fn large_count(&self, len: usize) -> usize {
        LARGE_BYTES / (len * self.0.bytes())
    }

    /// With no count, a large batch.
    fn batch(&self, form: &str, layouts: &str, [m, n, k]: Shape, count: Option<usize>) -> GpuCase {
        let a = if form == "shared" { 0 } else { m * k };
        let count = count.unwrap_or_else(|| self.large_count(a.max(k * n).max(m * n)));
        self.case(form, &format!("{layouts}/{m}x{n}x{k}/{count}"))
    }

    fn sums(&self, lengths: &[usize], offsets: &[&str]) -> Vec<GpuCase> {
        let of_length = |len| {
            offsets
                .iter()
                .map(move |offset| self.case("sum", &format!("{len}{offset}")))
        };
        lengths.iter().flat_map(of_length).collect()
    }

    fn other_vectors(&self) -> Vec<GpuCase> {
        let at_each_length = |op| OTHER_LENGTHS.map(|len| self.case(op, &len.to_string()));
        OTHER_OPS.into_iter().flat_map(at_each_length).collect()
    }

    /// `asum` and `min` are left out, as they share the kernels of `sum` and `max`.
    fn columns(&self) -> Vec<GpuCase> {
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

    fn transposes(&self) -> Vec<GpuCase> {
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
    /// the form and whether it is that shape's turn for that layout.
    fn tiny(&self, count: Option<usize>, keep: impl Fn(&str, bool) -> bool) -> Vec<GpuCase> {
        let shapes = TINY_SIDES
            .map(|side| [side; 3])
            .into_iter()
            .chain(TINY_RECTANGLES);
        let forms = ["shared", "strided", "list"].into_iter();
        let pairs = forms.flat_map(|form| shapes.clone().map(move |shape| (form, shape)));
        let mut cases = Vec::new();
        for (turn, (form, shape)) in pairs.enumerate() {
            let layouts = ["ccc", MIXED_LAYOUTS[turn % MIXED_LAYOUTS.len()]];
            for (parity, layouts) in layouts.into_iter().enumerate() {
                if keep(form, turn % 2 == parity) {
                    cases.push(self.batch(form, layouts, shape, count));
                }
            }
        }
        cases
    }

    /// A list of millions takes far longer to build than to time, so each shape has only one.
    fn tiny_large(&self) -> Vec<GpuCase> {
        self.tiny(None, |form, its_turn| form != "list" || its_turn)
    }

    fn tiny_few(&self) -> Vec<GpuCase> {
        [
            self.tiny(Some(8), |_, its_turn| !its_turn),
            self.tiny(Some(1000), |_, its_turn| its_turn),
        ]
        .concat()
    }

    fn chains_and_indexed(&self) -> Vec<GpuCase> {
        let chains = format!("4x4/7/{}", self.large_count(7 * 16));
        let mut cases = vec![
            self.case("prefixes", &chains),
            self.case("suffixes", &chains),
        ];
        for side in [4, 6] {
            let sizes = format!("{side}x{side}x{side}/{}", self.large_count(side * side));
            cases.extend(["indexed", "scattered"].map(|word| self.case(word, &sizes)));
        }
        cases
    }

    fn gemms(&self, shapes: &[Shape]) -> Vec<GpuCase> {
        let in_every_layout = |[m, n, k]: &Shape| {
            ORDERS.map(|(pair, _)| self.case("gemm", &format!("{pair}/{m}x{n}x{k}")))
        };
        shapes.iter().flat_map(in_every_layout).collect()
    }

    /// Strided in all four layout pairs, and each other form in one of them.
    fn medium(&self, sides: &[usize], count: Option<usize>) -> Vec<GpuCase> {
        let mut cases = Vec::new();
        for (turn, &side) in sides.iter().enumerate() {
            let strided = [0, 1, 2, 3].map(|pair| ("strided", pair));
            for (form, pair) in strided
                .into_iter()
                .chain([("shared", turn), ("list", turn + 2)])
            {
                let layouts = format!("{}c", ORDERS[pair % ORDERS.len()].0);
                cases.push(self.batch(form, &layouts, [side; 3], count));
            }
        }
        cases
    }
}
