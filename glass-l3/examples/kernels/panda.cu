// The Panda arm's gradient in one launch: a user's kernel, written against the device header.
#include <glass/glass.cuh>

using glass::nvidia::gemm_batched_1d_threads;
using glass::nvidia::gemm_strided_batched_1d;

constexpr int JOINTS = 7, RESULTS = 1 + JOINTS, SIZE = 4 * 4, TC = SIZE;
constexpr int THREADS = gemm_batched_1d_threads<float, 4, 4, 4, RESULTS, TC>();

// A block of THREADS takes a pose. `joints` holds its transforms, each followed by its derivative.
// `results` gets the flange's transform, then its derivative by each joint, last joint first.
extern "C" __global__ void __launch_bounds__(THREADS)
panda_gradient(const float* joints, float* results) {
    __shared__ float walked[2][RESULTS * SIZE];
    joints += blockIdx.x * size_t(JOINTS * 2 * SIZE);
    results += blockIdx.x * size_t(RESULTS * SIZE);

    // Every result starts as the identity.
    walked[JOINTS % 2][threadIdx.x] = threadIdx.x % SIZE % 5 == 0;
    __syncthreads();

#pragma unroll 1
    for (int joint = JOINTS - 1; joint >= 0; --joint) {
        const float* transform = joints + joint * 2 * SIZE;
        const float* before = walked[(joint + 1) % 2];
        float* after = walked[joint % 2];
        // The transform multiplies all of them at once. The joint's own takes the derivative
        // instead.
        gemm_strided_batched_1d<float, 4, 4, 4, RESULTS, TC>(1, transform, before, 0, after);
        const int own = (JOINTS - joint) * SIZE;
        gemm_strided_batched_1d<float, 4, 4, 4, 1, TC>(1, transform + SIZE, before + own, 0,
                                                       after + own);
    }
    results[threadIdx.x] = walked[0][threadIdx.x];
}
