// One launch of a blocked solver, as its kernels receive it.
#pragma once

#include <glass/elimination.cuh>

#include "../solve/per_member.cuh"

// A block's member of the batch, and which of that member's blocks it is.
struct Share {
    unsigned outer, inner, part;

    template <typename T>
    GLASS_DEVICE Matrix<T, Offset> of(const Operand& operand) const {
        return operand.at<T>(operand.address_of<T>(outer, inner));
    }

    GLASS_DEVICE unsigned* of(const PerMember& per_member) const { return per_member.of(outer, inner); }
};

// The struct is that of glass-l3/src/cuda/solve/arguments.rs.
struct Step {
    // The triangle that a substitution reads.
    Operand triangle;
    // The matrix that the launch writes, and its size.
    Operand out;
    u64 cols;
    // Of the whole system. An address is 0 if the launch has no use for it.
    PerMember pivots, info;
    unsigned rows;
    // The row and column of the whole system at which a panel starts.
    unsigned first;
    Divisor<31> blocks_per_member, inner_count;

    GLASS_DEVICE Share own_share() const {
        const auto [member, part] = blocks_per_member.split(blockIdx.x);
        const auto [outer, inner] = inner_count.split(member);
        return {outer, inner, part};
    }
};

// A matrix's status is its first bad pivot, so a later panel only replaces a 0.
GLASS_DEVICE void merge_status(const Step& step, unsigned status) {
    if (threadIdx.x != 0) return;
    unsigned& known = *step.own_share().of(step.info);
    if (step.first == 0) {
        known = status;
    } else if (status != 0 && known == 0) {
        known = step.first + status;
    }
}

// Shares a matrix's elements among a block's threads, so that neighbouring threads take neighbours in memory.
template <typename T, typename Visit>
GLASS_DEVICE void for_each_element(const Matrix<T, Offset>& matrix, unsigned rows, unsigned cols, Visit visit) {
    const bool by_rows = is_row_major(matrix);
    const unsigned length = by_rows ? cols : rows, lines = by_rows ? rows : cols;
    const unsigned log_lanes = smaller(32 - __clz(length - 1), 5);
#pragma unroll 1
    for (unsigned line = threadIdx.x >> log_lanes; line < lines; line += blockDim.x >> log_lanes) {
#pragma unroll 1
        for (unsigned place = threadIdx.x & ((1 << log_lanes) - 1); place < length; place += 1 << log_lanes) {
            visit(by_rows ? line : place, by_rows ? place : line);
        }
    }
}
