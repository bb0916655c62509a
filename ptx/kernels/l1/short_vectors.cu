// Adds up a contiguous vector that the GPU can hold in its registers, in the fixed order.
//
// Such a call is mostly waiting, for memory and for code. So all the loads are in flight at once, a few for each thread.
// A lane's elements are then spread over several threads, which add their legs of it in turn, as in a relay.
#include "mailboxes.cuh"
#include "norms.cuh"

// The elements in a leg: the best of 8, 16 and 32 on an H200.
constexpr unsigned LEG = 16;
// The threads for a chunk.
constexpr unsigned TEAM = CHUNK / LEG;
// A block has a power of two of teams, unless it is alone. A grid has no more blocks than a block has threads.
constexpr unsigned MOST_TEAMS = 4;

template <typename Op, typename Value, typename T>
GLASS_DEVICE Value take_leg(const Op& op, Value value, const T* x, const T* y) {
#pragma unroll
    for (unsigned i = 0; i < LEG; ++i) value = op.take(value, x[i], y[i], 0);
    return value;
}

// The scale that the leg ends with serves for all of it, for the reason that `part_of` gives.
template <typename T>
GLASS_DEVICE BothSums<T> take_leg(const Norm<T>&, BothSums<T> sums, const T* x, const T*) {
    const T plain = take_leg(Dot<T>{}, sums.plain, x, x);
    const Squares<T> scaled{{}, is_tiny(plain) ? Rescaling<T>::UP : Rescaling<T>::DOWN};
    return {plain, take_leg(scaled, sums.part_of(is_tiny(plain)), x, x)};
}

// The value of the block's chunks, in thread 0. A lone team may lack the legs that are past the vector's end.
template <typename Op, typename T>
GLASS_DEVICE typename Op::Value relay(const Op& op, const T* x, const T* y) {
    using Value = typename Op::Value;
    constexpr unsigned LANES = LANE_BYTES / sizeof(T), LEGS = TEAM / LANES;
    __shared__ Value lanes[MOST_TEAMS][LANES], chunks[MOST_TEAMS];

    Value& lane = lanes[threadIdx.x / TEAM][threadIdx.x % LANES];
    const unsigned legs = min(LEGS, blockDim.x / LANES);
#pragma unroll 1
    for (unsigned leg = 0; leg < legs; ++leg) {
        if (leg == threadIdx.x / LANES % LEGS) lane = take_leg(op, leg ? lane : Value{}, x, y);
        __syncthreads();
    }

    // A warp folds each chunk's lanes.
    const unsigned warp = threadIdx.x / WARP;
    Value value{};
    if (warp * TEAM < blockDim.x) {
        const Value* own = &lanes[warp][threadIdx.x % WARP];
        value = merge_halves<Op>(LANES == WARP ? own[0] : Op::merge(own[0], own[LANES - WARP]));
    }
    if (blockDim.x <= TEAM) return value;
    if (threadIdx.x % WARP == 0 && warp < MOST_TEAMS) chunks[warp] = value;
    __syncthreads();
    return warp ? value : merge_neighbours<Op, MOST_TEAMS>(chunks[threadIdx.x % MOST_TEAMS]);
}

template <typename Op, typename T>
GLASS_DEVICE void reduce(const Op& op, const Grid& grid, const T* x, const T* y, T* out) {
    constexpr unsigned LANES = LANE_BYTES / sizeof(T);
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned first = thread / LANES * LANES * LEG + thread % LANES;
    const int left = unsigned(grid.len) - first;
    x += first, y += first;
    T xs[LEG], ys[LEG];
#pragma unroll
    for (int i = 0; i < LEG; ++i) {
        xs[i] = i * int(LANES) < left ? x[i * LANES] : op.padding();
        ys[i] = Op::INPUTS == 2 && i * int(LANES) < left ? y[i * LANES] : op.padding();
    }

    const Mailboxes<typename Op::Value> mail(grid);
    auto total = relay(op, xs, ys);
    if (gridDim.x > 1) {
        if (!mail.post(total)) return;
        mail.template collect<1>(threadIdx.x, &total);
        total = merge_warps<Op, MOST_TEAMS * TEAM / WARP>(merge_neighbours<Op, WARP>(total));
    }
    if (threadIdx.x == 0) *out = op.result(total);
}

// Only a dot reads `y`.
#define KERNEL(NAME, OP, T)                                                  \
    extern "C" __global__ __launch_bounds__(MOST_TEAMS * TEAM, 1)            \
    void NAME(Grid grid, const T* x, const T* y, T* out) { reduce(OP<T>{}, grid, x, y, out); }

#define KERNELS(SUFFIX, T)                         \
    KERNEL(short_sum_##SUFFIX, Sum, T)             \
    KERNEL(short_asum_##SUFFIX, AbsoluteSum, T)    \
    KERNEL(short_dot_##SUFFIX, Dot, T)             \
    KERNEL(short_nrm2_##SUFFIX, Norm, T)

KERNELS(f32, float)
KERNELS(f64, double)

EXPORT(LEG)
EXPORT(TEAM)
