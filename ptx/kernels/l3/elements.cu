// What is done to C element by element, at any size.
#include "batch.cuh"

#define KERNEL extern "C" __global__ void __launch_bounds__(128, 1)

// Calls `use(output, row, col)`. A block's x, y and z run along rows, columns and outputs; the grid's
// x runs along outputs, and its y and z stride over rows and columns.
template <typename Use>
GLASS_DEVICE void for_each_element(const Batch& batch, Use use) {
    const u64 output = u64(blockIdx.x) * blockDim.z + threadIdx.z;
    if (output >= batch.count) return;
#pragma unroll 1
    for (Offset col = blockIdx.z * blockDim.y + threadIdx.y; col < batch.n; col += gridDim.z * blockDim.y) {
#pragma unroll 1
        for (Offset row = blockIdx.y * blockDim.x + threadIdx.x; row < batch.m; row += gridDim.y * blockDim.x) {
            use(output, row, col);
        }
    }
}

// Scales C by beta, and applies the values of `panels` panels to it in order. Each panel has a packed
// matrix for each output. With no panel, this is the whole of a product whose k or alpha is 0.
template <typename T>
GLASS_DEVICE void combine(const Batch& batch, const T* values, int panels, T alpha, T beta) {
    constexpr int AT_ONCE = 32;
    for_each_element(batch, [&](u64 output, Offset row, Offset col) {
        T* c = batch.c.at<T>(batch.addresses<T>(output, 0).c).at(row, col);
        const T* next = values + ((output * batch.n + col) * batch.m + row);
        const Offset step = batch.count * batch.n * batch.m;
        T total = panels == 0 && ieee::is_zero(beta) ? 0 : scaled(beta, c);
        int left = panels;
#pragma unroll 1
        for (; left >= AT_ONCE; left -= AT_ONCE) {
            T loaded[AT_ONCE];
#pragma unroll
            for (int i = 0; i < AT_ONCE; ++i, next += step) loaded[i] = *next;
#pragma unroll
            for (int i = 0; i < AT_ONCE; ++i) total = ieee::fma(alpha, loaded[i], total);
        }
#pragma unroll 1
        for (; left > 0; left -= 8) {
            T loaded[8];
#pragma unroll
            for (int i = 0; i < 8; ++i, next += step) loaded[i] = i < left ? *next : 0;
#pragma unroll
            for (int i = 0; i < 8; ++i) total = i < left ? ieee::fma(alpha, loaded[i], total) : total;
        }
        *c = total;
    });
}

// The columns that a thread of `copy` has in flight.
enum : unsigned { COPIED_COLS = 8 };

// Which operand of a copy is a list.
enum : unsigned { FROM_LIST = 1, TO_LIST = 2 };

// Copies each A to its C, whatever their strides. If B has an address, it gets a table of the Cs.
template <typename T>
GLASS_DEVICE void copy(const Batch& batch, unsigned lists) {
    const u64 member = u64(blockIdx.x) * blockDim.z + threadIdx.z;
    if (member >= batch.count) return;
    const u64 outer = member < batch.inner_count ? 0 : member / batch.inner_count;
    const u64 inner = member - outer * batch.inner_count;
    const u64 source = lists & FROM_LIST ? batch.a.listed(member) : batch.a.address_of<T>(outer, inner);
    const u64 target = lists & TO_LIST ? batch.c.listed(member) : batch.c.address_of<T>(outer, inner);
    const Offset first_row = blockIdx.y * blockDim.x + threadIdx.x, first_col = blockIdx.z * blockDim.y + threadIdx.y;
    if (batch.b.address && (first_row | first_col) == 0) global<u64>(batch.b.address)[member] = target;
    const Offset apart = gridDim.z * blockDim.y;
#pragma unroll 1
    for (Offset col = first_col; col < batch.n; col += COPIED_COLS * apart) {
#pragma unroll 1
        for (Offset row = first_row; row < batch.m; row += gridDim.y * blockDim.x) {
            const T* from = batch.a.at<const T>(source).at(row, col);
            T* to = batch.c.at<T>(target).at(row, col);
            T held[COPIED_COLS];
#pragma unroll
            for (int i = 0; i < COPIED_COLS; ++i, from += apart * batch.a.col_stride) {
                if (i == 0 || i * apart < batch.n - col) held[i] = *from;
            }
#pragma unroll
            for (int i = 0; i < COPIED_COLS; ++i, to += apart * batch.c.col_stride) {
                if (i == 0 || i * apart < batch.n - col) *to = held[i];
            }
        }
    }
}

#define KERNELS(T)                                                                                      \
    KERNEL combine_##T(Batch batch, const T* values, int panels, T alpha, T beta) {                     \
        combine(batch, values, panels, alpha, beta);                                                    \
    }                                                                                                   \
    KERNEL copy_matrices_##T(Batch batch, unsigned lists) { copy<T>(batch, lists); }

FOR_EACH_TYPE(KERNELS)
EXPORT(PANEL)
EXPORT(COPIED_COLS)
EXPORT(FROM_LIST)
EXPORT(TO_LIST)
