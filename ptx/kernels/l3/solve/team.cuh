// The threads that factor one matrix. Each takes every `size`-th row.
#pragma once

#include <glass/elimination.cuh>

#include "../batch.cuh"

// Lanes that are multiples of `nearest` apart all get the best of their candidates.
template <typename T>
GLASS_DEVICE void exchange_best(Pivot<T>& best, unsigned nearest) {
#pragma unroll 1
    for (unsigned distance = WARP / 2; distance >= nearest; distance /= 2) {
        best.merge({__shfl_xor_sync(~0u, best.rank, distance), __shfl_xor_sync(~0u, best.row, distance)});
    }
}

#if __CUDA_ARCH__ >= 800
// The same for a whole warp, with no loop. It compares a rank's halves in turn.
template <typename T>
GLASS_DEVICE unsigned best_row_of_warp(Pivot<T> best) {
    const int high = best.rank >> (8 * sizeof(T) - 32);
    bool is_best = high == __reduce_max_sync(~0u, high);
    if constexpr (sizeof(T) == 8) {
        const unsigned low = best.rank;
        is_best &= low == __reduce_max_sync(~0u, is_best ? low : 0);
    }
    return __reduce_min_sync(~0u, is_best ? best.row : ~0u);
}
#endif

// Some lanes of a warp, whose teams all keep in step. Neighbouring lanes have neighbouring matrices.
struct Lanes {
    unsigned size, rank, member, teams;

    // The lanes of a member past the last get a rank that has no rows. Dividing its zeros would be slow.
    GLASS_DEVICE Lanes(unsigned log_size, unsigned members) : size(1 << log_size), teams(WARP >> log_size) {
        member = leader() + (threadIdx.x & (teams - 1));
        rank = member < members ? threadIdx.x % WARP << log_size >> 5 : 1 << 16;
    }

    // The warp's first matrix.
    GLASS_DEVICE unsigned leader() const { return threadIdx.x / WARP * teams; }

    GLASS_DEVICE void sync() const { __syncwarp(); }

    template <typename T>
    GLASS_DEVICE unsigned best_row(Pivot<T> best) const {
        sync();
#if __CUDA_ARCH__ >= 800
        if (teams == 1) return best_row_of_warp(best);
#endif
        exchange_best(best, teams);
        return best.row;
    }
};

// The same where a team is known to be one lane, which has nobody to wait for.
struct Loner : Lanes {
    using Lanes::Lanes;

    GLASS_DEVICE void sync() const {}

    template <typename T>
    GLASS_DEVICE unsigned best_row(Pivot<T> best) const {
        return best.row;
    }
};

// A whole block, with one matrix.
struct Block {
    unsigned size, rank, member = 0;

    GLASS_DEVICE Block(unsigned, unsigned) : size(blockDim.x), rank(threadIdx.x) {}

    GLASS_DEVICE unsigned leader() const { return 0; }

    GLASS_DEVICE void sync() const { __syncthreads(); }

    // Another barrier must come before the next call.
    template <typename T>
    GLASS_DEVICE unsigned best_row(Pivot<T> best) const {
        __shared__ decltype(best.rank) ranks[WARP];
        __shared__ unsigned rows[WARP];
        exchange_best(best, 1);
        if (rank % WARP == 0) ranks[rank / WARP] = best.rank, rows[rank / WARP] = best.row;
        sync();
#pragma unroll 1
        for (unsigned warp = 0; warp < size / WARP; ++warp) best.merge({ranks[warp], rows[warp]});
        return best.row;
    }
};
