//! The structs that the batched kernels take. They mirror those in `ptx/kernels/l3/batch*`.

use glass_core::backend::{Param, RawMat};

/// Matrices along two axes. Strides count elements.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Operand {
    /// The first matrix, or a list's table of pointers.
    pub address: u64,
    pub row_stride: i64,
    pub col_stride: i64,
    pub outer_stride: i64,
    pub inner_stride: i64,
}

impl Operand {
    pub fn strided<T>(first: RawMat<T>, [outer, inner]: [usize; 2]) -> Self {
        Self {
            address: first.ptr.addr() as u64,
            row_stride: first.row_stride as i64,
            col_stride: first.col_stride as i64,
            outer_stride: outer as i64,
            inner_stride: inner as i64,
        }
    }

    pub fn listed<T>(shape: RawMat<T>, table: *const *mut T) -> Self {
        Self {
            address: table.addr() as u64,
            ..Self::strided(shape, [0, 0])
        }
    }

    pub fn t(self) -> Self {
        Self {
            row_stride: self.col_stride,
            col_stride: self.row_stride,
            ..self
        }
    }
}

/// A launch gives each of `groups` groups of threads one piece of work.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Work {
    /// m, n and k.
    pub sizes: [u64; 3],
    pub groups: u64,
    pub threads_per_group: u32,
    pub groups_per_block: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Products {
    pub work: Work,
    /// A, B and C.
    pub operands: [Operand; 3],
    /// The length of the inner axis, or 0 if the operands are lists.
    pub inner_count: u64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct ByIndex {
    pub work: Work,
    /// A, B and C.
    pub operands: [Operand; 3],
    /// The addresses of each output's `[c, start]`, and of each product's `[a, b]`.
    pub groups: u64,
    pub terms: u64,
    /// Whether A and B have changed places, so that a term is `[b, a]`.
    pub swapped: u64,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Chains {
    pub work: Work,
    pub links: Operand,
    pub out: Operand,
    pub length: u64,
}

impl Param for Products {}
impl Param for ByIndex {}
impl Param for Chains {}
