// A vector operand.
#ifndef GLASS_L1_OPERAND_CUH
#define GLASS_L1_OPERAND_CUH

#include <catalogue.cuh>
#include <glass/arithmetic.cuh>

using namespace glass;

using i64 = long long;
using u64 = unsigned long long;

// T is const for an input.
template <typename T>
struct Strided {
    T* first;
    i64 inc;

    GLASS_DEVICE T& operator[](u64 position) const { return first[i64(position) * inc]; }

    GLASS_DEVICE bool is_vectorizable() const { return (inc == 1) & (u64(first) % 16 == 0); }
};

#endif
