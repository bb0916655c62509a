// The steps that every factorisation and solve is made of. Comparisons are made on the bits, as in arithmetic.cuh.
#ifndef GLASS_ELIMINATION_CUH
#define GLASS_ELIMINATION_CUH

#ifndef GLASS_ARITHMETIC_CUH
#include "arithmetic.cuh"
#endif

namespace glass::detail {

// acc - l * u, rounded once. The compiler's own negation may flush a subnormal.
GLASS_DEVICE float less_product(float acc, float l, float u) {
    asm("neg.f32 %0, %1;" : "=f"(l) : "f"(l));
    return ieee::fma(l, u, acc);
}

GLASS_DEVICE double less_product(double acc, double l, double u) {
    asm("neg.f64 %0, %1;" : "=d"(l) : "d"(l));
    return ieee::fma(l, u, acc);
}

template <typename T>
struct Format;

template <>
struct Format<float> {
    using Rank = int;
    enum : unsigned { INFINITE_BITS = 0x7f800000 };
};

template <>
struct Format<double> {
    using Rank = long long;
    enum : unsigned long long { INFINITE_BITS = 0x7ff0000000000000 };
};

template <typename T>
GLASS_DEVICE T not_a_number() {
    return ieee::from_bits(Format<T>::INFINITE_BITS | Format<T>::INFINITE_BITS >> 1);
}

template <typename T>
GLASS_DEVICE auto magnitude_bits(T a) {
    return ieee::to_bits(a) << 1 >> 1;
}

template <typename T>
GLASS_DEVICE bool is_positive(T a) {
    return ieee::to_bits(a) - 1 < Format<T>::INFINITE_BITS;
}

template <typename T>
GLASS_DEVICE bool is_zero_or_nan(T a) {
    return magnitude_bits(a) - 1 >= Format<T>::INFINITE_BITS;
}

// LU does not divide by a pivot of zero, and dividing by 1 changes nothing.
template <typename T>
GLASS_DEVICE T divisor_for(T pivot) {
    return ieee::is_zero(pivot) ? T(1) : pivot;
}

// A running search for the pivot: the first NaN, or else the first element of greatest magnitude.
template <typename T>
struct Pivot {
    typename Format<T>::Rank rank = -1;
    unsigned row = 0;

    // Rows must be offered in increasing order.
    GLASS_DEVICE void offer(T value, unsigned its_row) {
        const auto bits = magnitude_bits(value);
        const decltype(rank) its_rank = bits > Format<T>::INFINITE_BITS ? Format<T>::INFINITE_BITS + 1 : bits;
        if (its_rank > rank) *this = {its_rank, its_row};
    }

    GLASS_DEVICE void merge(Pivot other) {
        if ((other.rank > rank) | ((other.rank == rank) & (other.row < row))) *this = other;
    }
};

}  // namespace glass::detail

#endif
