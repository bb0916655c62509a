// The main loop for GPUs with no asynchronous copies: the next k-tile waits in registers.
#pragma once

#include "accumulators.cuh"

template <typename Tile, bool SUBTRACTS = false>
struct Baseline {
    using T = typename Tile::T;
    static constexpr int ROWS = Tile::ROWS, COLS = Tile::COLS, THREADS = Tile::THREADS;
    static constexpr unsigned SHARED_BYTES = 0;

    static GLASS_DEVICE void multiply(const Panel<T>& panel) {
        accumulate(panel, [](auto&) {}, [&](auto& accumulators) {
            accumulators.apply(panel.alpha, panel.beta, panel.c.data, panel.c.col_stride, panel.a.count, panel.b.count);
        });
    }

    // The accumulators start from `c`, and go back to it. See gemm/update.cuh.
    template <typename C>
    static GLASS_DEVICE void update(const Panel<T>& panel, const C& c) {
        const auto load = [&](int row, int col, T* run) { c.template load<Tile::VECTOR>(row, col, run); };
        const auto store = [&](int row, int col, T* run) { c.template store<Tile::VECTOR>(row, col, run); };
        accumulate(panel, [&](auto& accumulators) { accumulators.for_each_run(load); },
                   [&](auto& accumulators) { accumulators.for_each_run(store); });
    }

private:
    template <typename Start, typename Finish>
    static GLASS_DEVICE void accumulate(const Panel<T>& panel, Start start, Finish finish) {
        __shared__ struct {
            KTile<T, ROWS, Tile::DEPTH> a;
            KTile<T, COLS, Tile::DEPTH> b;
        } k_tiles[2];
        Loader<Tile, ROWS> from_a(panel.a, k_tiles[0].a);
        Loader<Tile, COLS> from_b(panel.b, k_tiles[0].b);
        int steps = panel.steps;
        const auto fetch = [&] {
            from_a.fetch(steps, SUBTRACTS ? T(0) : ieee::negative_zero<T>());
            from_b.fetch(steps, T(0));
        };
        fetch();
        // The block's last panel may still be in use.
        __syncthreads();

        // One barrier a k-tile is enough: a buffer is written again only after the next k-tile's barrier,
        // which a thread reaches once it has finished reading that buffer.
        unsigned buffer = 0;
        Accumulators<Tile, SUBTRACTS> accumulators(k_tiles[0].a, k_tiles[0].b);
        start(accumulators);
        do {
            from_a.publish(buffer);
            from_b.publish(buffer);
            __syncthreads();
            steps -= Tile::DEPTH;
            fetch();
            accumulators.multiply(buffer);
            buffer ^= sizeof(k_tiles[0]);
        } while (steps > 0);
        finish(accumulators);
    }
};
