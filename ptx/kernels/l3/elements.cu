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

// Under a condition in C++, each of these would get a branch, and its address or value would be read only inside it.
#define GUARDED_ACCESS(T, TYPE, REGISTER)                                                              \
    GLASS_DEVICE T load_if(bool wanted, const T* address) {                                            \
        T value = 0;                                                                                   \
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global." TYPE " %0, [%1]; }"         \
                     : "+" REGISTER(value) : "l"(address), "r"(unsigned(wanted)));                     \
        return value;                                                                                  \
    }                                                                                                  \
    GLASS_DEVICE void store_if(bool wanted, T* address, T value) {                                     \
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p st.global." TYPE " [%0], %1; }"         \
                     ::"l"(address), REGISTER(value), "r"(unsigned(wanted)));                          \
    }

GUARDED_ACCESS(float, "f32", "f")
GUARDED_ACCESS(double, "f64", "d")

// A block of `copy_interleaved` takes a tile of so many elements, with at most a thread's worth along either side.
enum : unsigned { TURNING_THREADS = 256, TURNED_TILE = 4096 };

// Members that interleave, and their tiles. Each of the counts is below 2^31.
struct Interleaved {
    Offset row_stride, col_stride, outer_stride, inner_stride;
    Divisor<31> rows, inner_count, tiles_along;
    // A member's elements, and the members.
    unsigned size, count;
    // The logarithms of a tile's sides.
    unsigned length_bits, member_bits;
    // Whether the copy is to the interleaved members.
    unsigned scatters;
};

// Copies between `spread` and members that are `packed` by columns, one after another. Neighbouring threads take
// neighbouring members of the first and neighbouring elements of the second, so a tile is turned in shared memory.
template <typename T>
GLASS_DEVICE void copy_interleaved(const Interleaved& all, T* spread, T* packed) {
    constexpr unsigned STEPS = TURNED_TILE / TURNING_THREADS;
    __shared__ T tile[TURNED_TILE + TURNING_THREADS];
    __shared__ Offset offsets[TURNING_THREADS];
    const Split place = all.tiles_along.split(blockIdx.x);
    const unsigned first_element = place.remainder << all.length_bits, first_member = place.quotient << all.member_bits;
    const unsigned length = 1 << all.length_bits, width = 1 << all.member_bits, pitch = length + 1;
    const int elements = all.size - first_element, members = all.count - first_member;
    const Split own_element = all.rows.split(first_element + threadIdx.x);
    offsets[threadIdx.x] = own_element.remainder * all.row_stride + own_element.quotient * all.col_stride;

    // In `spread` a thread keeps to one member, and steps along its elements.
    const int member = threadIdx.x & (width - 1), start = threadIdx.x >> all.member_bits, step = length / STEPS;
    const Split own_member = all.inner_count.split(first_member + member);
    spread += own_member.quotient * all.outer_stride + own_member.remainder * all.inner_stride;
    const int elements_left = member < members ? elements - start : 0;
    T* const along = &tile[member * pitch + start];

    // In `packed` it keeps to one element, and steps across the members.
    const int element = threadIdx.x & (length - 1), top = threadIdx.x >> all.length_bits, leap = width / STEPS;
    packed += u64(first_member + top) * all.size + (first_element + element);
    const u64 packed_leap = u64(leap) * all.size;
    const int members_left = element < elements ? members - top : 0;
    T* const across = &tile[top * pitch + element];

    T held[STEPS];
    if (all.scatters) {
#pragma unroll
        for (int i = 0; i < STEPS; ++i, packed += packed_leap) held[i] = i * leap < members_left ? *packed : 0;
#pragma unroll
        for (int i = 0; i < STEPS; ++i) across[i * leap * pitch] = held[i];
        __syncthreads();
#pragma unroll
        for (int i = 0; i < STEPS; ++i) {
            store_if(i * step < elements_left, spread + offsets[start + i * step], along[i * step]);
        }
    } else {
        __syncthreads();
#pragma unroll
        for (int i = 0; i < STEPS; ++i) {
            held[i] = load_if(i * step < elements_left, spread + offsets[start + i * step]);
        }
#pragma unroll
        for (int i = 0; i < STEPS; ++i) along[i * step] = held[i];
        __syncthreads();
#pragma unroll
        for (int i = 0; i < STEPS; ++i, packed += packed_leap) {
            store_if(i * leap < members_left, packed, across[i * leap * pitch]);
        }
    }
}

#define KERNELS(T)                                                                                      \
    KERNEL combine_##T(Batch batch, const T* values, int panels, T alpha, T beta) {                     \
        combine(batch, values, panels, alpha, beta);                                                    \
    }                                                                                                   \
    KERNEL copy_matrices_##T(Batch batch, unsigned lists) { copy<T>(batch, lists); }                    \
    extern "C" __global__ void __launch_bounds__(TURNING_THREADS, sizeof(T) == 4 ? 6 : 4)               \
    copy_interleaved_##T(Interleaved all, T* spread, T* packed) { copy_interleaved(all, spread, packed); }

FOR_EACH_TYPE(KERNELS)
EXPORT(PANEL)
EXPORT(COPIED_COLS)
EXPORT(FROM_LIST)
EXPORT(TO_LIST)
EXPORT(TURNED_TILE)
