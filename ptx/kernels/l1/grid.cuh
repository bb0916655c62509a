// Merges the partial results of a grid's warps, in the reduction of one vector.
#ifndef GLASS_L1_GRID_CUH
#define GLASS_L1_GRID_CUH

#include "merge.cuh"

// The launch parameters of a reduction.
struct Grid {
    u64 len;
    // How many elements each warp reduces.
    u64 per_warp;
    // The addresses of one partial result for each block, and of an atomic counter that starts at 0. A grid of one
    // block uses neither.
    u64 values, ticket;

    template <typename Value>
    GLASS_DEVICE Value* values_of() const {
        static_assert(sizeof(Value) <= VALUE_BYTES);
        return reinterpret_cast<Value*>(values);
    }

    // Stores thread 0's value as the block's partial result. Returns true in the last block to store, which may then
    // read them all, as in CUDA's threadFenceReduction sample. This beats flagged_partials.cuh when each thread of that
    // block has many to read.
    template <typename Value>
    GLASS_DEVICE bool store_partial(Value value) const {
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
    return butterfly_adjacent<Op, MAX_WARPS>(value);
}

#endif
