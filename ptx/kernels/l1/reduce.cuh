// Sums a long or strided vector in the library's fixed order. A warp reduces consecutive chunks, a block merges its
// warps, and the last block to finish merges the blocks' partial results.
//
// Beyond what merge.cuh asks of it, an `Op` here has
//   input[INPUTS]              one or two vectors
//   BYTES_IN_FLIGHT            how many bytes a thread loads in one round, for a full contiguous chunk
//   GUARDED_IN_FLIGHT          how many elements it loads in one round, for any other chunk
#ifndef GLASS_L1_REDUCE_CUH
#define GLASS_L1_REDUCE_CUH

#include "chunk.cuh"
#include "grid.cuh"

// The warps in a block are a power of two, up to this.
constexpr unsigned MAX_WARPS = 8;
// The most partial results that one thread of the last block merges. This bounds the size of the grid.
constexpr unsigned MERGED_BY_A_THREAD = 16;

// A launch bound of only two resident blocks leaves ptxas enough registers to keep every load in flight.
#define REDUCING_KERNEL extern "C" __global__ __launch_bounds__(MAX_WARPS * WARP, 2) void

template <typename Op>
struct WithInputs : Op {
    Strided<const typename Op::Element> input[Op::INPUTS];
};

// Returns the partial result of `chunks` chunks from `start` to every thread of the warp. `chunks` is a power of two.
template <typename Op>
GLASS_DEVICE typename Op::Value reduce_run(const Op& op, u64 start, unsigned chunks, u64 len) {
    // Pairwise summation with a stack of subtrees that wait for their right sibling, one for each set bit of `done`. An
    // array indexed by tree level would be in local memory, so thread l keeps level l.
    typename Op::Value waiting{};
    const unsigned lane = threadIdx.x % WARP;
#pragma unroll 1
    for (unsigned done = 0;; start += CHUNK) {
        auto value = Lanes<Op>::reduce_chunk(op, start, len);
        unsigned level = 0;
#pragma unroll 1
        for (unsigned carry = done; carry & 1; carry >>= 1, ++level) {
            value = Op::merge(shuffle_xor(waiting, lane ^ level), value);
        }
        if (++done == chunks) return value;
        if (level == lane) waiting = value;
    }
}

// `grid.per_warp` is CHUNK times a power of two.
template <typename Op>
GLASS_DEVICE void reduce(const Op& op, const Grid& grid, typename Op::Element* out) {
    using Value = typename Op::Value;
    const unsigned warp = (blockIdx.x * blockDim.x + threadIdx.x) / WARP;
    Lanes<Op>::prefetch_chunk(op, warp * grid.per_warp, grid.len);
    Value total = merge_warps<Op, MAX_WARPS>(reduce_run(op, warp * grid.per_warp, grid.per_warp / CHUNK, grid.len));
    if (gridDim.x > 1) {
        if (!grid.store_partial(total)) return;
        Value own[MERGED_BY_A_THREAD];
        const unsigned first = threadIdx.x * MERGED_BY_A_THREAD;
#pragma unroll
        for (int i = 0; i < MERGED_BY_A_THREAD; ++i) {
            own[i] = first + i < gridDim.x ? (grid.values_of<Value>() + first)[i] : Value{};
        }
        total = butterfly_adjacent<Op, WARP>(merge_adjacent<Op, MERGED_BY_A_THREAD>(own));
        total = merge_warps<Op, MAX_WARPS>(total);
    }
    if (threadIdx.x == 0) *out = op.result(total);
}

// Defines the reduction of one vector.
#define REDUCTION(NAME, OP)                                                               \
    REDUCING_KERNEL NAME(Grid grid, const OP::Element* x, i64 inc, OP::Element* out) {    \
        reduce(WithInputs<OP>{{}, {{x, inc}}}, grid, out);                                   \
    }

#endif
