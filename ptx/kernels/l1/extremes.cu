// The extreme element of one vector, or its position. No order need be kept, so a warp's share may be far less
// than a chunk, and a short vector runs little code.
#include "mailboxes.cuh"
#include "ranking.cuh"

constexpr unsigned MAX_WARPS = 32;
// The elements that a thread loads at once, of a contiguous run and of any other.
constexpr unsigned WHOLE_IN_FLIGHT = 16;
constexpr unsigned GUARDED_IN_FLIGHT = 8;
// The blocks' values that it loads at once.
constexpr unsigned VALUES_IN_FLIGHT = 2;

// Takes COUNT elements, a warp apart from `at` on. If they are WHOLE, they exist and are contiguous.
template <unsigned COUNT, bool WHOLE, typename Op, typename T>
GLASS_DEVICE void take(const Op& op, typename Op::Value& best, Strided<const T> x, unsigned at, unsigned end) {
    const i64 inc = WHOLE ? 1 : x.inc;
    const T* next = x.first + at * inc;
    T loaded[COUNT];
#pragma unroll
    for (unsigned i = 0; i < COUNT; ++i, next += WARP * inc) {
        loaded[i] = WHOLE || int(i * WARP) < int(end - at) ? *next : op.padding();
    }
#pragma unroll
    for (unsigned i = 0; i < COUNT; ++i) best = op.take(best, loaded[i], loaded[i], at + i * WARP);
}

// A block's positions are fewer than 2^31.
template <typename Op, typename T, typename Result>
GLASS_DEVICE void find(const Op& op, const Grid& grid, Strided<const T> x, Result* out) {
    const unsigned share = grid.share, lane = threadIdx.x % WARP;
    const u64 start = u64(blockIdx.x) * (blockDim.x / WARP * share);
    unsigned done = threadIdx.x / WARP * share;
    const unsigned end = min(grid.len - start, u64(done + share));
    x.first = &x[start];

    typename Op::Value own{};
    using Value = decltype(moved(own, start));
    const Mailboxes<Value> mail(grid);
#pragma unroll 1
    for (; x.inc == 1 && done + WHOLE_IN_FLIGHT * WARP <= end; done += WHOLE_IN_FLIGHT * WARP) {
        take<WHOLE_IN_FLIGHT, true>(op, own, x, done + lane, end);
    }
#pragma unroll 1
    for (; done < end; done += GUARDED_IN_FLIGHT * WARP) {
        take<GUARDED_IN_FLIGHT, false>(op, own, x, done + lane, end);
    }

    Value best = moved(merge_warps<Op, MAX_WARPS>(merge_neighbours<Op, WARP>(own)), start);
    if (gridDim.x > 1) {
        if (!mail.post(best)) return;
        best = {};
#pragma unroll 1
        for (unsigned first = threadIdx.x; first < gridDim.x; first += VALUES_IN_FLIGHT * blockDim.x) {
            Value values[VALUES_IN_FLIGHT];
            mail.template collect<VALUES_IN_FLIGHT>(first, values);
            best = Op::merge(best, merge_adjacent<Op, VALUES_IN_FLIGHT>(values));
        }
        best = merge_warps<Op, MAX_WARPS>(merge_neighbours<Op, WARP>(best));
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

EXPORT(WHOLE_IN_FLIGHT)
EXPORT(GUARDED_IN_FLIGHT)
