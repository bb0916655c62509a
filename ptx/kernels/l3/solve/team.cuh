// The threads that factor one matrix. Each takes every `size`-th row.
#pragma once

#include <glass/elimination.cuh>

#include "../shared_memory.cuh"

// Lanes that are multiples of `nearest` apart all get the best of their candidates.
template <typename T>
GLASS_DEVICE void exchange_best(Pivot<T>& best, unsigned nearest) {
#pragma unroll 1
    for (unsigned distance = WARP / 2; distance >= nearest; distance /= 2) {
        best.merge({__shfl_xor_sync(~0u, best.rank, distance), __shfl_xor_sync(~0u, best.row, distance)});
    }
}

// Every lane of a warp gets the best of their candidates.
template <typename T>
GLASS_DEVICE Pivot<T> best_of_warp(Pivot<T> best) {
#if __CUDA_ARCH__ >= 800
    // The warp's reductions take 32 bits, so an f64's rank is compared a half at a time.
    using Rank = decltype(best.rank);
    Rank top = __reduce_max_sync(~0u, int(best.rank >> (8 * sizeof(T) - 32)));
    if constexpr (sizeof(T) == 8) {
        top = Rank(u64(top) << 32 | __reduce_max_sync(~0u, best.rank >> 32 == top ? unsigned(best.rank) : 0));
    }
    return {top, __reduce_min_sync(~0u, best.rank == top ? best.row : ~0u)};
#else
    exchange_best(best, 1);
    return best;
#endif
}

// A team that is some lanes of a warp. The warp's teams run in lockstep, and neighbouring lanes belong to
// neighbouring matrices.
struct Lanes {
    unsigned size, rank, member, teams;

    // A lane with no matrix gets a rank beyond every row, so that it does nothing. Dividing zeros would be slow.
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
        if (teams == 1) return best_of_warp(best).row;
#endif
        exchange_best(best, teams);
        return best.row;
    }
};

// The same where a team is known to be one lane, which has nobody to wait for.
struct SingleLane : Lanes {
    using Lanes::Lanes;

    GLASS_DEVICE void sync() const {}

    template <typename T>
    GLASS_DEVICE unsigned best_row(Pivot<T> best) const {
        return best.row;
    }
};

// A whole block, with one matrix. It takes the first SHARED_BYTES of shared memory.
struct Block {
    enum : unsigned { SHARED_BYTES = WARP * sizeof(Pivot<f64>) };
    unsigned size = blockDim.x, rank = threadIdx.x;

    GLASS_DEVICE void sync() const { __syncthreads(); }

    // Another barrier must come before the next call.
    template <typename T>
    GLASS_DEVICE unsigned best_row(Pivot<T> best) const {
        Pivot<T>* of_warps = in_shared<Pivot<T>>(0);
        best = best_of_warp(best);
        if (rank % WARP == 0) of_warps[rank / WARP].rank = best.rank, of_warps[rank / WARP].row = best.row;
        sync();
        const Pivot<T>& theirs = of_warps[smaller(rank % WARP, size / WARP - 1)];
        return best_of_warp<T>({theirs.rank, theirs.row}).row;
    }
};
