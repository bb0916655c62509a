// A shared-memory staging buffer for one operand of a block's products, and the copies into and out of it.
#pragma once

#include "../copy_loops.cuh"

// How a buffer is copied. A vector is 128 bits. A line is a column of a column-major matrix, or a row of a
// row-major one.
enum : unsigned {
    // The matrices are contiguous in global memory, and are copied as one range, by vectors.
    FLAT,
    // The same, but shared memory has padding after each line and each matrix, against bank conflicts.
    PADDED,
    // This mode and the rest find each matrix through the block's table of addresses. It copies by vectors.
    VECTORS,
    // By elements, at any strides.
    ELEMENTS,
    // By elements, where each matrix is contiguous.
    DENSE,
    // Like DENSE, for matrices large enough that a whole warp takes one at a time.
    LONG,
};

enum : unsigned { CACHE_LINE = 128 };

// Matrices in shared memory. All distances are in bytes.
struct Place {
    unsigned offset, member_pitch, row_step, col_step;
};

// The struct is that of glass-l3/src/cuda/small/staging_buffer.rs.
struct StagingBuffer {
    Place place;
    unsigned mode, table;
    // Bytes of padding after each line, and further bytes after each matrix.
    unsigned line_gap, member_gap;
    // The units in a matrix and in a line. A unit is a vector in the modes PADDED and VECTORS, and otherwise an
    // element.
    Divisor<15> member_units, line_units;
    // In global memory, the bytes to skip between the end of one line and the start of the next.
    Offset global_gap;
    // In global memory, the bytes from one element of a line to the next.
    int global_step, unused;

    GLASS_DEVICE u64& address(unsigned member) const { return in_shared<u64>(table)[member]; }

    // Contiguous matrices are placed at their source's offset within a cache line, where copies are quickest.
    GLASS_DEVICE Place place_of(u64 first) const {
        Place shifted = place;
        if (mode <= PADDED) shifted.offset += first % CACHE_LINE;
        return shifted;
    }

    // From the buffer's start to unit `i`.
    template <unsigned BYTES>
    GLASS_DEVICE unsigned offset_of(unsigned i) const {
        const unsigned lines = line_units.split(i).quotient, members = member_units.split(i).quotient;
        return i * BYTES + lines * line_gap + members * member_gap;
    }

    // Copies `members` matrices. `first` is the global address of the first, for the modes FLAT and PADDED.
    template <typename T, typename CopyLoops, bool MAY_BE_CONTIGUOUS>
    GLASS_DEVICE void move(u64 first, unsigned members) const {
        const unsigned units = members * member_units.value, lane = threadIdx.x % WARP;
        const unsigned base = shared_address(place.offset), start = first % CACHE_LINE;
        if (MAY_BE_CONTIGUOUS && mode == FLAT) {
            const auto endpoints = [=](unsigned byte) { return Endpoints{base + byte, first - start + byte}; };
            const unsigned end = start + units * sizeof(T);
            const unsigned head = min((start + 15) / 16 * 16, end), tail = max(end / 16 * 16, head);
#pragma unroll 1
            for (unsigned byte = (4 * threadIdx.x - 3 * lane) * 16; byte < tail; byte += 4 * 16 * blockDim.x) {
                CopyLoops::template four<16>(endpoints(byte), byte >= head, tail - byte);
            }
            if ((start | end) % 16 != 0) {
                unsigned byte = start + threadIdx.x * sizeof(T);
                if (byte >= head) byte += tail - head;
                if (byte < end) CopyLoops::template one<sizeof(T)>(endpoints(byte));
            }
        } else if (MAY_BE_CONTIGUOUS && mode == PADDED) {
            CopyLoops::template each<16>(units, [=](unsigned i) {
                return Endpoints{base + start + offset_of<16>(i), first + i * 16};
            });
        } else if (mode == VECTORS) {
            CopyLoops::template each<16>(units, [=](unsigned i) { return listed<16>(base, i, 16); });
        } else if (mode == ELEMENTS) {
            CopyLoops::template each<sizeof(T)>(units, [=](unsigned i) { return listed<sizeof(T)>(base, i, global_step); });
        } else if (mode == DENSE) {
            CopyLoops::template each<sizeof(T)>(units, [=](unsigned i) {
                const auto [member, element] = member_units.split(i);
                return Endpoints{base + i * unsigned(sizeof(T)) + member * member_gap,
                            address(member) + element * unsigned(sizeof(T))};
            });
        } else {
            const unsigned bytes = member_units.value * sizeof(T);
#pragma unroll 1
            for (unsigned member = threadIdx.x / WARP; member < members; member += blockDim.x / WARP) {
                const Endpoints line{base + member * place.member_pitch, address(member)};
#pragma unroll 1
                for (unsigned byte = lane * sizeof(T); byte < bytes; byte += 4 * WARP * sizeof(T)) {
                    CopyLoops::template four<sizeof(T)>({line.shared + byte, line.global + byte}, true, bytes - byte);
                }
            }
        }
    }

private:
    template <unsigned BYTES>
    GLASS_DEVICE Endpoints listed(unsigned base, unsigned i, int step) const {
        const auto [member, within] = member_units.split(i);
        return {base + offset_of<BYTES>(i),
                address(member) + Offset(int(within)) * step + line_units.split(within).quotient * global_gap};
    }
};

// The matrices have arrived after `await_copies`.
template <typename T, bool MAY_BE_CONTIGUOUS = true>
GLASS_DEVICE void fetch(const StagingBuffer& buffer, u64 first, unsigned members) {
    buffer.move<T, CopyLoops<ToShared>, MAY_BE_CONTIGUOUS>(first, members);
}

template <typename T, bool MAY_BE_CONTIGUOUS = true>
GLASS_DEVICE void write_back(const StagingBuffer& buffer, u64 first, unsigned members) {
    buffer.move<T, CopyLoops<ToGlobal>, MAY_BE_CONTIGUOUS>(first, members);
}
