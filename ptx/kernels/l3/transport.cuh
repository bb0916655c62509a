// Loops that move elements or packs between global and shared memory.
#pragma once

#include "shared_memory.cuh"

// A unit's shared address and its global one.
struct Spot {
    unsigned shared;
    u64 global;
};

template <int BYTES>
using Unit = Pack<unsigned, BYTES / 4>;

// The loops of a direction, whose `load` and `store` make up the move of a unit, if it exists. Each has
// all of its loads ahead of its first store.
template <typename Direction>
struct Way {
    template <int BYTES>
    static GLASS_DEVICE void one(Spot spot) {
        some<BYTES, 1>([=](unsigned) { return spot; }, [](unsigned) { return true; });
    }

    // Four units a warp's width apart: the first if `has_first`, and the others as far as `left` bytes on.
    template <int BYTES>
    static GLASS_DEVICE void four(Spot first, bool has_first, unsigned left) {
        const auto spot = [=](unsigned i) {
            return Spot{first.shared + i * WARP * BYTES, first.global + i * WARP * BYTES};
        };
        some<BYTES, 4>(spot, [=](unsigned i) { return i == 0 ? has_first : i * WARP * BYTES < left; });
    }

    template <int BYTES, typename Locate>
    static GLASS_DEVICE void each(unsigned units, Locate locate) {
#pragma unroll 1
        for (unsigned i = threadIdx.x; i < units; i += 2 * blockDim.x) {
            const bool has_second = i + blockDim.x < units;
            const Spot spots[] = {locate(i), locate(has_second ? i + blockDim.x : i)};
            some<BYTES, 2>([&](unsigned j) { return spots[j]; },
                           [=](unsigned j) { return j == 0 || has_second; });
        }
    }

    template <int BYTES, unsigned COUNT, typename Locate, typename Exists>
    static GLASS_DEVICE void some(Locate spot, Exists exists) {
        Unit<BYTES> units[COUNT];
#pragma unroll
        for (unsigned i = 0; i < COUNT; ++i) Direction::load(spot(i), exists(i), units[i]);
#pragma unroll
        for (unsigned i = 0; i < COUNT; ++i) Direction::store(spot(i), exists(i), units[i]);
    }
};

template <typename Unit>
GLASS_DEVICE Unit& shared_unit(Spot spot) {
    return *static_cast<Unit*>(__cvta_shared_to_generic(spot.shared));
}

struct Inward {
    template <typename Unit>
    static GLASS_DEVICE void load(Spot spot, bool exists, Unit& unit) {
#if __CUDA_ARCH__ < 800
        if (exists) unit = *global<Unit>(spot.global);
#endif
    }

    template <typename Unit>
    static GLASS_DEVICE void store(Spot spot, bool exists, const Unit& unit) {
#if __CUDA_ARCH__ < 800
        if (exists) shared_unit<Unit>(spot) = unit;
#else
        start_copy<sizeof(Unit), true>(spot.shared, spot.global, exists, true);
#endif
    }
};

struct Outward {
    template <typename Unit>
    static GLASS_DEVICE void load(Spot spot, bool exists, Unit& unit) {
        if (exists) unit = shared_unit<Unit>(spot);
    }

    template <typename Unit>
    static GLASS_DEVICE void store(Spot spot, bool exists, const Unit& unit) {
        if (exists) *global<Unit>(spot.global) = unit;
    }
};
