// Several correctly rounded divisions by one pivot, for the price of one reciprocal.
//
// With r the rounded 1/d and q the rounded x r, fma(x - d q, r, q) is the rounded x/d, as Brisebarre,
// Muller and Raina proved (Accelerating correctly rounded floating-point division when the divisor is
// known in advance, 2004). That needs x - d q to be exact, which it is if d and q are of moderate size.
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

// Only the quotients that `is_wanted(i)` names need be right.
template <typename T, unsigned LEN, typename IsWanted>
GLASS_DEVICE void divide_all(T (&x)[LEN], T pivot, IsWanted is_wanted) {
    const T reciprocal = rounded_reciprocal(pivot);
    bool is_exact = is_moderate<40, 300>(pivot);
    T estimates[LEN];
#pragma unroll
    for (unsigned i = 0; i < LEN; ++i) {
        estimates[i] = ieee::mul(x[i], reciprocal);
        is_exact &= !is_wanted(i) | is_moderate<60, 600>(estimates[i]);
    }
    if (__builtin_expect(is_exact, 1)) {
#pragma unroll
        for (unsigned i = 0; i < LEN; ++i) {
            x[i] = ieee::fma(less_product(x[i], pivot, estimates[i]), reciprocal, estimates[i]);
        }
    } else {
#pragma unroll
        for (unsigned i = 0; i < LEN; ++i) x[i] = ieee::div(x[i], pivot);
    }
}
