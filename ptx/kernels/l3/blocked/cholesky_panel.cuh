// A block factors a panel of Cholesky, which is up to 32 columns of one matrix from the diagonal down.
#pragma once

#include "substitution.cuh"

// A warp factors a diagonal block of `n` rows, a lane for each. It returns the status.
template <typename T>
GLASS_DEVICE unsigned factor_diagonal_block(const StagedTriangle<T>& a, unsigned n) {
    const unsigned lane = threadIdx.x % WARP;
    unsigned status = 0;
    T x[WARP];
#pragma unroll
    for (unsigned j = 0; j < WARP; ++j) x[j] = a.at(lane, j);
#pragma unroll 1
    for (unsigned first = 0; first < n; first += GROUP) {
#pragma unroll
        for (unsigned k = 0; k < GROUP; ++k) {
            const unsigned col = first + k;
            // Whatever is outside the triangle is replaced, since an odd value would take the slow paths.
            const T pivot = __shfl_sync(~0u, col < n ? x[k] : T(1), col), root = ieee::sqrt(pivot);
            status = status == 0 && !is_positive(pivot) ? col + 1 : status;
            const T quotient = ieee::div((lane > col) & (lane < n) ? x[k] : T(1), root);
            a.at(lane, col) = x[k] = lane == col ? root : quotient;
            __syncwarp();
#pragma unroll
            for (unsigned j = k + 1; j < GROUP; ++j) x[j] = less_product(x[j], a.at(first + j, col), x[k]);
        }
        retire_group(x, a, first, n);
    }
    return status;
}

// The first warp factors the diagonal block. Each other warp then solves for 32 of the rows below it.
template <typename T>
GLASS_DEVICE void cholesky_panel(const Step& step) {
    const unsigned warp = threadIdx.x / WARP, cols = step.cols;
    const auto own = step.own_share().of<T>(step.out).from(warp * WARP, 0);
    const unsigned rows = smaller<unsigned>(step.rows - warp * WARP, WARP);
    const StagedTriangle<T> triangle{0};
    const Staged<T> staged{StagedTriangle<T>::BYTES + (warp - 1) * Staged<T>::BYTES};
    if (warp == 0) {
        triangle.template move<ToShared, true>(own, cols, cols);
        await_warps_copies();
        merge_status(step, factor_diagonal_block(triangle, cols));
    } else {
        staged.template move<ToShared, true>(own.transposed(), cols, rows);
    }
    await_copies();
    if (warp == 0) {
        const unsigned lane = threadIdx.x;
        const bool by_rows = is_row_major(own);
#pragma unroll 4
        for (unsigned line = 0; line != WARP; ++line) {
            const unsigned row = by_rows ? line : lane, col = by_rows ? lane : line;
            if ((row < cols) & (col <= row)) *own.at(row, col) = triangle.at(row, col);
        }
    } else {
        solve_columns(triangle, cols, false, staged);
        staged.template move<ToGlobal, false>(own.transposed(), cols, rows);
    }
}
