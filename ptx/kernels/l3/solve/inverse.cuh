// The inverse of a matrix of up to ROWS rows, with its columns in the registers of the team that
// factored it. They then take the place of the factors, so twice as many matrices fit as otherwise.
#pragma once

#include "division.cuh"
#include "lu.cuh"
#include "team.cuh"
#include "tile.cuh"

// A lane solves for the columns of the identity at `rank`, `rank + TEAM` and so on, with no swaps.
template <typename T, unsigned ROWS, unsigned TEAM>
struct Columns {
    static constexpr unsigned WIDTH = ROWS / TEAM, QUADS = div_ceil<unsigned>(ROWS, QUAD);

    unsigned rank, n;
    T x[QUADS * QUAD][WIDTH] = {};

    // A member that has an inverse has a finite L, so the zeros above a column's 1 stay +0 and give no terms.
    GLASS_DEVICE void forward(const Quads<T>& lu) {
#pragma unroll
        for (unsigned row = 0; row < ROWS; ++row) {
            x[row][row / TEAM] = rank == row % TEAM;
#pragma unroll
            for (unsigned col = 0; col < row; col += QUAD) {
                const Quad<T> l = lu.load(row, col);
#pragma unroll
                for (unsigned k = col; k < smaller(col + QUAD, row); ++k) {
#pragma unroll
                    for (unsigned w = 0; w <= k / TEAM; ++w) x[row][w] = less_product(x[row][w], l[k - col], x[k][w]);
                }
            }
        }
    }

    // The rows from n on are padding, of which there are fewer than four.
    GLASS_DEVICE void backward(const Quads<T>& lu) {
#pragma unroll
        for (int col = (QUADS - 1) * QUAD; col >= 0; col -= QUAD) {
            const auto take_terms = [&](int row, const Quad<T>& u, int k) {
#pragma unroll
                for (unsigned w = 0; w < WIDTH; ++w) x[row][w] = less_product(x[row][w], u[k - col], x[k][w]);
            };
            const auto exists = [&](int k) { return k < int(ROWS) && (k <= int(QUADS - 1) * int(QUAD) || k < int(n)); };
            Square<T> square;
            lu.load_square(col, col, square);
#pragma unroll
            for (int k = col + QUAD - 1; k >= col; --k) {
                if (!exists(k)) continue;
                divide_all(x[k], square[k - col][k - col], [&](unsigned w) { return rank + w * TEAM < n; });
#pragma unroll
                for (int row = col; row < k; ++row) take_terms(row, square[row - col], k);
            }
#pragma unroll
            for (int first = col - QUAD; first >= 0; first -= QUAD) {
                lu.load_square(first, col, square);
#pragma unroll
                for (int k = col + QUAD - 1; k >= col; --k) {
                    if (!exists(k)) continue;
#pragma unroll
                    for (int i = 0; i < QUAD; ++i) take_terms(first + i, square[i], k);
                }
            }
        }
    }

    // `origins` gives the row of A that ended in each place, which is the inverse's column for that place.
    GLASS_DEVICE void store(const Quads<T>& transposed, const unsigned* origins) const {
#pragma unroll
        for (unsigned w = 0; w < WIDTH; ++w) {
            if (rank + w * TEAM >= n) continue;
            const unsigned column = origins[rank + w * TEAM];
#pragma unroll
            for (unsigned row = 0; row < ROWS; row += QUAD) {
                transposed.store(column, row, {x[row][w], x[row + 1][w], x[row + 2][w], x[row + 3][w]});
            }
        }
    }
};

template <typename T, unsigned ROWS, unsigned LOG_TEAM, typename Team>
GLASS_DEVICE void invert(const Systems& job) {
    const Tile tile(job, blockIdx.x);
    const unsigned n = job.n.value;
    tile.clear();
    job.a.move<T, true>(tile.transfer<T>(job.a, 0, n, false));
    await_copies();

    const Team team(LOG_TEAM, tile.members);
    if (team.leader() < tile.members) {
        const auto a = job.a.member<T>(team.member);
        unsigned* origins = tile.record(team.member);
#pragma unroll 1
        for (unsigned row = team.rank; row < n; row += team.size) origins[row] = row;
        const unsigned status = lu<(ROWS <= QUAD)>(team, a, n, n, [=](unsigned row, unsigned other) {
            const unsigned origin = origins[row];
            origins[row] = origins[other];
            origins[other] = origin;
        });
        tile.report(team, status);
        Columns<T, ROWS, 1 << LOG_TEAM> columns{team.rank, n};
        if (team.rank < team.size) {
            columns.forward(a);
            columns.backward(a);
        }
        team.sync();
        if (status == 0) {
            columns.store(a, origins);
        } else {
#pragma unroll 1
            for (unsigned row = team.rank; row < n; row += team.size) a.fill_row(row, n, not_a_number<T>());
        }
    }
    __syncthreads();
    job.b.move<T, false>(tile.transfer<T>(job.b, 0, n, false));
}
