// The threads that make a call of glass::fused together.
#ifndef GLASS_GROUPS_CUH
#define GLASS_GROUPS_CUH

#ifndef GLASS_PRODUCT_CUH
#include "product.cuh"
#endif

namespace glass::detail {

GLASS_DEVICE unsigned thread_in_block() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}

// The unroll factor of a loop. Registers cannot be indexed at run time, so `one_thread` unrolls every loop fully.
// Larger groups unroll only short loops.
template <typename Group>
__host__ __device__ constexpr unsigned unrolling(unsigned trips, unsigned short_loop = 8) {
    return Group::SIZE == 1 || trips <= short_loop ? larger(trips, 1u) : 1;
}

// Calls `use(i)` for each i in [first, END), distributed cyclically over the group's threads.
template <unsigned END, typename Group, typename Use>
GLASS_DEVICE void distribute(Group group, unsigned first, Use use) {
    if constexpr (Group::SIZE == 1) {
#pragma unroll
        for (unsigned i = 0; i < END; ++i) {
            if (i >= first) use(i);
        }
    } else if constexpr (END <= Group::SIZE) {
        if (first + group.rank() < END) use(first + group.rank());
    } else {
#pragma unroll 1
        for (unsigned i = first + group.rank(); i < END; i += Group::SIZE) use(i);
    }
}

}  // namespace glass::detail

namespace glass::fused {

using glass::layout;

// A thread alone. Its operands may be its own arrays, which then stay in registers.
struct one_thread {
    enum : unsigned { SIZE = 1 };

    GLASS_DEVICE unsigned rank() const { return 0; }
    GLASS_DEVICE void sync() const {}
};

// The aligned group of LANES consecutive lanes that includes the caller.
template <unsigned LANES = detail::WARP>
struct warp_group {
    static_assert(LANES > 0 && detail::WARP % LANES == 0, "LANES must be 1, 2, 4, 8, 16 or 32");
    enum : unsigned { SIZE = LANES };

    GLASS_DEVICE unsigned rank() const { return detail::thread_in_block() % LANES; }

    GLASS_DEVICE void sync() const {
        const unsigned first = detail::thread_in_block() % detail::WARP / LANES * LANES;
        __syncwarp(~0u >> (detail::WARP - LANES) << first);
    }
};

// A whole block, of any shape, that has exactly THREADS threads.
template <unsigned THREADS>
struct block_group {
    static_assert(THREADS > 0, "THREADS must be positive");
    enum : unsigned { SIZE = THREADS };

    GLASS_DEVICE unsigned rank() const { return detail::thread_in_block(); }
    GLASS_DEVICE void sync() const { __syncthreads(); }
};

}  // namespace glass::fused

#endif
