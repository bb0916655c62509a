// What one thread does to one right-hand side. That is a row of `b`, which holds B's transpose.
#pragma once

#include "quads.cuh"

template <typename T>
struct Unknowns {
    Quads<T> b;
    unsigned rhs, n;

    // False if a pivot is out of range. To undo the swaps is to make them in falling order.
    template <bool UNDOES = false>
    GLASS_DEVICE bool swap(const unsigned* pivots) const {
#pragma unroll 1
        for (unsigned step = 0; step < n; ++step) {
            const unsigned row = UNDOES ? n - 1 - step : step;
            const unsigned other = pivots[row];
            if (other >= n) return false;
            const T upper = b.at(rhs, row), lower = b.at(rhs, other);
            b.at(rhs, row) = lower;
            b.at(rhs, other) = upper;
        }
        return true;
    }

    // Becomes what `swap` would make of the identity's column `one`.
    GLASS_DEVICE void swapped_identity(const unsigned* pivots, unsigned one) const {
#pragma unroll 1
        for (unsigned row = 0; row < n; ++row) {
            const unsigned other = pivots[row];
            one = one == row ? other : one == other ? row : one;
        }
        b.fill_row(rhs, n, 0);
        b.at(rhs, one) = 1;
    }

    GLASS_DEVICE void forward(const Quads<T>& a, bool is_unit) const {
#pragma unroll 1
        for (unsigned first = 0; first < n; first += QUAD) {
            Quad<T> x = b.load(rhs, first);
            Square<T> square;
#pragma unroll 1
            for (unsigned col = 0; col < first; col += QUAD) {
                a.load_square(first, col, square);
                eliminate(x, square, b.load(rhs, col));
            }
            a.load_square(first, first, square);
            solve_lower(x, square, is_unit ? 0 : n - first);
            b.store(rhs, first, x);
        }
    }

    // With the upper triangle of `a`, or with the transpose of its lower one.
    template <bool TRANSPOSED>
    GLASS_DEVICE void backward(const Quads<T>& a, bool is_unit) const {
        const unsigned end = div_ceil<unsigned>(n, QUAD) * QUAD;
#pragma unroll 1
        for (unsigned first = end - QUAD; first < end; first -= QUAD) {
            Quad<T> x = b.load(rhs, first);
            Square<T> square;
#pragma unroll 1
            for (unsigned col = end - QUAD; col > first; col -= QUAD) {
                a.template load_square<TRANSPOSED>(first, col, square);
                const Quad<T> known = b.load(rhs, col);
#pragma unroll
                for (int k = QUAD - 1; k >= 0; --k) {
                    if (k > 0 && k >= n - col) continue;
#pragma unroll
                    for (unsigned i = 0; i < QUAD; ++i) x[i] = less_product(x[i], square[i][k], known[k]);
                }
            }
            a.template load_square<TRANSPOSED>(first, first, square);
#pragma unroll
            for (int k = QUAD - 1; k >= 0; --k) {
                if (k > 0 && k >= n - first) continue;
                if (!is_unit) x[k] = ieee::div(x[k], square[k][k]);
#pragma unroll
                for (int i = 0; i < k; ++i) x[i] = less_product(x[i], square[i][k], x[k]);
            }
            b.store(rhs, first, x);
        }
    }
};
