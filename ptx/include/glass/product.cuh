// The order of operations of a product, and the plainest way for a group of threads to follow it.
#ifndef GLASS_PRODUCT_CUH
#define GLASS_PRODUCT_CUH

// Includes are guarded from outside, so that the files also compile when joined into one text.
#ifndef GLASS_ARITHMETIC_CUH
#include "arithmetic.cuh"
#endif

namespace glass {

enum class layout { col_major, row_major };

namespace nvidia {
using glass::layout;
}

// Nothing in `detail` is for users: it may change in any release.
namespace detail {

// Constants are enumerators: NVRTC gives a constexpr variable a symbol in the PTX, or warns of it.
enum : unsigned { WARP = 32 };

// The k dimension is split into panels of this many terms. The accumulator starts each panel at 0.
enum : unsigned { PANEL = 1024 };

template <typename T>
__host__ __device__ constexpr T smaller(T a, T b) {
    return a < b ? a : b;
}

template <typename T>
__host__ __device__ constexpr T larger(T a, T b) {
    return a < b ? b : a;
}

template <typename T>
__host__ __device__ constexpr T div_ceil(T a, T b) {
    return (a + b - 1) / b;
}

template <typename T, typename Index>
struct Matrix {
    T* data;
    Index row_stride, col_stride;

    GLASS_DEVICE T* at(Index row, Index col) const {
        return data + (row * row_stride + col * col_stride);
    }

    GLASS_DEVICE Matrix from(Index row, Index col) const {
        return {at(row, col), row_stride, col_stride};
    }

    GLASS_DEVICE Matrix transposed() const { return {data, col_stride, row_stride}; }
};

template <layout L, unsigned ROWS, unsigned COLS, typename T>
GLASS_DEVICE Matrix<T, unsigned> packed(T* data) {
    return {data, L == layout::col_major ? 1 : COLS, L == layout::col_major ? ROWS : 1};
}

// C = alpha A B + beta C, where A is m x k and B is k x n.
template <typename T, typename Index>
struct Product {
    Index m, n, k;
    T alpha, beta;
    Matrix<const T, Index> a, b;
    Matrix<T, Index> c;

    // The same bits, since each multiply-add only has its factors swapped.
    GLASS_DEVICE Product transposed() const {
        return {n, m, k, alpha, beta, b.transposed(), a.transposed(), c.transposed()};
    }

    GLASS_DEVICE bool has_terms() const { return k != 0 && !ieee::is_zero(alpha); }

    // One element's dot product over the panel that begins at term `start`.
    GLASS_DEVICE T panel(Index row, Index col, Index start) const {
        const unsigned terms = smaller<Index>(k - start, PANEL);
        const T* left = a.at(row, start);
        const T* right = b.at(start, col);
        T acc = 0;
#pragma unroll 4
        for (unsigned term = 0; term < terms; ++term) {
            acc = ieee::fma(*left, *right, acc);
            left += a.col_stride;
            right += b.row_stride;
        }
        return acc;
    }

    // Adds a panel's dot product to C, times alpha. Only the first panel applies beta.
    GLASS_DEVICE void apply(Index row, Index col, Index start, T value) const {
        T* out = c.at(row, col);
        const T factor = start == 0 ? beta : T(1);
        *out = ieee::is_zero(factor) ? ieee::mul(alpha, value)
                                     : ieee::fma(alpha, value, ieee::mul(factor, *out));
    }

    // C = beta C, for a product with no terms.
    GLASS_DEVICE void scale(Index row, Index col) const {
        T* out = c.at(row, col);
        *out = ieee::is_zero(beta) ? T(0) : ieee::mul(beta, *out);
    }

    GLASS_DEVICE void compute(Index row, Index col) const {
        if (!has_terms()) return scale(row, col);
#pragma unroll 1
        for (Index start = 0; start < k; start += PANEL) {
            apply(row, col, start, panel(row, col, start));
        }
    }
};

// A product of packed matrices, transposed if need be so that C's columns are contiguous: neighbouring threads
// take neighbouring rows.
template <unsigned M, unsigned N, unsigned K, layout LA, layout LB, layout LC, typename T>
GLASS_DEVICE Product<T, unsigned> packed_product(T alpha, const T* a, const T* b, T beta, T* c) {
    const Product<T, unsigned> product{
        M, N, K, alpha, beta, packed<LA, M, K>(a), packed<LB, K, N>(b), packed<LC, M, N>(c)};
    return LC == layout::col_major ? product : product.transposed();
}

// Thread `lane` of `threads` takes every `threads`-th element of C, and loads what it needs itself.
template <typename T, typename Index>
GLASS_DEVICE void direct_product(const Product<T, Index>& product, Index lane, Index threads) {
#pragma unroll 1
    for (Index element = lane; element < product.m * product.n; element += threads) {
        const Index col = element / product.m;
        product.compute(element - col * product.m, col);
    }
}

}  // namespace detail
}  // namespace glass

#endif
