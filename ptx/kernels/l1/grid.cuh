// How the warps of a grid bring their values of one vector together.
#ifndef GLASS_L1_GRID_CUH
#define GLASS_L1_GRID_CUH

#include "merge.cuh"

// What every block is told.
struct Grid {
    u64 len;
    // The positions for each warp.
    u64 share;
    // A lone block needs neither: room for a Value from each block, and a counter that holds 0.
    u64 values, ticket;

    template <typename Value>
    GLASS_DEVICE Value* values_of() const {
        static_assert(sizeof(Value) <= VALUE_BYTES);
        return reinterpret_cast<Value*>(values);
    }

    // Stores thread 0's value as the block's. It is true in the last block to do so, which may read them all. Where
    // each thread has many to read, that is quicker than mailboxes.
    template <typename Value>
    GLASS_DEVICE bool hand_in(Value value) const {
        bool is_last = false;
        if (threadIdx.x == 0) {
            values_of<Value>()[blockIdx.x] = value;
            __threadfence();
            // The last ticket wraps the counter to 0, ready for the next launch.
            is_last = atomicInc(reinterpret_cast<unsigned*>(ticket), gridDim.x - 1) == gridDim.x - 1;
            if (is_last) __threadfence();
        }
        return __syncthreads_or(is_last);
    }
};

// Merges one value from each warp, of which there are up to MAX_WARPS. Only thread 0 receives the total.
template <typename Op, unsigned MAX_WARPS, typename Value>
GLASS_DEVICE Value merge_warps(Value value) {
    __shared__ Value totals[MAX_WARPS];
    if (blockDim.x == WARP) return value;
    if (threadIdx.x % WARP == 0) totals[threadIdx.x / WARP] = value;
    __syncthreads();
    value = {};
    if (threadIdx.x < blockDim.x / WARP) value = totals[threadIdx.x];
    return merge_neighbours<Op, MAX_WARPS>(value);
}

#endif
