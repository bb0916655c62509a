// Finds the first status that is not 0. Each warp scans with a grid stride and stops at its first hit, an atomic keeps
// the earliest hit, and the last block to finish reports it.
using u64 = unsigned long long;

constexpr unsigned WARP = 32;

// It holds zeros before and after each launch.
struct Search {
    // The complement of the earliest position so far, so that 0 means none and the earliest is the greatest.
    u64 earliest;
    unsigned finished_blocks;
};

// `out` becomes the position and the status, or has a status of 0 if there is none.
extern "C" __global__ __launch_bounds__(256)
void first_failure(const unsigned* statuses, u64 len, Search* search, u64* out) {
    const unsigned lane = threadIdx.x % WARP;
    const u64 threads = u64(gridDim.x) * blockDim.x;
#pragma unroll 1
    for (u64 start = u64(blockIdx.x) * blockDim.x + threadIdx.x - lane; start < len; start += threads) {
        const unsigned failures = __ballot_sync(~0u, start + lane < len && statuses[start + lane] != 0);
        if (failures == 0) continue;
        if (lane == 0) atomicMax(&search->earliest, ~(start + __ffs(failures) - 1));
        break;
    }
    __threadfence();
    __syncthreads();
    // The last increment wraps the counter to 0.
    if (threadIdx.x != 0 || atomicInc(&search->finished_blocks, gridDim.x - 1) != gridDim.x - 1) return;
    __threadfence();
    const u64 earliest = atomicExch(&search->earliest, 0);
    out[0] = ~earliest;
    out[1] = earliest == 0 ? 0 : statuses[~earliest];
}
