// Sums a contiguous vector that fits in the GPU's registers, in the library's fixed order.
//
// Such a call is bound by the latency of memory and of instruction fetch, so all loads are issued at once, SEGMENT by
// each thread. The elements of one lane are then spread over several threads. To keep the order, they add their
// segments one after another, passing the accumulator on through shared memory.
#include "flagged_partials.cuh"
#include "norms.cuh"

// The elements of a lane that one thread loads: the best of 8, 16 and 32 on an H200.
constexpr unsigned SEGMENT = 16;
// The threads for a chunk.
constexpr unsigned GROUP_SIZE = CHUNK / SEGMENT;
// The groups in a block are a power of two, unless the grid has one block. A grid has no more blocks than a block has
// threads.
constexpr unsigned MAX_GROUPS = 4;

template <typename Op, typename Value, typename T>
GLASS_DEVICE Value accumulate_segment(const Op& op, Value value, const T* x, const T* y) {
#pragma unroll
    for (unsigned i = 0; i < SEGMENT; ++i) value = op.accumulate(value, x[i], y[i], 0);
    return value;
}

// The scale at the end of the segment is right for all of it, for the reason given at `contribution`.
template <typename T>
GLASS_DEVICE BothSums<T> accumulate_segment(const Norm<T>&, BothSums<T> sums, const T* x, const T*) {
    const T plain = accumulate_segment(Dot<T>{}, sums.plain, x, x);
    const Squares<T> scaled{{}, is_tiny(plain) ? Rescaling<T>::UP : Rescaling<T>::DOWN};
    return {plain, accumulate_segment(scaled, sums.contribution(is_tiny(plain)), x, x)};
}

// Returns the partial result of the block's chunks to thread 0. If the vector is less than a chunk, the block may omit
// the threads whose segments are past its end.
template <typename Op, typename T>
GLASS_DEVICE typename Op::Value reduce_block(const Op& op, const T* x, const T* y) {
    using Value = typename Op::Value;
    constexpr unsigned LANES = LANE_BYTES / sizeof(T), SEGMENTS = GROUP_SIZE / LANES;
    __shared__ Value lanes[MAX_GROUPS][LANES], chunks[MAX_GROUPS];

    Value& lane = lanes[threadIdx.x / GROUP_SIZE][threadIdx.x % LANES];
    const unsigned segments = min(SEGMENTS, blockDim.x / LANES);
#pragma unroll 1
    for (unsigned segment = 0; segment < segments; ++segment) {
        if (segment == threadIdx.x / LANES % SEGMENTS) lane = accumulate_segment(op, segment ? lane : Value{}, x, y);
        __syncthreads();
    }

    // A warp folds each chunk's lanes.
    const unsigned warp = threadIdx.x / WARP;
    Value value{};
    if (warp * GROUP_SIZE < blockDim.x) {
        const Value* own = &lanes[warp][threadIdx.x % WARP];
        value = butterfly_halves<Op>(LANES == WARP ? own[0] : Op::merge(own[0], own[LANES - WARP]));
    }
    if (blockDim.x <= GROUP_SIZE) return value;
    if (threadIdx.x % WARP == 0 && warp < MAX_GROUPS) chunks[warp] = value;
    __syncthreads();
    return warp ? value : butterfly_adjacent<Op, MAX_GROUPS>(chunks[threadIdx.x % MAX_GROUPS]);
}

template <typename Op, typename T>
GLASS_DEVICE void reduce(const Op& op, const Grid& grid, const T* x, const T* y, T* out) {
    constexpr unsigned LANES = LANE_BYTES / sizeof(T);
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned first = thread / LANES * LANES * SEGMENT + thread % LANES;
    const int left = unsigned(grid.len) - first;
    x += first, y += first;
    T xs[SEGMENT], ys[SEGMENT];
#pragma unroll
    for (int i = 0; i < SEGMENT; ++i) {
        xs[i] = i * int(LANES) < left ? x[i * LANES] : op.padding();
        ys[i] = Op::INPUTS == 2 && i * int(LANES) < left ? y[i * LANES] : op.padding();
    }

    const FlaggedPartials<typename Op::Value> partials(grid);
    auto total = reduce_block(op, xs, ys);
    if (gridDim.x > 1) {
        if (!partials.publish(total)) return;
        partials.template collect<1>(threadIdx.x, &total);
        total = merge_warps<Op, MAX_GROUPS * GROUP_SIZE / WARP>(butterfly_adjacent<Op, WARP>(total));
    }
    if (threadIdx.x == 0) *out = op.result(total);
}

// Only a dot reads `y`.
#define KERNEL(NAME, OP, T)                                                  \
    extern "C" __global__ __launch_bounds__(MAX_GROUPS * GROUP_SIZE, 1)            \
    void NAME(Grid grid, const T* x, const T* y, T* out) { reduce(OP<T>{}, grid, x, y, out); }

#define KERNELS(SUFFIX, T)                         \
    KERNEL(short_sum_##SUFFIX, Sum, T)             \
    KERNEL(short_asum_##SUFFIX, AbsoluteSum, T)    \
    KERNEL(short_dot_##SUFFIX, Dot, T)             \
    KERNEL(short_nrm2_##SUFFIX, Norm, T)

KERNELS(f32, float)
KERNELS(f64, double)

EXPORT(SEGMENT)
EXPORT(GROUP_SIZE)
