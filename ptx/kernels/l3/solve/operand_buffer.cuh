// Moves a block's matrices of one operand between the caller's memory and shared memory.
//
// They are copied element by element, so any strides will do and the other triangle can be skipped. A thread
// keeps to one row and column, and steps from member to member, so an element costs only two additions.
#pragma once

#include "../copy_loops.cuh"
#include "quads.cuh"

enum : unsigned { MOST_SHARED_BYTES = 96 << 10 };
static_assert(MOST_SHARED_BYTES / sizeof(f32) < 1 << 15, "the divisors count elements in 15 bits");

// What to copy: the global address of a block's first member, how many it has, and which of their elements.
struct Transfer {
    u64 first;
    unsigned members, rows;
    bool is_lower;

    GLASS_DEVICE bool has(unsigned row, unsigned col) const { return row < rows && (!is_lower || col <= row); }
};

// An operand's part of shared memory. The struct is that of glass-l3/src/cuda/solve/arguments.rs.
struct OperandBuffer {
    Operand operand;
    // In bytes.
    unsigned start, member_pitch, plane_pitch;
    // A line is a row or a column, whichever has its elements closer together in the caller's memory.
    unsigned by_rows;
    Divisor<15> line_length, elements;
    // The members that the block's threads cover at once.
    unsigned members_at_once;

    template <typename T>
    GLASS_DEVICE Quads<T> member(unsigned number) const {
        return {start + number * member_pitch, plane_pitch};
    }

    template <typename T, bool TO_SHARED>
    GLASS_DEVICE void move(const Transfer& transfer) const {
        constexpr unsigned AT_ONCE = 4;
        const unsigned shared_step = members_at_once * member_pitch;
        const Offset global_step = members_at_once * operand.inner_stride * Offset(sizeof(T));
#pragma unroll 1
        for (unsigned slot = threadIdx.x; slot < members_at_once * elements.value; slot += blockDim.x) {
            const auto [number, element] = elements.split(slot);
            const auto [line, place] = line_length.split(element);
            const unsigned row = by_rows ? line : place, col = by_rows ? place : line;
            if (!transfer.has(row, col)) continue;
            const Offset offset = number * operand.inner_stride + row * operand.row_stride + col * operand.col_stride;
            Endpoints next{shared_address(member<T>(number).byte_of(row, col)), transfer.first + offset * sizeof(T)};
            const auto endpoints = [&](unsigned i) {
                return Endpoints{next.shared + i * shared_step, next.global + i * global_step};
            };
#pragma unroll 1
            for (int left = transfer.members - number; left > 0; left -= AT_ONCE * members_at_once, next = endpoints(AT_ONCE)) {
                const auto exists = [=](unsigned i) { return i == 0 || left > int(i * members_at_once); };
                if constexpr (TO_SHARED) {
                    CopyLoops<ToShared>::some<sizeof(T), AT_ONCE>(endpoints, exists);
                } else {
                    CopyLoops<ToGlobal>::some<sizeof(T), AT_ONCE>(endpoints, exists);
                }
            }
        }
    }
};
