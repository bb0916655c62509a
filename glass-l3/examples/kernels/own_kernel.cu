// Two ways that you might write C = A B yourself, column-major, with a thread for each element of
// C.

template <bool RISING>
__device__ void multiply(int m, int k, const float* a, const float* b, float* c) {
    const int row = threadIdx.x, col = blockIdx.x;
    float sum = 0;
#pragma unroll 1
    for (int step = 0; step < k; ++step) {
        const int term = RISING ? step : k - 1 - step;
        sum = __fmaf_rn(a[row + term * m], b[term + col * k], sum);
    }
    c[row + col * m] = sum;
}

extern "C" __global__ void rising(int m, int k, const float* a, const float* b, float* c) {
    multiply<true>(m, k, a, b, c);
}

extern "C" __global__ void falling(int m, int k, const float* a, const float* b, float* c) {
    multiply<false>(m, k, a, b, c);
}
