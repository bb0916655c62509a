//! Any solver's call, in the one form that the kernels take.

use glass_core::Scalar;
use glass_ptx::catalogue::l3::solve::{
    FACTORS, FORWARD_ONLY, INVERTS, READS_STATUS, TRANSPOSED, TRIANGLE, UNIT,
};

use super::arguments::PerMember;
use crate::cuda::arguments::Operand;
use crate::solve::system::{Kind, System};

#[derive(Clone, Copy, Debug)]
pub struct Task {
    /// A sum of the kernel's flags.
    pub steps: u32,
    pub element_bytes: usize,
    pub n: usize,
    /// B's columns.
    pub rhs_count: usize,
    /// Outer and inner. A block keeps to the inner axis, so that is the longer.
    pub counts: [usize; 2],
    pub a: Operand,
    /// B's transpose.
    pub b: Operand,
    pub pivots: PerMember,
    pub info: PerMember,
}

impl Task {
    pub fn new<T: Scalar>(system: &System<'_, T>) -> Self {
        let System { a, b, kind, .. } = *system;
        let per_member = |address: *mut u32, strides: [usize; 2]| PerMember {
            address: address.addr() as u64,
            strides: strides.map(|stride| stride as u64),
        };
        let mut task = Self {
            steps: steps(kind),
            element_bytes: size_of::<T>(),
            n: a.first.rows,
            rhs_count: if a.first.rows == 0 { 0 } else { b.first.cols },
            counts: a.counts,
            a: Operand::strided(a.first, a.strides),
            b: Operand::strided(b.first, b.strides).t(),
            pivots: per_member(system.pivots, system.pivot_strides),
            info: per_member(system.info, [a.counts[1], 1]),
        };
        if matches!(kind, Kind::Trsm(triangle) if !triangle.is_lower()) {
            // Back substitution is forward substitution with the unknowns numbered from the other end.
            task.a = task.a.reversed::<T>(task.n);
            task.b = task.b.t().rows_reversed::<T>(task.n).t();
        }
        if task.does(TRANSPOSED) {
            task.a = task.a.t();
        }
        if !task.does(FACTORS) {
            task.take_members_as_columns();
        }
        task.lengthen_inner_axis();
        task
    }

    pub fn does(&self, step: u32) -> bool {
        self.steps & step != 0
    }

    pub fn count(&self) -> usize {
        self.counts[0] * self.counts[1]
    }

    /// Up to `counts` members from `first` on. It does not move the pivots, so it is for an inverse.
    pub fn members<T>(&self, first: [usize; 2], counts: [usize; 2]) -> Self {
        let advanced = |address: u64, strides: [u64; 2], bytes: usize| {
            let offsets =
                [0, 1].map(|axis| strides[axis].wrapping_mul((first[axis] * bytes) as u64));
            offsets.into_iter().fold(address, u64::wrapping_add)
        };
        let mut part = *self;
        for operand in [&mut part.a, &mut part.b] {
            let strides = [operand.outer_stride as u64, operand.inner_stride as u64];
            operand.address = advanced(operand.address, strides, size_of::<T>());
        }
        part.info.address = advanced(self.info.address, self.info.strides, size_of::<u32>());
        part.counts = [0, 1].map(|axis| counts[axis].min(self.counts[axis] - first[axis]));
        part
    }

    /// The factorisation of a call that also solves.
    pub fn factorisation(&self) -> Self {
        Self {
            steps: self.steps & !INVERTS,
            rhs_count: 0,
            ..*self
        }
    }

    /// What is left of a call once its matrices are factored.
    pub fn substitution(&self) -> Self {
        // A failed Cholesky factor is NaN, which makes the solutions NaN with no look at its status.
        let reads_status = self.does(FACTORS) && !self.does(TRIANGLE);
        Self {
            steps: self.steps & !FACTORS | if reads_status { READS_STATUS } else { 0 },
            ..*self
        }
    }

    /// Members that share a factor are just more right-hand sides for it. Such an axis is merged into B's
    /// columns if they are evenly spaced, and otherwise changes places with them if it is the longer.
    fn take_members_as_columns(&mut self) {
        for axis in [1, 0] {
            let a_stride = [self.a.outer_stride, self.a.inner_stride][axis];
            let pivots_differ = !self.does(TRIANGLE) && self.pivots.strides[axis] != 0;
            if a_stride != 0 || pivots_differ || self.counts[axis] == 1 {
                continue;
            }
            let (count, columns) = (&mut self.counts[axis], &mut self.b.row_stride);
            let members = match axis {
                0 => &mut self.b.outer_stride,
                _ => &mut self.b.inner_stride,
            };
            if columns.wrapping_mul(self.rhs_count as i64) == *members {
                self.rhs_count *= std::mem::replace(count, 1);
            } else if *count > self.rhs_count {
                std::mem::swap(columns, members);
                std::mem::swap(count, &mut self.rhs_count);
            }
        }
    }

    fn lengthen_inner_axis(&mut self) {
        let [outer, inner] = self.counts;
        let of = |operand: Operand| [operand.outer_stride as u64, operand.inner_stride as u64];
        let is_one_axis = [of(self.a), of(self.b), self.pivots.strides]
            .iter()
            .all(|strides| strides[0] == strides[1].wrapping_mul(inner as u64));
        if is_one_axis {
            self.counts = [1, outer * inner];
        } else if outer > inner {
            self.counts.reverse();
            self.pivots.strides.reverse();
            self.info.strides.reverse();
            for operand in [&mut self.a, &mut self.b] {
                std::mem::swap(&mut operand.outer_stride, &mut operand.inner_stride);
            }
        }
    }
}

fn steps(kind: Kind) -> u32 {
    match kind {
        Kind::Potrf | Kind::Posv => TRIANGLE | FACTORS,
        Kind::Potrs => TRIANGLE,
        Kind::Trsm(triangle) if triangle.is_unit() => TRIANGLE | FORWARD_ONLY | UNIT,
        Kind::Trsm(_) => TRIANGLE | FORWARD_ONLY,
        Kind::Getrf | Kind::Gesv => FACTORS | UNIT,
        Kind::Getrs => UNIT,
        Kind::GetrsTransposed => TRANSPOSED,
        Kind::Inv => FACTORS | UNIT | INVERTS,
    }
}
