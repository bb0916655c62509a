// Which tile of which output a block computes, and the panels that it takes one after another.
#pragma once

#include "../batch.cuh"

// Tiles are visited in bands of this many rows, so that blocks which run together share operands in L2.
enum : unsigned { BAND = 8 };

// Grid x numbers the tiles of every output.
struct Tiles {
    Divisor<31> per_output, per_band, last_band_height;
    unsigned last_band;
    // The first step of k that this launch takes.
    Offset first_step;
    // Split-k, if not 0: block y takes one panel alone, and writes its values here and not to C, as a packed
    // matrix for each y and each output.
    u64 values;
};

// A's rows or B's columns, here called lines. A step is one place along k.
template <typename T>
struct Lines {
    const T* first;
    Offset line_stride, k_stride;
    // How many of the tile's exist.
    int count;
    // Which stride is the shorter, and its value. A product's operands always have a unit stride, and
    // these defaults tell the compiler so.
    bool is_k_inner = k_stride == 1;
    Offset inner_stride = 1;

    static GLASS_DEVICE Lines at_any_strides(const Matrix<const T, Offset>& rows, int count) {
        const bool is_k_inner = is_row_major(rows);
        const Offset inner_stride = is_k_inner ? rows.col_stride : rows.row_stride;
        return {rows.data, rows.row_stride, rows.col_stride, count, is_k_inner, inner_stride};
    }

    GLASS_DEVICE bool k_contiguous() const { return is_k_inner; }
    GLASS_DEVICE Offset ld() const { return k_contiguous() ? line_stride : k_stride; }
};

// One tile's work on one panel of k: c = fma(alpha, p, beta * c), where p sums `steps` terms in order.
template <typename T>
struct Panel {
    Lines<T> a, b;
    int steps;
    T alpha, beta;
    Matrix<T, Offset> c;
};

// threadIdx.x, read afresh. Otherwise the compilers work out all that follows from it before the first
// panel, and the main loop loses the registers that hold it.
GLASS_DEVICE unsigned thread_index() {
    unsigned index;
    asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
    return index;
}

// Whether every line of a matrix starts on a vector's boundary.
template <typename T>
GLASS_DEVICE bool is_vector_aligned(const T* first, Offset ld) {
    return (reinterpret_cast<u64>(first) | ld * sizeof(T)) % sizeof(Vector<T>) == 0;
}

// The tile that a block computes.
struct Place {
    unsigned output;
    Offset row, col;
    int rows, cols;
};

// Like `thread_index`, this is worked out afresh each time, so that it takes no registers in between.
template <int ROWS, int COLS>
GLASS_DEVICE Place own_place(const Batch& batch, const Tiles& tiles) {
    unsigned block;
    asm volatile("mov.u32 %0, %%ctaid.x;" : "=r"(block));
    const auto [output, tile] = tiles.per_output.split(block);
    const auto [band, within] = tiles.per_band.split(tile);
    const auto [across, down] = band == tiles.last_band ? tiles.last_band_height.split(within)
                                                        : Split{within / BAND, within % BAND};
    const Offset row = Offset(band * BAND + down) * ROWS, col = Offset(across) * COLS;
    return {output, row, col, int(smaller<Offset>(batch.m - row, ROWS)),
            int(smaller<Offset>(batch.n - col, COLS))};
}

// Calls `Tile::multiply` for each of this block's panels, in order.
template <typename Tile, typename T>
GLASS_DEVICE void multiply_panels(const Batch& batch, const Tiles& tiles, T alpha, T beta) {
    const auto place = [&] { return own_place<Tile::ROWS, Tile::COLS>(batch, tiles); };
    unsigned term = batch.groups ? batch.group(place().output).start : 0;
    Offset step = tiles.first_step + blockIdx.y * PANEL;
#pragma unroll 1
    for (;; beta = 1) {
        const auto [output, row, col, rows, cols] = place();
        const Addresses first = batch.addresses<T>(output, term);
        const auto a = batch.a.at<const T>(first.a), b = batch.b.at<const T>(first.b);
        auto c = batch.c.at<T>(first.c);
        if (tiles.values) {
            const Offset matrix = blockIdx.y * batch.count + output;
            c = {global<T>(tiles.values) + matrix * batch.m * batch.n, 1, batch.m};
        }
        const Lines<T> a_rows{a.at(row, step), a.row_stride, a.col_stride, rows};
        const Lines<T> b_cols{b.at(step, col), b.col_stride, b.row_stride, cols};
        const int steps = smaller<Offset>(batch.k - step, PANEL);
        Tile::multiply(Panel<T>{a_rows, b_cols, steps, alpha, beta, c.from(row, col)});
        step += PANEL;
        if (tiles.values) return;
        if (step < batch.k) continue;
        if (!batch.groups || ++term == batch.group(place().output + 1).start) return;
        step = 0;
    }
}

// Defines a kernel from a type with ROWS, COLS, THREADS, SHARED_BYTES and `multiply(panel)`.
// RESIDENT is the number of blocks that must fit on an SM, which bounds a thread's registers.
#define TILE_KERNEL(NAME, RESIDENT, ...)                                                        \
    using NAME##_tile = __VA_ARGS__;                                                            \
    EXPORT_TILE(NAME, NAME##_tile::ROWS, NAME##_tile::COLS)                                     \
    EXPORT_SHARED(NAME, NAME##_tile::SHARED_BYTES)                                              \
    extern "C" __global__ void __launch_bounds__(NAME##_tile::THREADS, RESIDENT)                \
        NAME(Batch batch, Tiles tiles, NAME##_tile::T alpha, NAME##_tile::T beta) {             \
        multiply_panels<NAME##_tile>(batch, tiles, alpha, beta);                                \
    }
