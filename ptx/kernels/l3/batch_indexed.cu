// Products by index. A group takes one output and applies its products in order. An element stays
// with one thread throughout, so they need no atomics and no barrier.
#include "batch.cuh"

struct ByIndex {
    Work work;
    Operand a, b, c;
    // The addresses of a Group for each output and one to end the last, and of their Terms.
    size_t groups, terms;
    // Whether A and B have changed places since the terms were written.
    size_t swapped;
};

struct Group {
    unsigned c, start;
};

struct Term {
    unsigned a, b;
};

template <typename Method, typename T>
GLASS_DEVICE void accumulate(const ByIndex& job, T alpha, T beta) {
    const Method method(job.work);
    if (!method.works) return;
    const Group* group = global<const Group>(job.groups) + method.group;
    const auto c = job.c.member<T>(0, group->c);
    const unsigned end = group[1].start;
#pragma unroll 1
    for (unsigned i = group->start; i < end; ++i, beta = 1) {
        Term term = global<const Term>(job.terms)[i];
        if (job.swapped) term = {term.b, term.a};
        method.multiply(Product<T, Offset>{job.work.m, job.work.n, job.work.k, alpha, beta,
                                           job.a.member<const T>(0, term.a),
                                           job.b.member<const T>(0, term.b), c});
    }
}

#define KERNELS(name, Method)                                         \
    BATCH_KERNEL name##_f32(ByIndex job, float alpha, float beta) {   \
        accumulate<Method>(job, alpha, beta);                         \
    }                                                                 \
    BATCH_KERNEL name##_f64(ByIndex job, double alpha, double beta) { \
        accumulate<Method>(job, alpha, beta);                         \
    }

KERNELS(indexed_up_to8, UpTo<8>)
KERNELS(indexed_direct, Direct)
