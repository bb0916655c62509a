// Batches of products for a 2D block, staged through shared memory: for sizes from about 16 up.
//
// A is M x K, B is K x N and C is M x N. Product `threadIdx.y` goes to the first TC threads along
// x; others do no work. The call has barriers inside, so every thread of the block must make it.
// Operands may be in global or shared memory; no C may overlap an A, a B or another C.
#ifndef GLASS_GEMM_BATCHED_CUH
#define GLASS_GEMM_BATCHED_CUH

#ifndef GLASS_STAGED_PRODUCT_CUH
#include "staged_product.cuh"
#endif

namespace glass::detail {

// The least power of two whose square is at least `threads`.
__host__ __device__ constexpr unsigned square_width(unsigned threads) {
    unsigned width = 1;
    while (width * width < threads) width *= 2;
    return width;
}

template <unsigned M, unsigned N, unsigned TC>
__host__ __device__ constexpr auto tiling_for() {
    static_assert(M > 0 && N > 0 && TC > 0, "M, N and TC must be positive");
    constexpr unsigned DOWN = smaller(square_width(TC), M), ACROSS = smaller(TC / DOWN, N);
    constexpr unsigned ROWS = smaller<unsigned>(div_ceil(M, DOWN), MAX_THREAD_TILE);
    constexpr unsigned COLS = smaller<unsigned>(div_ceil(N, ACROSS), MAX_THREAD_TILE);
    return Tiling<ROWS, COLS>{DOWN, ACROSS};
}

// Covers C in either layout, so the size query is right even without its layout arguments.
template <unsigned M, unsigned N, unsigned TC>
__host__ __device__ constexpr unsigned shared_elements_for() {
    return larger(tiling_for<M, N, TC>().shared_elements(),
                  tiling_for<N, M, TC>().shared_elements());
}

}  // namespace glass::detail

namespace glass::nvidia {

// C[i] = alpha A[i] B[i] + beta C[i], for each i below BATCH. `smem` is
// `gemm_batched_smem_size` bytes of shared memory, aligned for T, which hold no operand.
template <typename T, unsigned M, unsigned N, unsigned K, unsigned BATCH, unsigned TC,
          layout LA = layout::col_major, layout LB = layout::col_major,
          layout LC = layout::col_major, bool TRAILING_SYNC = true>
GLASS_DEVICE void gemm_batched(T alpha, const T* const* A, const T* const* B, T beta, T* const* C,
                               void* smem) {
    constexpr bool BY_COLUMNS = LC == layout::col_major;
    constexpr auto tiling = detail::tiling_for<BY_COLUMNS ? M : N, BY_COLUMNS ? N : M, TC>();
    const bool is_active = threadIdx.y < BATCH && threadIdx.x < tiling.down * tiling.across;
    const unsigned i = is_active ? threadIdx.y : 0;
    const auto product = detail::packed_product<M, N, K, LA, LB, LC>(alpha, A[i], B[i], beta, C[i]);
    T* shared = static_cast<T*>(smem) + i * detail::shared_elements_for<M, N, TC>();

    // A product with no terms must still reach the barriers: other products in the block may have another alpha.
    detail::staged_product(product, tiling, threadIdx.x, is_active && product.has_terms(), shared);
    if (is_active && !product.has_terms()) {
        detail::direct_product(product, threadIdx.x, tiling.down * tiling.across);
    }
    if constexpr (TRAILING_SYNC) __syncthreads();
}

// The fewest threads that the block may have: TC along x, times BATCH along y.
template <typename T, unsigned M, unsigned N, unsigned K, unsigned BATCH, unsigned TC,
          layout = layout::col_major, layout = layout::col_major, layout = layout::col_major>
__host__ __device__ constexpr unsigned gemm_batched_threads() {
    return TC * BATCH;
}

// The bytes of shared memory that a call needs.
template <typename T, unsigned M, unsigned N, unsigned K, unsigned BATCH, unsigned TC,
          layout = layout::col_major, layout = layout::col_major, layout = layout::col_major>
__host__ __device__ constexpr size_t gemm_batched_smem_size() {
    return sizeof(T) * BATCH * detail::shared_elements_for<M, N, TC>();
}

}  // namespace glass::nvidia

#endif
