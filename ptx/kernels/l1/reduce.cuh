// Adds up a long or strided vector in the fixed order: a warp takes a run of chunks, a block takes adjacent runs, and
// the last block to finish merges the blocks' values.
//
// Beyond what merge.cuh asks of it, an `Op` here has
//   input[INPUTS]              one or two vectors
//   BYTES_IN_FLIGHT            how much a thread loads at once, of a whole contiguous chunk
//   GUARDED_IN_FLIGHT          how many elements it loads at once, of any other
#ifndef GLASS_L1_REDUCE_CUH
#define GLASS_L1_REDUCE_CUH

#include "chunk.cuh"
#include "grid.cuh"

// A block has a power of two of warps, up to this many.
constexpr unsigned MAX_WARPS = 8;
// A grid has at most this many blocks for each thread of a block.
constexpr unsigned MERGED_BY_A_THREAD = 16;

// Asking for only two resident blocks leaves ptxas the registers to keep every load in flight.
#define REDUCING_KERNEL extern "C" __global__ __launch_bounds__(MAX_WARPS * WARP, 2) void

template <typename Op>
struct Reading : Op {
    Strided<const typename Op::Element> input[Op::INPUTS];
};

// The value of `chunks` chunks from `start`, in every thread of the warp. `chunks` is a power of two.
template <typename Op>
GLASS_DEVICE typename Op::Value reduce_run(const Op& op, u64 start, unsigned chunks, u64 len) {
    // A binary counter of subtrees that wait for their right sibling. An array indexed by level
    // would live in local memory, so level l lives in thread l.
    typename Op::Value waiting{};
    const unsigned lane = threadIdx.x % WARP;
#pragma unroll 1
    for (unsigned done = 0;; start += CHUNK) {
        auto value = Lanes<Op>::reduce_chunk(op, start, len);
        unsigned level = 0;
#pragma unroll 1
        for (unsigned carry = done; carry & 1; carry >>= 1, ++level) {
            value = Op::merge(exchange(waiting, lane ^ level), value);
        }
        if (++done == chunks) return value;
        if (level == lane) waiting = value;
    }
}

// A warp's share of the grid is a power of two of chunks.
template <typename Op>
GLASS_DEVICE void reduce(const Op& op, const Grid& grid, typename Op::Element* out) {
    using Value = typename Op::Value;
    const unsigned warp = (blockIdx.x * blockDim.x + threadIdx.x) / WARP;
    Lanes<Op>::prefetch_chunk(op, warp * grid.share, grid.len);
    Value total = merge_warps<Op, MAX_WARPS>(reduce_run(op, warp * grid.share, grid.share / CHUNK, grid.len));
    if (gridDim.x > 1) {
        if (!grid.hand_in(total)) return;
        Value own[MERGED_BY_A_THREAD];
        const unsigned first = threadIdx.x * MERGED_BY_A_THREAD;
#pragma unroll
        for (int i = 0; i < MERGED_BY_A_THREAD; ++i) {
            own[i] = first + i < gridDim.x ? (grid.values_of<Value>() + first)[i] : Value{};
        }
        total = merge_neighbours<Op, WARP>(merge_adjacent<Op, MERGED_BY_A_THREAD>(own));
        total = merge_warps<Op, MAX_WARPS>(total);
    }
    if (threadIdx.x == 0) *out = op.result(total);
}

// Defines the reduction of one vector.
#define REDUCTION(NAME, OP)                                                               \
    REDUCING_KERNEL NAME(Grid grid, const OP::Element* x, i64 inc, OP::Element* out) {    \
        reduce(Reading<OP>{{}, {{x, inc}}}, grid, out);                                   \
    }

#endif
