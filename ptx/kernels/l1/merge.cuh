// The interface of a reduction, and the trees that merge its partial results.
//
// A reduction is a type `Op` with
//   Element, INPUTS              the element type, and whether there are one or two operands
//   Value                        the accumulator; all-zero bits are the identity
//   IS_ORDERED                   whether the result depends on the order of operations
//   padding()                    an Element that changes no result if it comes after the real ones
//   accumulate(value, x, y, at)  adds the elements at position `at`, in increasing order; with one input, y is x
//   merge(a, b)                  must be commutative, because both threads of a butterfly step compute it
//   result(value)                what the caller receives
#ifndef GLASS_L1_MERGE_CUH
#define GLASS_L1_MERGE_CUH

#include "operand.cuh"

// These two define the order of operations: the elements in a chunk, and the bytes across all of its lanes.
constexpr unsigned CHUNK = 2048;
constexpr unsigned LANE_BYTES = 256;

// The size of the largest Value.
constexpr unsigned VALUE_BYTES = 16;

constexpr unsigned WARP = 32;
constexpr unsigned WHOLE_WARP = ~0u;

// The value that the thread at `lane ^ distance` holds. The intrinsic would wrap a float's
// shuffle in two moves.
GLASS_DEVICE float shuffle_xor(float value, unsigned distance) {
    asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(value) : "f"(value), "r"(distance));
    return value;
}

template <typename Value>
GLASS_DEVICE Value shuffle_xor(Value value, unsigned distance) {
    return __shfl_xor_sync(WHOLE_WARP, value, distance);
}

// Adds `start` to the position that a Value holds. Most hold none; ranking.cuh overloads this for those that do.
template <typename Value>
GLASS_DEVICE Value offset_by(Value value, u64 start) {
    return value;
}

// A butterfly reduction at distances 1, 2, 4 and so on. Every thread gets the total of its GROUP threads.
template <typename Op, unsigned GROUP, typename Value>
GLASS_DEVICE Value butterfly_adjacent(Value value) {
#pragma unroll
    for (unsigned distance = 1; distance < GROUP; distance *= 2) {
        value = Op::merge(value, shuffle_xor(value, distance));
    }
    return value;
}

// A butterfly reduction at distances 16, 8, 4, 2 and 1. Every thread gets the warp's total.
template <typename Op, typename Value>
GLASS_DEVICE Value butterfly_halves(Value value) {
#pragma unroll
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2) {
        value = Op::merge(value, shuffle_xor(value, distance));
    }
    return value;
}

// The pairwise tree of `butterfly_adjacent`, over one thread's array.
template <typename Op, int COUNT, typename Value>
GLASS_DEVICE Value merge_adjacent(const Value* values) {
    if constexpr (COUNT == 1) {
        return values[0];
    } else {
        return Op::merge(merge_adjacent<Op, COUNT / 2>(values),
                         merge_adjacent<Op, COUNT / 2>(values + COUNT / 2));
    }
}

#endif
