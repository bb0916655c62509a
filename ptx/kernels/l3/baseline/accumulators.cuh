// A thread's register tile: an accumulator for each of its elements of C.
#pragma once

#include "loader.cuh"

template <typename Tile, bool SUBTRACTS>
class Accumulators {
    using T = typename Tile::T;
    using KTileA = KTile<T, Tile::ROWS, Tile::DEPTH>;
    using KTileB = KTile<T, Tile::COLS, Tile::DEPTH>;
    static constexpr int ROWS = Tile::THREAD_ROWS, COLS = Tile::THREAD_COLS, VECTOR = Tile::VECTOR;

    const SharedPointer<T> first_rows, first_cols;
    T accumulators[COLS][ROWS] = {};

    // c = fma(alpha, accumulator, beta * c) for column `j`, of which `rows` rows exist from `c` on.
    // When beta is 0, C is not read and -0 takes its place: fma(alpha, p, -0) is alpha * p.
    GLASS_DEVICE void apply_column(int j, T alpha, T beta, T* c, int rows, bool whole_vectors) const {
        using namespace ieee;
        const bool reads_c = !is_zero(beta);
        Vector<T> column[ROWS / VECTOR];
#pragma unroll
        for (int i = 0; i < ROWS; i += VECTOR) {
            const T* from = c + Tile::row_offset(i);
            const int len = reads_c ? rows - Tile::row_offset(i) : 0;
            column[i / VECTOR] =
                reads_c && whole_vectors ? load(from) : load_part(from, len, negative_zero<T>());
        }
        // Registers cannot be indexed, so the column is found by comparing.
        T values[ROWS];
#pragma unroll
        for (int candidate = 0; candidate < COLS; ++candidate) {
            if (candidate == 0 || candidate == j) {
#pragma unroll
                for (int i = 0; i < ROWS; ++i) values[i] = accumulators[candidate][i];
            }
        }
#pragma unroll
        for (int i = 0; i < ROWS; ++i) {
            T& element = column[i / VECTOR].at[i % VECTOR];
            element = ieee::fma(alpha, values[i], mul(reads_c ? beta : T(1), element));
        }
#pragma unroll
        for (int i = 0; i < ROWS; i += VECTOR) {
            if (whole_vectors) {
                store(c + Tile::row_offset(i), column[i / VECTOR]);
            } else {
                store_part(c + Tile::row_offset(i), rows - Tile::row_offset(i), column[i / VECTOR]);
            }
        }
    }

public:
    GLASS_DEVICE Accumulators(KTileA& a, KTileB& b)
        : first_rows(a.at + Tile::first_row()),
          first_cols(b.at + Tile::first_col()) {}

    // Adds the terms of the k-tiles that are `buffer` bytes after the first.
    GLASS_DEVICE void multiply(unsigned buffer) {
        const T* my_rows = first_rows.plus_bytes(buffer);
        const T* my_cols = first_cols.plus_bytes(buffer);
#pragma unroll 8
        for (int k = 0; k < Tile::DEPTH; ++k) {
            Vector<T> column[ROWS / VECTOR], row[COLS / VECTOR];
#pragma unroll
            for (int i = 0; i < ROWS; i += VECTOR) {
                column[i / VECTOR] = load(my_rows + k * KTileA::PITCH + Tile::row_offset(i));
            }
#pragma unroll
            for (int j = 0; j < COLS; j += VECTOR) {
                row[j / VECTOR] = load(my_cols + k * KTileB::PITCH + Tile::col_offset(j));
            }
#pragma unroll
            for (int j = 0; j < COLS; ++j) {
#pragma unroll
                for (int i = 0; i < ROWS; ++i) {
                    accumulators[j][i] = ieee::fma(negated_if<SUBTRACTS>(column[i / VECTOR].at[i % VECTOR]),
                                             row[j / VECTOR].at[j % VECTOR], accumulators[j][i]);
                }
            }
        }
    }

    template <typename Visit>
    GLASS_DEVICE void for_each_run(Visit visit) {
#pragma unroll
        for (int j = 0; j < COLS; ++j) {
#pragma unroll
            for (int i = 0; i < ROWS; i += VECTOR) {
                visit(Tile::first_row() + Tile::row_offset(i), Tile::first_col() + Tile::col_offset(j), &accumulators[j][i]);
            }
        }
    }

    // Applies the accumulators to the `rows` x `cols` elements that exist of the tile at `c`. The
    // columns share one copy of the code, which keeps the PTX small.
    GLASS_DEVICE void apply(T alpha, T beta, T* c, Offset ldc, int rows, int cols) const {
        const bool whole_vectors = rows == Tile::ROWS && is_vector_aligned(c, ldc);
        const unsigned thread = thread_index();
        const int row = Tile::first_row(thread);
#pragma unroll 1
        for (int j = 0; j < COLS; ++j) {
            const int col = Tile::first_col(thread) + Tile::col_offset(j);
            if (col >= cols) break;
            apply_column(j, alpha, beta, c + col * ldc + row, rows - row, whole_vectors);
        }
    }
};
