// generator: nvrtc12-fast-math
// The products and reductions of glass::fused. The kernels are listed again in glass-l3's tests of them.
#include "header_groups.cuh"

#define PRODUCT(NAME, T, M, N, K, GROUP, PLACE, ...)                          \
    extern "C" __global__ void NAME(T alpha, T* a, T* b, T beta, T* c) {      \
        Held<T, M * K, GROUP, PLACE, 0> own_a(a);                             \
        Held<T, K * N, GROUP, PLACE, 1> own_b(b);                             \
        Held<T, M * N, GROUP, PLACE, 2> own_c(c);                             \
        __VA_ARGS__(GROUP(), alpha, own_a, own_b, beta, own_c);               \
    }

PRODUCT(registers_2x3x4_f32, float, 2, 3, 4, one_thread, REGISTERS, gemm<float, 2, 3, 4, ROWS>)
PRODUCT(lanes_3x11x2_f64, double, 3, 11, 2, warp_group<4>, SHARED, gemm<double, 3, 11, 2, COLS, ROWS>)
PRODUCT(block_9x5x33_f32, float, 9, 5, 33, block_group<40>, SHARED, gemm<float, 9, 5, 33, COLS, COLS, ROWS>)
PRODUCT(warp_2x1x1030_f32, float, 2, 1, 1030, warp_group<>, GLOBAL, gemv<float, 2, 1030, ROWS>)
PRODUCT(warp_37x1x3_f64, double, 37, 1, 3, warp_group<>, GLOBAL, gemv<double, 37, 3>)

// Each thread stores the three values that it got. y is read backwards, from its last element.
#define REDUCTIONS(NAME, T, GROUP)                                                           \
    extern "C" __global__ void NAME(size_t n, const T* x, long long inc, const T* y, T* out) { \
        out += 3 * thread_in_grid();                                                         \
        out[0] = sum(GROUP(), n, x, inc);                                                    \
        out[1] = dot(GROUP(), n, x, y + n - 1, inc, -1);                                     \
        out[2] = nrm2(GROUP(), n, x, inc);                                                   \
    }

REDUCTIONS(reduce_warp_f32, float, warp_group<>)
REDUCTIONS(reduce_warp_f64, double, warp_group<>)
REDUCTIONS(reduce_block_f32, float, block_group<96>)
REDUCTIONS(reduce_block_f64, double, block_group<96>)
