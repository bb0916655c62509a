// What a reduction is, and the trees that merge its values.
//
// A reduction is a type `Op` with
//   Element, INPUTS            what it reads, from one or two operands
//   Value                      what it accumulates; all zeros for no elements
//   IS_ORDERED                 whether the result depends on which elements a Value takes
//   padding()                  an Element that changes no result, if it comes after the real ones
//   take(value, x, y, at)      adds the elements at position `at`, which rises; with one input, y is x
//   merge(a, b)                commutative, as both sides of a shuffle compute it
//   result(value)              what the caller receives
#ifndef GLASS_L1_MERGE_CUH
#define GLASS_L1_MERGE_CUH

#include "operand.cuh"

// These two fix the order of operations: the elements in a chunk, and what its lanes span.
constexpr unsigned CHUNK = 2048;
constexpr unsigned LANE_BYTES = 256;

// The size of the largest Value.
constexpr unsigned VALUE_BYTES = 16;

constexpr unsigned WARP = 32;
constexpr unsigned WHOLE_WARP = ~0u;

// The value that the thread at `lane ^ distance` holds. The intrinsic would wrap a float's
// shuffle in two moves.
GLASS_DEVICE float exchange(float value, unsigned distance) {
    asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(value) : "f"(value), "r"(distance));
    return value;
}

template <typename Value>
GLASS_DEVICE Value exchange(Value value, unsigned distance) {
    return __shfl_xor_sync(WHOLE_WARP, value, distance);
}

// The value of the same elements, were they `start` positions further on.
template <typename Value>
GLASS_DEVICE Value moved(Value value, u64 start) {
    return value;
}

// Merges neighbours, then neighbouring pairs, and so on. Every thread ends with its group's total.
template <typename Op, unsigned GROUP, typename Value>
GLASS_DEVICE Value merge_neighbours(Value value) {
#pragma unroll
    for (unsigned distance = 1; distance < GROUP; distance *= 2) {
        value = Op::merge(value, exchange(value, distance));
    }
    return value;
}

// Folds a warp's lanes by halves, the most distant first. Every thread ends with the total.
template <typename Op, typename Value>
GLASS_DEVICE Value merge_halves(Value value) {
#pragma unroll
    for (unsigned distance = WARP / 2; distance > 0; distance /= 2) {
        value = Op::merge(value, exchange(value, distance));
    }
    return value;
}

// The tree of neighbours, over an array.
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
