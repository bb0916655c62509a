// The host never learns whether a vector needs rescaling. A lone block decides for itself. A grid
// is launched twice, and the second time returns at once unless the first sum was out of range.
#include "sums.cuh"

template <typename T>
GLASS_DEVICE void norm_in_one_block(Strided<const T> x, u64 len, unsigned chunks, T* out) {
    Squares<T> op{{}, {x}, 1};
    __shared__ T next_scale;
#pragma unroll 1
    for (;;) {
        const T total = reduce_block(op, len, chunks);
        if (threadIdx.x == 0) {
            next_scale = op.scale == 1 ? rescaling(total) : 1;
            *out = op.norm(total);
        }
        __syncthreads();
        op.scale = next_scale;
        if (op.scale == 1) return;
    }
}

// `plain` is null in the first pass, and holds that pass's total in the second.
template <typename T>
GLASS_DEVICE void square_blocks(Strided<const T> x, u64 len, unsigned chunks, const T* plain,
                                T* blocks) {
    const Squares<T> op{{}, {x}, plain ? rescaling(*plain) : 1};
    if (plain && op.scale == 1) return;
    const T total = reduce_block(op, len, chunks);
    if (threadIdx.x == 0) blocks[blockIdx.x] = total;
}

// Writes the plain sum of squares after the first pass, and the norm after the second.
template <typename T>
GLASS_DEVICE void finish_pass(const T* blocks, unsigned count, const T* plain, T* out) {
    // If the second pass did not run, `blocks` still holds the first's values.
    const T total = merge_blocks<Squares<T>>(blocks, count);
    if (threadIdx.x == 0) *out = plain ? Squares<T>{{}, {}, rescaling(*plain)}.norm(total) : total;
}

#define NRM2(NAME, T)                                                                              \
    KERNEL NAME(const T* x, i64 inc, u64 len, unsigned chunks, T* out) {                           \
        norm_in_one_block<T>({x, inc}, len, chunks, out);                                          \
    }                                                                                              \
    KERNEL NAME##_pass(const T* x, i64 inc, u64 len, unsigned chunks, const T* plain, T* blocks) { \
        square_blocks<T>({x, inc}, len, chunks, plain, blocks);                                    \
    }                                                                                              \
    KERNEL NAME##_finish(const T* blocks, unsigned count, const T* plain, T* out) {                \
        finish_pass(blocks, count, plain, out);                                                    \
    }

NRM2(nrm2_f32, float)
NRM2(nrm2_f64, double)
