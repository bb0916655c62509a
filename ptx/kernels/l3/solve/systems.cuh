// One block's share of any solver's call: load, factor, substitute and store.
#pragma once

#include "cholesky.cuh"
#include "lu.cuh"
#include "substitute.cuh"
#include "team.cuh"
#include "tile.cuh"

template <typename T>
GLASS_DEVICE void factor(const Tile& tile) {
    const Systems& job = tile.job;
    const Lanes team(job.log_team, tile.members);
    if (team.leader() >= tile.members) return;
    const auto a = job.a.member<T>(team.member);
    const unsigned n = job.n.value;
    unsigned status;
    if (job.does(TRIANGLE)) {
        status = cholesky(team, a, n);
    } else {
        unsigned* record = tile.record(team.member);
        status = lu(team, a, n, n, [=](unsigned row, unsigned other) { record[row] = other; });
        if (team.rank == 0) record[n] = status;
    }
    tile.report(team, status);
}

// False if the member has no solution.
template <typename T>
GLASS_DEVICE bool start_from_swaps(const Tile& tile, const Unknowns<T>& x, unsigned member, unsigned column) {
    const Systems& job = tile.job;
    const unsigned* record = tile.record(member);
    if (job.does(READS_STATUS) && *job.info.of(tile.outer, tile.inner + member) != 0) return false;
    if (job.does(FACTORS) && record[x.n] != 0) return false;
    if (!job.does(INVERTS)) return x.swap(record);
    x.swapped_identity(record, column);
    return true;
}

// A thread for each right-hand side. With few of them, most warps have none and cost nothing.
template <typename T>
GLASS_DEVICE void substitute(const Tile& tile, u64 first_rhs, unsigned held) {
    const Systems& job = tile.job;
#pragma unroll 1
    for (unsigned i = threadIdx.x; i < tile.members * job.held_rhs.value; i += blockDim.x) {
        const auto [member, rhs] = job.held_rhs.split(i);
        if (rhs >= held) continue;
        const auto a = job.a.member<T>(member);
        const Unknowns<T> x{job.b.member<T>(member), rhs, job.n.value};
        if (!job.does(TRIANGLE | TRANSPOSED) && !start_from_swaps(tile, x, member, first_rhs + rhs)) {
            x.b.fill_row(rhs, x.n, not_a_number<T>());
            continue;
        }
        x.forward(a, job.does(UNIT));
        if (!job.does(TRIANGLE)) {
            x.template backward<false>(a, job.does(TRANSPOSED));
        } else if (!job.does(FORWARD_ONLY)) {
            x.template backward<true>(a, false);
        }
        if (job.does(TRANSPOSED) && !x.template swap<true>(tile.record(member))) {
            x.b.fill_row(rhs, x.n, not_a_number<T>());
        }
    }
}

template <typename T>
GLASS_DEVICE void solve(const Tile& tile) {
    const Systems& job = tile.job;
    tile.clear();
    const Transfer a = tile.transfer<T>(job.a, 0, job.n.value, job.does(TRIANGLE));
    job.a.move<T, true>(a);
    if (!job.does(TRIANGLE | FACTORS)) tile.move_pivots<true>();
    bool must_factor = job.does(FACTORS);
#pragma unroll 1
    for (u64 rhs = u64(blockIdx.y) * job.held_rhs.value;;) {
        const unsigned held = smaller<u64>(job.held_rhs.value, job.rhs_count - rhs);
        const Transfer b = tile.transfer<T>(job.b, rhs, held, false);
        if (!job.does(INVERTS)) job.b.move<T, true>(b);
        await_copies();
        if (must_factor) {
            must_factor = false;
            factor<T>(tile);
            __syncthreads();
            if (!job.does(INVERTS)) job.a.move<T, false>(a);
            if (!job.does(TRIANGLE | INVERTS)) tile.move_pivots<false>();
        }
        if (held == 0) return;
        substitute<T>(tile, rhs, held);
        __syncthreads();
        // Each thread refills only the places that it has just emptied, so no barrier follows.
        job.b.move<T, false>(b);
        rhs += u64(gridDim.y) * job.held_rhs.value;
        if (rhs >= job.rhs_count) return;
    }
}
