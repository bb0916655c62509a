// Pivots and statuses, as the kernels receive them.
#pragma once

#include "../batch.cuh"

// Each member's pivots, or its status, along the batch's two axes.
struct PerMember {
    u64 address, outer_stride, inner_stride;

    GLASS_DEVICE unsigned* of(u64 outer, u64 inner) const {
        return global<unsigned>(address) + (outer * outer_stride + inner * inner_stride);
    }
};
