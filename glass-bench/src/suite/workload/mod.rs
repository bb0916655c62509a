//! The level-1 calls and the products: their sizes, their operands, our call, and their peers.

mod agreement;
mod columns;
mod job;
mod name;
mod ours;
mod peers;
mod shared_job;

pub use agreement::{compare_with_cpu, oracle_admits};
pub(crate) use columns::COLUMN_OPS;
use glass_peers::{BatchForm, Dims, Order, VectorOp, Work};
pub use job::Job;
pub(crate) use job::windows;
pub(crate) use name::VECTOR_OPS;
pub(crate) use peers::BoundJob;

use super::Precision;

/// One call, named like `sum/f32/1000`, `gemm/f64/rc/64x64x64` or `shared/f32/4x4x4/1000`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workload {
    /// The operation and its sizes, as a CPU's peers take them. A chain's has a member for each link.
    pub work: Work,
    /// The element type.
    pub precision: Precision,
    /// What differs from `work`.
    pub variant: Variant,
}

/// How a [`Workload`] differs from the plain call with the same sizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// Not at all.
    None,
    /// `sum/f32/1000+1`: the vectors start this many elements into their buffers.
    Offset(usize),
    /// `sum/f32/1000/by-1`: the vectors have this stride.
    Stride(isize),
    /// `gemm/f32/rc/64x64x64/ld1024`: each matrix has this leading dimension.
    Ld(usize),
    /// `strided/f32/rcr/4x4x4/1000`: the orders of A, B and C, which are not all column-major.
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
        /// Its layout.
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

impl Workload {
    /// The elements before each vector in its buffer.
    pub fn offset(self) -> usize {
        match self.variant {
            Variant::Offset(offset) => offset,
            _ => 0,
        }
    }

    /// How many values or indices a reduction gives.
    pub(crate) fn results(self) -> usize {
        match self.variant {
            Variant::Columns { cols, .. } => cols,
            _ => 1,
        }
    }

    /// The orders of A, B and C.
    pub fn orders(self) -> [Order; 3] {
        match (self.work, self.variant) {
            (_, Variant::Layouts(orders)) => orders,
            (Work::Gemm(_, [a, b]), _) => [a, b, Order::Col],
            _ => [Order::Col; 3],
        }
    }

    /// Product `i` takes members `i * step % count` of A and of B. Each step visits every member.
    pub fn index_steps(self) -> [usize; 2] {
        let (Work::Batch(.., count), Variant::Indexed { scattered: true }) =
            (self.work, self.variant)
        else {
            return [1; 2];
        };
        [0.618_034, 0.414_214].map(|fraction| permuting_step(count, fraction))
    }

    /// The lengths of the three buffers. A chain has links, nothing, and its outputs.
    pub fn lens(self) -> [usize; 3] {
        let [a, b, c] = self.work.lens();
        match (self.work, self.variant) {
            (_, Variant::Chain { .. }) => [a, 0, c],
            (_, Variant::Stride(stride)) => [a, b, c].map(|len| len * stride.unsigned_abs()),
            (Work::Gemm(Dims { m, n, k }, _), Variant::Ld(ld)) => {
                [m.max(k), k.max(n), m.max(n)].map(|lines| lines * ld)
            }
            _ => [a, b, c].map(|len| if len == 0 { 0 } else { len + self.offset() }),
        }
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

    /// The bytes of the operands' elements.
    pub fn footprint(self) -> usize {
        let [a, b, c] = self.work.lens();
        let b = if matches!(self.variant, Variant::Chain { .. }) {
            0
        } else {
            b
        };
        (a + b + c) * self.precision.bytes()
    }

    /// The bytes that say where the members are: three pointers or three 32-bit indices for each.
    pub fn table_bytes(self) -> usize {
        match (self.work, self.variant) {
            (Work::Batch(.., count), Variant::Indexed { .. }) => 3 * size_of::<u32>() * count,
            (Work::Batch(_, BatchForm::List, count), _) => 3 * size_of::<u64>() * count,
            _ => 0,
        }
    }

    /// The fewest bytes that one call can read and write, tables included.
    pub fn traffic(self) -> f64 {
        let element = self.precision.bytes();
        let written = match (self.work, self.variant) {
            (_, Variant::Fill) => 0,
            (Work::Vector(VectorOp::Iamax, _), Variant::Columns { cols, .. }) => {
                cols * size_of::<u64>()
            }
            (_, Variant::Columns { cols, .. }) => cols * element,
            (Work::Vector(VectorOp::Axpy | VectorOp::Scal, len), _) => len * element,
            (Work::Vector(VectorOp::Swap, len), _) => 2 * len * element,
            _ => 0,
        };
        (self.footprint() + written + self.table_bytes()) as f64
    }

    /// Arithmetic operations in one call; a multiply-add is two, and a comparison one.
    pub fn flops(self) -> f64 {
        let product = |Dims { m, n, k }| 2.0 * m as f64 * n as f64 * k as f64;
        match (self.work, self.variant) {
            (Work::Vector(VectorOp::Copy | VectorOp::Swap, _), _) => 0.0,
            (Work::Vector(VectorOp::Dot | VectorOp::Nrm2 | VectorOp::Axpy, len), _) => {
                2.0 * len as f64
            }
            (Work::Vector(_, len), _) => len as f64,
            (Work::Gemm(dims, _), _) => product(dims),
            (Work::Batch(dims, _, count), Variant::Chain { links, .. }) => {
                product(dims) * (count - count / links) as f64
            }
            (Work::Batch(dims, _, count), _) => product(dims) * count as f64,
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

/// A step near that fraction of `count`, whose multiples visit every index below it. An irrational
/// fraction keeps every run of them well spread.
pub(crate) fn permuting_step(count: usize, fraction: f64) -> usize {
    fn greatest_common_divisor(a: usize, b: usize) -> usize {
        if b == 0 {
            a
        } else {
            greatest_common_divisor(b, a % b)
        }
    }
    let steps = (count as f64 * fraction) as usize..=count;
    steps
        .into_iter()
        .find(|&step| greatest_common_divisor(step, count) == 1)
        .unwrap_or(1)
}
