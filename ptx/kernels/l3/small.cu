// Batches of matrices so small that a block holds several whole products in shared memory.
// generator: sm_60 sm_80
#include "small/chains.cuh"
#include "small/indexed.cuh"
#include "small/products.cuh"

// Tiles wider than the first have a kernel of their own, as they take twice the registers.
enum : unsigned { NARROW_TILE = 4, WIDE_TILE = 6 };
enum : unsigned { MOST_SHARED_BYTES = 96 << 10 };
static_assert(MOST_SHARED_BYTES / sizeof(f32) < 1 << 15, "the divisors count elements in 15 bits");

// Without asynchronous copies, the operands pass through registers, and fewer blocks fit.
#if __CUDA_ARCH__ >= 800
#define RESIDENT(T, F32, F64) (sizeof(T) == 4 ? F32 : F64)
#else
#define RESIDENT(T, F32, F64) (sizeof(T) == 4 ? (F32 + 1) / 2 : 1)
#endif

#define KERNEL(NAME, T, F32, F64)                \
    EXPORT_SHARED(NAME##_##T, MOST_SHARED_BYTES) \
    extern "C" __global__ void __launch_bounds__(256, RESIDENT(T, F32, F64)) NAME##_##T

#define KERNELS(T)                                                                            \
    KERNEL(small, T, 4, 3)(Batch batch, Staging job, T alpha, T beta) {                       \
        products<1, NARROW_TILE>(batch, job, alpha, beta);                                    \
    }                                                                                         \
    KERNEL(small_wide, T, 2, 1)(Batch batch, Staging job, T alpha, T beta) {                  \
        products<NARROW_TILE + 1, WIDE_TILE>(batch, job, alpha, beta);                        \
    }                                                                                         \
    KERNEL(small_indexed, T, 3, 2)(Batch batch, Staging job, Rounds rounds, T alpha, T beta) { \
        indexed<NARROW_TILE>(batch, job, rounds, alpha, beta);                                \
    }                                                                                         \
    KERNEL(small_chains, T, 3, 2)(Batch batch, Staging job, Divisor<15> held) {               \
        chains<NARROW_TILE, T>(batch, job, held);                                             \
    }

FOR_EACH_TYPE(KERNELS)

EXPORT(NARROW_TILE)
EXPORT(WIDE_TILE)
EXPORT(CACHE_LINE)
EXPORT(FLAT)
EXPORT(PADDED)
EXPORT(VECTORS)
EXPORT(ELEMENTS)
EXPORT(DENSE)
EXPORT(LONG)
