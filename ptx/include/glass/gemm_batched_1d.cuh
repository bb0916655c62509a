// Batches of small products for a 1D block, with no shared memory.
//
// A is M x K, B is K x N and C is M x N, as in BLAS. Older GLASS made N the inner size, with
// strides N*K and M*K: to port such a call, swap N and K.
//
// Product `threadIdx.x / TC` goes to a group of TC threads, which all make the same call. Threads
// past TC*BATCH do no work. With TRAILING_SYNC the call ends with a block barrier, so every thread
// of the block must make it. Operands may be in global or shared memory; no C may overlap an A, a B
// or another C. C is not read if beta is 0, nor A and B if alpha is 0.
#ifndef GLASS_GEMM_BATCHED_1D_CUH
#define GLASS_GEMM_BATCHED_1D_CUH

#ifndef GLASS_PRODUCT_CUH
#include "product.cuh"
#endif

namespace glass::detail {

// The most terms that are unrolled, and the most elements whose loads go ahead of a store.
enum : unsigned { MAX_UNROLLED_TERMS = 32, MAX_ELEMENTS_AT_ONCE = 8 };

// Consecutive elements that one vector instruction loads.
template <typename T, unsigned LEN>
struct alignas(LEN * sizeof(T)) Vector {
    T at[LEN];
};

// `direct_product` for sizes known at compile time. The compiler must assume that C aliases A and B, so a thread
// computes several elements before it stores any. Their loads then overlap, and a row of A that they share is loaded
// once. B's columns are loaded as aligned vectors of VECTOR elements.
template <unsigned ROWS, unsigned COLS, unsigned K, unsigned TC, unsigned VECTOR, typename T>
GLASS_DEVICE void unrolled_product(const Product<T, unsigned>& product, unsigned lane) {
    // With enough threads for whole columns, each stays on one row, and the remainder are idle.
    constexpr unsigned WHOLE = TC / ROWS * ROWS, STEP = WHOLE > 0 ? WHOLE : TC;
    constexpr unsigned ELEMENTS = ROWS * COLS, PASSES = div_ceil(ELEMENTS, STEP);
    constexpr unsigned AT_ONCE = div_ceil(PASSES, div_ceil<unsigned>(PASSES, MAX_ELEMENTS_AT_ONCE));
    if (lane >= smaller(STEP, ELEMENTS)) return;
#pragma unroll 1
    for (unsigned first = 0; first < PASSES * STEP; first += AT_ONCE * STEP) {
        T acc[AT_ONCE];
#pragma unroll
        for (unsigned i = 0; i < AT_ONCE; ++i) {
            // A thread past the end repeats the last column, and stores nothing.
            const unsigned element = first + i * STEP + lane;
            const bool is_full_pass = first + (i + 1) * STEP <= ELEMENTS;
            const unsigned row = (STEP == WHOLE ? lane : element) % ROWS;
            const unsigned col = is_full_pass ? element / ROWS : smaller(element / ROWS, COLS - 1);
            acc[i] = 0;
#pragma unroll
            for (unsigned term = 0; term < K; term += VECTOR) {
                const auto loaded = *reinterpret_cast<const Vector<T, VECTOR>*>(product.b.at(term, col));
#pragma unroll
                for (unsigned j = 0; j < VECTOR; ++j) {
                    acc[i] = ieee::fma(*product.a.at(row, term + j), loaded.at[j], acc[i]);
                }
            }
        }
        T* const out = product.c.data + first + lane;
        const bool reads_c = !ieee::is_zero(product.beta);
#pragma unroll
        for (unsigned i = 0; i < AT_ONCE; ++i) {
            if (first + (i + 1) * STEP > ELEMENTS && first + i * STEP + lane >= ELEMENTS) break;
            const T old = reads_c ? ieee::mul(product.beta, out[i * STEP]) : ieee::negative_zero<T>();
            out[i * STEP] = ieee::fma(product.alpha, acc[i], old);
        }
    }
}

// One product, on the calling thread's group of TC.
template <unsigned M, unsigned N, unsigned K, unsigned TC, layout LA, layout LB, layout LC,
          typename T>
GLASS_DEVICE void group_product(T alpha, const T* a, const T* b, T beta, T* c) {
    static_assert(M > 0 && N > 0 && TC > 0, "M, N and TC must be positive");
    const auto product = packed_product<M, N, K, LA, LB, LC>(alpha, a, b, beta, c);
    const unsigned lane = threadIdx.x % TC;
    if constexpr (K > 0 && K <= MAX_UNROLLED_TERMS) {
        constexpr unsigned ROWS = LC == layout::col_major ? M : N, COLS = M * N / ROWS;
        constexpr bool ADJACENT = LC == layout::col_major ? LB == LC : LA == LC;
        // With only a few terms for each thread, the test of alignment costs more than vector loads save.
        constexpr bool IS_WORTHWHILE = M * N > TC || K >= 8;
        constexpr unsigned VECTOR = ADJACENT && IS_WORTHWHILE ? smaller<unsigned>(K & (0 - K), 16 / sizeof(T)) : 1;
        if (product.has_terms()) {
            if (VECTOR > 1 && reinterpret_cast<size_t>(product.b.data) % sizeof(Vector<T, VECTOR>) == 0) {
                return unrolled_product<ROWS, COLS, K, TC, VECTOR>(product, lane);
            }
            return unrolled_product<ROWS, COLS, K, TC, 1>(product, lane);
        }
    }
    direct_product(product, lane, TC);
}

}  // namespace glass::detail

namespace glass::nvidia {

// C[i] = alpha A[i] B[i] + beta C[i], for each i below BATCH.
template <typename T, unsigned M, unsigned N, unsigned K, unsigned BATCH, unsigned TC,
          layout LA = layout::col_major, layout LB = layout::col_major,
          layout LC = layout::col_major, bool TRAILING_SYNC = true>
GLASS_DEVICE void gemm_batched_1d(T alpha, const T* const* A, const T* const* B, T beta,
                                  T* const* C) {
    const unsigned i = threadIdx.x / TC;
    if (threadIdx.x < TC * BATCH) {
        detail::group_product<M, N, K, TC, LA, LB, LC>(alpha, A[i], B[i], beta, C[i]);
    }
    if constexpr (TRAILING_SYNC) __syncthreads();
}

// The same with one A for all, and with matrix i of B and of C at i times its stride, in elements.
template <typename T, unsigned M, unsigned N, unsigned K, unsigned BATCH, unsigned TC,
          size_t B_STRIDE = K * N, size_t C_STRIDE = M * N, layout LA = layout::col_major,
          layout LB = layout::col_major, layout LC = layout::col_major, bool TRAILING_SYNC = true>
GLASS_DEVICE void gemm_strided_batched_1d(T alpha, const T* A, const T* B, T beta, T* C) {
    static_assert(BATCH <= 1 || C_STRIDE >= M * N, "C_STRIDE is below M*N, so the outputs overlap");
    const unsigned i = threadIdx.x / TC;
    if (threadIdx.x < TC * BATCH) {
        detail::group_product<M, N, K, TC, LA, LB, LC>(alpha, A, B + i * B_STRIDE, beta,
                                                       C + i * C_STRIDE);
    }
    if constexpr (TRAILING_SYNC) __syncthreads();
}

// The fewest threads that the block may have.
template <typename T, unsigned M, unsigned N, unsigned K, unsigned BATCH, unsigned TC,
          layout = layout::col_major, layout = layout::col_major, layout = layout::col_major>
__host__ __device__ constexpr unsigned gemm_batched_1d_threads() {
    return TC * BATCH;
}

// The bytes of shared memory that a call needs.
template <typename T, unsigned M, unsigned N, unsigned K, unsigned BATCH, unsigned TC,
          layout = layout::col_major, layout = layout::col_major, layout = layout::col_major>
__host__ __device__ constexpr size_t gemm_batched_1d_smem_size() {
    return 0;
}

}  // namespace glass::nvidia

#endif
