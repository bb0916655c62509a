// IEEE arithmetic that no compiler flag can change.
//
// Each operation is inline PTX with `.rn`: the driver may fuse an unrounded add or mul, and
// --use_fast_math makes even __fmaf_rn flush subnormals. Comparisons are made on the bits for the same reason.
#ifndef GLASS_ARITHMETIC_CUH
#define GLASS_ARITHMETIC_CUH

#define GLASS_DEVICE __device__ __forceinline__

namespace glass::ieee {

GLASS_DEVICE float add(float a, float b) {
    asm("add.rn.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
    return a;
}

GLASS_DEVICE double add(double a, double b) {
    asm("add.rn.f64 %0, %1, %2;" : "=d"(a) : "d"(a), "d"(b));
    return a;
}

GLASS_DEVICE float mul(float a, float b) {
    asm("mul.rn.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
    return a;
}

GLASS_DEVICE double mul(double a, double b) {
    asm("mul.rn.f64 %0, %1, %2;" : "=d"(a) : "d"(a), "d"(b));
    return a;
}

// a * b + c, rounded once.
GLASS_DEVICE float fma(float a, float b, float c) {
    asm("fma.rn.f32 %0, %1, %2, %3;" : "=f"(c) : "f"(a), "f"(b), "f"(c));
    return c;
}

GLASS_DEVICE double fma(double a, double b, double c) {
    asm("fma.rn.f64 %0, %1, %2, %3;" : "=d"(c) : "d"(a), "d"(b), "d"(c));
    return c;
}

GLASS_DEVICE float div(float a, float b) {
    asm("div.rn.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
    return a;
}

GLASS_DEVICE double div(double a, double b) {
    asm("div.rn.f64 %0, %1, %2;" : "=d"(a) : "d"(a), "d"(b));
    return a;
}

GLASS_DEVICE float sqrt(float a) {
    asm("sqrt.rn.f32 %0, %1;" : "=f"(a) : "f"(a));
    return a;
}

GLASS_DEVICE double sqrt(double a) {
    asm("sqrt.rn.f64 %0, %1;" : "=d"(a) : "d"(a));
    return a;
}

// The moves are inline PTX too, so that the compiler cannot turn a test of bits back into a
// comparison of floats.
GLASS_DEVICE unsigned to_bits(float a) {
    unsigned bits;
    asm("mov.b32 %0, %1;" : "=r"(bits) : "f"(a));
    return bits;
}

GLASS_DEVICE unsigned long long to_bits(double a) {
    unsigned long long bits;
    asm("mov.b64 %0, %1;" : "=l"(bits) : "d"(a));
    return bits;
}

GLASS_DEVICE float from_bits(unsigned bits) { return __uint_as_float(bits); }

GLASS_DEVICE double from_bits(unsigned long long bits) { return __longlong_as_double(bits); }

// True for +0 and -0, and false for subnormals.
template <typename T>
GLASS_DEVICE bool is_zero(T a) {
    return to_bits(a) << 1 == 0;
}

// Pads a dot product: adding -0 times +0 changes no accumulator, not even the sign of a zero.
template <typename T>
GLASS_DEVICE T negative_zero() {
    using Bits = decltype(to_bits(T()));
    return from_bits(Bits(1) << (8 * sizeof(T) - 1));
}

}  // namespace glass::ieee

#endif
