// Finds the minimum or maximum of one vector, or its position. The result does not depend on the order of operations,
// so a warp may take far less than a chunk, and a short vector executes few instructions.
#include "flagged_partials.cuh"
#include "ranking.cuh"

constexpr unsigned MAX_WARPS = 32;
// How many elements a thread loads in one round, without and with bounds checks.
constexpr unsigned UNGUARDED_IN_FLIGHT = 16;
constexpr unsigned GUARDED_IN_FLIGHT = 8;
// How many of the blocks' partial results a thread loads in one round.
constexpr unsigned VALUES_IN_FLIGHT = 2;

// Accumulates COUNT elements, 32 apart, from `at`. If UNGUARDED, all are in bounds and `x` is contiguous.
template <unsigned COUNT, bool UNGUARDED, typename Op, typename T>
GLASS_DEVICE void accumulate(const Op& op, typename Op::Value& best, Strided<const T> x, unsigned at, unsigned end) {
    const i64 inc = UNGUARDED ? 1 : x.inc;
    const T* next = x.first + at * inc;
    T loaded[COUNT];
#pragma unroll
    for (unsigned i = 0; i < COUNT; ++i, next += WARP * inc) {
        loaded[i] = UNGUARDED || int(i * WARP) < int(end - at) ? *next : op.padding();
    }
#pragma unroll
    for (unsigned i = 0; i < COUNT; ++i) best = op.accumulate(best, loaded[i], loaded[i], at + i * WARP);
}

// The host gives a block fewer than 2^31 positions.
template <typename Op, typename T, typename Result>
GLASS_DEVICE void find(const Op& op, const Grid& grid, Strided<const T> x, Result* out) {
    const unsigned per_warp = grid.per_warp, lane = threadIdx.x % WARP;
    const u64 start = u64(blockIdx.x) * (blockDim.x / WARP * per_warp);
    unsigned done = threadIdx.x / WARP * per_warp;
    const unsigned end = min(grid.len - start, u64(done + per_warp));
    x.first = &x[start];

    typename Op::Value own{};
    using Value = decltype(offset_by(own, start));
    const FlaggedPartials<Value> partials(grid);
#pragma unroll 1
    for (; x.inc == 1 && done + UNGUARDED_IN_FLIGHT * WARP <= end; done += UNGUARDED_IN_FLIGHT * WARP) {
        accumulate<UNGUARDED_IN_FLIGHT, true>(op, own, x, done + lane, end);
    }
#pragma unroll 1
    for (; done < end; done += GUARDED_IN_FLIGHT * WARP) {
        accumulate<GUARDED_IN_FLIGHT, false>(op, own, x, done + lane, end);
    }

    Value best = offset_by(merge_warps<Op, MAX_WARPS>(butterfly_adjacent<Op, WARP>(own)), start);
    if (gridDim.x > 1) {
        if (!partials.publish(best)) return;
        best = {};
#pragma unroll 1
        for (unsigned first = threadIdx.x; first < gridDim.x; first += VALUES_IN_FLIGHT * blockDim.x) {
            Value values[VALUES_IN_FLIGHT];
            partials.template collect<VALUES_IN_FLIGHT>(first, values);
            best = Op::merge(best, merge_adjacent<Op, VALUES_IN_FLIGHT>(values));
        }
        best = merge_warps<Op, MAX_WARPS>(butterfly_adjacent<Op, WARP>(best));
    }
    if (threadIdx.x == 0) *out = op.result(best);
}

#define KERNEL(NAME, OP, T, RESULT)                                                    \
    extern "C" __global__ __launch_bounds__(MAX_WARPS * WARP, 1)                       \
    void NAME(Grid grid, const T* x, i64 inc, Signs signs, RESULT* out) {              \
        find(OP<T>{{signs}}, grid, Strided<const T>{x, inc}, out);                     \
    }

KERNEL(extremum_f32, Extremum, float, float)
KERNEL(extremum_f64, Extremum, double, double)
KERNEL(first_extreme_f32, FirstExtreme, float, u64)
KERNEL(first_extreme_f64, FirstExtreme, double, u64)

EXPORT(UNGUARDED_IN_FLIGHT)
EXPORT(GUARDED_IN_FLIGHT)
