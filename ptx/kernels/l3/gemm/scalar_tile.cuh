// A block's tile of f32 on the FMA units, with THREAD_ROWS x THREAD_COLS accumulators in each thread.
#pragma once

#include "epilogue.cuh"
#include "pipeline.cuh"

template <typename Element, int ROWS_, int COLS_, int DEPTH_, int THREAD_ROWS_, int THREAD_COLS_, int STAGES_>
struct ScalarShape {
    using T = Element;
    static constexpr int ROWS = ROWS_, COLS = COLS_, DEPTH = DEPTH_, STAGES = STAGES_;
    static constexpr int THREAD_ROWS = THREAD_ROWS_, THREAD_COLS = THREAD_COLS_;
    static constexpr int THREADS = ROWS / THREAD_ROWS * COLS / THREAD_COLS;
};

// A warp's lanes form an 8 x 4 grid. Rows and columns are dealt to it in runs of up to four neighbours: a thread
// owns every eighth run of rows and every fourth run of columns. Lanes 1 apart share their rows and lanes 2
// apart their columns, which lets shared memory serve half a warp's 128-bit loads at once.
template <typename Shape, typename LoaderA, typename LoaderB, bool SUBTRACTS = false>
class ScalarTile : public Shape {
    static constexpr int THREAD_ROWS = Shape::THREAD_ROWS, THREAD_COLS = Shape::THREAD_COLS;
    static constexpr int WARP_ROWS = 8 * THREAD_ROWS, WARP_COLS = 4 * THREAD_COLS;
    static constexpr int WARPS_DOWN = Shape::ROWS / WARP_ROWS;
    static constexpr int ROW_RUN = smaller(THREAD_ROWS, 4), COL_RUN = smaller(THREAD_COLS, 4);
    using Rows = Vector<f32, ROW_RUN>;
    using Cols = Vector<f32, COL_RUN>;
    // A 128-bit access fixes which register bank holds each of its elements. If an accumulator and its row of A
    // had the same place in their vectors, every multiply-add would have a bank conflict. So pairs of rows are
    // swapped.
    using Out = Epilogue<f32, Shape::ROWS, Shape::COLS, Shape::THREADS, true>;

public:
    static constexpr int SLICES = Shape::DEPTH;
    static constexpr unsigned SHARED_BYTES = larger(Shape::STAGES * stage_bytes<LoaderA, LoaderB>(), Out::BYTES);

    static GLASS_DEVICE void multiply(const Panel<f32>& panel) {
        ScalarTile tile;
        run_pipeline<Shape::STAGES, LoaderA, LoaderB>(tile, panel);
        Out::apply(panel, [&] { tile.put(); });
    }

    // The accumulators start from `c`, and go back to it. See update.cuh.
    template <typename C>
    static GLASS_DEVICE void update(const Panel<f32>& panel, const C& c) {
        ScalarTile tile;
        tile.for_each_run([&](int row, int col, f32* run) { c.template load<ROW_RUN>(row, col, run); });
        run_pipeline<Shape::STAGES, LoaderA, LoaderB>(tile, panel);
        tile.for_each_run([&](int row, int col, f32* run) { c.template store<ROW_RUN>(row, col, run); });
    }

    struct Factors {
        Rows a[THREAD_ROWS / ROW_RUN];
        Cols b[THREAD_COLS / COL_RUN];
    };

    static GLASS_DEVICE Factors padding() {
        Factors factors = {};
#pragma unroll
        for (int j = 0; j < THREAD_COLS; ++j) {
            factors.b[j / COL_RUN].at[j % COL_RUN] = SUBTRACTS ? 0 : ieee::negative_zero<f32>();
        }
        return factors;
    }

    GLASS_DEVICE Factors load(unsigned stage, int step) const {
        const f32* a = in_shared<f32>(stage + rows_at) + step * LoaderA::PITCH;
        const f32* b = in_shared<f32>(stage + cols_at) + step * LoaderB::PITCH;
        Factors factors;
#pragma unroll
        for (int i = 0; i < THREAD_ROWS / ROW_RUN; ++i) factors.a[i] = reinterpret_cast<const Rows*>(a)[8 * i];
#pragma unroll
        for (int j = 0; j < THREAD_COLS / COL_RUN; ++j) factors.b[j] = reinterpret_cast<const Cols*>(b)[4 * j];
        return factors;
    }

    // The rows are taken in serpentine order, so each multiply-add finds one factor in the operand reuse cache.
    GLASS_DEVICE void accumulate(const Factors& factors) {
#pragma unroll
        for (int j = 0; j < THREAD_COLS; ++j) {
#pragma unroll
            for (int taken = 0; taken < THREAD_ROWS; ++taken) {
                const int i = j % 2 ? THREAD_ROWS - 1 - taken : taken;
                accumulators[j][i] = ieee::fma(negated_if<SUBTRACTS>(factors.a[i / ROW_RUN].at[i % ROW_RUN]),
                                         factors.b[j / COL_RUN].at[j % COL_RUN], accumulators[j][i]);
            }
        }
    }

    GLASS_DEVICE void accumulate_partial(unsigned stage, int steps) {
#pragma unroll 1
        for (int step = 0; step != steps; ++step) accumulate(load(stage, step));
    }

private:
    const unsigned rows_at = first_row() * sizeof(f32);
    const unsigned cols_at = LoaderA::K_TILE_BYTES + first_col() * sizeof(f32);
    f32 accumulators[THREAD_COLS][THREAD_ROWS] = {};

    static GLASS_DEVICE int first_row() {
        const unsigned thread = thread_index();
        return thread / WARP % WARPS_DOWN * WARP_ROWS + thread / 2 % 8 * ROW_RUN;
    }

    static GLASS_DEVICE int first_col() {
        const unsigned thread = thread_index();
        return thread / WARP / WARPS_DOWN * WARP_COLS + (thread % 2 + thread / 16 % 2 * 2) * COL_RUN;
    }

    template <typename Visit>
    GLASS_DEVICE void for_each_run(Visit visit) {
        const int row = first_row(), col = first_col();
#pragma unroll
        for (int j = 0; j < THREAD_COLS; ++j) {
#pragma unroll
            for (int i = 0; i < THREAD_ROWS; i += ROW_RUN) {
                visit(row + 8 * i, col + j / COL_RUN * 4 * COL_RUN + j % COL_RUN, &accumulators[j][i]);
            }
        }
    }

    GLASS_DEVICE void put() const {
        f32* corner = Out::at(first_row(), first_col());
#pragma unroll
        for (int j = 0; j < THREAD_COLS; ++j) {
            const int col = j / COL_RUN * 4 * COL_RUN + j % COL_RUN;
#pragma unroll
            for (int i = 0; i < THREAD_ROWS; i += ROW_RUN) {
                Rows run;
#pragma unroll
                for (int e = 0; e < ROW_RUN; ++e) run.at[e ^ 1] = accumulators[j][i + e];
                *reinterpret_cast<Rows*>(corner + 8 * i + col * Out::PITCH) = run;
            }
        }
    }
};
