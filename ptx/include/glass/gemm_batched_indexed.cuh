// Products whose matrices are taken by index from three pools.
#ifndef GLASS_GEMM_BATCHED_INDEXED_CUH
#define GLASS_GEMM_BATCHED_INDEXED_CUH

#ifndef GLASS_PRODUCT_CUH
#include "product.cuh"
#endif

namespace glass {

// C[c_index[i]] = alpha A[a_index[i]] B[b_index[i]] + beta C[c_index[i]], for each i below `count`.
//
// A pool is packed column-major matrices, in global or shared memory: M x K in A, K x N in B and
// M x N in C. With TRANSPOSE_A, A's pool holds K x M matrices whose transposes are used;
// TRANSPOSE_B likewise. The block, of any shape, strides over the count*M*N output elements, so
// every thread of it must make the same call.
//
// The outputs named must be distinct, unless ATOMIC_C is set. Then alpha A B is added into C
// atomically and beta is ignored. The order of those additions varies, and a GPU may flush
// subnormals in them: this is the one opt-out from the library's bits.
template <typename T, unsigned M, unsigned N, unsigned K, bool TRANSPOSE_A = false,
          bool TRANSPOSE_B = false, bool ATOMIC_C = false, bool TRAILING_SYNC = true,
          typename Index>
GLASS_DEVICE void gemm_batched_indexed(unsigned count, const Index* a_index, const Index* b_index,
                                       const Index* c_index, T alpha, const T* A, const T* B,
                                       T beta, T* C) {
    static_assert(M > 0 && N > 0, "M and N must be positive");
    constexpr layout LA = TRANSPOSE_A ? layout::row_major : layout::col_major;
    constexpr layout LB = TRANSPOSE_B ? layout::row_major : layout::col_major;
    const unsigned threads = blockDim.x * blockDim.y * blockDim.z;
    const unsigned thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
    for (size_t element = thread; element < size_t(count) * (M * N); element += threads) {
        const unsigned i = element / (M * N), within = element % (M * N);
        const unsigned row = within % M, col = within / M;
        const auto product = detail::packed_product<M, N, K, LA, LB, layout::col_major>(
            alpha, A + size_t(a_index[i]) * (M * K), B + size_t(b_index[i]) * (K * N), beta,
            C + size_t(c_index[i]) * (M * N));
        if constexpr (!ATOMIC_C) {
            product.compute(row, col);
        } else if (product.has_terms()) {
            for (unsigned start = 0; start < product.k; start += detail::PANEL) {
                atomicAdd(product.c.at(row, col), ieee::mul(alpha, product.panel(row, col, start)));
            }
        }
    }
    if constexpr (TRAILING_SYNC) __syncthreads();
}

namespace nvidia {
using glass::gemm_batched_indexed;
}

}  // namespace glass

#endif
