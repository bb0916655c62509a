// The solvers for a system that does not fit in shared memory. A block takes one at a time, in scratch.
#include "solve/systems.cuh"

template <typename T>
GLASS_DEVICE void one_by_one(const Systems& job, char* scratch) {
    const InScratch memory{scratch + (u64(blockIdx.y) * gridDim.x + blockIdx.x) * job.bytes};
#pragma unroll 1
    for (unsigned tile = blockIdx.x; tile < job.tiles; tile += gridDim.x) {
        solve<T, Block>(Tile<InScratch>(job, memory, tile));
        __syncthreads();
    }
}

#define KERNELS(T)                                                                                 \
    extern "C" __global__ void __launch_bounds__(256, 1) solve_large_##T(Systems job, char* scratch) { \
        one_by_one<T>(job, scratch);                                                               \
    }

FOR_EACH_TYPE(KERNELS)
