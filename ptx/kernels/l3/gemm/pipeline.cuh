// The main loop from sm_80 on: the next k-tiles of A and B arrive while one is multiplied.
#pragma once

#include "tile_loader.cuh"

template <typename LoaderA, typename LoaderB>
__host__ __device__ constexpr unsigned stage_bytes() {
    return LoaderA::K_TILE_BYTES + LoaderB::K_TILE_BYTES;
}

// Adds one panel's terms to a block's accumulators. `Math` holds them, and has
//   DEPTH, SLICES                       the steps of k in a k-tile, and the slices in which it takes them
//   load(stage, slice)                  a slice's factors, from shared memory
//   padding()                           factors that change no accumulator
//   accumulate(factors)
//   accumulate_partial(stage, steps)    for a k-tile of fewer than DEPTH steps
//
// The partial k-tile comes first, so that the loop sees only whole ones.
template <int STAGES, typename LoaderA, typename LoaderB, typename Math, typename T>
GLASS_DEVICE void run_pipeline(Math& math, const Panel<T>& panel) {
    constexpr int DEPTH = Math::DEPTH;
    constexpr unsigned STAGE_BYTES = stage_bytes<LoaderA, LoaderB>(), LAST = (STAGES - 1) * STAGE_BYTES;
    static_assert(PANEL % DEPTH == 0 && STAGE_BYTES % 16 == 0 && Math::SLICES > 1);
    LoaderA a(panel.a, 0);
    LoaderB b(panel.b, LoaderA::K_TILE_BYTES);
    const int odd = unsigned(panel.steps) % DEPTH;
    int k_tiles = unsigned(panel.steps) / DEPTH;

    // The block's last panel may still be in use.
    __syncthreads();
#pragma unroll 1
    for (int k_tile = -1; k_tile != STAGES - 1; ++k_tile) {
        const int steps = k_tile == -1 ? odd : k_tile < k_tiles ? DEPTH : 0;
        const unsigned stage = k_tile == -1 ? LAST : k_tile * STAGE_BYTES;
        if (steps != 0) a.start(stage, steps, true), b.start(stage, steps, true);
        end_copy_group();
    }
    if (odd != 0) {
        await_copy_groups<STAGES - 1>();
        math.accumulate_partial(LAST, odd);
    }
    if (k_tiles == 0) return;

    // A k-tile's last slice is multiplied after the next k-tile's barrier, which hides the latency of the first
    // loads.
    unsigned stage = 0, freed = LAST;
    auto factors = Math::padding();
#pragma unroll 1
    do {
        await_copy_groups<STAGES - 2>();
#pragma unroll
        for (int slice = 0; slice < Math::SLICES; ++slice) {
            const auto next = math.load(stage, slice);
            // All the copies start in one slice. Spread over several, they make ptxas spill.
            if (slice == 1) a.start(freed, DEPTH, k_tiles >= STAGES), b.start(freed, DEPTH, k_tiles >= STAGES);
            math.accumulate(factors);
            factors = next;
        }
        end_copy_group();
        freed = stage;
        stage = stage == LAST ? 0 : stage + STAGE_BYTES;
    } while (--k_tiles != 0);
    math.accumulate(factors);
}
