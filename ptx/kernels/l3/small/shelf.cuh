// Moves a block's matrices of one operand between global and shared memory.
#pragma once

#include "../transport.cuh"

// How the matrices travel. A pack is 16 bytes, and a line is a run of elements that is contiguous in
// shared memory. In global memory it is too, except on the route ELEMENTS.
enum : unsigned {
    // They lie end to end in global memory, and go by packs: as they are, with ragged ends,
    FLAT,
    // or with padding after each line and each matrix.
    PADDED,
    // The others find each matrix through the block's table of addresses. They go by packs,
    PACKS,
    // by elements,
    ELEMENTS,
    // by elements where a matrix is one line,
    DENSE,
    // and by elements where that line is long enough to have a warp to itself.
    LONG,
};

enum : unsigned { CACHE_LINE = 128 };

// Matrices in shared memory. All distances are in bytes.
struct Place {
    unsigned offset, member_pitch, row_step, col_step;
};

// An operand's part of shared memory.
struct Shelf {
    Place place;
    unsigned route, table;
    // The padding after a line, and the rest of it after a matrix.
    unsigned line_gap, member_gap;
    // In packs or in elements, as the route has it. FLAT counts elements.
    Divisor<15> member_units, line_units;
    // In global memory, the bytes from a step past one line's last element to the next line,
    Offset global_gap;
    // and from one element of a line to the next.
    int global_step, unused;

    GLASS_DEVICE u64& address(unsigned member) const { return in_shared<u64>(table)[member]; }

    // Matrices that lie end to end keep their offset in a cache line, as copies are quickest so.
    GLASS_DEVICE Place place_of(u64 first) const {
        Place shifted = place;
        if (route <= PADDED) shifted.offset += first % CACHE_LINE;
        return shifted;
    }

    // From the shelf's start to unit `i`.
    template <unsigned BYTES>
    GLASS_DEVICE unsigned offset_of(unsigned i) const {
        const unsigned lines = line_units.split(i).quotient, members = member_units.split(i).quotient;
        return i * BYTES + lines * line_gap + members * member_gap;
    }

    // Moves `members` matrices. Only those that lie end to end need the address of the `first`.
    template <typename T, typename Way, bool MAY_BE_RUN>
    GLASS_DEVICE void move(u64 first, unsigned members) const {
        const unsigned units = members * member_units.value, lane = threadIdx.x % WARP;
        const unsigned base = shared_address(place.offset), start = first % CACHE_LINE;
        if (MAY_BE_RUN && route == FLAT) {
            const auto spot = [=](unsigned byte) { return Spot{base + byte, first - start + byte}; };
            const unsigned end = start + units * sizeof(T);
            const unsigned head = min((start + 15) / 16 * 16, end), tail = max(end / 16 * 16, head);
#pragma unroll 1
            for (unsigned byte = (4 * threadIdx.x - 3 * lane) * 16; byte < tail; byte += 4 * 16 * blockDim.x) {
                Way::template four<16>(spot(byte), byte >= head, tail - byte);
            }
            if ((start | end) % 16 != 0) {
                unsigned byte = start + threadIdx.x * sizeof(T);
                if (byte >= head) byte += tail - head;
                if (byte < end) Way::template one<sizeof(T)>(spot(byte));
            }
        } else if (MAY_BE_RUN && route == PADDED) {
            Way::template each<16>(units, [=](unsigned i) {
                return Spot{base + start + offset_of<16>(i), first + i * 16};
            });
        } else if (route == PACKS) {
            Way::template each<16>(units, [=](unsigned i) { return listed<16>(base, i, 16); });
        } else if (route == ELEMENTS) {
            Way::template each<sizeof(T)>(units, [=](unsigned i) { return listed<sizeof(T)>(base, i, global_step); });
        } else if (route == DENSE) {
            Way::template each<sizeof(T)>(units, [=](unsigned i) {
                const auto [member, element] = member_units.split(i);
                return Spot{base + i * unsigned(sizeof(T)) + member * member_gap,
                            address(member) + element * unsigned(sizeof(T))};
            });
        } else {
            const unsigned bytes = member_units.value * sizeof(T);
#pragma unroll 1
            for (unsigned member = threadIdx.x / WARP; member < members; member += blockDim.x / WARP) {
                const Spot line{base + member * place.member_pitch, address(member)};
#pragma unroll 1
                for (unsigned byte = lane * sizeof(T); byte < bytes; byte += 4 * WARP * sizeof(T)) {
                    Way::template four<sizeof(T)>({line.shared + byte, line.global + byte}, true, bytes - byte);
                }
            }
        }
    }

private:
    template <unsigned BYTES>
    GLASS_DEVICE Spot listed(unsigned base, unsigned i, int step) const {
        const auto [member, within] = member_units.split(i);
        return {base + offset_of<BYTES>(i),
                address(member) + Offset(int(within)) * step + line_units.split(within).quotient * global_gap};
    }
};

// The matrices have arrived after `await_copies`.
template <typename T, bool MAY_BE_RUN = true>
GLASS_DEVICE void fetch(const Shelf& shelf, u64 first, unsigned members) {
    shelf.move<T, Way<Inward>, MAY_BE_RUN>(first, members);
}

template <typename T, bool MAY_BE_RUN = true>
GLASS_DEVICE void deliver(const Shelf& shelf, u64 first, unsigned members) {
    shelf.move<T, Way<Outward>, MAY_BE_RUN>(first, members);
}
