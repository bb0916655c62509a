// A product of any size, a tile of C at a time, with k-tiles of A and B staged in shared memory.
#ifndef GLASS_STAGED_PRODUCT_CUH
#define GLASS_STAGED_PRODUCT_CUH

#ifndef GLASS_PRODUCT_CUH
#include "product.cuh"
#endif

namespace glass::detail {

// The depth of a k-tile: the terms staged between two barriers.
enum : unsigned { K_TILE = 16 };
static_assert(PANEL % unsigned(K_TILE) == 0, "no k-tile may straddle two panels");

// The most rows, and the most columns, of C that one thread holds in registers.
enum : unsigned { MAX_THREAD_TILE = 4 };

// A group of `down` x `across` threads, each of which holds ROWS x COLS elements of a tile.
template <unsigned ROWS, unsigned COLS>
struct Tiling {
    unsigned down, across;

    __host__ __device__ constexpr unsigned rows() const { return ROWS * down; }
    __host__ __device__ constexpr unsigned cols() const { return COLS * across; }

    // Odd strides avoid bank conflicts, whether a k-tile is written by rows or by columns.
    __host__ __device__ constexpr unsigned a_stride() const { return rows() | 1; }
    __host__ __device__ constexpr unsigned b_stride() const { return cols() | 1; }

    __host__ __device__ constexpr unsigned shared_elements() const {
        return K_TILE * (a_stride() + b_stride());
    }

    // Thread (x, y)'s share of a copy. Neighbours in x read neighbouring addresses.
    template <typename T, typename Index>
    GLASS_DEVICE void stage(Matrix<T, unsigned> to, Matrix<const T, Index> from, unsigned height,
                            unsigned width, unsigned x, unsigned y) const {
        const bool by_columns = from.row_stride == 1;
        const unsigned inner = by_columns ? height : width, outer = by_columns ? width : height;
        to = by_columns ? to : to.transposed();
        from = by_columns ? from : from.transposed();
#pragma unroll 1
        for (unsigned j = y; j < outer; j += across) {
#pragma unroll 2
            for (unsigned i = x; i < inner; i += down) *to.at(i, j) = *from.at(i, j);
        }
    }
};

// Computes the tile whose corner is C's first element. `product.m` and `product.n` fit the tile.
template <unsigned ROWS, unsigned COLS, typename T, typename Index>
GLASS_DEVICE void staged_tile(const Product<T, Index>& product, Tiling<ROWS, COLS> tiling,
                              unsigned lane, bool is_active, T* shared) {
    const unsigned m = product.m, n = product.n;
    const unsigned y = lane / tiling.down, x = lane - y * tiling.down;
    const Matrix<T, unsigned> a{shared, 1, tiling.a_stride()};
    const Matrix<T, unsigned> b{a.at(0, K_TILE), tiling.b_stride(), 1};

#pragma unroll 1
    for (Index start = 0; start < product.k; start += PANEL) {
        const unsigned terms = smaller<Index>(product.k - start, PANEL);
        T acc[ROWS][COLS] = {};
#pragma unroll 1
        for (unsigned first = 0; first < terms; first += K_TILE) {
            const unsigned depth = is_active ? smaller<unsigned>(terms - first, K_TILE) : 0;
            __syncthreads();
            tiling.stage(a, product.a.from(0, start + first), m, depth, x, y);
            tiling.stage(b, product.b.from(start + first, 0), depth, n, x, y);
            __syncthreads();
#pragma unroll 2
            for (unsigned term = 0; term < depth; ++term) {
                // A thread past an edge repeats the last row or column, and stores nothing.
#pragma unroll
                for (unsigned i = 0; i < ROWS * COLS; ++i) {
                    const T left = *a.at(smaller(x + i % ROWS * tiling.down, m - 1), term);
                    const T right = *b.at(term, smaller(y + i / ROWS * tiling.across, n - 1));
                    T& sum = acc[i % ROWS][i / ROWS];
                    sum = ieee::fma(left, right, sum);
                }
            }
        }
#pragma unroll
        for (unsigned i = 0; i < ROWS * COLS; ++i) {
            const unsigned row = x + i % ROWS * tiling.down, col = y + i / ROWS * tiling.across;
            if (is_active && row < m && col < n) {
                product.apply(row, col, start, acc[i % ROWS][i / ROWS]);
            }
        }
    }
}

// Computes tiles `first_tile`, `first_tile + tile_step` and so on, using `tiling.shared_elements()` of `shared`. It has
// barriers, so every thread of the block must call it with the same sizes. Only active threads compute: such a thread
// is number `lane` of a full group, and its product has terms.
template <unsigned ROWS, unsigned COLS, typename T, typename Index>
GLASS_DEVICE void staged_product(const Product<T, Index>& product, Tiling<ROWS, COLS> tiling,
                                 unsigned lane, bool is_active, T* shared, Index first_tile = 0,
                                 Index tile_step = 1) {
    const Index tiles_down = div_ceil<Index>(product.m, tiling.rows());
    const Index tiles = tiles_down * div_ceil<Index>(product.n, tiling.cols());
#pragma unroll 1
    for (Index number = first_tile; number < tiles; number += tile_step) {
        const Index row = number % tiles_down * tiling.rows();
        const Index col = number / tiles_down * tiling.cols();
        Product<T, Index> tile = product;
        tile.m = smaller<Index>(product.m - row, tiling.rows());
        tile.n = smaller<Index>(product.n - col, tiling.cols());
        tile.a = product.a.from(row, 0);
        tile.b = product.b.from(0, col);
        tile.c = product.c.from(row, col);
        staged_tile(tile, tiling, lane, is_active, shared);
    }
}

}  // namespace glass::detail

#endif
