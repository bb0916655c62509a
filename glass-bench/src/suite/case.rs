//! One benchmark and its name.

use std::fmt;

use glass_peers::{BatchForm, Dims, Order, VectorOp, Work};

pub(crate) const VECTOR_OPS: [(&str, VectorOp); 11] = [
    ("sum", VectorOp::Sum),
    ("dot", VectorOp::Dot),
    ("nrm2", VectorOp::Nrm2),
    ("asum", VectorOp::Asum),
    ("min", VectorOp::Min),
    ("max", VectorOp::Max),
    ("iamax", VectorOp::Iamax),
    ("axpy", VectorOp::Axpy),
    ("scal", VectorOp::Scal),
    ("copy", VectorOp::Copy),
    ("swap", VectorOp::Swap),
];
pub(super) const ORDERS: [(&str, [Order; 2]); 4] = [
    ("cc", [Order::Col, Order::Col]),
    ("cr", [Order::Col, Order::Row]),
    ("rc", [Order::Row, Order::Col]),
    ("rr", [Order::Row, Order::Row]),
];
const FORMS: [(&str, BatchForm); 3] = [
    ("shared", BatchForm::Shared),
    ("strided", BatchForm::Strided),
    ("list", BatchForm::List),
];
const PRECISIONS: [(&str, Precision); 2] = [("f32", Precision::F32), ("f64", Precision::F64)];

pub(crate) fn word_for<V: PartialEq>(table: &[(&'static str, V)], value: V) -> &'static str {
    let entry = table.iter().find(|entry| entry.1 == value);
    entry.expect("each table lists its whole enum").0
}

pub(super) fn meaning_of<V: Copy>(table: &[(&str, V)], word: &str) -> Option<V> {
    table
        .iter()
        .find(|entry| entry.0 == word)
        .map(|entry| entry.1)
}

/// The element type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Precision {
    F32,
    F64,
}

impl Precision {
    pub(crate) const ALL: [Self; 2] = [Self::F32, Self::F64];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }

    pub(crate) fn of<T: glass_core::Scalar>() -> Self {
        if size_of::<T>() == size_of::<f32>() {
            Self::F32
        } else {
            Self::F64
        }
    }

    /// The size of one element.
    pub fn bytes(self) -> usize {
        match self {
            Self::F32 => 4,
            Self::F64 => 8,
        }
    }
}

/// A benchmark, named like `sum/f32/1000`, `gemm/f64/rc/64x64x64` or `shared/f32/4x4x4/1000`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Case {
    /// The operation and its sizes.
    pub work: Work,
    /// The element type.
    pub precision: Precision,
}

impl Case {
    /// The case of this name, whether or not the suite lists it.
    pub fn parse(name: &str) -> Option<Self> {
        // Below 2^40 elements in an operand, no count of bytes can overflow.
        let fits = |factors: &[usize]| factors.iter().map(|&n| n as f64).product::<f64>() < 1e12;
        let size = |word: &str| word.parse().ok().filter(|&size| size > 0 && fits(&[size]));
        let dims = |word: &str, count| {
            let sizes: Option<Vec<usize>> = word.split('x').map(size).collect();
            let [m, n, k] = sizes?.try_into().ok()?;
            let operands = [[m, k, count], [k, n, count], [m, n, count]];
            operands
                .iter()
                .all(|sizes| fits(sizes))
                .then_some(Dims { m, n, k })
        };
        let words: Vec<_> = name.split('/').collect();
        let work = match words[..] {
            [op, _, len] => Work::Vector(meaning_of(&VECTOR_OPS, op)?, size(len)?),
            ["gemm", _, orders, shape] => Work::Gemm(dims(shape, 1)?, meaning_of(&ORDERS, orders)?),
            [form, _, shape, count] => {
                let count = size(count)?;
                Work::Batch(dims(shape, count)?, meaning_of(&FORMS, form)?, count)
            }
            _ => return None,
        };
        let precision = meaning_of(&PRECISIONS, words[1])?;
        Some(Self { work, precision })
    }

    /// The first two words of the name, such as `gemm/f32`.
    pub fn family(self) -> String {
        let operation = match self.work {
            Work::Vector(op, _) => word_for(&VECTOR_OPS, op),
            Work::Gemm(..) => "gemm",
            Work::Batch(_, form, _) => word_for(&FORMS, form),
        };
        format!("{operation}/{}", word_for(&PRECISIONS, self.precision))
    }

    /// Arithmetic operations in one call; a multiply-add is two, and a comparison one.
    pub fn flops(self) -> f64 {
        let product = |Dims { m, n, k }| 2.0 * m as f64 * n as f64 * k as f64;
        match self.work {
            Work::Vector(VectorOp::Copy | VectorOp::Swap, _) => 0.0,
            Work::Vector(VectorOp::Dot | VectorOp::Nrm2 | VectorOp::Axpy, len) => 2.0 * len as f64,
            Work::Vector(_, len) => len as f64,
            Work::Gemm(dims, _) => product(dims),
            Work::Batch(dims, _, count) => product(dims) * count as f64,
        }
    }

    /// The bytes of the operands.
    pub fn footprint(self) -> usize {
        self.work.lens().iter().sum::<usize>() * self.precision.bytes()
    }

    /// The fewest bytes that one call can read and write.
    pub fn traffic(self) -> f64 {
        let read_and_written = match self.work {
            Work::Vector(VectorOp::Axpy | VectorOp::Scal, len) => len,
            Work::Vector(VectorOp::Swap, len) => 2 * len,
            _ => 0,
        };
        (self.footprint() + read_and_written * self.precision.bytes()) as f64
    }

    /// Which of the three operands a call writes; none, in a reduction.
    pub fn outputs(self) -> &'static [usize] {
        match self.work {
            Work::Vector(VectorOp::Scal, _) => &[0],
            Work::Vector(VectorOp::Axpy | VectorOp::Copy, _) => &[1],
            Work::Vector(VectorOp::Swap, _) => &[0, 1],
            Work::Vector(..) => &[],
            Work::Gemm(..) | Work::Batch(..) => &[2],
        }
    }

    /// A rate for people: bytes for vectors, and arithmetic for products.
    pub fn rate(self, seconds: f64) -> (f64, &'static str) {
        match self.work {
            Work::Vector(..) => (self.traffic() / seconds / 1e9, "GB/s"),
            _ => (self.flops() / seconds / 1e9, "GFLOP/s"),
        }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shape = |Dims { m, n, k }| format!("{m}x{n}x{k}");
        let sizes = match self.work {
            Work::Vector(_, len) => len.to_string(),
            Work::Gemm(dims, orders) => format!("{}/{}", word_for(&ORDERS, orders), shape(dims)),
            Work::Batch(dims, _, count) => format!("{}/{count}", shape(dims)),
        };
        f.pad(&format!("{}/{sizes}", self.family()))
    }
}

impl serde::Serialize for Case {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Case {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::parse(&name)
            .ok_or_else(|| serde::de::Error::custom(format!("`{name}` is not a case")))
    }
}
