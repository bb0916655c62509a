// Forward substitution with a diagonal block of a large triangle. The host turns back substitution
// into this by reversing the strides.
#pragma once

#include "../solve/division.cuh"
#include "staged.cuh"
#include "step.cuh"

// A warp solves with a lower triangle of `rows` rows. A lane has one row of each right-hand side.
template <typename T, int COLS>
GLASS_DEVICE Vector<T, COLS> solve_diagonal_block(const Staged<T>& triangle, unsigned rows, bool is_unit,
                                                const Vector<T, COLS>& b) {
    const unsigned lane = threadIdx.x % WARP;
    // Each unknown before its own division.
    const auto numerators = [&](auto divide) {
        Vector<T, COLS> x = b;
        T factor = triangle.at(lane, 0);
#pragma unroll 1
        for (unsigned k = 0; k + 1 < rows; ++k) {
            const T next_factor = triangle.at(lane, k + 1);
#pragma unroll
            for (T& own : x.at) {
                const T known = __shfl_sync(~0u, divide(own), k);
                own = lane > k ? less_product(own, factor, known) : own;
            }
            factor = next_factor;
        }
        return x;
    };
    if (is_unit) return numerators([](T x) { return x; });

    // The reciprocals are taken side by side, outside the sequence of dependent steps, and so is the check.
    const auto reciprocal = Reciprocal<T>::of(triangle.at(lane, lane));
    auto x = numerators([&](T x) { return reciprocal.quotient(x); });
    bool is_exact = true;
#pragma unroll
    for (T& own : x.at) is_exact &= reciprocal.is_exact_for(own), own = reciprocal.quotient(own);
    if (__all_sync(~0u, is_exact | (lane >= rows))) return x;

    const auto divide = [&](T x) { return ieee::div(x, reciprocal.pivot); };
    x = numerators(divide);
#pragma unroll
    for (T& own : x.at) own = divide(own);
    return x;
}

// For few right-hand sides. A thread has one row of COLS of them, so a warp has 32 rows. The warps solve
// with their diagonal blocks one after another, and the later ones subtract each group of solved unknowns.
template <typename T, unsigned COLS>
GLASS_DEVICE void substitute_by_rows(const Step& step, bool is_unit) {
    using Solved = Vector<T, COLS>;
    const Share share = step.own_share();
    const unsigned lane = threadIdx.x % WARP, warp = threadIdx.x / WARP, first_row = warp * WARP;
    const unsigned rows = smaller<unsigned>(step.rows - first_row, WARP);
    const u64 first_col = u64(share.part) * COLS;
    const unsigned cols = smaller<u64>(step.cols - first_col, COLS);
    const auto triangle = share.of<T>(step.triangle).from(first_row, 0);
    const auto b = share.of<T>(step.out).from(threadIdx.x, first_col);
    Solved* solved = in_shared<Solved>(0);
    const Staged<T> staged{unsigned(blockDim.x * sizeof(Solved) + warp * Staged<T>::BYTES)};
    const auto fetch = [&](unsigned col) {
        staged.template move<ToShared, true>(triangle.from(0, col), rows, col == first_row ? rows : WARP);
    };

    fetch(0);
    Solved x;
#pragma unroll
    for (unsigned j = 0; j < COLS; ++j) x.at[j] = lane < rows ? *b.at(0, smaller(j, cols - 1)) : 0;
#pragma unroll 1
    for (unsigned col = 0;; col += WARP) {
        await_warps_copies();
        // Holding the factors in registers frees the buffer, so the next block arrives during the wait.
        T factors[WARP];
        if (col != first_row) {
#pragma unroll
            for (unsigned k = 0; k < WARP; ++k) factors[k] = staged.at(lane, k);
            __syncwarp();
            fetch(col + WARP);
        } else {
            const Solved own = solve_diagonal_block(staged, rows, is_unit, x);
            solved[threadIdx.x] = own;
#pragma unroll
            for (unsigned j = 0; j < COLS; ++j) {
                if (lane < rows && j < cols) *b.at(0, j) = own.at[j];
            }
        }
        __syncthreads();
        if (col == first_row) return;
#pragma unroll
        for (unsigned k = 0; k < WARP; ++k) {
            const Solved known = solved[col + k];
#pragma unroll
            for (unsigned j = 0; j < COLS; ++j) x.at[j] = less_product(x.at[j], factors[k], known.at[j]);
        }
    }
}

// Its columns are aligned, so that one load reads several of their elements.
template <typename T>
using StagedTriangle = Staged<T, WARP + 16 / sizeof(T)>;

// A thread that holds 32 unknowns in registers finishes this many in each pass of a loop.
enum : unsigned { GROUP = 8 };

// The first GROUP of `x` are the finished unknowns from `first` on. This subtracts their terms from the
// later ones, and moves those down by GROUP registers, so that the loop's next pass can use the same code.
template <typename T>
GLASS_DEVICE void retire_group(T (&x)[WARP], const StagedTriangle<T>& triangle, unsigned first, unsigned rows) {
    T known[GROUP];
#pragma unroll
    for (unsigned k = 0; k < GROUP; ++k) known[k] = x[k];
#pragma unroll
    for (unsigned below = GROUP; below < WARP; below += GROUP) {
        if (first + below >= rows) break;
#pragma unroll
        for (unsigned k = 0; k < GROUP; ++k) {
#pragma unroll
            for (unsigned i = below; i < below + GROUP; i += 16 / sizeof(T)) {
                const auto factors = *reinterpret_cast<const Vector<T>*>(&triangle.at(first + i, first + k));
#pragma unroll
                for (unsigned e = 0; e < 16 / sizeof(T); ++e) x[i + e] = less_product(x[i + e], factors.at[e], known[k]);
            }
        }
#pragma unroll
        for (unsigned i = below; i < below + GROUP; ++i) x[i - GROUP] = x[i];
    }
}

// A warp solves for the columns of `b`, a lane for each.
template <typename T>
GLASS_DEVICE void solve_columns(const StagedTriangle<T>& triangle, unsigned rows, bool is_unit, const Staged<T>& b) {
    const unsigned lane = threadIdx.x % WARP;
    const T own_reciprocal = rounded_reciprocal(triangle.at(lane, lane));
    T x[WARP];
#pragma unroll
    for (unsigned i = 0; i < WARP; ++i) x[i] = b.at(i, lane);
#pragma unroll 1
    for (unsigned first = 0; first < rows; first += GROUP) {
        // The group is solved with reciprocals and no branch. If that may be inexact, it is solved again.
        bool is_exact = true;
#pragma unroll
        for (unsigned k = 0; k < GROUP; ++k) b.at(first + k, lane) = x[k];
#pragma unroll
        for (unsigned k = 0; k < GROUP; ++k) {
            const unsigned row = first + k;
            const Reciprocal<T> reciprocal{triangle.at(row, row), __shfl_sync(~0u, own_reciprocal, row)};
            is_exact &= reciprocal.is_exact_for(x[k]) | (row >= rows);
            x[k] = is_unit ? x[k] : reciprocal.quotient(x[k]);
#pragma unroll
            for (unsigned i = k + 1; i < GROUP; ++i) x[i] = less_product(x[i], triangle.at(first + i, row), x[k]);
        }
        if (is_exact | is_unit) {
#pragma unroll
            for (unsigned k = 0; k < GROUP; ++k) b.at(first + k, lane) = x[k];
        } else {
#pragma unroll 1
            for (unsigned row = first; row != smaller(first + GROUP, rows); ++row) {
                T rest = b.at(row, lane);
#pragma unroll 1
                for (unsigned k = first; k != row; ++k) rest = less_product(rest, triangle.at(row, k), b.at(k, lane));
                b.at(row, lane) = ieee::div(rest, triangle.at(row, row));
            }
#pragma unroll
            for (unsigned k = 0; k < GROUP; ++k) x[k] = b.at(first + k, lane);
        }
        retire_group(x, triangle, first, rows);
    }
    __syncwarp();
}

// For many right-hand sides, and up to 32 rows. A thread holds one right-hand side in its registers.
template <typename T>
GLASS_DEVICE void substitute_by_columns(const Step& step, bool is_unit) {
    const Share share = step.own_share();
    const unsigned warp = threadIdx.x / WARP, rows = step.rows;
    const u64 first_col = u64(share.part) * blockDim.x + warp * WARP;
    if (first_col >= step.cols) return;
    const unsigned cols = smaller<u64>(step.cols - first_col, WARP);
    const auto b = share.of<T>(step.out).from(0, first_col);
    const StagedTriangle<T> triangle{0};
    const Staged<T> staged{StagedTriangle<T>::BYTES + warp * Staged<T>::BYTES};

    if (warp == 0) triangle.template move<ToShared, true>(share.of<T>(step.triangle), rows, rows);
    staged.template move<ToShared, true>(b, rows, cols);
    await_copies();
    solve_columns(triangle, rows, is_unit, staged);
    staged.template move<ToGlobal, false>(b, rows, cols);
}
