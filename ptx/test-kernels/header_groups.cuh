// What the tests of glass::fused share. Each group of a grid has its own member of packed batches.
#include <glass/glass.cuh>

using namespace glass::fused;

constexpr layout COLS = layout::col_major, ROWS = layout::row_major;
constexpr unsigned MOST_THREADS = 64;

enum Place { REGISTERS, SHARED, GLOBAL };

__device__ __forceinline__ unsigned thread_in_block() { return threadIdx.x + threadIdx.y * blockDim.x; }

__device__ __forceinline__ unsigned thread_in_grid() {
    return blockIdx.x * blockDim.x * blockDim.y + thread_in_block();
}

// A group's operand, in the place that is asked for while this lives. OPERAND keeps apart the
// shared memory of operands of one size.
template <typename T, unsigned LEN, typename Group, Place PLACE, int OPERAND>
struct Held {
    T* home;
    T own[PLACE == REGISTERS ? LEN : 1];

    __device__ __forceinline__ explicit Held(T* batch) : home(batch + thread_in_grid() / Group::SIZE * LEN) {
        if constexpr (PLACE != GLOBAL) copy(home, *this);
        Group().sync();
    }

    // Threads read what others computed, so this relies on the call's closing barrier.
    __device__ __forceinline__ ~Held() {
        if constexpr (PLACE != GLOBAL) copy(*this, home);
    }

    __device__ __forceinline__ operator T*() {
        if constexpr (PLACE == SHARED) {
            __shared__ T members[MOST_THREADS / Group::SIZE][LEN];
            return members[thread_in_block() / Group::SIZE];
        } else {
            return PLACE == REGISTERS ? own : home;
        }
    }

    static __device__ __forceinline__ void copy(const T* from, T* to) {
#pragma unroll(PLACE == REGISTERS ? LEN : 1)
        for (unsigned i = Group().rank() + 1; i <= LEN; i += Group::SIZE) to[LEN - i] = from[LEN - i];
    }
};
