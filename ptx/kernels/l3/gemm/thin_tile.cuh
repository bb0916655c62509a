// gemv, and products with up to four columns, which are bound by memory. One warp streams A, and each of its
// first ROWS threads holds the accumulators of one row.
#pragma once

#include "pipeline.cuh"

// Loads a k-tile into shared memory in the operand's own layout: contiguous in k if ALONG_K, and otherwise across its
// lines. A line is a row of A or a column of B. Each copy moves UNIT elements.
template <typename T, int LINES, int DEPTH, int UNIT, bool ALONG_K,
          int PITCH = ALONG_K ? DEPTH + 16 / sizeof(T) : LINES,
          int LANES = smaller<int>((ALONG_K ? DEPTH : LINES) / UNIT, WARP)>
struct WarpLoader : TileLoader<T, LINES, DEPTH, UNIT, ALONG_K ? WARP / LANES : LANES * UNIT,
                       ALONG_K ? LANES * UNIT : WARP / LANES,
                       (ALONG_K ? PITCH : 1) * sizeof(T), (ALONG_K ? 1 : PITCH) * sizeof(T)> {
    static constexpr int LINE_STEP = ALONG_K ? PITCH : 1, K_STEP = ALONG_K ? 1 : PITCH;
    static constexpr unsigned K_TILE_BYTES = div_ceil<unsigned>(LINES * (DEPTH * sizeof(T) + 16), 128) * 128;

    GLASS_DEVICE WarpLoader(const Lines<T>& operand, unsigned offset) : WarpLoader::TileLoader(operand, corner(offset)) {}

    static GLASS_DEVICE Corner corner(unsigned offset) {
        const int along = thread_index() % LANES * UNIT, across = thread_index() / LANES;
        return {ALONG_K ? across : along, ALONG_K ? along : across,
                shared_address(offset + (across * PITCH + along) * sizeof(T))};
    }
};

template <typename T, int ROWS, int COLS, int DEPTH_, typename LoaderA, typename LoaderB>
struct ThinMath {
    static constexpr int DEPTH = DEPTH_, VECTOR = 16 / sizeof(T);
    static constexpr int VECTORS = COLS == 1 ? 4 : 2, SLICES = DEPTH / (VECTORS * VECTOR);
    T (&accumulators)[COLS];

    struct Factors {
        Vector<T> a[VECTORS], b[COLS][VECTORS];
    };

    static GLASS_DEVICE const T* a(unsigned stage, int step) {
        return in_shared<T>(stage) + threadIdx.x % ROWS * LoaderA::LINE_STEP + step * LoaderA::K_STEP;
    }

    static GLASS_DEVICE const T* b(unsigned stage, int col, int step) {
        return in_shared<T>(stage + LoaderA::K_TILE_BYTES) + col * LoaderB::LINE_STEP + step;
    }

    // Neutral factors: adding -0 * +0 leaves any accumulator unchanged.
    static GLASS_DEVICE Factors padding() {
        Factors factors = {};
#pragma unroll
        for (int i = 0; i < VECTORS * VECTOR; ++i) factors.a[i / VECTOR].at[i % VECTOR] = ieee::negative_zero<T>();
        return factors;
    }

    static GLASS_DEVICE Factors load(unsigned stage, int slice) {
        Factors factors;
#pragma unroll
        for (int vector = 0; vector < VECTORS; ++vector) {
            const int step = (slice * VECTORS + vector) * VECTOR;
            if constexpr (LoaderA::K_STEP == 1) {
                factors.a[vector] = *reinterpret_cast<const Vector<T>*>(a(stage, step));
            } else {
#pragma unroll
                for (int i = 0; i < VECTOR; ++i) factors.a[vector].at[i] = *a(stage, step + i);
            }
#pragma unroll
            for (int j = 0; j < COLS; ++j) {
                factors.b[j][vector] = *reinterpret_cast<const Vector<T>*>(b(stage, j, step));
            }
        }
        return factors;
    }

    GLASS_DEVICE void accumulate(const Factors& factors) {
#pragma unroll
        for (int i = 0; i < VECTORS * VECTOR; ++i) {
#pragma unroll
            for (int j = 0; j < COLS; ++j) {
                accumulators[j] = ieee::fma(factors.a[i / VECTOR].at[i % VECTOR],
                                      factors.b[j][i / VECTOR].at[i % VECTOR], accumulators[j]);
            }
        }
    }

    GLASS_DEVICE void accumulate_partial(unsigned stage, int steps) {
#pragma unroll 1
        for (int step = 0; step != steps; ++step) {
#pragma unroll
            for (int j = 0; j < COLS; ++j) accumulators[j] = ieee::fma(*a(stage, step), *b(stage, j, step), accumulators[j]);
        }
    }
};

// C may be row-major or column-major.
template <typename Element, int ROWS_, int COLS_, int DEPTH, int STAGES>
struct ThinTile {
    using T = Element;
    static constexpr int ROWS = ROWS_, COLS = COLS_, THREADS = WARP;
    // B is small, so one loader serves all its layouts.
    using LoaderB = WarpLoader<T, COLS, DEPTH, 1, true>;
    static constexpr unsigned SHARED_BYTES = STAGES * stage_bytes<WarpLoader<T, ROWS, DEPTH, 1, true>, LoaderB>();

    template <int UNIT, bool ALONG_K>
    static GLASS_DEVICE void run(T (&accumulators)[COLS], const Panel<T>& panel) {
        using LoaderA = WarpLoader<T, ROWS, DEPTH, UNIT, ALONG_K>;
        ThinMath<T, ROWS, COLS, DEPTH, LoaderA, LoaderB> math{accumulators};
        // Restating the unit stride as a constant lets the compiler fold it.
        Panel<T> known = panel;
        (ALONG_K ? known.a.k_stride : known.a.line_stride) = 1;
        run_pipeline<STAGES, LoaderA, LoaderB>(math, known);
    }

    static GLASS_DEVICE void multiply(const Panel<T>& panel) {
        constexpr int VECTOR = 16 / sizeof(T);
        T accumulators[COLS] = {};
        if (is_vectorizable(panel.a, panel.steps)) {
            panel.a.k_contiguous() ? run<VECTOR, true>(accumulators, panel) : run<VECTOR, false>(accumulators, panel);
        } else {
            panel.a.k_contiguous() ? run<1, true>(accumulators, panel) : run<1, false>(accumulators, panel);
        }
        if (threadIdx.x >= panel.a.count) return;
#pragma unroll
        for (int j = 0; j < COLS; ++j) {
            T* c = panel.c.at(threadIdx.x, j);
            // Column 0 always exists, so its test is compiled away.
            if (j == 0 || j < panel.b.count) *c = ieee::fma(panel.alpha, accumulators[j], scaled(panel.beta, c));
        }
    }
};
