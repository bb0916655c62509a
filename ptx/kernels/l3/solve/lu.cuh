// LU with row swaps by a team, four columns at a time.
#pragma once

#include "quads.cuh"

template <typename T, typename Team>
GLASS_DEVICE void swap_rows(const Team& team, const Quads<T>& a, unsigned cols, unsigned one, unsigned other) {
#pragma unroll 1
    for (unsigned plane = team.rank; plane * a.WIDE < cols; plane += team.size) {
        const Vector<T> upper = a.vector(one, plane), lower = a.vector(other, plane);
        a.vector(one, plane) = lower;
        a.vector(other, plane) = upper;
    }
}

// Factors the four columns from `first` on. The pass that eliminates one finds the next one's pivot.
template <typename T, template <typename> typename Storage, typename Team, typename Note>
GLASS_DEVICE void factor_quad(const Team& team, const Storage<T>& a, unsigned rows, unsigned cols, unsigned first,
                              Note note_swap, unsigned& status) {
    Pivot<T> best;
#pragma unroll 1
    for (unsigned row = first + team.rank; row < rows; row += team.size) best.offer(a.load(row, first)[0], row);
#pragma unroll
    for (unsigned k = 0; k < QUAD; ++k) {
        const unsigned col = first + k;
        if (k > 0 && col >= cols) return;
        const unsigned chosen = team.best_row(best);
        if (team.rank == 0) note_swap(col, chosen);
        if (chosen != col) swap_rows(team, a, cols, col, chosen);
        team.sync();
        const Quad<T> upper = a.load(col, first);
        if (status == 0 && is_zero_or_nan(upper[k])) status = col + 1;
        const T divisor = divisor_for(upper[k]);
        best = {};
#pragma unroll 1
        for (unsigned row = col + 1 + team.rank; row < rows; row += team.size) {
            Quad<T> x = a.load(row, first);
            x[k] = ieee::div(x[k], divisor);
#pragma unroll
            for (unsigned j = k + 1; j < QUAD; ++j) x[j] = less_product(x[j], x[k], upper[j]);
            a.store(row, first, x);
            if (k + 1 < QUAD) best.offer(x[(k + 1) % QUAD], row);
        }
    }
}

// Finishes the quad's four rows of U, and takes their terms from the rows below.
template <typename T, typename Team>
GLASS_DEVICE void update_rest(const Team& team, const Quads<T>& a, unsigned rows, unsigned cols, unsigned first) {
    const unsigned rest = first + QUAD;
    Square<T> lower, upper;
#pragma unroll 1
    for (unsigned col = rest + QUAD * team.rank; col < cols; col += QUAD * team.size) {
        a.load_square(first, first, lower);
        a.template load_square<true>(col, first, upper);
#pragma unroll
        for (Quad<T>& column : upper) solve_lower(column, lower, 0);
#pragma unroll
        for (unsigned i = 1; i < QUAD; ++i) {
            a.store(first + i, col, {upper[0][i], upper[1][i], upper[2][i], upper[3][i]});
        }
    }
    team.sync();
    // A thread keeps its rows from this quad's last pass to the next quad's pivot search.
#pragma unroll 1
    for (unsigned col = rest; col < cols; col += QUAD) {
        a.template load_square<true>(col, first, upper);
#pragma unroll 1
        for (unsigned row = rest + team.rank; row < rows; row += team.size) {
            Quad<T> x = a.load(row, col);
            eliminate(x, upper, a.load(row, first));
            a.store(row, col, x);
        }
    }
}

// Factors the first `cols` columns of `rows` rows. They are whole quads, unless the matrix is square.
// One thread of the team calls `note_swap(row, other)` for each pivot, in order.
template <bool IS_ONE_QUAD = false, typename T, typename Team, typename Note>
GLASS_DEVICE unsigned lu(const Team& team, const Quads<T>& a, unsigned rows, unsigned cols, Note note_swap) {
    unsigned status = 0;
#pragma unroll 1
    for (unsigned first = 0; first < cols; first += QUAD) {
        factor_quad(team, a, rows, cols, first, note_swap, status);
        if (IS_ONE_QUAD || first + QUAD >= cols) break;
        update_rest(team, a, rows, cols, first);
    }
    return status;
}
