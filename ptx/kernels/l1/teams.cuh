// Reduces the columns of a matrix with any strides, in the fixed order.
//
// A team of threads takes one chunk of a column. Member m of a team of n has lanes m, m + n and so on, so it makes the
// first folds by halves alone, and the rest go through shared memory. That leaves the host free to choose which threads
// are neighbours: a team's own where columns are contiguous, and those of adjacent teams where rows are.
#ifndef GLASS_L1_TEAMS_CUH
#define GLASS_L1_TEAMS_CUH

#include "merge.cuh"

// A team that has all of a chunk's lanes. Columns with fewer rows than that have smaller ones.
constexpr unsigned FULL_TEAM_BITS = 4;
constexpr unsigned FULL_TEAM = 1 << FULL_TEAM_BITS;

template <typename T>
constexpr unsigned SLOTS = LANE_BYTES / sizeof(T) / FULL_TEAM;

// The strides are in bytes, which saves a shift for each address.
struct Matrix {
    const char* first;
    i64 row_stride, col_stride;
};

// From the bottom, a thread's index has `abreast_bits` of its team's, its place in the team, and the rest of its team's.
struct Teams {
    u64 rows, cols;
    unsigned team_bits, abreast_bits;

    GLASS_DEVICE unsigned size() const { return 1 << team_bits; }
    GLASS_DEVICE unsigned member() const { return threadIdx.x >> abreast_bits & (size() - 1); }

    GLASS_DEVICE unsigned team() const {
        return (threadIdx.x & ((1 << abreast_bits) - 1)) | threadIdx.x >> (abreast_bits + team_bits) << abreast_bits;
    }

    // Where a member's value for a column goes in shared memory. Reversing its bits turns a fold by halves into a
    // merge of adjacent values, and an odd pitch spreads the columns over the banks.
    GLASS_DEVICE unsigned pitch() const { return size() | 1; }
    GLASS_DEVICE unsigned place() const { return __brev(member()) >> 1 >> (31 - team_bits); }
};

// One thread's lanes of COLUMNS columns.
template <typename Op, unsigned COLUMNS>
struct Member {
    using T = typename Op::Element;
    using Value = typename Op::Value;
    static constexpr unsigned HELD = Op::IS_ORDERED ? SLOTS<T> : 1;

    const char* next[COLUMNS][Op::INPUTS];
    Value lanes[COLUMNS][HELD];

    // Takes every `gap`th row from `row` up to `end`, with STEPS elements of each lane in flight.
    template <unsigned STEPS>
    GLASS_DEVICE void take_rows(const Op& op, const Matrix* inputs, int row, int gap, int end) {
        constexpr int COUNT = STEPS * SLOTS<T>;
#pragma unroll
        for (unsigned i = 0; i < COLUMNS * HELD; ++i) lanes[i / HELD][i % HELD] = {};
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
                Value& lane = lanes[column][i % HELD];
                lane = op.take(lane, loaded[i][column][0], loaded[i][column][Op::INPUTS - 1], end - left + i * gap);
            }
        }
    }

    GLASS_DEVICE Value fold(unsigned column) {
#pragma unroll
        for (unsigned half = HELD / 2; half > 0; half /= 2) {
#pragma unroll
            for (unsigned i = 0; i < half; ++i) lanes[column][i] = Op::merge(lanes[column][i], lanes[column][i + half]);
        }
        return lanes[column][0];
    }
};

// Merges the values of a team of `size`, whose first SO_FAR come to `total`.
template <typename Op, unsigned SO_FAR = 1, typename Value>
GLASS_DEVICE Value merge_team(Value total, const Value* values, unsigned size) {
    if constexpr (SO_FAR < FULL_TEAM) {
        if (size > SO_FAR) {
            total = Op::merge(total, merge_adjacent<Op, SO_FAR>(values + SO_FAR));
            return merge_team<Op, 2 * SO_FAR>(total, values, size);
        }
    }
    return total;
}

#endif
