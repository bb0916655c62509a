// Every prefix of chains of square matrices. B is the links and C the prefixes, with the chains on
// their outer axes. The host asks for suffixes by transposing both and walking the inner axis backwards.
#pragma once

#include "tiles.cuh"

// A block takes several whole chains, or else one chain in rounds of `held` links, where `held` is at least 2. A
// thread's tile is at least 2 x 2.
template <int MOST, typename T>
GLASS_DEVICE void chains(const Batch& batch, const Staging& job, Divisor<15> held) {
    const unsigned chains = job.members_of(batch), size = job.tiling.m.value;
    // The matrix at this position of each chain.
    const auto at = [&](Place place, unsigned position) {
        place.offset += position * place.member_pitch;
        place.member_pitch *= held.value;
        return place;
    };
#pragma unroll 1
    for (u64 first = 0;; first += held.value) {
        const unsigned links = smaller<u64>(batch.inner_count - first, held.value);
#pragma unroll 1
        for (unsigned i = threadIdx.x; i < chains * links; i += blockDim.x) {
            const auto [chain, link] = held.split(i);
            job.b.address(i) = batch.b.address_of<T>(job.first() + chain, first + link);
            job.c.address(i) = batch.c.address_of<T>(job.first() + chain, first + link);
        }
        __syncthreads();
        fetch<T, false>(job.b, 0, chains * links);
        await_copies();

#pragma unroll 1
        for (unsigned link = 0, previous = held.value - 1; link != links; previous = link++) {
            const Place from = at(job.b.place, link), to = at(job.c.place, link);
            if (first + link == 0) {
#pragma unroll 1
                for (unsigned i = threadIdx.x; i < chains * size; i += blockDim.x) {
                    const auto [chain, row] = job.tiling.m.split(i);
                    const unsigned source = from.offset + chain * from.member_pitch + row * from.row_step;
                    const unsigned target = to.offset + chain * to.member_pitch + row * to.row_step;
#pragma unroll 1
                    for (unsigned col = 0; col != size; ++col) {
                        *in_shared<T>(target + col * to.col_step) = *in_shared<T>(source + col * from.col_step);
                    }
                }
            } else {
                const Place so_far = at(job.c.place, previous);
                multiply<2, MOST, false>(job.tiling, chains, size, size, T(1), so_far, from, T(0), to);
            }
            __syncthreads();
        }
        write_back<T, false>(job.c, 0, chains * links);
        if (first + links == batch.inner_count) return;
        __syncthreads();
    }
}
