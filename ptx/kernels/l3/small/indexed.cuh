// Indexed products, where several (the terms) add to one output. A block takes consecutive outputs. In each
// round it multiplies as many of their terms as fit in shared memory, and then each element of an output adds
// its terms' values in list order.
#pragma once

#include "tiles.cuh"

struct Rounds {
    // The most terms in a round.
    unsigned terms;
    // Where the terms' values go, laid out like C, and where each output's terms start.
    unsigned values, starts;
};

template <int MOST, typename T>
GLASS_DEVICE void indexed(const Batch& batch, const Staging& job, Rounds rounds, T alpha, T beta) {
    const unsigned outputs = job.members_of(batch);
    const unsigned begin = batch.group(job.first()).start, end = batch.group(job.first() + outputs).start;
    unsigned* starts = in_shared<unsigned>(rounds.starts);
#pragma unroll 1
    for (unsigned i = threadIdx.x; i <= outputs; i += blockDim.x) {
        const Group group = batch.group(job.first() + i);
        starts[i] = group.start;
        if (i != outputs) job.c.address(i) = batch.c.address_of<T>(0, group.c);
    }
    Place values = job.c.place;
    values.offset = rounds.values;

#pragma unroll 1
    for (unsigned first = begin, terms; first != end; first += terms) {
        terms = min(end - first, rounds.terms);
#pragma unroll 1
        for (unsigned i = threadIdx.x; i < terms; i += blockDim.x) {
            const Term term = batch.term(first + i);
            job.a.address(i) = batch.a.address_of<T>(0, term.a);
            job.b.address(i) = batch.b.address_of<T>(0, term.b);
        }
        __syncthreads();
        fetch<T, false>(job.a, 0, terms);
        fetch<T, false>(job.b, 0, terms);
        if (first == begin && !ieee::is_zero(beta)) fetch<T, false>(job.c, 0, outputs);
        await_copies();
        // Multiplying by 1 is exact.
        multiply<1, MOST, false>(job.tiling, terms, job.tiling.n.value, unsigned(batch.k), T(1),
                                 job.a.place, job.b.place, T(0), values);
        __syncthreads();

        const auto apply = [&](auto unit) {
            using Unit = decltype(unit);
#pragma unroll 1
            for (unsigned i = threadIdx.x; i < outputs * job.c.member_units.value; i += blockDim.x) {
                const unsigned output = job.c.member_units.split(i).quotient;
                const unsigned offset = job.c.offset_of<sizeof(Unit)>(i);
                const unsigned start = starts[output], stop = min(starts[output + 1], first + terms);
                unsigned term = max(start, first);
                if (term >= stop) continue;
                Unit& c = *in_shared<Unit>(job.c.place.offset + offset);
                const T factor = term == start ? beta : 1;
                if (!ieee::is_zero(factor)) unit = c;
                for (T& total : unit.at) total = scaled(factor, &total);
#pragma unroll 1
                for (; term != stop; ++term) {
                    const unsigned past_c = (term - first - output) * values.member_pitch;
                    const Unit value = *in_shared<Unit>(rounds.values + offset + past_c);
#pragma unroll
                    for (int e = 0; e < sizeof(Unit) / sizeof(T); ++e) {
                        unit.at[e] = ieee::fma(alpha, value.at[e], unit.at[e]);
                    }
                }
                c = unit;
            }
        };
        job.c.mode == VECTORS ? apply(Vector<T>{}) : apply(Vector<T, 1>{});
    }
    __syncthreads();
    write_back<T, false>(job.c, 0, outputs);
}
