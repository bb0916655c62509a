// Four steps of 16 x 8 accumulators in f64, on a warp's tensor core.
#pragma once

#include <glass/arithmetic.cuh>

// With g = lane / 4 and t = lane % 4, a thread gives step t of rows g and g + 8 of A and of column g
// of B. It holds columns 2t and 2t + 1 of row g of C, then those of row g + 8.
GLASS_DEVICE void mma(double (&c)[4], double upper, double lower, double b) {
#if __CUDA_ARCH__ >= 900
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
                 "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
        : "d"(upper), "d"(lower), "d"(b));
#else
#pragma unroll
    for (int half = 0; half < 2; ++half) {
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
            : "+d"(c[2 * half]), "+d"(c[2 * half + 1])
            : "d"(half ? lower : upper), "d"(b));
    }
#endif
}
