// The reductions that add.
#ifndef GLASS_L1_SUMS_CUH
#define GLASS_L1_SUMS_CUH

#include "merge.cuh"
#include "signs.cuh"

template <typename T, int N>
struct Adding {
    using Element = T;
    using Value = T;
    static constexpr int INPUTS = N;
    static constexpr bool IS_ORDERED = true;
    static constexpr int BYTES_IN_FLIGHT = 256, GUARDED_IN_FLIGHT = 32;

    GLASS_DEVICE static T padding() { return 0; }
    GLASS_DEVICE static T merge(T a, T b) { return ieee::add(a, b); }
    // Padding with +0 can turn a total of -0 into +0. Adding +0 here makes that happen with or without padding.
    GLASS_DEVICE static T result(T total) { return ieee::add(total, T(0)); }
};

template <typename T>
struct Sum : Adding<T, 1> {
    GLASS_DEVICE T accumulate(T total, T x, T, unsigned) const { return ieee::add(total, x); }
};

template <typename T>
struct AbsoluteSum : Adding<T, 1> {
    GLASS_DEVICE T accumulate(T total, T x, T, unsigned) const { return ieee::add(total, fabs(x)); }
};

// `Sum` or `AbsoluteSum`, as `signs` chooses at run time.
template <typename T>
struct SignedSum : Adding<T, 1> {
    Signs signs;

    GLASS_DEVICE T accumulate(T total, T x, T, unsigned) const {
        return ieee::add(total, ieee::from_bits(signs.apply(ieee::to_bits(x))));
    }
};

template <typename T>
struct Dot : Adding<T, 2> {
    GLASS_DEVICE T accumulate(T total, T x, T y, unsigned) const { return ieee::fma(x, y, total); }
};

#endif
