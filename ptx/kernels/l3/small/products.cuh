// Products that each have an output of their own. A block takes consecutive members of the batch.
#pragma once

#include "tiles.cuh"

// A buffer with a member pitch of 0 holds the one A of the whole batch.
template <int LEAST, int MOST, typename T>
GLASS_DEVICE void products(const Batch& batch, const Staging& job, T alpha, T beta) {
    const unsigned members = job.members_of(batch);
    const bool shares_a = job.a.place.member_pitch == 0;
    const unsigned count_of_a = shares_a ? 1 : members;
    if (job.c.table != 0) {
#pragma unroll 1
        for (unsigned i = threadIdx.x; i < members; i += blockDim.x) {
            const Addresses found = batch.addresses<T>(job.first() + i, job.first() + i);
            job.a.address(i) = found.a, job.b.address(i) = found.b, job.c.address(i) = found.c;
        }
        __syncthreads();
    }
    const u64 a = batch.a.address_of<T>(0, job.first());
    const u64 b = batch.b.address_of<T>(0, job.first());
    const u64 c = batch.c.address_of<T>(0, job.first());
    fetch<T>(job.a, a, count_of_a);
    fetch<T>(job.b, b, members);
    if (!ieee::is_zero(beta)) fetch<T>(job.c, c, members);
    await_copies();

    const unsigned columns = job.tiling.n.value * (shares_a ? members : 1);
    multiply<LEAST, MOST, true>(job.tiling, count_of_a, columns, unsigned(batch.k), alpha,
                                job.a.place_of(a), job.b.place_of(b), beta, job.c.place_of(c));
    __syncthreads();
    write_back<T>(job.c, c, members);
}
