//! What a compiled variant assumes of each operand, and the parameters that carry the rest.

use glass_core::backend::{self, Param, ParamType};

use crate::fused::binding::{Binding, MOST_OPERANDS};
use crate::fused::ir::{Declaration, Role, Shape};
use crate::fused::operands::Element;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub element: Element,
    pub order: Order,
    pub members: BatchLayout,
}

/// The storage order of one matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Packed. Every 1x1 counts as this.
    ColumnMajor,
    /// Packed.
    RowMajor,
    Strided,
}

/// Where the matrices of consecutive problems are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BatchLayout {
    /// The operand is a number in the kernel's parameters.
    Value,
    /// All problems read the same matrix, or the same sequence of steps.
    Common,
    /// One after another, with no gaps in or between them.
    Packed,
    Strided,
    Nested,
}

impl Layout {
    pub const UNUSED: Self = Self {
        element: Element::Real,
        order: Order::Strided,
        members: BatchLayout::Value,
    };

    #[inline]
    pub fn of(declaration: &Declaration, binding: &Binding) -> Self {
        let [rows, cols] = declaration.shape;
        let has_strides = |by_row: usize, by_col: usize| {
            (rows <= 1 || binding.row_stride == by_row)
                && (cols <= 1 || binding.col_stride == by_col)
        };
        let order = match (has_strides(1, rows), has_strides(cols, 1)) {
            (true, _) => Order::ColumnMajor,
            (_, true) => Order::RowMajor,
            _ => Order::Strided,
        };
        let members = match binding.problem_stride {
            _ if binding.value.is_some() => BatchLayout::Value,
            _ if binding.nesting.is_some() => BatchLayout::Nested,
            0 if !declaration.is_written => BatchLayout::Common,
            stride if stride == rows * cols && order != Order::Strided => BatchLayout::Packed,
            _ => BatchLayout::Strided,
        };
        debug_assert!(members != BatchLayout::Packed || declaration.role != Role::Table);
        Self {
            element: binding.element,
            order,
            members,
        }
    }

    /// The row and column strides in elements, if they are compiled into the variant.
    pub fn strides(self, [rows, cols]: Shape) -> Option<[usize; 2]> {
        match self.order {
            Order::ColumnMajor => Some([1, rows]),
            Order::RowMajor => Some([cols, 1]),
            Order::Strided => None,
        }
    }
}

impl Element {
    pub fn bytes(self, real_bytes: usize) -> usize {
        match self {
            Self::Real => real_bytes,
            Self::U32 => 4,
            Self::U64 => 8,
        }
    }
}

/// An operand's 64-bit parameters, in order. Strides are in bytes, but a nested operand's
/// problem stride counts members.
#[derive(Clone, Copy)]
pub enum Field {
    /// The address, or the value of an operand that is a plain number.
    Address,
    RowStride,
    ColStride,
    IndexStride,
    ProblemStride,
    Limit,
    MembersPerIndex,
    InnerCount,
    OuterStride,
    InnerStride,
}

const FIELDS: usize = Field::InnerStride as usize + 1;

impl Field {
    /// Its byte offset in the parameters, which start with the number of problems.
    pub fn offset(self, operand: usize) -> usize {
        8 * (1 + FIELDS * operand + self as usize)
    }
}

/// The one parameter of a kernel with up to `N` operands.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Parameters<const N: usize> {
    count: u64,
    operands: [[u64; FIELDS]; N],
}

// SAFETY: it is `repr(C)` and all `u64`, so it has no padding.
unsafe impl<const N: usize> bytemuck::NoUninit for Parameters<N> {}
impl<const N: usize> Param for Parameters<N> {}

/// A launch copies all of its parameters, so most kernels take a shorter list.
pub const FEW_OPERANDS: usize = 8;

impl<const N: usize> Parameters<N> {
    const SIGNATURE: &backend::Kernel = &backend::Kernel {
        symbol: "fused",
        modules: &[],
        params: &[Self::TYPE],
        threads: 0,
        resident: 0,
        shared_bytes: 0,
        tile: [0; 2],
    };

    #[inline]
    pub fn new(count: u32, bindings: &[Binding], real_bytes: usize) -> Self {
        let mut operands = [[0; FIELDS]; N];
        for (fields, binding) in operands.iter_mut().zip(bindings) {
            let bytes =
                |stride: usize| stride.wrapping_mul(binding.element.bytes(real_bytes)) as u64;
            let nesting = binding.nesting.unwrap_or_default();
            *fields = [
                binding.value.unwrap_or(binding.address.addr() as u64),
                bytes(binding.row_stride),
                bytes(binding.col_stride),
                bytes(binding.index_stride),
                binding.nesting.map_or(bytes(binding.problem_stride), |_| {
                    binding.problem_stride as u64
                }),
                binding.limit.into(),
                nesting.members_per_index as u64,
                nesting.inner as u64,
                bytes(nesting.strides[0]),
                bytes(nesting.strides[1]),
            ];
        }
        let count = count.into();
        Self { count, operands }
    }
}

/// The entry point of a kernel with this many operands, and the size of its parameter.
pub fn signature(operands: usize) -> (&'static backend::Kernel, usize) {
    let kernel = match operands <= FEW_OPERANDS {
        true => Parameters::<FEW_OPERANDS>::SIGNATURE,
        false => Parameters::<MOST_OPERANDS>::SIGNATURE,
    };
    match kernel.params[0] {
        ParamType::Bytes { size, .. } => (kernel, size),
        _ => unreachable!("the parameter is a struct"),
    }
}
