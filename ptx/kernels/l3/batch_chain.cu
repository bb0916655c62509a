// Every prefix of chains of square matrices, a chain to a group. The host asks for suffixes by
// transposing the matrices and walking the inner axis backwards.
#include "batch.cuh"

struct Chains {
    Work work;
    Operand links, out;
    Offset length;
};

// The grid is one block high, since a barrier parts each prefix from the next.
template <typename Method, typename T>
GLASS_DEVICE void prefixes(const Chains& job) {
    const Method method(job.work);
    const Offset size = job.work.m, chain = method.group;
    if (method.works) {
        const auto first = job.links.member<const T>(chain, 0);
        const auto copy = job.out.member<T>(chain, 0);
#pragma unroll 1
        for (Offset element = method.lane; element < size * size; element += method.threads) {
            const Offset col = element / size, row = element - col * size;
            *copy.at(row, col) = *first.at(row, col);
        }
    }
#pragma unroll 1
    for (Offset link = 1; link < job.length; ++link) {
        __syncthreads();
        if (!method.works) continue;
        method.multiply(Product<T, Offset>{
            size, size, size, 1, 0, job.out.member<const T>(chain, link - 1),
            job.links.member<const T>(chain, link), job.out.member<T>(chain, link)});
    }
}

#define KERNELS(name, Method)                                              \
    BATCH_KERNEL name##_f32(Chains job) { prefixes<Method, float>(job); } \
    BATCH_KERNEL name##_f64(Chains job) { prefixes<Method, double>(job); }

KERNELS(chain_up_to8, UpTo<8>)
KERNELS(chain_direct, Direct)
