//! Every threshold and block size of the CPU's products, for each instruction set.
//!
//! A name in parentheses is the case of `glass-bench report` that chose the value. Those of AVX-512 come
//! from a Zen 5 and a Xeon, and those of AVX2 from a Zen 3 and the same two. NEON has not been timed.

use glass_core::backend::simd::Kind;

use super::mode::GENERAL;

/// One instruction set's numbers. A *share* is in sixteenths of one core's L2 cache.
#[derive(Debug)]
pub struct Tuning {
    // The registers.
    pub vector_bytes: usize,
    /// The columns in the widest micro-tile of each height in vectors. The accumulators, a column of A
    /// and an element of B leave a register spare, and eight accumulators keep two multipliers busy.
    pub tile_widths: &'static [usize],
    /// MR, in vectors: the height of the micro-tile that does the most arithmetic for each load.
    pub mr_vectors: usize,

    // Threads.
    /// The bytes of multiply-adds that one core gets through in a nanosecond.
    pub bytes_per_nanosecond: usize,
    /// What copying an element at general strides costs, in those bytes.
    pub copy_cost: usize,
    /// Threads that share one product read some of it twice, so it counts as this much shorter (`gemm/64x64x64`).
    pub lone_sharing_nanos: usize,
    /// A thread's members are cut into tasks of this length, to make up for a thread that starts late.
    pub member_task_nanos: usize,
    /// The same for blocks of C, times the threads. Smaller blocks read more twice, which two threads never
    /// regain (`gemm/256x256x256`), but among many threads some are always slow (`gemm/1024x1024x1024`).
    pub block_task_nanos: usize,
    pub most_tasks_per_thread: usize,
    /// A member is cut into blocks no shorter than this.
    pub least_block_nanos: usize,
    /// In multiply-adds: reading an element in place, packing it, and transposing it. They only rank the cuts.
    pub operand_costs: [usize; 3],
    /// Likewise for a cache line of C that two threads write, in whole vectors.
    pub shared_line_cost: usize,
    /// Split-k is for a C up to this share, and its partial results fill this share (`gemm/16x16x65536`).
    pub split_k_shares: [usize; 2],
    /// Addresses this far apart fall into one set of the L2 cache.
    pub l2_way_bytes: usize,
    /// A shorter stage of a wavefront does not repay handing its accumulators on (`gemm/cc/2048x1x2048`).
    pub least_stage_bytes: usize,

    // Small products.
    /// Up to this dimension, planning blocks would show in a product's time (`gemm` on cubes of 16 to 64).
    pub small_dimension: usize,
    /// So it would up to this many bytes of operands, whatever their shape.
    pub small_member_bytes: usize,
    /// Up to this many bytes of multiply-adds, even asking about threads would show (`strided/8x8x8/8`).
    pub tiny_work: usize,
    /// A batch's A stays in L1 or L2 unpacked up to this size, and a row-major one up to this `k`.
    pub small_a_bytes: usize,
    pub small_transposed_depth: usize,
    /// The deepest A that stays in registers, and the deepest for the kernels that few calls take: past
    /// it, a product is long enough to hide what starting a micro-tile costs.
    pub stationary_depths: [usize; 2],
    /// The vectors of B that one permute can pick from, or 0 if permutes do not pay.
    pub permute_sources: usize,
    /// From this many columns, a copy of a row-major A costs less than the plainer kernels gain from it.
    pub transposed_from_cols: usize,
    /// Micro-tiles take a row-major B of more elements than this as quickly (`cliffs/layouts`).
    pub small_row_major_b: usize,
    /// A row-major A times a column is transposed square by square between these dimensions. Below, it fits
    /// the registers whole; above, its accumulators want several squares in flight (`cliffs/column`).
    pub square_gemv_dimensions: [usize; 2],
    /// Micro-tiles make their passes over this many bytes of members at a time, to find them in L1.
    pub pass_bytes: usize,
    /// Likewise for the columns of one wide member. Every widest micro-tile divides it.
    pub pass_cols: usize,
    /// The copies of one block of members: a quarter of the stack that a call may use.
    pub staging_bytes: usize,
    /// Enough of the smallest members to hide what starting a kernel costs.
    pub most_staged_members: usize,
    /// Interleaved members are a stream for each element, and long streams matter more than L1. They
    /// share cache lines, so a block has a multiple of a line's worth (`layouts`).
    pub interleaved_staging_bytes: usize,
    pub interleaved_members: usize,
    /// Smaller batches are likely to be in a cache, where prefetches cost a tenth and gain nothing.
    pub prefetched_from_bytes: usize,
    /// Transposing has no arithmetic to hide its loads behind, so it is prefetched for sooner.
    pub transposed_prefetched_from_bytes: usize,
    /// The hardware cannot foresee an index, so prefetches pay as soon as the pools outgrow L2.
    pub indexed_prefetched_from_bytes: usize,
    /// How far ahead to prefetch, over all three operands.
    pub lookahead_bytes: usize,
    /// Members that share an input of this size, but cannot be merged, have their columns exchanged for their
    /// members if they have fewer than this many. From this `k`, that pays even if C must then be buffered.
    pub exchange_from_bytes: usize,
    pub exchange_below_cols: usize,
    pub exchange_from_depth: usize,
    /// Interleaved members are staged together up to this size, as one alone uses a part of each cache line.
    pub interleaved_member_bytes: usize,
    /// A smaller C may still be in L3 when the caller reads it (`shared/f32/14x7x14/100000`).
    pub non_temporal_from_bytes: usize,
    /// Small enough that computing one block overlaps with writing the last.
    pub non_temporal_block_bytes: usize,

    // Blocked products.
    /// The shares for a block of A (8 to 12 are alike in `gemm/2048x2048x2048`), a packed block of B
    /// (`gemm/cr/32x4096x512`), a buffered block of C, and the accumulators of fused packing.
    pub a_share: usize,
    pub b_share: usize,
    pub c_share: usize,
    pub accumulator_share: usize,
    /// Fewer micro-tiles across than this read so little of B that a block of A of these bytes costs
    /// nothing, and it leaves room for its source (`gemm/4096x32x512`).
    pub few_tiles: usize,
    pub few_tiles_a_bytes: usize,
    /// A copy of B that serves many blocks of A lives in L3, and has this share (`gemm/cr/2048x2048x2048`).
    pub outer_b_share: usize,
    /// The columns that one task adds to such a copy.
    pub packed_cols_per_task: usize,
    /// So many threads cut two blocks of A by rows, and each then packs its own B sooner than it could
    /// fetch another's copy (`gemm/f64/cr/512x512x512`).
    pub many_threads: usize,
    /// Up to this many bytes from one step of `k` to the next, an operand is read as one stream.
    pub dense_stride_bytes: usize,
    /// So few cache lines fit in L1 whatever their stride.
    pub l1_ways: usize,
    /// An operand with an awkward stride is packed if micro-tiles read it more often than this.
    pub rereads: usize,
    /// Cache-set conflicts are worth packing for from this many rows and columns (`cliffs/ld`).
    pub conflicts_from_dimension: usize,
    /// A row-major B is read in place if a panel of it spans this share (`gemm/cr/128x128x128`), or if it
    /// has so few rows that the hardware prefetches them all (`gemm/cr/1024x1024x16`).
    pub unpacked_b_share: usize,
    pub unpacked_b_rows: usize,
    /// Fused packing is for up to this many columns. It is as fast as packing at 192.
    pub fused_packing_cols: usize,
    /// The columns of A that it takes at a time. More are slower for a thin B, and fewer for a wide one.
    pub fused_packing_depth: usize,
    /// How far down A's columns it prefetches, and the stride up to which so few rows of B read well.
    pub fused_prefetch_bytes: usize,
    pub fused_b_stride_bytes: usize,
    /// Each column that is packed is a stream too short for the hardware, so one this far on is prefetched.
    pub packing_prefetch_cols: usize,
    /// Up to this `k`, storing C takes longer than computing it (`gemm/f32/cc/135x2742x2`).
    pub store_bound_depth: usize,
    /// Such a C is prefetched from this size, if it is misaligned, and otherwise once it outgrows L2.
    pub store_bound_from_bytes: usize,
    /// Transposing an element, in multiply-adds (`gemm/rr/4096x32x512` and `32x4096x512`).
    pub transposing_cost: usize,
    /// With a C wider and taller than the first, and a `k` from the second, transposing C costs less than
    /// transposing both inputs (`gemm/rr/512x512x512`).
    pub transposed_c_from: [usize; 2],

    // gemv.
    /// The most vectors for a column-major matrix, which is read again from L1 for each.
    pub gemv_col_major_cols: usize,
    /// The most for a row-major one, or 0 for half a vector's lanes. Only AVX-512 needs no load of its own
    /// for each multiply-add's factor.
    pub gemv_row_major_cols: usize,
    /// The accumulators of a block of rows, which stay in L1.
    pub gemv_accumulator_bytes: usize,
    /// The bytes by which each vector of rows trails the one above. Rows a power of two apart would
    /// otherwise all fall into one set of L1 (`gemm/f32/rc/2048x1x2048`).
    pub gemv_lag_bytes: usize,
    /// A matrix with general strides is copied in blocks: of this many long columns, or of this many long rows.
    pub gemv_packed_lines: [usize; 2],

    // Compact batches.
    /// The interleaved parts of A and B, which stay in L1.
    pub compact_bytes: usize,
    /// The most rows or columns of C, and the most rows if A is row-major.
    pub compact_dimensions: [usize; 2],
    /// With a shorter `k`, neighbouring members overlap in the processor by themselves.
    pub compact_from_depth: usize,
    /// A step of `k` for a member on its own, in 32nds of a cycle: if `k` is short, if it is long, and
    /// what transposing A adds (`cliffs/long`).
    pub lone_step_costs: [usize; 3],

    // Batches of runs.
    /// An inner axis shorter than this is not worth the cost of starting a run.
    pub shortest_run: usize,
    /// Runs along the outer axis then have this many members, to stay in the cache between them.
    pub outer_run: usize,
    /// Chains advance in blocks of about this many bytes, which stay in L1 from link to link,
    pub chain_block_bytes: usize,
    /// with enough chains to hide the wait for each one's previous product.
    pub fewest_chains: usize,
    /// A block is no larger than this, if one chain is not; and a longer chain is not copied whole.
    pub most_chain_bytes: usize,
}

const AVX512: Tuning = Tuning {
    vector_bytes: 64,
    tile_widths: &[8, 8, 8, 6],
    mr_vectors: 4,

    bytes_per_nanosecond: 400,
    copy_cost: 160,
    lone_sharing_nanos: 1500,
    member_task_nanos: 4000,
    block_task_nanos: 340_000,
    most_tasks_per_thread: 8,
    least_block_nanos: 2000,
    operand_costs: [2, 10, 24],
    shared_line_cost: 100,
    split_k_shares: [1, 4],
    l2_way_bytes: 64 << 10,
    least_stage_bytes: 32 << 10,

    small_dimension: 64,
    small_member_bytes: 8 << 10,
    tiny_work: 500_000,
    small_a_bytes: 64 << 10,
    small_transposed_depth: 128,
    stationary_depths: [16, 8],
    permute_sources: 2,
    transposed_from_cols: 64,
    small_row_major_b: 40,
    square_gemv_dimensions: [8, 64],
    pass_bytes: 16 << 10,
    pass_cols: 48,
    staging_bytes: 8 << 10,
    most_staged_members: 128,
    interleaved_staging_bytes: 256 << 10,
    interleaved_members: 16,
    prefetched_from_bytes: 16 << 20,
    transposed_prefetched_from_bytes: 512 << 10,
    indexed_prefetched_from_bytes: 1 << 20,
    lookahead_bytes: 8 << 10,
    exchange_from_bytes: 1 << 10,
    exchange_below_cols: 32,
    exchange_from_depth: 16,
    interleaved_member_bytes: 128 << 10,
    non_temporal_from_bytes: 32 << 20,
    non_temporal_block_bytes: 2 << 10,

    a_share: 8,
    b_share: 4,
    c_share: 1,
    accumulator_share: 2,
    few_tiles: 6,
    few_tiles_a_bytes: 512 << 10,
    outer_b_share: 128,
    packed_cols_per_task: 64,
    many_threads: 8,
    dense_stride_bytes: 256,
    l1_ways: 8,
    rereads: 3,
    conflicts_from_dimension: 32,
    unpacked_b_share: 4,
    unpacked_b_rows: 32,
    fused_packing_cols: 160,
    fused_packing_depth: 64,
    fused_prefetch_bytes: 512,
    fused_b_stride_bytes: 1024,
    packing_prefetch_cols: 16,
    store_bound_depth: 8,
    store_bound_from_bytes: 32 << 10,
    transposing_cost: 8,
    transposed_c_from: [128, 512],

    gemv_col_major_cols: 4,
    gemv_row_major_cols: 8,
    gemv_accumulator_bytes: 16 << 10,
    gemv_lag_bytes: 256,
    gemv_packed_lines: [8, 32],

    compact_bytes: 16 << 10,
    compact_dimensions: [8, 64],
    compact_from_depth: 32,
    lone_step_costs: [80, 110, 50],

    shortest_run: 4,
    outer_run: 64,
    chain_block_bytes: 16 << 10,
    fewest_chains: 8,
    most_chain_bytes: 512 << 10,
};

/// It has 16 registers, where micro-tiles two vectors high hold the most accumulators.
const AVX2: Tuning = Tuning {
    vector_bytes: 32,
    tile_widths: &[8, 6, 3],
    mr_vectors: 2,
    bytes_per_nanosecond: 200,
    copy_cost: 80,
    stationary_depths: [8, 8],
    permute_sources: 1,
    gemv_row_major_cols: 0,
    ..AVX512
};

const NEON: Tuning = Tuning {
    vector_bytes: 16,
    bytes_per_nanosecond: 100,
    copy_cost: 40,
    permute_sources: 0,
    gemv_row_major_cols: 0,
    ..AVX512
};

/// Portable code, whose multiply-add may be a function call. It need only be right.
const SCALAR: Tuning = Tuning {
    tile_widths: &[2],
    mr_vectors: 1,
    bytes_per_nanosecond: 10,
    copy_cost: 4,
    stationary_depths: [0, 0],
    compact_dimensions: [0, 0],
    ..NEON
};

impl Tuning {
    #[inline(always)]
    pub const fn of(kind: Kind) -> &'static Self {
        match kind {
            Kind::Avx512 => &AVX512,
            Kind::Avx2 => &AVX2,
            Kind::Neon => &NEON,
            Kind::Scalar => &SCALAR,
        }
    }

    /// The elements in a vector: a power of two.
    #[inline(always)]
    pub const fn lanes<T>(&self) -> usize {
        self.vector_bytes / size_of::<T>()
    }

    /// `rows`, rounded up to whole vectors.
    #[inline(always)]
    pub const fn padded<T>(&self, rows: usize) -> usize {
        (rows + self.lanes::<T>() - 1) & !(self.lanes::<T>() - 1)
    }

    #[inline(always)]
    pub const fn mr<T>(&self) -> usize {
        self.mr_vectors * self.lanes::<T>()
    }

    #[inline(always)]
    pub const fn nr(&self) -> usize {
        self.tile_widths[self.mr_vectors - 1]
    }

    /// The most vectors that gemv takes with a row-major matrix.
    #[inline(always)]
    pub const fn row_major_vectors<T>(&self) -> usize {
        match self.gemv_row_major_cols {
            0 => self.lanes::<T>().div_ceil(2),
            cols => cols,
        }
    }

    /// Whether there is an A-stationary kernel for columns of that many vectors.
    #[inline(always)]
    pub const fn has_a_stationary<T>(&self, vectors: usize, k: usize, mode: usize) -> bool {
        match vectors {
            1 => k <= self.stationary_depths[(mode == GENERAL) as usize],
            2 => k <= self.stationary_depths[1] && mode != GENERAL && self.lanes::<T>() <= 8,
            _ => false,
        }
    }

    /// Whether there is a multi-column kernel that picks from that many vectors of B.
    #[inline(always)]
    pub const fn has_multi_column<T>(&self, sources: usize, k: usize) -> bool {
        sources <= self.permute_sources
            && (sources == 1 || k > 2)
            && k <= self.stationary_depths[1]
            && 2 * k <= sources * self.lanes::<T>()
    }
}
