// The epilogue: c = fma(alpha, accumulator, beta * c), for a column-major C. The accumulators pass through
// shared memory, so that a warp writes contiguous parts of a column at any alignment.
#pragma once

#include "../shared_memory.cuh"
#include "tile_order.cuh"

// With SWAP, shared memory holds each even row in the place of the next, and the reverse. See scalar_tile.cuh.
template <typename T, int ROWS, int COLS, int THREADS, int SWAP>
struct Epilogue {
    static constexpr int VECTOR = 16 / sizeof(T), PITCH = ROWS + VECTOR;
    static constexpr unsigned BYTES = PITCH * COLS * sizeof(T);

    static GLASS_DEVICE T* at(int row, int col) { return in_shared<T>(0) + (col * PITCH + row); }

    // `put` writes the thread's values with `at`.
    template <typename Put>
    static GLASS_DEVICE void apply(const Panel<T>& panel, Put put) {
        __syncthreads();
        put();
        __syncthreads();
        if (panel.a.count % VECTOR == 0 && is_vector_aligned(panel.c.data, panel.c.col_stride)) {
            apply_by<VECTOR>(panel);
        } else {
            apply_by<1>(panel);
        }
    }

    template <int UNIT>
    static GLASS_DEVICE void apply_by(const Panel<T>& panel) {
        using Unit = Vector<T, UNIT>;
        constexpr int LANES = ROWS / UNIT, PER_PASS = THREADS / LANES;
        constexpr int PASSES = COLS / PER_PASS, MOST = ROWS * COLS * sizeof(T) / THREADS > 256 ? 16 : 8;
        constexpr int AT_ONCE = PASSES % MOST == 0 ? MOST : smaller(PASSES, 12);
        static_assert(THREADS % LANES == 0 && COLS % (AT_ONCE * PER_PASS) == 0);
        const unsigned thread = thread_index();
        const int row = thread % LANES * UNIT, first_col = thread / LANES;
        if (row >= panel.a.count) return;
        const bool reads_c = !ieee::is_zero(panel.beta);
        const T beta = reads_c ? panel.beta : 1;
        const Offset step = PER_PASS * panel.c.col_stride;
        T* c = panel.c.data + (first_col * panel.c.col_stride + row);
#pragma unroll 1
        for (int col = first_col; col < panel.b.count; col += AT_ONCE * PER_PASS, c += AT_ONCE * step) {
            const int left = panel.b.count - col;
            Unit old[AT_ONCE];
#pragma unroll
            for (int i = 0; i < AT_ONCE * UNIT; ++i) old[i / UNIT].at[i % UNIT] = ieee::negative_zero<T>();
            if (reads_c) {
#pragma unroll
                for (int i = 0; i < AT_ONCE; ++i) {
                    if (i == 0 || i * PER_PASS < left) old[i] = *reinterpret_cast<const Unit*>(c + i * step);
                }
            }
#pragma unroll
            for (int i = 0; i < AT_ONCE; ++i) {
                const Unit value = *reinterpret_cast<const Unit*>(at(row ^ SWAP / UNIT, col + i * PER_PASS));
                Unit unit;
#pragma unroll
                for (int e = 0; e < UNIT; ++e) {
                    unit.at[e] = ieee::fma(panel.alpha, value.at[e ^ SWAP % UNIT], ieee::mul(beta, old[i].at[e]));
                }
                if (i == 0 || i * PER_PASS < left) *reinterpret_cast<Unit*>(c + i * step) = unit;
            }
        }
    }
};
