// The sums of squares behind a norm.
#ifndef GLASS_L1_NORMS_CUH
#define GLASS_L1_NORMS_CUH

#include "sums.cuh"

// A tiny sum of squares is taken again with the elements scaled UP, and one above MOST with them scaled DOWN.
template <typename T>
struct Rescaling {
    static constexpr float MOST = 0x1.fffffep127f, UP = 0x1p90f, DOWN = 0x1p-90f;
};

template <>
struct Rescaling<double> {
    static constexpr double MOST = 0x1.fffffffffffffp1023, UP = 0x1p600, DOWN = 0x1p-600;
};

// By the top word, which spares GPUs that are slow in double. A NaN is not tiny.
GLASS_DEVICE bool is_tiny(float squares) { return ieee::to_bits(squares) < (127u - 80) << 23; }

GLASS_DEVICE bool is_tiny(double squares) { return unsigned(ieee::to_bits(squares) >> 32) < (1023u - 900) << 20; }

// One pass, at one scale.
template <typename T>
struct Squares : Adding<T, 1> {
    T scale;

    GLASS_DEVICE T take(T total, T x, T, unsigned) const {
        x = ieee::mul(scale, x);
        return ieee::fma(x, x, total);
    }
};

// `scaled` is the sum with the elements scaled up while `plain` is tiny, and scaled down after that.
template <typename T>
struct alignas(2 * sizeof(T)) BothSums {
    T plain, scaled;

    // What these elements add to the scaled sum of a whole that is tiny or not. Those of a tiny part
    // are so small that, scaled down, each square rounds to +0.
    GLASS_DEVICE T part_of(bool is_whole_tiny) const { return is_tiny(plain) == is_whole_tiny ? scaled : 0; }
};

template <typename T>
GLASS_DEVICE BothSums<T> exchange(BothSums<T> own, unsigned distance) {
    return {exchange(own.plain, distance), exchange(own.scaled, distance)};
}

// The norm in one pass, whatever the scale turns out to be. A sum of squares never falls.
template <typename T>
struct Norm : Adding<T, 1> {
    using Value = BothSums<T>;
    using R = Rescaling<T>;
    static constexpr int BYTES_IN_FLIGHT = 128, GUARDED_IN_FLIGHT = 16;

    GLASS_DEVICE Value take(Value sums, T x, T, unsigned) const {
        const T plain = ieee::fma(x, x, sums.plain);
        x = ieee::mul(is_tiny(plain) ? R::UP : R::DOWN, x);
        return {plain, ieee::fma(x, x, sums.part_of(is_tiny(plain)))};
    }

    GLASS_DEVICE static Value merge(Value a, Value b) {
        const T plain = ieee::add(a.plain, b.plain);
        return {plain, ieee::add(a.part_of(is_tiny(plain)), b.part_of(is_tiny(plain)))};
    }

    GLASS_DEVICE static T result(Value sums) {
        const T undo = is_tiny(sums.plain) ? R::DOWN : sums.plain > R::MOST ? R::UP : 1;
        return ieee::mul(undo, ieee::sqrt(undo == 1 ? sums.plain : sums.scaled));
    }
};

#endif
