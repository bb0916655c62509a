// What the batched kernels share: their arguments, and the ways to put a group on a product.
// The structs mirror those of glass-l3/src/cuda/batch/arguments.rs.
#ifndef GLASS_KERNELS_BATCH_CUH
#define GLASS_KERNELS_BATCH_CUH

#include <glass/glass.cuh>

using namespace glass::detail;

// Signed, since a chain of suffixes walks backwards.
using Offset = long long;

// The largest block of any plan.
enum : unsigned { MAX_BLOCK = 256 };

#define BATCH_KERNEL extern "C" __global__ void __launch_bounds__(MAX_BLOCK)

// Not __cvta_global_to_generic, on which NVRTC 11.8 never finishes compiling these kernels.
template <typename T>
GLASS_DEVICE T* global(size_t address) {
    return reinterpret_cast<T*>(address);
}

// Matrices along two axes. Strides count elements.
struct Operand {
    size_t address;
    Offset row_stride, col_stride, outer_stride, inner_stride;

    template <typename T>
    GLASS_DEVICE Matrix<T, Offset> member(Offset outer, Offset inner) const {
        T* data = global<T>(address) + (outer * outer_stride + inner * inner_stride);
        return {data, row_stride, col_stride};
    }

    // For an operand whose address is that of a table of pointers.
    template <typename T>
    GLASS_DEVICE Matrix<T, Offset> listed(Offset index) const {
        return {global<T>(global<const size_t>(address)[index]), row_stride, col_stride};
    }
};

// A launch gives each of `groups` groups of threads one piece of work.
struct Work {
    Offset m, n, k;
    size_t groups;
    unsigned threads_per_group, groups_per_block;

    GLASS_DEVICE size_t group(unsigned in_block) const {
        return size_t(blockIdx.x) * groups_per_block + in_block;
    }
};

// Any size. Groups lie end to end in the block, and the blocks along y share their products.
struct Direct {
    size_t group;
    Offset lane, threads;
    bool works;

    GLASS_DEVICE explicit Direct(const Work& work) {
        const unsigned in_block = threadIdx.x / work.threads_per_group;
        group = work.group(in_block);
        lane = threadIdx.x + (blockIdx.y - Offset(in_block)) * work.threads_per_group;
        threads = gridDim.y * work.threads_per_group;
        works = group < work.groups;
    }

    template <typename T>
    GLASS_DEVICE void multiply(const Product<T, Offset>& product) const {
        direct_product(product, lane, threads);
    }
};

// Up to MAX_K terms, or with SQUARE an A of exactly MAX_K x MAX_K. A warp holds as many whole
// groups as fit, and its other lanes rest.
template <unsigned MAX_K, bool SQUARE>
struct InWarp {
    size_t group;
    unsigned lane, first_lane, threads;
    bool works;

    GLASS_DEVICE explicit InWarp(const Work& work) : threads(work.threads_per_group) {
        const unsigned per_warp = WARP / threads, in_warp = threadIdx.x % WARP / threads;
        group = work.group(threadIdx.x / WARP * per_warp + in_warp);
        first_lane = in_warp * threads;
        lane = threadIdx.x % WARP - first_lane;
        works = in_warp < per_warp && group < work.groups;
    }

    template <typename T>
    GLASS_DEVICE void multiply(Product<T, Offset> product) const {
        if constexpr (SQUARE) product.m = product.k = MAX_K;
        const unsigned columns = threads / larger<unsigned>(product.m, product.k);
        warp_product<MAX_K>(product, columns, first_lane, lane);
    }
};

template <unsigned SIZE>
using Square = InWarp<SIZE, true>;

template <unsigned MAX_K>
using UpTo = InWarp<MAX_K, false>;

#endif
