// A whole Riccati recursion in one launch: a user's kernel, written against the device header.
#include <glass/glass.cuh>

using namespace glass::fused;

constexpr int X = 14, U = 7, PROBLEMS_PER_BLOCK = 4, THREADS = 32 * PROBLEMS_PER_BLOCK;
// A column-major matrix that is read by rows is its transpose.
constexpr layout TRANSPOSED = layout::row_major;

struct alignas(16) Workspace {
    float a[X * X], p[X * X], pa[X * X], b[X * U], pb[X * U], gain[U * X], s[U * U];
};

template <int LEN>
__device__ __forceinline__ void copy(warp_group<> warp, const float* from, float* to) {
#pragma unroll
    for (int i = 0; i < LEN; i += warp.SIZE) {
        if (i + warp.rank() < LEN) to[i + warp.rank()] = from[i + warp.rank()];
    }
}

// A warp takes a problem. The dynamics, gains and statuses are those of every problem at the first
// knot, then at the second, and so on.
extern "C" __global__ void __launch_bounds__(THREADS)
riccati(unsigned problems, unsigned knots, const float* __restrict__ a, const float* __restrict__ b,
        const float* __restrict__ q, const float* __restrict__ r, float* gains, unsigned* statuses) {
    __shared__ Workspace workspaces[PROBLEMS_PER_BLOCK];
    const warp_group<> warp;
    const unsigned problem = blockIdx.x * PROBLEMS_PER_BLOCK + threadIdx.x / warp.SIZE;
    if (problem >= problems) return;
    Workspace& w = workspaces[threadIdx.x / warp.SIZE];

    copy<X * X>(warp, q, w.p);
#pragma unroll 1
    for (unsigned knot = knots; knot-- > 0;) {
        const size_t at = size_t(knot) * problems + problem;
        copy<X * X>(warp, a + at * (X * X), w.a);
        copy<X * U>(warp, b + at * (X * U), w.b);
        copy<U * U>(warp, r, w.s);
        warp.sync();

        // K = inverse(R + B' P B) B' P A
        gemm<float, X, X, X>(warp, 1, w.p, w.a, 0, w.pa);
        gemm<float, X, U, X>(warp, 1, w.p, w.b, 0, w.pb);
        gemm<float, U, U, X, TRANSPOSED>(warp, 1, w.b, w.pb, 1, w.s);
        gemm<float, U, X, X, TRANSPOSED>(warp, 1, w.b, w.pa, 0, w.gain);
        const unsigned status = posv<float, U, X>(warp, w.s, w.gain);
        copy<U * X>(warp, w.gain, gains + at * (U * X));
        if (warp.rank() == 0) statuses[at] = status;

        // P = Q + A' (P A - P B K)
        copy<X * X>(warp, q, w.p);
        gemm<float, X, X, U>(warp, -1, w.pb, w.gain, 1, w.pa);
        gemm<float, X, X, X, TRANSPOSED>(warp, 1, w.a, w.pa, 1, w.p);
    }
}
