// The ISA leaves open the order in which `mma` adds. This kernel writes 1 if, on this GPU, it has the bits of
// fused multiply-adds onto C, one after another in rising k.
// generator: sm_80 sm_90
#include "batch.cuh"
#include "gemm/mma.cuh"

enum : unsigned { ROUNDS = 64 };

// A value of either sign, at a place of an operand. The rounds cycle through four kinds:
//   near 1                       any other order, or an unfused product, rounds differently
//   within 2^40 of 1             terms cancel and swallow one another
//   products near 2^-1060        sums are subnormal, and so are some of the factors
//   zeros, and products that underflow to them     the signs of zeros show
GLASS_DEVICE double sample(unsigned round, unsigned operand, unsigned place) {
    u64 bits = ((round * 3 + operand) * 128 + place + 1) * 0x9e3779b97f4a7c15ull;
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9ull;
    bits ^= bits >> 29;
    const unsigned kind = round % 4, dice = unsigned(bits >> 52) % 2048;
    const u64 sign = bits >> 63 << 63, fraction = bits << 12 >> 12;
    const u64 tiny[] = {dice % 4, 1023 - 38 + dice % 8, 0};
    const u64 exponent = kind == 0   ? 1023
                         : kind == 1 ? 1023 - 40 + dice % 80
                         : kind == 2 ? (operand == 0 ? tiny[0] : operand == 1 ? tiny[1] : tiny[2])
                                     : 400;
    const bool is_zero = kind == 3 && (operand == 2 || dice % 2 == 0);
    const u64 magnitude = exponent << 52 | (kind == 2 && operand == 2 ? fraction >> 36 : fraction);
    return ieee::from_bits(sign | (is_zero ? 0 : magnitude));
}

extern "C" __global__ void __launch_bounds__(WARP) tensor_test_f64(unsigned* verdict) {
    const unsigned line = threadIdx.x / 4, step = threadIdx.x % 4;
    bool agrees = true;
#pragma unroll 1
    for (unsigned round = 0; round != ROUNDS; ++round) {
        const auto a = [=](unsigned row, unsigned k) { return sample(round, 0, 4 * row + k); };
        const auto b = [=](unsigned k, unsigned col) { return sample(round, 1, 4 * col + k); };
        double found[4], expected[4];
#pragma unroll
        for (unsigned i = 0; i < 4; ++i) found[i] = expected[i] = sample(round, 2, 4 * threadIdx.x + i);
        mma(found, a(line, step), a(line + 8, step), b(step, line));
#pragma unroll 1
        for (unsigned k = 0; k != 4; ++k) {
#pragma unroll
            for (unsigned i = 0; i < 4; ++i) {
                expected[i] = ieee::fma(a(line + i / 2 * 8, k), b(k, 2 * step + i % 2), expected[i]);
            }
        }
#pragma unroll
        for (unsigned i = 0; i < 4; ++i) agrees &= ieee::to_bits(found[i]) == ieee::to_bits(expected[i]);
    }
    agrees = __all_sync(~0u, agrees);
    if (threadIdx.x == 0) *verdict = agrees;
}
