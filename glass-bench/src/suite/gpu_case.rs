//! The benchmarks that a GPU runs, and their names.

use std::fmt;

use glass_peers::{BatchForm, Dims, Order, VectorOp, Work};

use super::case::{VECTOR_OPS, meaning_of, word_for};
use super::{COLUMN_OPS, Case};

/// Operations that no library on the CPU is raced at: each name, that of its base, and its twist.
const STAND_INS: [(&str, &str, Twist); 3] = [
    ("argmin", "iamax", Twist::Argmin),
    ("fill", "scal", Twist::Fill),
    ("mul", "axpy", Twist::Mul),
];
const ORDER_LETTERS: [(&str, Order); 2] = [("c", Order::Col), ("r", Order::Row)];

/// A [`Case`], or a variation on one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GpuCase {
    /// The plain case with the same sizes. A chain's has a member for each link of each chain.
    pub base: Case,
    /// What differs from that.
    pub twist: Twist,
}

/// How a [`GpuCase`] differs from its base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Twist {
    /// Not at all.
    None,
    /// `sum/f32/1000+1`: the vectors start this many elements into their buffers.
    Offset(usize),
    /// `strided/f32/rcr/4x4x4/1000`: the orders of A, B and C, which are not all by columns.
    Layouts([Order; 3]),
    /// `indexed/f32/4x4x4/1000`: a list of indices takes each member of three pools once.
    Indexed {
        /// `scattered/f32/4x4x4/1000`: neighbours in the list take As and Bs that are far apart.
        scattered: bool,
    },
    /// `prefixes/f32/4x4/7/1000`: running products along 1,000 chains of 7 links.
    Chain {
        /// The matrices in a chain.
        links: usize,
        /// `suffixes/f32/4x4/7/1000`.
        from_end: bool,
    },
    /// `argmin/f32/1000`, on the operands of `iamax`.
    Argmin,
    /// `fill/f32/1000`, on the operands of `scal`.
    Fill,
    /// `mul/f32/1000`, on the operands of `axpy`.
    Mul,
    /// `sum_batched/f32/r/3x1000`: each vector is a packed matrix, with a result for each column.
    Columns {
        /// How it lies.
        order: Order,
        /// At least two.
        cols: usize,
    },
    /// `transpose/f32/3x5/1000`: a copy of row-major matrices to column-major ones.
    Transposed {
        /// Of each matrix.
        rows: usize,
        /// Of each matrix.
        cols: usize,
    },
}

impl From<Case> for GpuCase {
    fn from(base: Case) -> Self {
        Self {
            base,
            twist: Twist::None,
        }
    }
}

impl GpuCase {
    /// The case of this name, whether or not the suite lists it.
    pub fn parse(name: &str) -> Option<Self> {
        if let Some(case) = Case::parse(name).filter(|_| !name.contains('+')) {
            return Some(case.into());
        }
        let size = |word: &str| word.parse::<u32>().ok().map(|size| size as usize);
        let sides = |word: &str| {
            let (rows, cols) = word.split_once('x')?;
            Some((size(rows)?, size(cols)?))
        };
        let (base, twist) = match name.split('/').collect::<Vec<_>>()[..] {
            [op, precision, len] if !len.contains('+') => {
                let (_, base, twist) = STAND_INS.into_iter().find(|entry| entry.0 == op)?;
                (format!("{base}/{precision}/{len}"), twist)
            }
            ["transpose", precision, shape, count] => {
                let (rows, cols) = sides(shape)?;
                let len = (rows * cols).checked_mul(size(count)?)?;
                let base = format!("copy/{precision}/{len}");
                (base, Twist::Transposed { rows, cols })
            }
            [op, precision, order, shape] if op.ends_with("_batched") => {
                let (rows, cols) = sides(shape).filter(|sides| sides.1 > 1)?;
                let op = word_for(&VECTOR_OPS, meaning_of(&COLUMN_OPS, op)?);
                let order = meaning_of(&ORDER_LETTERS, order)?;
                let base = format!("{op}/{precision}/{}", rows * cols);
                (base, Twist::Columns { order, cols })
            }
            [op, precision, len] => {
                let (len, offset) = len.split_once('+')?;
                let offset = size(offset).filter(|&offset| offset > 0)?;
                (format!("{op}/{precision}/{len}"), Twist::Offset(offset))
            }
            [word @ ("indexed" | "scattered"), precision, shape, count] => (
                format!("strided/{precision}/{shape}/{}", size(count)?),
                Twist::Indexed {
                    scattered: word == "scattered",
                },
            ),
            [
                word @ ("prefixes" | "suffixes"),
                precision,
                shape,
                links,
                chains,
            ] => {
                let (side, _) = shape.split_once('x').filter(|(rows, cols)| rows == cols)?;
                let links = size(links)?;
                let members = links.checked_mul(size(chains)?)?;
                (
                    format!("strided/{precision}/{shape}x{side}/{members}"),
                    Twist::Chain {
                        links,
                        from_end: word == "suffixes",
                    },
                )
            }
            [
                form @ ("shared" | "strided" | "list"),
                precision,
                letters,
                shape,
                count,
            ] => {
                let order = |letter| match letter {
                    'c' => Some(Order::Col),
                    'r' => Some(Order::Row),
                    _ => None,
                };
                let orders: Vec<_> = letters.chars().map(order).collect::<Option<_>>()?;
                let twist = match <[Order; 3]>::try_from(orders).ok()? {
                    [Order::Col, Order::Col, Order::Col] => Twist::None,
                    orders => Twist::Layouts(orders),
                };
                (format!("{form}/{precision}/{shape}/{count}"), twist)
            }
            _ => return None,
        };
        Some(Self {
            base: Case::parse(&base)?,
            twist,
        })
    }

    /// The same case as a [`Case`], if that can describe it.
    pub fn plain(self) -> Option<Case> {
        (self.twist == Twist::None).then_some(self.base)
    }

    /// The elements before each vector in its buffer.
    pub fn offset(self) -> usize {
        match self.twist {
            Twist::Offset(offset) => offset,
            _ => 0,
        }
    }

    /// How many values or indices a reduction gives.
    pub(crate) fn results(self) -> usize {
        match self.twist {
            Twist::Columns { cols, .. } => cols,
            _ => 1,
        }
    }

    /// The name of its operation on whole vectors, if it is one.
    pub(crate) fn vector_operation(self) -> Option<&'static str> {
        match (self.base.work, self.twist) {
            (Work::Vector(op, _), Twist::None | Twist::Offset(_)) => {
                Some(word_for(&VECTOR_OPS, op))
            }
            _ => Some(STAND_INS.iter().find(|entry| entry.2 == self.twist)?.0),
        }
    }

    /// The orders of A, B and C.
    pub fn orders(self) -> [Order; 3] {
        match (self.base.work, self.twist) {
            (_, Twist::Layouts(orders)) => orders,
            (Work::Gemm(_, [a, b]), _) => [a, b, Order::Col],
            _ => [Order::Col; 3],
        }
    }

    /// The same as a word, such as `rcr`.
    pub(super) fn order_letters(self) -> String {
        let letter = |order| if order == Order::Col { 'c' } else { 'r' };
        self.orders().map(letter).iter().collect()
    }

    /// Product `i` takes members `i * step % count` of A and of B. Each step visits every member.
    pub fn index_steps(self) -> [usize; 2] {
        let (Work::Batch(.., count), Twist::Indexed { scattered: true }) =
            (self.base.work, self.twist)
        else {
            return [1; 2];
        };
        // Steps near irrational fractions of the pool keep every run of products well spread.
        [0.618_034, 0.414_214].map(|fraction| {
            let mut step = (count as f64 * fraction) as usize;
            while greatest_common_divisor(step, count) != 1 {
                step += 1;
            }
            step
        })
    }

    /// The lengths of the three buffers. A chain has links, nothing, and its outputs.
    pub fn lens(self) -> [usize; 3] {
        let [a, b, c] = self.base.work.lens();
        match self.twist {
            Twist::Chain { .. } => [a, 0, c],
            _ => [a, b, c].map(|len| if len == 0 { 0 } else { len + self.offset() }),
        }
    }

    /// The bytes that say where the members are: three pointers or three 32-bit indices for each.
    pub fn table_bytes(self) -> usize {
        match (self.base.work, self.twist) {
            (Work::Batch(.., count), Twist::Indexed { .. }) => 3 * size_of::<u32>() * count,
            (Work::Batch(_, BatchForm::List, count), _) => 3 * size_of::<u64>() * count,
            _ => 0,
        }
    }

    /// The fewest bytes that one call can read and write, tables included.
    pub fn traffic(self) -> f64 {
        match self.twist {
            Twist::Chain { .. } => {
                (self.lens().iter().sum::<usize>() * self.base.precision.bytes()) as f64
            }
            Twist::Fill => self.base.footprint() as f64,
            Twist::Columns { cols, .. } => {
                let each = match self.base.work {
                    Work::Vector(VectorOp::Iamax, _) => size_of::<u64>(),
                    _ => self.base.precision.bytes(),
                };
                self.base.traffic() + (cols * each) as f64
            }
            _ => self.base.traffic() + self.table_bytes() as f64,
        }
    }

    /// Arithmetic operations in one call.
    pub fn flops(self) -> f64 {
        match self.twist {
            Twist::Chain { links, .. } => self.base.flops() * (links - 1) as f64 / links as f64,
            _ => self.base.flops(),
        }
    }
}

fn greatest_common_divisor(a: usize, b: usize) -> usize {
    if b == 0 {
        a
    } else {
        greatest_common_divisor(b, a % b)
    }
}

impl fmt::Display for GpuCase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let precision = format!("f{}", 8 * self.base.precision.bytes());
        let name = match (self.base.work, self.twist) {
            (_, Twist::Offset(offset)) => format!("{}+{offset}", self.base),
            (Work::Batch(Dims { m, n, k }, _, count), Twist::Layouts(_)) => {
                format!(
                    "{}/{}/{m}x{n}x{k}/{count}",
                    self.base.family(),
                    self.order_letters()
                )
            }
            (Work::Batch(Dims { m, n, k }, _, count), Twist::Indexed { scattered }) => {
                let word = if scattered { "scattered" } else { "indexed" };
                format!("{word}/{precision}/{m}x{n}x{k}/{count}")
            }
            (Work::Batch(Dims { m, .. }, _, members), Twist::Chain { links, from_end }) => {
                let word = if from_end { "suffixes" } else { "prefixes" };
                format!("{word}/{precision}/{m}x{m}/{links}/{}", members / links)
            }
            (Work::Vector(op, len), Twist::Columns { order, cols }) => {
                let (op, order) = (word_for(&COLUMN_OPS, op), word_for(&ORDER_LETTERS, order));
                format!("{op}/{precision}/{order}/{}x{cols}", len / cols)
            }
            (Work::Vector(_, len), Twist::Transposed { rows, cols }) => {
                format!("transpose/{precision}/{rows}x{cols}/{}", len / rows / cols)
            }
            (Work::Vector(_, len), _) => {
                let op = self.vector_operation().unwrap_or_default();
                format!("{op}/{precision}/{len}")
            }
            _ => self.base.to_string(),
        };
        f.pad(&name)
    }
}

impl serde::Serialize for GpuCase {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for GpuCase {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::parse(&name)
            .ok_or_else(|| serde::de::Error::custom(format!("`{name}` is not a case")))
    }
}
