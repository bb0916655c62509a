// A block's dynamic shared memory, and copies into it. They are asynchronous from sm_80 on.
#pragma once

#include "batch.cuh"

extern __shared__ __align__(128) char shared_memory[];

template <typename T>
GLASS_DEVICE T* in_shared(unsigned offset) {
    return reinterpret_cast<T*>(shared_memory + offset);
}

GLASS_DEVICE unsigned shared_address(unsigned offset) {
    return unsigned(__cvta_generic_to_shared(shared_memory)) + offset;
}

// These take a 32-bit address, of which ptxas can leave a term that the warp shares in a uniform register.
GLASS_DEVICE void load_shared(unsigned address, float& value) {
    asm volatile("ld.shared.f32 %0, [%1];" : "=f"(value) : "r"(address) : "memory");
}

GLASS_DEVICE void load_shared(unsigned address, double& value) {
    asm volatile("ld.shared.f64 %0, [%1];" : "=d"(value) : "r"(address) : "memory");
}

GLASS_DEVICE void store_shared_if(bool wanted, unsigned address, float value) {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p st.shared.f32 [%0], %1; }"
                 ::"r"(address), "f"(value), "r"(unsigned(wanted)) : "memory");
}

GLASS_DEVICE void store_shared_if(bool wanted, unsigned address, double value) {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p st.shared.f64 [%0], %1; }"
                 ::"r"(address), "d"(value), "r"(unsigned(wanted)) : "memory");
}

#if __CUDA_ARCH__ >= 800

// Starts a copy to a shared address, if it is `wanted`. Unless its source `exists`, it reads nothing and writes
// zeros. Vectors bypass the L1 cache, and single elements go through it, to share their sectors. With SPARING,
// L2 fetches 64 bytes rather than 128, which pays where small matrices are scattered.
template <int BYTES, bool SPARING = false>
GLASS_DEVICE void start_copy(unsigned to, u64 from, bool wanted, bool exists) {
    const unsigned bytes = exists ? BYTES : 0;
    if constexpr (BYTES == 16 && SPARING) {
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0; "
                     "@p cp.async.cg.shared.global.L2::64B [%0], [%1], 16, %2; }"
                     ::"r"(to), "l"(from), "r"(bytes), "r"(unsigned(wanted)));
    } else if constexpr (BYTES == 16) {
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p cp.async.cg.shared.global [%0], [%1], 16, %2; }"
                     ::"r"(to), "l"(from), "r"(bytes), "r"(unsigned(wanted)));
    } else {
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p cp.async.ca.shared.global [%0], [%1], %4, %2; }"
                     ::"r"(to), "l"(from), "r"(bytes), "r"(unsigned(wanted)), "n"(BYTES));
    }
}

GLASS_DEVICE void end_copy_group() { asm volatile("cp.async.commit_group;"); }

// Waits until the whole block's copies have landed, but for those of the latest PENDING groups.
template <int PENDING>
GLASS_DEVICE void await_copy_groups() {
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
    __syncthreads();
}

GLASS_DEVICE void await_copies() {
    end_copy_group();
    await_copy_groups<0>();
}

// Waits for one warp's copies only.
GLASS_DEVICE void await_warps_copies() {
    end_copy_group();
    asm volatile("cp.async.wait_group 0;" ::: "memory");
    __syncwarp();
}

#else

GLASS_DEVICE void await_copies() { __syncthreads(); }

GLASS_DEVICE void await_warps_copies() { __syncwarp(); }

#endif
