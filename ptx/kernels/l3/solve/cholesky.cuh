// Cholesky's factorisation by a team, four columns at a time.
#pragma once

#include "quads.cuh"

// Factors the first `rows` rows of a 4 x 4 diagonal block, and notes the first pivot that fails.
template <typename T>
GLASS_DEVICE void factor_square(Square<T>& square, unsigned first, unsigned rows, unsigned& status) {
#pragma unroll
    for (unsigned i = 0; i < QUAD; ++i) {
        if (i > 0 && i >= rows) return;
#pragma unroll
        for (unsigned j = 0; j <= i; ++j) {
            T& x = square[i][j];
#pragma unroll
            for (unsigned k = 0; k < j; ++k) x = less_product(x, square[i][k], square[j][k]);
            if (j == i && status == 0 && !is_positive(x)) status = first + i + 1;
            x = j == i ? ieee::sqrt(x) : ieee::div(x, square[j][j]);
        }
    }
}

template <typename T, typename Team>
GLASS_DEVICE unsigned cholesky(const Team& team, const Quads<T>& a, unsigned n) {
    unsigned status = 0;
#pragma unroll 1
    for (unsigned first = 0; first < n; first += QUAD) {
        // Each thread factors the diagonal square for itself, which takes no longer than waiting for it.
        Square<T> square;
        a.load_square(first, first, square);
        if (team.rank < team.size) factor_square(square, first, n - first, status);
#pragma unroll 1
        for (unsigned row = first + QUAD + team.rank; row < n; row += team.size) {
            Quad<T> x = a.load(row, first);
            solve_lower(x, square, QUAD);
            a.store(row, first, x);
        }
        team.sync();
        if (team.rank == 0) {
#pragma unroll
            for (unsigned i = 0; i < QUAD; ++i) a.store(first + i, first, square[i]);
        }
#pragma unroll 1
        for (unsigned col = first + QUAD; col < n; col += QUAD) {
            a.load_square(col, first, square);
#pragma unroll 1
            for (unsigned row = col + team.rank; row < n; row += team.size) {
                Quad<T> x = a.load(row, col);
                eliminate(x, square, a.load(row, first));
                a.store(row, col, x);
            }
        }
        team.sync();
    }
    if (status != 0) {
#pragma unroll 1
        for (unsigned row = team.rank; row < n; row += team.size) a.fill_row(row, n, not_a_number<T>());
    }
    return status;
}
