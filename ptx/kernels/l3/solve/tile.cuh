// A solver's call as the kernels receive it, and a block's share of it.
#pragma once

#include "operand_buffer.cuh"
#include "per_member.cuh"

// What a call does, as a sum of these.
enum : unsigned {
    // A is a lower triangle, and not a pair of LU factors.
    TRIANGLE = 1,
    // A is factored first, and there are statuses.
    FACTORS = 2,
    // The lower triangle has ones on its diagonal.
    UNIT = 4,
    // There is no back substitution.
    FORWARD_ONLY = 8,
    // B starts as the identity, and the factors are not kept.
    INVERTS = 16,
    // A is the transpose of a pair of LU factors: the ones are its upper triangle's, and the swaps come last.
    TRANSPOSED = 32,
    // An earlier launch of the same call factored A, and a member whose status is not 0 has no solution.
    READS_STATUS = 64,
};

// The structs are those of glass-l3/src/cuda/solve/arguments.rs.
struct Systems {
    // B is transposed, so that a right-hand side is a row.
    OperandBuffer a, b;
    u64 rhs_count, inner_count;
    PerMember pivots, info;
    // In bytes: all of a block's shared memory, and where its records start. A member's record is
    // its pivots and then its status.
    unsigned bytes, records;
    // A tile is the consecutive members, along the inner axis, that one block takes.
    Divisor<31> inner_tiles;
    unsigned tiles, tile_members;
    // The size, and the right-hand sides that are in shared memory at once.
    Divisor<15> n, held_rhs;
    unsigned record_pitch, log_team, steps;

    GLASS_DEVICE bool does(unsigned step) const { return (steps & step) != 0; }
};

struct Tile {
    const Systems& job;
    unsigned outer, members;
    u64 inner;

    GLASS_DEVICE Tile(const Systems& job, unsigned number) : job(job) {
        const Split place = job.inner_tiles.split(number);
        outer = place.quotient;
        inner = u64(place.remainder) * job.tile_members;
        members = smaller<u64>(job.tile_members, job.inner_count - inner);
    }

    template <typename T>
    GLASS_DEVICE Transfer transfer(const OperandBuffer& buffer, u64 first_row, unsigned rows, bool is_lower) const {
        const u64 first = buffer.operand.address_of<T>(outer, inner) + first_row * buffer.operand.row_stride * sizeof(T);
        return {first, members, rows, is_lower};
    }

    GLASS_DEVICE unsigned* record(unsigned member) const {
        return in_shared<unsigned>(job.records + member * job.record_pitch);
    }

    // Zeroes the buffers, since loads of whole quads also read the padding, the other triangle and absent
    // members.
    GLASS_DEVICE void clear() const {
#pragma unroll 1
        for (unsigned byte = threadIdx.x * VECTOR_BYTES; byte < job.records; byte += blockDim.x * VECTOR_BYTES) {
            *in_shared<Vector<unsigned>>(byte) = {};
        }
        __syncthreads();
    }

    template <bool TO_SHARED>
    GLASS_DEVICE void move_pivots() const {
#pragma unroll 1
        for (unsigned i = threadIdx.x; i < members * job.n.value; i += blockDim.x) {
            const auto [member, row] = job.n.split(i);
            unsigned& theirs = job.pivots.of(outer, inner)[member * job.pivots.inner_stride + row];
            (TO_SHARED ? record(member)[row] : theirs) = TO_SHARED ? theirs : record(member)[row];
        }
    }

    template <typename Team>
    GLASS_DEVICE void report(const Team& team, unsigned status) const {
        if (team.rank == 0) *job.info.of(outer, inner + team.member) = status;
    }
};
