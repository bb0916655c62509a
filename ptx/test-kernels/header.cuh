// What the tests of the device header share. Each kernel runs as one block, on whole batches.
#include <glass/glass.cuh>

using namespace glass::nvidia;

constexpr layout COLS = layout::col_major, ROWS = layout::row_major;

#define KERNEL(name, T) extern "C" __global__ void name(T alpha, T* a, T* b, T beta, T* c)

__device__ __forceinline__ unsigned thread() { return threadIdx.x + threadIdx.y * blockDim.x; }

// Arrays of pointers, in shared memory, to the members of packed batches.
template <typename T, unsigned M, unsigned N, unsigned K, unsigned BATCH>
struct Pointers {
    T *const *a, *const *b, *const *c;

    __device__ __forceinline__ Pointers(T* first_a, T* first_b, T* first_c) {
        __shared__ T* tables[3][BATCH];
        if (const unsigned i = thread(); i < BATCH) {
            tables[0][i] = first_a + i * M * K;
            tables[1][i] = first_b + i * K * N;
            tables[2][i] = first_c + i * M * N;
        }
        __syncthreads();
        a = tables[0], b = tables[1], c = tables[2];
    }
};

// Copies of the operands in shared memory.
template <typename T, unsigned A_LENGTH, unsigned B_LENGTH, unsigned C_LENGTH>
struct InShared {
    T *a, *b, *c;

    __device__ __forceinline__ InShared(const T* from_a, const T* from_b, const T* from_c) {
        __shared__ T memory[A_LENGTH + B_LENGTH + C_LENGTH];
        a = memory, b = a + A_LENGTH, c = b + B_LENGTH;
        copy(a, from_a, A_LENGTH);
        copy(b, from_b, B_LENGTH);
        copy(c, from_c, C_LENGTH);
        __syncthreads();
    }

    // Threads read what others computed, so this relies on the call's trailing barrier.
    __device__ __forceinline__ void copy_back(T* to) const { copy(to, c, C_LENGTH); }

    static __device__ __forceinline__ void copy(T* to, const T* from, unsigned length) {
#pragma unroll 1
        for (unsigned i = thread() + 1; i <= length; i += blockDim.x * blockDim.y) {
            to[length - i] = from[length - i];
        }
    }
};

// Three 3x5x7 products over pools of four: (a, b, c) is (3, 0, 1), (2, 0, 2) and (1, 1, 3).
// With ATOMIC_C the first two both go to output 1.
template <bool TRANSPOSE_A, bool TRANSPOSE_B, bool ATOMIC_C, typename T>
__device__ __forceinline__ void indexed(T alpha, T* a, T* b, T beta, T* c) {
    __shared__ int a_index[3], b_index[3], c_index[3];
    if (const int i = thread(); i < 3) {
        a_index[i] = 3 - i;
        b_index[i] = i / 2;
        c_index[i] = ATOMIC_C && i == 1 ? 1 : i + 1;
    }
    __syncthreads();
    glass::gemm_batched_indexed<T, 3, 5, 7, TRANSPOSE_A, TRANSPOSE_B, ATOMIC_C>(
        3, a_index, b_index, c_index, alpha, a, b, beta, c);
}
