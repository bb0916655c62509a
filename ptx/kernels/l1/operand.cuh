// A vector operand, and the 128-bit unit in which aligned ones are read and written.
#ifndef GLASS_L1_OPERAND_CUH
#define GLASS_L1_OPERAND_CUH

#include <glass/arithmetic.cuh>

using namespace glass;

using i64 = long long;
using u64 = unsigned long long;

// Must match BLOCK in glass-l1/src/cuda/mod.rs.
constexpr unsigned BLOCK = 128;

// Asking for only four resident blocks leaves ptxas the registers to keep every load in flight.
#define KERNEL extern "C" __global__ __launch_bounds__(BLOCK, 4) void

template <typename T>
struct alignas(16) Pack {
    static constexpr int SLOTS = 16 / sizeof(T);
    T slot[SLOTS];
};

// T is const for an input.
template <typename T>
struct Strided {
    T* first;
    i64 inc;

    GLASS_DEVICE T& operator[](u64 position) const { return first[i64(position) * inc]; }

    GLASS_DEVICE bool is_packed() const { return (inc == 1) & (u64(first) % 16 == 0); }
};

#endif
