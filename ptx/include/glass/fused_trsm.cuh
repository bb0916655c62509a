// Triangular solves, in which each thread of a group takes whole right-hand sides.
#ifndef GLASS_FUSED_TRSM_CUH
#define GLASS_FUSED_TRSM_CUH

#ifndef GLASS_ELIMINATION_CUH
#include "elimination.cuh"
#endif
#ifndef GLASS_GROUPS_CUH
#include "groups.cuh"
#endif

namespace glass::fused {

enum class triangle { lower, upper, unit_lower, unit_upper };

}  // namespace glass::fused

namespace glass::detail {

template <fused::triangle PART, typename Group, typename T, unsigned N>
GLASS_DEVICE void substitute(Matrix<const T, unsigned> a, T (&x)[N]) {
    constexpr bool IS_FORWARD = PART == fused::triangle::lower || PART == fused::triangle::unit_lower;
    constexpr bool DIVIDES = PART == fused::triangle::lower || PART == fused::triangle::upper;
#pragma unroll(unrolling<Group>(N, 32))
    for (unsigned step = 0; step < N; ++step) {
        const unsigned k = IS_FORWARD ? step : N - 1 - step;
        if constexpr (DIVIDES) x[k] = ieee::div(x[k], *a.at(k, k));
#pragma unroll(unrolling<Group>(N, 32))
        for (unsigned i = 0; i < N; ++i) {
            if (IS_FORWARD ? i > k : i < k) x[i] = less_product(x[i], *a.at(i, k), x[k]);
        }
    }
}

// Calls `solve(x)` on a copy of each column of B, and stores that.
template <unsigned N, unsigned NRHS, layout LB, typename Group, typename T, typename Solve>
GLASS_DEVICE void solve_each_rhs(Group group, T* B, Solve solve) {
    static_assert(N > 0 && NRHS > 0, "N and NRHS must be positive");
    const auto b = packed<LB, N, NRHS>(B);
    distribute<NRHS>(group, 0, [&](unsigned rhs) {
        T x[N];
#pragma unroll(unrolling<Group>(N, 32))
        for (unsigned i = 0; i < N; ++i) x[i] = *b.at(i, rhs);
        solve(x);
#pragma unroll(unrolling<Group>(N, 32))
        for (unsigned i = 0; i < N; ++i) *b.at(i, rhs) = x[i];
    });
    group.sync();
}

}  // namespace glass::detail

namespace glass::fused {

// B = inverse(that part of A) B, where A is N x N and B is N x NRHS.
template <typename T, unsigned N, unsigned NRHS, triangle PART, layout LA = layout::col_major,
          layout LB = layout::col_major, typename Group>
GLASS_DEVICE void trsm(Group group, const T* A, T* B) {
    detail::solve_each_rhs<N, NRHS, LB>(group, B, [=](T(&x)[N]) {
        detail::substitute<PART, Group>(detail::packed<LA, N, N>(A), x);
    });
}

}  // namespace glass::fused

#endif
