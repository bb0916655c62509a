// A tile of f64 whose accumulators are on tensor cores, WARP_ROWS x WARP_COLS of them to a warp.
#pragma once

#include "mma.cuh"
#include "epilogue.cuh"
#include "pipeline.cuh"

template <int ROWS_, int COLS_, int WARP_ROWS, int WARP_COLS, int STAGES, bool SUBTRACTS = false>
class TensorTile {
public:
    using T = f64;
    static constexpr int ROWS = ROWS_, COLS = COLS_, DEPTH = 16, SLICES = DEPTH / 4;
    static constexpr int WARPS_DOWN = ROWS / WARP_ROWS, THREADS = WARP * WARPS_DOWN * (COLS / WARP_COLS);
    template <int UNIT>
    using LoaderA = SwizzledLoader<THREADS, ROWS, UNIT>;
    template <int UNIT>
    using LoaderB = SwizzledLoader<THREADS, COLS, UNIT>;
    using Out = Epilogue<T, ROWS, COLS, THREADS, false>;
    static constexpr unsigned SHARED_BYTES = larger(STAGES * stage_bytes<LoaderA<1>, LoaderB<1>>(), Out::BYTES);

    static GLASS_DEVICE void multiply(const Panel<T>& panel) {
        TensorTile tile(panel, thread_index());
        tile.accumulate(panel);
        Out::apply(panel, [&] { tile.put(thread_index()); });
    }

    // The accumulators start from `c`, and go back to it. See update.cuh.
    template <typename C>
    static GLASS_DEVICE void update(const Panel<T>& panel, const C& c) {
        TensorTile tile(panel, thread_index());
        tile.for_each([&](int row, int col, T& value) { c.template load<1>(row, col, &value); });
        tile.accumulate(panel);
        tile.for_each([&](int row, int col, T& value) { c.template store<1>(row, col, &value); });
    }

    struct Factors {
        T a[WARP_ROWS / 8], b[WARP_COLS / 8];
    };

    static GLASS_DEVICE Factors padding() {
        Factors factors = {};
#pragma unroll
        for (T& factor : factors.b) factor = ieee::negative_zero<T>();
        return factors;
    }

    GLASS_DEVICE Factors load(unsigned stage, int slice) const {
        Factors factors;
#pragma unroll
        for (int i = 0; i < WARP_ROWS / 8; ++i) factors.a[i] = a.at(stage, 8 * i, 4 * slice);
#pragma unroll
        for (int j = 0; j < WARP_COLS / 8; ++j) factors.b[j] = negated_if<SUBTRACTS>(b.at(stage, 8 * j, 4 * slice));
        return factors;
    }

    GLASS_DEVICE void accumulate(const Factors& factors) {
#pragma unroll
        for (int i = 0; i < WARP_ROWS / 16; ++i) {
#pragma unroll
            for (int j = 0; j < WARP_COLS / 8; ++j) {
                mma(accumulators[j][i], factors.a[2 * i], factors.a[2 * i + 1], factors.b[j]);
            }
        }
    }

    // Past the steps that exist, both k-tiles hold +0, and only -0 times +0 changes no accumulator.
    GLASS_DEVICE void accumulate_partial(unsigned stage, int steps) {
        const int own = thread_index() % 4;
#pragma unroll 1
        for (int slice = 0; 4 * slice < steps; ++slice) {
            Factors factors = load(stage, slice);
#pragma unroll
            for (T& factor : factors.b) factor = 4 * slice + own < steps ? factor : ieee::negative_zero<T>();
            accumulate(factors);
        }
    }

private:
    // Where a thread finds its factors in a k-tile. Within a square, moving by 8 lines or by 4 steps
    // flips fixed bits of the offset, whichever the layout.
    struct Reader {
        unsigned first, line_bit, step_bit;

        GLASS_DEVICE Reader(const Lines<T>& operand, unsigned offset, unsigned first_line, unsigned lane) {
            const unsigned line = first_line % 16 + lane / 4, step = lane % 4;
            const bool k_contiguous = operand.k_contiguous();
            first = offset + first_line / 16 * LoaderA<1>::SQUARE_BYTES +
                    LoaderA<1>::offset_in_square(k_contiguous ? line : step, k_contiguous ? step : line);
            line_bit = (k_contiguous ? 16 : 1) * sizeof(T), step_bit = (k_contiguous ? 1 : 16) * sizeof(T);
        }

        GLASS_DEVICE T at(unsigned stage, int line, int step) const {
            const unsigned within = first ^ line % 16 * line_bit ^ step * step_bit;
            T factor;
            load_shared(within + shared_address(stage) + line / 16 * LoaderA<1>::SQUARE_BYTES, factor);
            return factor;
        }
    };

    const Reader a, b;
    T accumulators[WARP_COLS / 8][WARP_ROWS / 16][4] = {};

    static GLASS_DEVICE int first_row(unsigned thread) { return thread / WARP % WARPS_DOWN * WARP_ROWS; }
    static GLASS_DEVICE int first_col(unsigned thread) { return thread / WARP / WARPS_DOWN * WARP_COLS; }

    GLASS_DEVICE TensorTile(const Panel<T>& panel, unsigned thread)
        : a(panel.a, 0, first_row(thread), thread % WARP),
          b(panel.b, LoaderA<1>::K_TILE_BYTES, first_col(thread), thread % WARP) {}

    GLASS_DEVICE void accumulate(const Panel<T>& panel) {
        if (is_vectorizable(panel.a, panel.steps) && is_vectorizable(panel.b, panel.steps)) {
            run_pipeline<STAGES, LoaderA<2>, LoaderB<2>>(*this, panel);
        } else {
            run_pipeline<STAGES, LoaderA<1>, LoaderB<1>>(*this, panel);
        }
    }

    template <typename Visit>
    GLASS_DEVICE void for_each(Visit visit) {
        const unsigned thread = thread_index();
        const int row = first_row(thread) + thread % WARP / 4, col = first_col(thread) + thread % 4 * 2;
#pragma unroll
        for (int j = 0; j < WARP_COLS / 8; ++j) {
#pragma unroll
            for (int i = 0; i < WARP_ROWS / 4; ++i) visit(row + i / 2 * 8, col + 8 * j + i % 2, accumulators[j][i / 4][i % 4]);
        }
    }

    GLASS_DEVICE void put(unsigned thread) const {
        T* corner = Out::at(first_row(thread) + thread % WARP / 4, first_col(thread) + thread % 4 * 2);
#pragma unroll
        for (int j = 0; j < WARP_COLS / 8; ++j) {
#pragma unroll
            for (int i = 0; i < WARP_ROWS / 4; ++i) {
                corner[(8 * j + i % 2) * Out::PITCH + i / 2 * 8] = accumulators[j][i / 4][i % 4];
            }
        }
    }
};
