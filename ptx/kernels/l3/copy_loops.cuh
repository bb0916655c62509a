// Loops that move elements or vectors between global and shared memory.
#pragma once

#include "shared_memory.cuh"

// The two ends of one copy. A unit is what one instruction moves: an element, or a vector.
struct Endpoints {
    unsigned shared;
    u64 global;
};

template <int BYTES>
using Unit = Vector<unsigned, BYTES / 4>;

// Copy loops for a Direction, ToShared or ToGlobal. Each issues all of its loads before its first store.
template <typename Direction>
struct CopyLoops {
    template <int BYTES>
    static GLASS_DEVICE void one(Endpoints endpoints) {
        some<BYTES, 1>([=](unsigned) { return endpoints; }, [](unsigned) { return true; });
    }

    // Four units, each 32 after the last. The first is copied if `has_first`, and the others if they start
    // within `left` bytes of it.
    template <int BYTES>
    static GLASS_DEVICE void four(Endpoints first, bool has_first, unsigned left) {
        const auto endpoints = [=](unsigned i) {
            return Endpoints{first.shared + i * WARP * BYTES, first.global + i * WARP * BYTES};
        };
        some<BYTES, 4>(endpoints, [=](unsigned i) { return i == 0 ? has_first : i * WARP * BYTES < left; });
    }

    template <int BYTES, typename Locate>
    static GLASS_DEVICE void each(unsigned units, Locate locate) {
#pragma unroll 1
        for (unsigned i = threadIdx.x; i < units; i += 2 * blockDim.x) {
            const bool has_second = i + blockDim.x < units;
            const Endpoints all_endpoints[] = {locate(i), locate(has_second ? i + blockDim.x : i)};
            some<BYTES, 2>([&](unsigned j) { return all_endpoints[j]; },
                           [=](unsigned j) { return j == 0 || has_second; });
        }
    }

    template <int BYTES, unsigned COUNT, typename Locate, typename Exists>
    static GLASS_DEVICE void some(Locate endpoints, Exists exists) {
        Unit<BYTES> units[COUNT];
#pragma unroll
        for (unsigned i = 0; i < COUNT; ++i) Direction::load(endpoints(i), exists(i), units[i]);
#pragma unroll
        for (unsigned i = 0; i < COUNT; ++i) Direction::store(endpoints(i), exists(i), units[i]);
    }
};

template <typename Unit>
GLASS_DEVICE Unit& shared_unit(Endpoints endpoints) {
    return *static_cast<Unit*>(__cvta_shared_to_generic(endpoints.shared));
}

struct ToShared {
    template <typename Unit>
    static GLASS_DEVICE void load(Endpoints endpoints, bool exists, Unit& unit) {
#if __CUDA_ARCH__ < 800
        if (exists) unit = *global<Unit>(endpoints.global);
#endif
    }

    template <typename Unit>
    static GLASS_DEVICE void store(Endpoints endpoints, bool exists, const Unit& unit) {
#if __CUDA_ARCH__ < 800
        if (exists) shared_unit<Unit>(endpoints) = unit;
#else
        start_copy<sizeof(Unit), true>(endpoints.shared, endpoints.global, exists, true);
#endif
    }
};

struct ToGlobal {
    template <typename Unit>
    static GLASS_DEVICE void load(Endpoints endpoints, bool exists, Unit& unit) {
        if (exists) unit = shared_unit<Unit>(endpoints);
    }

    template <typename Unit>
    static GLASS_DEVICE void store(Endpoints endpoints, bool exists, const Unit& unit) {
        if (exists) *global<Unit>(endpoints.global) = unit;
    }
};
