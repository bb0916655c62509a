// Reduces the columns of a matrix with any strides, in the fixed order.
//
// A group of threads reduces one chunk of one column. In a group of n, the thread of rank r has lanes r, r + n and so
// on. It does the first steps of the fold by halves in its own registers, and the rest go through shared memory. With
// no shuffles, the host is free to map threads for coalescing: consecutive threads are in one group if the matrix is
// column-major, and in consecutive groups if it is row-major.
#ifndef GLASS_L1_THREAD_GROUPS_CUH
#define GLASS_L1_THREAD_GROUPS_CUH

#include "merge.cuh"

// The largest group. Columns with fewer rows than a chunk has lanes get smaller ones.
constexpr unsigned FULL_GROUP_BITS = 4;
constexpr unsigned FULL_GROUP = 1 << FULL_GROUP_BITS;

template <typename T>
constexpr unsigned SLOTS = LANE_BYTES / sizeof(T) / FULL_GROUP;

// The strides are in bytes, which saves a shift for each address.
struct Matrix {
    const char* first;
    i64 row_stride, col_stride;
};

// From its lowest bit, `threadIdx.x` holds: the low `interleave_bits` of the group's number, the thread's rank in the
// group (`group_bits`), and the rest of the group's number.
struct Groups {
    u64 rows, cols;
    unsigned group_bits, interleave_bits;

    GLASS_DEVICE unsigned size() const { return 1 << group_bits; }
    GLASS_DEVICE unsigned rank() const { return threadIdx.x >> interleave_bits & (size() - 1); }

    GLASS_DEVICE unsigned group() const {
        return (threadIdx.x & ((1 << interleave_bits) - 1)) | threadIdx.x >> (interleave_bits + group_bits) << interleave_bits;
    }

    // Where a thread's partial result goes in shared memory. Bit-reversing the rank turns the fold by halves into a
    // merge of adjacent values, and the odd pitch avoids bank conflicts.
    GLASS_DEVICE unsigned pitch() const { return size() | 1; }
    GLASS_DEVICE unsigned slot() const { return __brev(rank()) >> 1 >> (31 - group_bits); }
};

// One thread's accumulators for COLUMNS columns.
template <typename Op, unsigned COLUMNS>
struct ThreadLanes {
    using T = typename Op::Element;
    using Value = typename Op::Value;
    static constexpr unsigned ACCUMULATORS = Op::IS_ORDERED ? SLOTS<T> : 1;

    const char* next[COLUMNS][Op::INPUTS];
    Value lanes[COLUMNS][ACCUMULATORS];

    // Accumulates every `gap`th row from `row` up to `end`, with STEPS loads for each lane in flight.
    template <unsigned STEPS>
    GLASS_DEVICE void accumulate_rows(const Op& op, const Matrix* inputs, int row, int gap, int end) {
        constexpr int COUNT = STEPS * SLOTS<T>;
#pragma unroll
        for (unsigned i = 0; i < COLUMNS * ACCUMULATORS; ++i) lanes[i / ACCUMULATORS][i % ACCUMULATORS] = {};
#pragma unroll 1
        for (int left = end - row; left > 0; left -= COUNT * gap) {
            T loaded[COUNT][COLUMNS][Op::INPUTS];
#pragma unroll
            for (int i = 0; i < COUNT; ++i) {
#pragma unroll
                for (unsigned each = 0; each < COLUMNS * Op::INPUTS; ++each) {
                    const unsigned column = each / Op::INPUTS, input = each % Op::INPUTS;
                    const char*& address = next[column][input];
                    loaded[i][column][input] = i * gap < left ? *reinterpret_cast<const T*>(address) : op.padding();
                    address += gap * inputs[input].row_stride;
                }
            }
#pragma unroll
            for (unsigned each = 0; each < COUNT * COLUMNS; ++each) {
                const unsigned i = each / COLUMNS, column = each % COLUMNS;
                Value& lane = lanes[column][i % ACCUMULATORS];
                lane = op.accumulate(lane, loaded[i][column][0], loaded[i][column][Op::INPUTS - 1], end - left + i * gap);
            }
        }
    }

    GLASS_DEVICE Value fold(unsigned column) {
#pragma unroll
        for (unsigned half = ACCUMULATORS / 2; half > 0; half /= 2) {
#pragma unroll
            for (unsigned i = 0; i < half; ++i) lanes[column][i] = Op::merge(lanes[column][i], lanes[column][i + half]);
        }
        return lanes[column][0];
    }
};

// Merges the `size` partial results of a group, given the `total` of the first SO_FAR.
template <typename Op, unsigned SO_FAR = 1, typename Value>
GLASS_DEVICE Value merge_group(Value total, const Value* values, unsigned size) {
    if constexpr (SO_FAR < FULL_GROUP) {
        if (size > SO_FAR) {
            total = Op::merge(total, merge_adjacent<Op, SO_FAR>(values + SO_FAR));
            return merge_group<Op, 2 * SO_FAR>(total, values, size);
        }
    }
    return total;
}

#endif
