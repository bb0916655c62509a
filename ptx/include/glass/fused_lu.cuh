// LU with row swaps, its solves and the inverse, by a group.
#ifndef GLASS_FUSED_LU_CUH
#define GLASS_FUSED_LU_CUH

#ifndef GLASS_FUSED_TRSM_CUH
#include "fused_trsm.cuh"
#endif

namespace glass::detail {

// Swaps `row` with `other` in this thread's columns. `other` is at least `lowest` and below N.
template <unsigned N, unsigned COLS, typename Group, typename T>
GLASS_DEVICE void swap_rows(Group group, Matrix<T, unsigned> a, unsigned row, unsigned other, unsigned lowest) {
    distribute<COLS>(group, 0, [=](unsigned col) {
        const T upper = *a.at(row, col);
        if constexpr (Group::SIZE == 1) {
            // Registers cannot be indexed at run time, so this selects among all the candidate rows.
            T lower = upper;
#pragma unroll
            for (unsigned i = 0; i < N; ++i) {
                if (i < lowest || i == row) continue;
                const T element = *a.at(i, col);
                lower = i == other ? element : lower;
                *a.at(i, col) = i == other ? upper : element;
            }
            *a.at(row, col) = lower;
        } else {
            *a.at(row, col) = *a.at(other, col);
            *a.at(other, col) = upper;
        }
    });
}

template <unsigned N, unsigned NRHS, layout LA, layout LB, typename Group, typename T>
GLASS_DEVICE void solve_by_lu(Group group, const T* LU, const unsigned* pivots, T* B, bool has_failed) {
#pragma unroll(unrolling<Group>(N))
    for (unsigned row = 0; row < N; ++row) {
        const unsigned other = pivots[row];
        has_failed |= other >= N;
        swap_rows<N, NRHS>(group, packed<LB, N, NRHS>(B), row, other < N ? other : row, 0);
    }
    solve_each_rhs<N, NRHS, LB>(group, B, [=](T(&x)[N]) {
        // Substitution carries this NaN into every unknown.
        if (has_failed) x[0] = not_a_number<T>();
        substitute<fused::triangle::unit_lower, Group>(packed<LA, N, N>(LU), x);
        substitute<fused::triangle::upper, Group>(packed<LA, N, N>(LU), x);
    });
}

}  // namespace glass::detail

namespace glass::fused {

// P A = L U, in place. Row i was swapped with row `pivots[i]`, in increasing order of i. Every thread gets the
// status: 0, or the 1-based position of the first pivot that is zero or NaN.
template <typename T, unsigned N, layout LA = layout::col_major, typename Group>
GLASS_DEVICE unsigned getrf(Group group, T* A, unsigned* pivots) {
    static_assert(N > 0, "N must be positive");
    const auto a = detail::packed<LA, N, N>(A);
    unsigned status = 0;
#pragma unroll(detail::unrolling<Group>(N))
    for (unsigned col = 0; col < N; ++col) {
        detail::Pivot<T> best;
#pragma unroll(detail::unrolling<Group>(N, 32))
        for (unsigned row = 0; row < N; ++row) {
            if (row >= col) best.offer(*a.at(row, col), row);
        }
        group.sync();
        if (group.rank() == 0) pivots[col] = best.row;
        detail::swap_rows<N, N>(group, a, col, best.row, col);
        group.sync();
        const T pivot = *a.at(col, col);
        if (status == 0 && detail::is_zero_or_nan(pivot)) status = col + 1;
        detail::distribute<N>(group, col + 1, [=](unsigned row) {
            const T l = *a.at(row, col) = ieee::div(*a.at(row, col), detail::divisor_for(pivot));
#pragma unroll(detail::unrolling<Group>(N, 32))
            for (unsigned j = 0; j < N; ++j) {
                if (j > col) *a.at(row, j) = detail::less_product(*a.at(row, j), l, *a.at(col, j));
            }
        });
        group.sync();
    }
    return status;
}

// B = inverse(A) B from A's factors, where B is N x NRHS. A pivot out of range makes B all NaN.
template <typename T, unsigned N, unsigned NRHS, layout LA = layout::col_major,
          layout LB = layout::col_major, typename Group>
GLASS_DEVICE void getrs(Group group, const T* LU, const unsigned* pivots, T* B) {
    detail::solve_by_lu<N, NRHS, LA, LB>(group, LU, pivots, B, false);
}

// The same for the transpose of A, from the factors and pivots of A itself.
template <typename T, unsigned N, unsigned NRHS, layout LA = layout::col_major,
          layout LB = layout::col_major, typename Group>
GLASS_DEVICE void getrs_transposed(Group group, const T* LU, const unsigned* pivots, T* B) {
    const auto transposed = detail::packed<LA, N, N>(LU).transposed();
    detail::solve_each_rhs<N, NRHS, LB>(group, B, [=](T(&x)[N]) {
        bool has_failed = false;
#pragma unroll(detail::unrolling<Group>(N))
        for (unsigned row = 0; row < N; ++row) has_failed |= pivots[row] >= N;
        // Substitution carries this NaN into every unknown.
        if (has_failed) x[0] = detail::not_a_number<T>();
        detail::substitute<triangle::lower, Group>(transposed, x);
        detail::substitute<triangle::unit_upper, Group>(transposed, x);
    });
#pragma unroll(detail::unrolling<Group>(N))
    for (unsigned step = 0; step < N; ++step) {
        const unsigned row = N - 1 - step, other = pivots[row];
        detail::swap_rows<N, NRHS>(group, detail::packed<LB, N, NRHS>(B), row, other < N ? other : row, 0);
    }
    group.sync();
}

// `getrf` and then `getrs`. If the status is not 0, B is all NaN.
template <typename T, unsigned N, unsigned NRHS, layout LA = layout::col_major,
          layout LB = layout::col_major, typename Group>
GLASS_DEVICE unsigned gesv(Group group, T* A, unsigned* pivots, T* B) {
    const unsigned status = getrf<T, N, LA>(group, A, pivots);
    detail::solve_by_lu<N, NRHS, LA, LB>(group, static_cast<const T*>(A), pivots, B, status != 0);
    return status;
}

// `gesv` on the identity: `out` becomes the inverse, and A its factors.
template <typename T, unsigned N, layout LA = layout::col_major, layout LOUT = layout::col_major,
          typename Group>
GLASS_DEVICE unsigned inv(Group group, T* A, unsigned* pivots, T* out) {
    detail::distribute<N * N>(group, 0, [=](unsigned i) { out[i] = i % (N + 1) == 0; });
    return gesv<T, N, N, LA, LOUT>(group, A, pivots, out);
}

}  // namespace glass::fused

#endif
