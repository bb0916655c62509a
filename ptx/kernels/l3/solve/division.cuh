// Several correctly rounded divisions by one pivot, for the price of one reciprocal.
//
// With r the rounded 1/d and q the rounded x r, the quotient is fma(x - d q, r, q), as in Brisebarre,
// Muller and Raina (Accelerating correctly rounded floating-point division when the divisor is known in
// advance, 2004). Keeping d and q to a moderate size rules out overflow and underflow.
//
// If q is within an ulp of x/d, the residual x - d q is exact, and Markstein's theorem says that the result
// is the rounded x/d. But q can be up to 1.5 ulps off, and the residual is then not always exact. No wrong
// quotient has been found there either: none exists in any precision from 4 to 13 bits, by exhaustive search.
#pragma once

#include <glass/elimination.cuh>

#include "../batch.cuh"

// Whether the exponent is within a bound of 0, for f32 and for f64. Zeros, infinities and NaNs are not.
template <unsigned F32, unsigned F64, typename T>
GLASS_DEVICE bool is_moderate(T x) {
    constexpr unsigned BOUND = sizeof(T) == 4 ? F32 : F64, BIAS = sizeof(T) == 4 ? 127 : 1023;
    constexpr unsigned UNIT = sizeof(T) == 4 ? 1 << 24 : 1 << 21;
    const unsigned signless_top = unsigned(ieee::to_bits(x) >> (8 * sizeof(T) - 32)) << 1;
    return signless_top - (BIAS - BOUND) * UNIT < 2 * BOUND * UNIT;
}

GLASS_DEVICE float rounded_reciprocal(float x) {
    asm("rcp.rn.f32 %0, %1;" : "=f"(x) : "f"(x));
    return x;
}

GLASS_DEVICE double rounded_reciprocal(double x) {
    asm("rcp.rn.f64 %0, %1;" : "=d"(x) : "d"(x));
    return x;
}

// A divisor and its reciprocal.
template <typename T>
struct Reciprocal {
    T pivot, value;

    static GLASS_DEVICE Reciprocal of(T pivot) { return {pivot, rounded_reciprocal(pivot)}; }

    // Whether `quotient(x)` is the rounded x / pivot.
    GLASS_DEVICE bool is_exact_for(T x) const {
        return is_moderate<40, 300>(pivot) & is_moderate<60, 600>(ieee::mul(x, value));
    }

    GLASS_DEVICE T quotient(T x) const {
        const T estimate = ieee::mul(x, value);
        return ieee::fma(less_product(x, pivot, estimate), value, estimate);
    }
};

// Only the quotients that `is_wanted(i)` names need be right.
template <typename T, unsigned LEN, typename IsWanted>
GLASS_DEVICE void divide_all(T (&x)[LEN], T pivot, IsWanted is_wanted) {
    const auto reciprocal = Reciprocal<T>::of(pivot);
    bool is_exact = true;
#pragma unroll
    for (unsigned i = 0; i < LEN; ++i) is_exact &= !is_wanted(i) | reciprocal.is_exact_for(x[i]);
    if (__builtin_expect(is_exact, 1)) {
#pragma unroll
        for (unsigned i = 0; i < LEN; ++i) x[i] = reciprocal.quotient(x[i]);
    } else {
#pragma unroll
        for (unsigned i = 0; i < LEN; ++i) x[i] = ieee::div(x[i], pivot);
    }
}
