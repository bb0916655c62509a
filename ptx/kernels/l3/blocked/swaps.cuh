// LAPACK's laswp, and the results that take no arithmetic: a permuted identity, and a failed member's NaNs.
#pragma once

#include "../shared_memory.cuh"
#include "step.cuh"

// The struct is that of glass-l3/src/cuda/solve/arguments.rs.
struct Swaps {
    // The swaps are those of the rows from `Step::first` up to `end`.
    unsigned end;
    // This many columns from `Step::first` on are skipped and not counted: a panel has swapped its own rows.
    unsigned skipped;
    // Whether to undo the swaps, which is to make them in falling order.
    unsigned undoes;
    unsigned cols_per_warp;
};

// A warp moves this many columns at once.
enum : unsigned { SWAPPED_COLS = 4 };

GLASS_DEVICE unsigned after_swap(unsigned row, unsigned one, unsigned other) {
    return row == one ? other : row == other ? one : row;
}

GLASS_DEVICE bool has_failed(const Step& step, const Share& share) {
    return step.info.address != 0 && *share.of(step.info) != 0;
}

// A warp takes 32 swaps at a time. They move at most 64 rows, and each lane works out where two of them end
// up, so all the loads are independent. A member that failed, or has a pivot out of range, becomes NaN.
template <typename T>
GLASS_DEVICE void swap_rows(const Step& step, const Swaps& swaps) {
    const Share share = step.own_share();
    const unsigned lane = threadIdx.x % WARP;
    const u64 first_col = (u64(share.part) * blockDim.x + threadIdx.x) / WARP * swaps.cols_per_warp;
    if (first_col >= step.cols) return;
    const u64 end_col = smaller<u64>(first_col + swaps.cols_per_warp, step.cols);
    const auto out = share.of<T>(step.out);
    const unsigned* pivots = share.of(step.pivots);

    bool is_bad = has_failed(step, share);
#pragma unroll 4
    for (unsigned row = step.first + lane; row < swaps.end; row += WARP) is_bad |= pivots[row] >= step.rows;
    if (__any_sync(~0u, is_bad)) {
#pragma unroll 1
        for (u64 col = first_col; col < end_col; ++col) {
#pragma unroll 1
            for (unsigned row = lane; row < step.rows; row += WARP) *out.at(row, col) = not_a_number<T>();
        }
        return;
    }

#pragma unroll 1
    for (unsigned done = 0; step.first + done < swaps.end; done += WARP) {
        const unsigned count = smaller<unsigned>(swaps.end - step.first - done, WARP);
        const unsigned first = swaps.undoes ? swaps.end - 1 - done : step.first + done, next = swaps.undoes ? -1 : 1;
        const unsigned place = smaller(lane, count - 1), own = first + place * next, pivot = pivots[own];
        const unsigned from[] = {own, pivot};
        unsigned to[] = {own, pivot};
        // A row that several swaps name is moved by one lane only.
        bool is_repeated = (pivot - first) * next < count;
#pragma unroll 1
        for (unsigned i = 0; i < count; ++i) {
            const unsigned other = __shfl_sync(~0u, pivot, i);
            is_repeated |= (other == pivot) & (i < lane);
#pragma unroll
            for (unsigned& row : to) row = after_swap(row, first + i * next, other);
        }
        const bool moves[] = {lane < count && to[0] != own, !is_repeated && to[1] != pivot};
#pragma unroll 1
        for (u64 col = first_col; col < end_col; col += SWAPPED_COLS) {
            // Skipped columns are whole groups, or else the last of all.
            const auto columns = out.from(0, col < step.first ? col : col + swaps.skipped);
            const unsigned cols = smaller<u64>(end_col - col, SWAPPED_COLS);
            T values[2][SWAPPED_COLS];
#pragma unroll
            for (unsigned i = 0; i < 2; ++i) {
                if (!moves[i]) continue;
#pragma unroll
                for (unsigned j = 0; j < SWAPPED_COLS; ++j) values[i][j] = *columns.at(from[i], smaller(j, cols - 1));
            }
            __syncwarp();
#pragma unroll
            for (unsigned i = 0; i < 2; ++i) {
#pragma unroll
                for (unsigned j = 0; j < SWAPPED_COLS; ++j) {
                    if (moves[i] && (j == 0 || j < cols)) *columns.at(to[i], j) = values[i][j];
                }
            }
        }
        __syncwarp();
    }
}

// A block sets 32 columns to those of the identity with its rows swapped, or to NaN if the member failed.
template <typename T>
GLASS_DEVICE void swapped_identity(const Step& step) {
    __shared__ unsigned ones[WARP];
    const Share share = step.own_share();
    const unsigned first_col = share.part * WARP;
    if (threadIdx.x < WARP) {
        const unsigned* pivots = share.of(step.pivots);
        unsigned one = first_col + threadIdx.x;
#pragma unroll 8
        for (unsigned row = 0; row != step.rows; ++row) one = after_swap(one, row, pivots[row]);
        ones[threadIdx.x] = one;
    }
    const bool is_failure = has_failed(step, share);
    __syncthreads();
    const auto out = share.of<T>(step.out).from(0, first_col);
    for_each_element(out, step.rows, smaller<unsigned>(step.rows - first_col, WARP), [&](unsigned row, unsigned col) {
        *out.at(row, col) = is_failure ? not_a_number<T>() : row == ones[col] ? T(1) : T(0);
    });
}

// A block sets 32 columns of a failed member's lower triangle to NaN.
template <typename T>
GLASS_DEVICE void mark_failure(const Step& step) {
    const Share share = step.own_share();
    if (!has_failed(step, share)) return;
    const unsigned first = share.part * WARP, rows = step.rows - first;
    const auto out = share.of<T>(step.out).from(first, first);
    for_each_element(out, rows, smaller<unsigned>(rows, WARP), [&](unsigned row, unsigned col) {
        if (col <= row) *out.at(row, col) = not_a_number<T>();
    });
}
