//! The structs that the solvers' kernels take, as in `ptx/kernels/l3/solve/` and `blocked/`.

use glass_core::param_struct;

use crate::cuda::arguments::{Divisor, Operand};

param_struct! {
    /// An operand, and its part of a block's shared memory.
    #[derive(Debug)]
    pub struct OperandBuffer {
        pub operand: Operand,
        /// These three count bytes.
        pub start: u32,
        pub member_pitch: u32,
        pub plane_pitch: u32,
        /// 1 if neighbouring threads move neighbours in a row, and 0 if in a column.
        pub by_rows: u32,
        pub line_length: Divisor<15>,
        pub elements: Divisor<15>,
        /// The members that the block's threads move at once.
        pub members_at_once: u32,
        pub padding: u32,
    }
}

param_struct! {
    /// The members' pivots or statuses.
    #[derive(Debug, Default)]
    pub struct PerMember {
        pub address: u64,
        /// Outer and inner.
        pub strides: [u64; 2],
    }
}

param_struct! {
    #[derive(Debug)]
    pub struct Systems {
        pub a: OperandBuffer,
        /// B's transpose.
        pub b: OperandBuffer,
        /// B's columns.
        pub rhs_count: u64,
        pub inner_count: u64,
        pub pivots: PerMember,
        pub info: PerMember,
        /// All of a block's shared memory.
        pub bytes: u32,
        /// Where its pivots and statuses start.
        pub records: u32,
        /// A tile is the consecutive members, along the inner axis, that one block takes.
        pub inner_tiles: Divisor<31>,
        pub tiles: u32,
        pub tile_members: u32,
        pub n: Divisor<15>,
        pub held_rhs: Divisor<15>,
        pub record_pitch: u32,
        pub log_team: u32,
        pub steps: u32,
    }
}

param_struct! {
    /// One launch of a blocked solver.
    #[derive(Debug, Default)]
    pub struct Step {
        /// The triangle that a substitution reads.
        pub triangle: Operand,
        /// The matrix that the launch writes, which is `rows` x `cols`.
        pub out: Operand,
        pub cols: u64,
        /// Of the whole system. An address is 0 if the launch has no use for it.
        pub pivots: PerMember,
        pub info: PerMember,
        pub rows: u32,
        /// The row and column of the whole system at which a panel starts.
        pub first: u32,
        pub blocks_per_member: Divisor<31>,
        pub inner_count: Divisor<31>,
    }
}

param_struct! {
    /// The row swaps from `Step::first` up to `end`.
    #[derive(Debug, Default)]
    pub struct Swaps {
        pub end: u32,
        /// This many columns from `Step::first` on are left alone, and not counted in `Step::cols`.
        pub skipped: u32,
        /// 1 to make the swaps in falling order.
        pub undoes: u32,
        pub cols_per_warp: u32,
    }
}
