// A few small products, where the time is the latency of memory. A thread takes one element of C, and
// asks for all that it needs at once. The code is short, since it too may have to come from memory.
#include "batch.cuh"

// Matrices at a stride, or those of a table of pointers. Strides count bytes.
struct DirectOperand {
    u64 address;
    Offset member_stride;
    unsigned row_stride, col_stride;
};

struct DirectBatch {
    DirectOperand a, b, c;
    unsigned count, m, n, k, listed;

    GLASS_DEVICE u64 address_of(const DirectOperand& operand, unsigned member) const {
        const u64 place = operand.address + member * operand.member_stride;
        return listed ? *global<const u64>(place) : place;
    }

    GLASS_DEVICE u64 element_of(const DirectOperand& operand, unsigned member, unsigned row, unsigned col) const {
        return address_of(operand, member) + u64(row) * operand.row_stride + u64(col) * operand.col_stride;
    }
};

// A block's x, y and z run along all the rows, some columns and some members; the grid's x runs along
// members, and its y along columns. k is at most TERMS.
template <unsigned TERMS, typename T>
GLASS_DEVICE void products(const DirectBatch& batch, T alpha, T beta) {
    const unsigned member = blockIdx.x * blockDim.z + threadIdx.z;
    const unsigned row = threadIdx.x, col = blockIdx.y * blockDim.y + threadIdx.y;
    if (member >= batch.count || col >= batch.n) return;
    const u64 left = batch.element_of(batch.a, member, row, 0), right = batch.element_of(batch.b, member, 0, col);
    T* c = global<T>(batch.element_of(batch.c, member, row, col));

    T a[TERMS], b[TERMS];
#pragma unroll
    for (unsigned i = 0; i < TERMS; ++i) {
        if (i == 0 || i < batch.k) {
            a[i] = *global<const T>(left + u64(i) * batch.a.col_stride);
            b[i] = *global<const T>(right + u64(i) * batch.b.row_stride);
        }
    }
    const T old = scaled(beta, c);
    T accumulator = 0;
#pragma unroll
    for (unsigned i = 0; i < TERMS; ++i) {
        if (i == 0 || i < batch.k) accumulator = ieee::fma(a[i], b[i], accumulator);
    }
    *c = ieee::fma(alpha, accumulator, old);
}

// For fewer elements still, a warp takes each, and a lane loads each of its terms. The code then does
// not grow with k. A block's y runs along some rows, and the grid along members, rows and columns.
template <typename T>
GLASS_DEVICE void products_by_warps(const DirectBatch& batch, T alpha, T beta) {
    const unsigned member = blockIdx.x, term = threadIdx.x;
    const unsigned row = blockIdx.y * blockDim.y + threadIdx.y, col = blockIdx.z;
    if (row >= batch.m) return;
    const T* left = global<const T>(batch.element_of(batch.a, member, row, term));
    const T* right = global<const T>(batch.element_of(batch.b, member, term, col));
    T* c = global<T>(batch.element_of(batch.c, member, row, col));
    const T a = term < batch.k ? *left : ieee::negative_zero<T>(), b = term < batch.k ? *right : 0;
    const T old = term == 0 ? scaled(beta, c) : 0;
    T accumulator = 0;
    unsigned next = 0;
#pragma unroll 1
    do {
#pragma unroll
        for (unsigned i = 0; i < 32 / sizeof(T); ++i, ++next) {
            accumulator = ieee::fma(__shfl_sync(~0u, a, next), __shfl_sync(~0u, b, next), accumulator);
        }
    } while (next < batch.k);
    if (term == 0) *c = ieee::fma(alpha, accumulator, old);
}

#define KERNEL(TERMS, T)                                                                                 \
    extern "C" __global__ void __launch_bounds__(128, 1) direct_##TERMS##_##T(DirectBatch batch, T alpha, T beta) { \
        products<TERMS>(batch, alpha, beta);                                                               \
    }
#define KERNELS(T)                                                                                       \
    KERNEL(8, T) KERNEL(16, T) KERNEL(24, T)                                                             \
    extern "C" __global__ void __launch_bounds__(128, 1) direct_warps_##T(DirectBatch batch, T alpha, T beta) {    \
        products_by_warps(batch, alpha, beta);                                                             \
    }

FOR_EACH_TYPE(KERNELS)
