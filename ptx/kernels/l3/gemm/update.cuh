// The blocked solvers' trailing update, C -= A B, on gemm's tiles. Unlike in a product, each accumulator
// starts from its element of C and takes all of k in one run, which is the order that the solvers promise.
// The operands may have any strides.
#pragma once

#include "tile_order.cuh"

// The part of C that a block updates: the elements of its tile that exist and, unless `triangle` is 0,
// are on or below the diagonal (1), or on or above it (-1).
template <typename T>
struct UpdatedTile {
    Matrix<T, Offset> c;
    int rows, cols, triangle;
    // The tile's first row less its first column, if there is a triangle.
    int below_diagonal;
    // Whether that is the whole tile, and its columns are aligned vectors.
    bool is_whole;

    GLASS_DEVICE bool has(int row, int col) const {
        return (row < rows) & (col < cols) & (triangle * (below_diagonal + row - col) >= 0);
    }

    // A run of LEN neighbours in a column.
    template <int LEN>
    GLASS_DEVICE void load(int row, int col, T* run) const {
        if (LEN > 1 && is_whole) {
            const auto vector = *reinterpret_cast<const Vector<T, LEN>*>(c.data + (col * c.col_stride + row));
#pragma unroll
            for (int i = 0; i < LEN; ++i) run[i] = vector.at[i];
        } else {
#pragma unroll
            for (int i = 0; i < LEN; ++i) run[i] = has(row + i, col) ? *c.at(row + i, col) : 0;
        }
    }

    template <int LEN>
    GLASS_DEVICE void store(int row, int col, const T* run) const {
        if (LEN > 1 && is_whole) {
            Vector<T, LEN> vector;
#pragma unroll
            for (int i = 0; i < LEN; ++i) vector.at[i] = run[i];
            *reinterpret_cast<Vector<T, LEN>*>(c.data + (col * c.col_stride + row)) = vector;
        } else {
#pragma unroll
            for (int i = 0; i < LEN; ++i) {
                if (has(row + i, col)) *c.at(row + i, col) = run[i];
            }
        }
    }
};

template <typename Tile, typename T = typename Tile::T>
GLASS_DEVICE void update_tile(const Batch& batch, const Tiles& tiles, const Divisor<31>& inner_count, int triangle) {
    const auto [output, row, col, rows, cols] = own_place<Tile::ROWS, Tile::COLS>(batch, tiles);
    const auto [outer, inner] = inner_count.split(output);
    const auto a = batch.a.at<const T>(batch.a.address_of<T>(outer, inner)).from(row, 0);
    const auto b = batch.b.at<const T>(batch.b.address_of<T>(outer, inner)).from(0, col);
    const auto c = batch.c.at<T>(batch.c.address_of<T>(outer, inner)).from(row, col);
    UpdatedTile<T> tile{c, rows, cols, triangle, int(row - col), false};
    const bool has_corners[] = {tile.has(rows - 1, 0), tile.has(0, cols - 1)};
    if (!has_corners[0] && !has_corners[1]) return;
    tile.is_whole = has_corners[0] && has_corners[1] && rows == Tile::ROWS && cols == Tile::COLS &&
                    c.row_stride == 1 && is_vector_aligned(c.data, c.col_stride);
    const Panel<T> panel{Lines<T>::at_any_strides(a, rows), Lines<T>::at_any_strides(b.transposed(), cols),
                         int(batch.k)};
    Tile::update(panel, tile);
}

// As TILE_KERNEL, from a tile that SUBTRACTS.
#define UPDATE_KERNEL(NAME, RESIDENT, ...)                                       \
    using NAME##_tile = __VA_ARGS__;                                             \
    EXPORT_TILE(NAME, NAME##_tile::ROWS, NAME##_tile::COLS)                      \
    EXPORT_SHARED(NAME, NAME##_tile::SHARED_BYTES)                               \
    extern "C" __global__ void __launch_bounds__(NAME##_tile::THREADS, RESIDENT) \
        NAME(Batch batch, Tiles tiles, Divisor<31> inner_count, int triangle) {  \
        update_tile<NAME##_tile>(batch, tiles, inner_count, triangle);           \
    }
