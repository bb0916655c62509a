// `sum`, `dot` and `nrm2` in the library's order, by a whole warp or a block of whole warps. Every
// thread gets the result.
#ifndef GLASS_FUSED_REDUCTIONS_CUH
#define GLASS_FUSED_REDUCTIONS_CUH

#ifndef GLASS_ELIMINATION_CUH
#include "elimination.cuh"
#endif
#ifndef GLASS_GROUPS_CUH
#include "groups.cuh"
#endif

namespace glass::detail::reduction {

enum : unsigned { CHUNK_LENGTH = 2048, LANE_BYTES = 256 };

// `take(acc, i)` returns `acc` with element i accumulated.
template <typename T, typename Take>
GLASS_DEVICE T chunk_total(size_t first, unsigned len, Take take) {
    constexpr unsigned ACCUMULATORS = LANE_BYTES / sizeof(T) / WARP;
    T acc[ACCUMULATORS] = {};
#pragma unroll 1
    for (unsigned i = thread_in_block() % WARP; i < len; i += ACCUMULATORS * WARP) {
        acc[0] = take(acc[0], first + i);
        if (ACCUMULATORS == 2 && i + WARP < len) acc[ACCUMULATORS - 1] = take(acc[ACCUMULATORS - 1], first + i + WARP);
    }
    T total = ACCUMULATORS == 2 ? ieee::add(acc[0], acc[ACCUMULATORS - 1]) : acc[0];
#pragma unroll
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2) {
        total = ieee::add(total, __shfl_xor_sync(~0u, total, distance));
    }
    return total;
}

// Pairwise summation over chunks. For each set bit l of the count so far, lane l holds a finished subtree of 2^l
// chunks.
template <typename T, typename Take>
GLASS_DEVICE T subtree_total(size_t first, size_t end, Take take) {
    T pending = 0, total = 0;
    unsigned chunks = 0;
#pragma unroll 1
    for (; first < end; first += CHUNK_LENGTH, ++chunks) {
        T carried = chunk_total<T>(first, smaller<size_t>(end - first, CHUNK_LENGTH), take);
        unsigned level = 0;
#pragma unroll 1
        for (; chunks >> level & 1; ++level) carried = ieee::add(__shfl_sync(~0u, pending, level), carried);
        if (thread_in_block() % WARP == level) pending = carried;
    }
#pragma unroll 1
    for (unsigned level = 0; chunks != 0; ++level, chunks /= 2) {
        if (chunks & 1) total = ieee::add(__shfl_sync(~0u, pending, level), total);
    }
    return total;
}

template <typename T, typename Group, typename Take>
GLASS_DEVICE T total(Group group, size_t n, Take take) {
    static_assert(Group::SIZE % WARP == 0, "a reduction needs whole warps");
    constexpr unsigned WARPS = Group::SIZE / WARP;
    T value;
    if constexpr (WARPS == 1) {
        value = subtree_total<T>(0, n, take);
    } else {
        __shared__ T subtrees[WARPS];
        const unsigned warp = group.rank() / WARP, lane = group.rank() % WARP;
        size_t run = CHUNK_LENGTH;
        while (run * WARPS < n) run *= 2;
        value = subtree_total<T>(warp * run, smaller((warp + 1) * run, n), take);
        if (lane == 0) subtrees[warp] = value;
        group.sync();
        value = lane < WARPS ? subtrees[lane] : 0;
#pragma unroll
        for (unsigned distance = 1; distance < WARP; distance *= 2) {
            value = ieee::add(value, __shfl_xor_sync(~0u, value, distance));
        }
    }
    group.sync();
    return value;
}

template <typename T>
GLASS_DEVICE T power_of_two(int exponent) {
    using Bits = decltype(ieee::to_bits(T()));
    return ieee::from_bits(sizeof(T) == 4 ? Bits(127 + exponent) << 23 : Bits((1023ull + exponent) << 52));
}

}  // namespace glass::detail::reduction

namespace glass::fused {

// Element i is `x[i * incx]`.
template <typename T, typename Group>
GLASS_DEVICE T sum(Group group, size_t n, const T* x, long long incx = 1) {
    return detail::reduction::total<T>(group, n, [=](T acc, long long i) { return ieee::add(acc, x[i * incx]); });
}

template <typename T, typename Group>
GLASS_DEVICE T dot(Group group, size_t n, const T* x, const T* y, long long incx = 1, long long incy = 1) {
    const auto take = [=](T acc, long long i) { return ieee::fma(x[i * incx], y[i * incy], acc); };
    return detail::reduction::total<T>(group, n, take);
}

// It takes a second pass if the squares overflow or underflow.
template <typename T, typename Group>
GLASS_DEVICE T nrm2(Group group, size_t n, const T* x, long long incx = 1) {
    using detail::reduction::power_of_two;
    constexpr int LEAST = sizeof(T) == 4 ? -80 : -900, RESCALING = sizeof(T) == 4 ? 90 : 600;
    const T squares = dot(group, n, x, x, incx, incx);
    const bool is_large = ieee::to_bits(squares) == detail::Format<T>::INFINITE_BITS;
    const bool is_small = ieee::to_bits(squares) < ieee::to_bits(power_of_two<T>(LEAST));
    if (!is_large && !is_small) return ieee::sqrt(squares);
    const T scale = power_of_two<T>(is_large ? -RESCALING : RESCALING);
    const auto take = [=](T acc, long long i) {
        const T scaled = ieee::mul(scale, x[i * incx]);
        return ieee::fma(scaled, scaled, acc);
    };
    return ieee::div(ieee::sqrt(detail::reduction::total<T>(group, n, take)), scale);
}

}  // namespace glass::fused

#endif
