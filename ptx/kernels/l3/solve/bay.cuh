// Moves a block's matrices of one operand between the caller's memory and working memory.
//
// They go element by element, so any strides will do and a triangle goes alone. In shared memory, a
// thread keeps to one place in a matrix and steps from member to member, so an element costs only
// two additions.
#pragma once

#include "../transport.cuh"
#include "quads.cuh"

enum : unsigned { MOST_SHARED_BYTES = 96 << 10 };
static_assert(MOST_SHARED_BYTES / sizeof(f32) < 1 << 15, "the divisors count elements in 15 bits");

// The members that a block has, and the part of each that moves.
struct Cargo {
    u64 first;
    unsigned members, rows;
    bool is_lower;

    GLASS_DEVICE bool has(unsigned row, unsigned col) const { return row < rows && (!is_lower || col <= row); }
};

// An operand's part of working memory. The struct is that of glass-l3/src/cuda/solve/arguments.rs.
struct Bay {
    Operand operand;
    // In bytes.
    u64 start, member_pitch, plane_pitch;
    // A line is a row or a column, whichever has its elements closer together in the caller's memory.
    unsigned by_rows, lines;
    Divisor<15> line_length, elements;
    // The members that the block's threads cover at once.
    unsigned sweep;

    template <typename T, typename Memory>
    GLASS_DEVICE Quads<T, Memory> member(Memory memory, unsigned number) const {
        using Index = typename Memory::Index;
        return {memory, Index(start) + number * Index(member_pitch), Index(plane_pitch)};
    }

    template <typename T, bool INWARD>
    GLASS_DEVICE void move(InShared memory, const Cargo& cargo) const {
        constexpr unsigned AT_ONCE = 4;
        const unsigned shared_step = sweep * unsigned(member_pitch);
        const Offset global_step = sweep * operand.inner_stride * Offset(sizeof(T));
#pragma unroll 1
        for (unsigned slot = threadIdx.x; slot < sweep * elements.value; slot += blockDim.x) {
            const auto [number, element] = elements.split(slot);
            const auto [line, place] = line_length.split(element);
            const unsigned row = by_rows ? line : place, col = by_rows ? place : line;
            if (!cargo.has(row, col)) continue;
            const Offset offset = number * operand.inner_stride + row * operand.row_stride + col * operand.col_stride;
            Spot next{shared_address(member<T>(memory, number).byte_of(row, col)), cargo.first + offset * sizeof(T)};
            const auto spot = [&](unsigned i) {
                return Spot{next.shared + i * shared_step, next.global + i * global_step};
            };
#pragma unroll 1
            for (int left = cargo.members - number; left > 0; left -= AT_ONCE * sweep, next = spot(AT_ONCE)) {
                const auto exists = [=](unsigned i) { return i == 0 || left > int(i * sweep); };
                if constexpr (INWARD) {
                    Way<Inward>::some<sizeof(T), AT_ONCE>(spot, exists);
                } else {
                    Way<Outward>::some<sizeof(T), AT_ONCE>(spot, exists);
                }
            }
        }
    }

    template <typename T, bool INWARD>
    GLASS_DEVICE void move(InScratch memory, const Cargo& cargo) const {
#pragma unroll 1
        for (unsigned line = threadIdx.x / WARP; line < lines; line += blockDim.x / WARP) {
#pragma unroll 1
            for (unsigned place = threadIdx.x % WARP; place < line_length.value; place += WARP) {
                const unsigned row = by_rows ? line : place, col = by_rows ? place : line;
                if (!cargo.has(row, col)) continue;
                T &ours = member<T>(memory, 0).at(row, col), &theirs = *operand.at<T>(cargo.first).at(row, col);
                (INWARD ? ours : theirs) = INWARD ? theirs : ours;
            }
        }
    }
};
