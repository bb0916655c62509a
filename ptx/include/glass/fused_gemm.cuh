// One small product, by a group.
#ifndef GLASS_FUSED_GEMM_CUH
#define GLASS_FUSED_GEMM_CUH

#ifndef GLASS_GROUPS_CUH
#include "groups.cuh"
#endif

namespace glass::detail {

// Each thread computes a 1 x WIDTH tile of C, so that one load of A serves several accumulators.
template <unsigned M, unsigned N, unsigned K, typename Group, typename T>
GLASS_DEVICE void row_tiled_product(Group group, const Product<T, unsigned>& product) {
    constexpr unsigned WIDTH = div_ceil(N, larger(div_ceil(N, 8u), larger(Group::SIZE / M, 1u)));
    const bool has_terms = K != 0 && !ieee::is_zero(product.alpha);
    distribute<M * div_ceil(N, WIDTH)>(group, 0, [&](unsigned tile) {
        const unsigned row = tile % M, first = tile / M * WIDTH;
        T acc[WIDTH] = {};
        if (has_terms) {
#pragma unroll(unrolling<Group>(K, 32))
            for (int term = 0; term < int(K); ++term) {
                const T left = *product.a.at(row, term);
#pragma unroll
                for (unsigned i = 0; i < WIDTH; ++i) {
                    const unsigned col = N % WIDTH == 0 ? first + i : smaller(first + i, N - 1);
                    acc[i] = ieee::fma(left, *product.b.at(term, col), acc[i]);
                }
            }
        }
#pragma unroll
        for (unsigned i = 0; i < WIDTH; ++i) {
            if (N % WIDTH != 0 && first + i >= N) continue;
            has_terms ? product.apply(row, first + i, 0, acc[i]) : product.scale(row, first + i);
        }
    });
}

}  // namespace glass::detail

namespace glass::fused {

// C = alpha A B + beta C, where A is M x K and B is K x N.
template <typename T, unsigned M, unsigned N, unsigned K, layout LA = layout::col_major,
          layout LB = layout::col_major, layout LC = layout::col_major, typename Group>
GLASS_DEVICE void gemm(Group group, T alpha, const T* A, const T* B, T beta, T* C) {
    static_assert(M > 0 && N > 0, "M and N must be positive");
    constexpr bool BY_COLUMNS = LC == layout::col_major;
    const auto product = detail::packed_product<M, N, K, LA, LB, LC>(alpha, A, B, beta, C);
    if constexpr (K > detail::PANEL) {
        detail::direct_product<T, unsigned>(product, group.rank(), Group::SIZE);
    } else {
        detail::row_tiled_product<BY_COLUMNS ? M : N, BY_COLUMNS ? N : M, K>(group, product);
    }
    group.sync();
}

// y = alpha A x + beta y, where A is M x N.
template <typename T, unsigned M, unsigned N, layout LA = layout::col_major, typename Group>
GLASS_DEVICE void gemv(Group group, T alpha, const T* A, const T* x, T beta, T* y) {
    gemm<T, M, 1, N, LA>(group, alpha, A, x, beta, y);
}

}  // namespace glass::fused

#endif
