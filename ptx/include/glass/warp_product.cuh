// A small product within one warp, which loads whole columns and shares them by shuffles.
#ifndef GLASS_WARP_PRODUCT_CUH
#define GLASS_WARP_PRODUCT_CUH

#ifndef GLASS_PRODUCT_CUH
#include "product.cuh"
#endif

namespace glass::detail {

// The most terms for which a thread keeps its row of A in registers.
enum : unsigned { MAX_WARP_TERMS = 16 };

// The group is `columns` runs of max(m, k) threads, which start at `first_lane` of one warp; this
// thread is number `lane` in it. Thread i of a run holds row i of A. For each column that the run
// takes it loads element i of B's column, and computes element i of C's.
//
// Every thread of the group calls this. The product has terms, and at most MAX_K of them.
template <unsigned MAX_K, typename T, typename Index>
GLASS_DEVICE void warp_product(const Product<T, Index>& product, unsigned columns,
                               unsigned first_lane, unsigned lane) {
    const unsigned m = product.m, n = product.n, k = product.k;
    const unsigned run_length = larger(m, k);
    const unsigned run = lane / run_length, row = lane - run * run_length;
    const unsigned group_mask = ~0u >> (WARP - columns * run_length) << first_lane;
    const unsigned run_lane = first_lane + lane - row;

    // A thread past an edge repeats the last row or column, which spares a branch at each load.
    T a_row[MAX_K];
    const unsigned a_index = smaller(row, m - 1);
    if constexpr (MAX_K > 4) {
        const T* a = product.a.at(a_index, 0);
#pragma unroll
        for (unsigned term = 0; term < MAX_K; ++term, a += product.a.col_stride) {
            if (term < k) a_row[term] = *a;
        }
    } else {
        // A column this short is part of a sector, so each run loads a different one for all.
        T loaded[MAX_K], latest = 0;
#pragma unroll
        for (unsigned term = 0, owner = 0; term < MAX_K; ++term, ++owner) {
            if (owner == columns) owner = 0;
            if (owner == 0) loaded[term] = *product.a.at(a_index, smaller(term + run, k - 1));
        }
#pragma unroll
        for (unsigned term = 0, owner = 0; term < MAX_K; ++term, ++owner) {
            if (owner == columns) owner = 0;
            if (owner == 0) latest = loaded[term];
            a_row[term] = __shfl_sync(group_mask, latest, first_lane + owner * run_length + row);
        }
    }

#pragma unroll 1
    for (unsigned first_col = 0; first_col < n; first_col += columns) {
        const unsigned col = first_col + run;
        const T b = *product.b.at(smaller(row, k - 1), smaller(col, n - 1));
        T chain = 0;
#pragma unroll
        for (unsigned term = 0; term < MAX_K; ++term) {
            if (term >= k) break;
            chain = ieee::fma(a_row[term], __shfl_sync(group_mask, b, run_lane + term), chain);
        }
        if (row < m && col < n) product.apply(row, col, 0, chain);
    }
}

}  // namespace glass::detail

#endif
