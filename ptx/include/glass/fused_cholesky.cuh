// Cholesky's factorisation and its solves, by a group. Only A's lower triangle is read or written.
#ifndef GLASS_FUSED_CHOLESKY_CUH
#define GLASS_FUSED_CHOLESKY_CUH

#ifndef GLASS_FUSED_TRSM_CUH
#include "fused_trsm.cuh"
#endif

namespace glass::fused {

// A = L L^T, in place. Every thread gets the status: 0, or the 1-based position of the first pivot
// that is not above zero, and then L is all NaN.
template <typename T, unsigned N, layout LA = layout::col_major, typename Group>
GLASS_DEVICE unsigned potrf(Group group, T* A) {
    static_assert(N > 0, "N must be positive");
    const auto a = detail::packed<LA, N, N>(A);
    unsigned status = 0;
#pragma unroll(detail::unrolling<Group>(N))
    for (unsigned col = 0; col < N; ++col) {
        const auto reduced = [=](unsigned row) {
            T x = *a.at(row, col);
#pragma unroll(detail::unrolling<Group>(N))
            for (unsigned k = 0; k < N; ++k) {
                if (k == col) break;
                x = detail::less_product(x, *a.at(row, k), *a.at(col, k));
            }
            return x;
        };
        // Each thread works out the pivot for itself, which saves a barrier.
        const T pivot = reduced(col), root = ieee::sqrt(pivot);
        if (status == 0 && !detail::is_positive(pivot)) status = col + 1;
        detail::distribute<N>(group, col + 1, [=](unsigned row) { *a.at(row, col) = ieee::div(reduced(row), root); });
        group.sync();
        if (group.rank() == col % Group::SIZE) *a.at(col, col) = root;
    }
    if (status != 0) {
        detail::distribute<N>(group, 0, [=](unsigned row) {
#pragma unroll(Group::SIZE == 1 ? N : 1)
            for (unsigned col = 0; col < N; ++col) {
                if (col <= row) *a.at(row, col) = detail::not_a_number<T>();
            }
        });
    }
    group.sync();
    return status;
}

// B = inverse(L L^T) B, where B is N x NRHS.
template <typename T, unsigned N, unsigned NRHS, layout LA = layout::col_major,
          layout LB = layout::col_major, typename Group>
GLASS_DEVICE void potrs(Group group, const T* L, T* B) {
    const auto l = detail::packed<LA, N, N>(L);
    detail::solve_each_rhs<N, NRHS, LB>(group, B, [=](T(&x)[N]) {
        detail::substitute<triangle::lower, Group>(l, x);
        detail::substitute<triangle::upper, Group>(l.transposed(), x);
    });
}

// `potrf` and then `potrs`. If the status is not 0, B is all NaN.
template <typename T, unsigned N, unsigned NRHS, layout LA = layout::col_major,
          layout LB = layout::col_major, typename Group>
GLASS_DEVICE unsigned posv(Group group, T* A, T* B) {
    const unsigned status = potrf<T, N, LA>(group, A);
    potrs<T, N, NRHS, LA, LB>(group, A, B);
    return status;
}

}  // namespace glass::fused

#endif
