// The sums of squares behind a norm.
#ifndef GLASS_L1_NORMS_CUH
#define GLASS_L1_NORMS_CUH

#include "sums.cuh"

// If the sum of squares is tiny, the norm comes from the elements times UP; if it is above MAX, from them times DOWN.
template <typename T>
struct Rescaling {
    static constexpr float MAX = 0x1.fffffep127f, UP = 0x1p90f, DOWN = 0x1p-90f;
};

template <>
struct Rescaling<double> {
    static constexpr double MAX = 0x1.fffffffffffffp1023, UP = 0x1p600, DOWN = 0x1p-600;
};

// These compare the top 32 bits as integers, which avoids f64 instructions on GPUs where those are slow. A NaN is not
// tiny.
GLASS_DEVICE bool is_tiny(float squares) { return ieee::to_bits(squares) < (127u - 80) << 23; }

GLASS_DEVICE bool is_tiny(double squares) { return unsigned(ieee::to_bits(squares) >> 32) < (1023u - 900) << 20; }

// The sum of the squares of the elements times `scale`.
template <typename T>
struct Squares : Adding<T, 1> {
    T scale;

    GLASS_DEVICE T accumulate(T total, T x, T, unsigned) const {
        x = ieee::mul(scale, x);
        return ieee::fma(x, x, total);
    }
};

// `scaled` is the sum with the elements scaled up while `plain` is tiny, and scaled down after that.
template <typename T>
struct alignas(2 * sizeof(T)) BothSums {
    T plain, scaled;

    // What this partial result adds to the scaled sum of a longer range. If this part is tiny and the whole is not,
    // each of its squares would round to +0 once scaled down, so it adds 0.
    GLASS_DEVICE T contribution(bool is_whole_tiny) const { return is_tiny(plain) == is_whole_tiny ? scaled : 0; }
};

template <typename T>
GLASS_DEVICE BothSums<T> shuffle_xor(BothSums<T> own, unsigned distance) {
    return {shuffle_xor(own.plain, distance), shuffle_xor(own.scaled, distance)};
}

// The norm in a single pass, keeping the plain and the scaled sum together. A sum of squares never decreases, so the
// scale changes at most once.
template <typename T>
struct Norm : Adding<T, 1> {
    using Value = BothSums<T>;
    using R = Rescaling<T>;
    static constexpr int BYTES_IN_FLIGHT = 128, GUARDED_IN_FLIGHT = 16;

    GLASS_DEVICE Value accumulate(Value sums, T x, T, unsigned) const {
        const T plain = ieee::fma(x, x, sums.plain);
        x = ieee::mul(is_tiny(plain) ? R::UP : R::DOWN, x);
        return {plain, ieee::fma(x, x, sums.contribution(is_tiny(plain)))};
    }

    GLASS_DEVICE static Value merge(Value a, Value b) {
        const T plain = ieee::add(a.plain, b.plain);
        return {plain, ieee::add(a.contribution(is_tiny(plain)), b.contribution(is_tiny(plain)))};
    }

    GLASS_DEVICE static T result(Value sums) {
        const T undo = is_tiny(sums.plain) ? R::DOWN : sums.plain > R::MAX ? R::UP : 1;
        return ieee::mul(undo, ieee::sqrt(undo == 1 ? sums.plain : sums.scaled));
    }
};

#endif
