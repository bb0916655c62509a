// The reduction engine: a team takes a run of chunks, and a block takes adjacent runs.
//
// A reduction is a type `Op` with
//   Element, Value             what it reads, and what it accumulates
//   INPUTS, input[INPUTS]      one or two vectors
//   PACKS_IN_FLIGHT            how many 128-bit loads a thread issues at once
//   identity()                 the Value of no elements
//   take(value, x, y, at)      adds the elements at position `at`; with one input, y is x
//   merge(a, b)                commutative, as both sides of a shuffle compute it
//   result(value)              what the caller receives
#ifndef GLASS_L1_REDUCE_CUH
#define GLASS_L1_REDUCE_CUH

#include "chunk.cuh"

constexpr unsigned WARP = 32;
constexpr unsigned TEAMS = BLOCK / TEAM;

// Must match MAX_BLOCKS in glass-l1/src/cuda/reduce.rs.
constexpr unsigned MAX_BLOCKS = 2048;

// Merges neighbours, then neighbouring pairs, and so on. Every thread ends with its group's total.
template <typename Op, unsigned FIRST, unsigned GROUP>
GLASS_DEVICE typename Op::Value merge_neighbours(typename Op::Value value) {
#pragma unroll
    for (unsigned distance = FIRST; distance < GROUP; distance *= 2) {
        value = Op::merge(value, exchange(value, distance));
    }
    return value;
}

// The same tree over an array in registers.
template <typename Op, int COUNT>
GLASS_DEVICE typename Op::Value merge_adjacent(const typename Op::Value* values) {
    if constexpr (COUNT == 1) {
        return values[0];
    } else {
        return Op::merge(merge_adjacent<Op, COUNT / 2>(values),
                         merge_adjacent<Op, COUNT / 2>(values + COUNT / 2));
    }
}

// The value of `chunks` chunks from `start`, in every thread of the team. `chunks` is a power of
// two, and the same in a warp.
template <bool PACKED, typename Op>
GLASS_DEVICE typename Op::Value reduce_run(const Op& op, u64 start, unsigned chunks, u64 len) {
    // A binary counter of subtrees that wait for their right sibling. An array indexed by level
    // would live in local memory, so level l lives in thread l % TEAM.
    typename Op::Value low = Op::identity(), high = low;
    const unsigned member = threadIdx.x % TEAM;
#pragma unroll 1
    for (unsigned done = 0;; start += CHUNK) {
        auto value = Lanes<Op, PACKED>::reduce_chunk(op, start, len);
        unsigned level = 0;
#pragma unroll 1
        for (unsigned carry = done; carry & 1; carry >>= 1, ++level) {
            value = Op::merge(exchange(level < TEAM ? low : high, member ^ level % TEAM), value);
        }
        if (++done == chunks) return value;
        if (level == member) low = value;
        if (level == member + TEAM) high = value;
    }
}

// Merges one value from each warp. Only thread 0 receives the total.
template <typename Op>
GLASS_DEVICE typename Op::Value merge_warps(typename Op::Value value) {
    __shared__ typename Op::Value totals[BLOCK / WARP];
    if (threadIdx.x % WARP == 0) totals[threadIdx.x / WARP] = value;
    __syncthreads();
    return threadIdx.x == 0 ? merge_adjacent<Op, BLOCK / WARP>(totals) : value;
}

// The value of this block's TEAMS runs of `chunks` chunks, in thread 0.
template <typename Op>
GLASS_DEVICE typename Op::Value reduce_block(const Op& op, u64 len, unsigned chunks) {
    bool packed = true;
#pragma unroll
    for (int i = 0; i < Op::INPUTS; ++i) packed &= op.input[i].is_packed();
    const unsigned team = blockIdx.x * TEAMS + threadIdx.x / TEAM;
    const u64 start = u64(team) * chunks * CHUNK;
    const auto run = packed ? reduce_run<true>(op, start, chunks, len)
                            : reduce_run<false>(op, start, chunks, len);
    return merge_warps<Op>(merge_neighbours<Op, TEAM, WARP>(run));
}

// The first launch. A lone block writes the result to `out`; several write a Value each.
template <typename Op>
GLASS_DEVICE void reduce(const Op& op, u64 len, unsigned chunks, void* out) {
    const auto value = reduce_block(op, len, chunks);
    if (threadIdx.x != 0) return;
    if (gridDim.x == 1) {
        *static_cast<decltype(op.result(value))*>(out) = op.result(value);
    } else {
        static_cast<typename Op::Value*>(out)[blockIdx.x] = value;
    }
}

// The total of up to MAX_BLOCKS blocks' values, in thread 0 of a lone block.
template <typename Op>
GLASS_DEVICE typename Op::Value merge_blocks(const typename Op::Value* blocks, unsigned count) {
    constexpr int EACH = MAX_BLOCKS / BLOCK;
    typename Op::Value values[EACH];
#pragma unroll
    for (int i = 0; i < EACH; ++i) {
        values[i] = threadIdx.x * EACH + i < count ? (blocks + threadIdx.x * EACH)[i] : Op::identity();
    }
    return merge_warps<Op>(merge_neighbours<Op, 1, WARP>(merge_adjacent<Op, EACH>(values)));
}

// The second launch.
template <typename Op, typename Result>
GLASS_DEVICE void finish(const typename Op::Value* blocks, unsigned count, Result* out) {
    const auto value = merge_blocks<Op>(blocks, count);
    if (threadIdx.x == 0) *out = Op::result(value);
}

// Defines NAME and NAME_finish for a reduction of one vector.
#define REDUCTION(NAME, OP)                                                               \
    KERNEL NAME(const OP::Element* x, i64 inc, u64 len, unsigned chunks, void* out) {     \
        reduce(OP{{}, {{x, inc}}}, len, chunks, out);                                     \
    }                                                                                     \
    FINISH(NAME##_finish, OP)

#define FINISH(NAME, OP)                                                                  \
    KERNEL NAME(const OP::Value* blocks, unsigned count, decltype(OP::result({}))* out) { \
        finish<OP>(blocks, count, out);                                                   \
    }

#endif
