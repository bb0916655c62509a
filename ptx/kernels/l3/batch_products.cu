// Independent products, whose matrices lie at strides or are listed in tables of pointers.
#include "batch.cuh"

struct Products {
    Work work;
    Operand a, b, c;
    // The length of the inner axis, or 0 if the operands are lists.
    size_t inner_count;

    template <typename T>
    GLASS_DEVICE Product<T, Offset> get(size_t index, T alpha, T beta) const {
        if (inner_count == 0) {
            return {work.m, work.n, work.k, alpha, beta,
                    a.listed<const T>(index), b.listed<const T>(index), c.listed<T>(index)};
        }
        // A batch with one axis never pays for the division.
        const size_t outer = index < inner_count ? 0 : index / inner_count;
        const size_t inner = index - outer * inner_count;
        return {work.m, work.n, work.k, alpha, beta, a.member<const T>(outer, inner),
                b.member<const T>(outer, inner), c.member<T>(outer, inner)};
    }
};

template <typename Method, typename T>
GLASS_DEVICE void in_groups(const Products& products, T alpha, T beta) {
    const Method method(products.work);
    if (method.works) method.multiply(products.get(method.group, alpha, beta));
}

extern __shared__ double staging[];

// A square of threads along x takes product `threadIdx.y`, and the blocks along y share its tiles.
template <typename T>
GLASS_DEVICE void staged(const Products& products, T alpha, T beta) {
    const unsigned side = side_of(blockDim.x);
    const Tiling<MAX_HELD, MAX_HELD> tiling{side, side};
    const size_t index = products.work.group(threadIdx.y);
    const bool works = index < products.work.groups;
    T* shared = reinterpret_cast<T*>(staging) + threadIdx.y * tiling.shared_elements();
    staged_product(products.get(works ? index : 0, alpha, beta), tiling, threadIdx.x, works, shared,
                   Offset(blockIdx.y), Offset(gridDim.y));
}

#define KERNELS(name, body)                                                 \
    BATCH_KERNEL name##_f32(Products products, float alpha, float beta) {   \
        body(products, alpha, beta);                                        \
    }                                                                       \
    BATCH_KERNEL name##_f64(Products products, double alpha, double beta) { \
        body(products, alpha, beta);                                        \
    }

// Rotations, transforms and spatial inertias get kernels with no test of their size.
KERNELS(products_square3, in_groups<Square<3>>)
KERNELS(products_square4, in_groups<Square<4>>)
KERNELS(products_square6, in_groups<Square<6>>)
KERNELS(products_up_to8, in_groups<UpTo<8>>)
KERNELS(products_up_to16, in_groups<UpTo<MAX_WARP_TERMS>>)
KERNELS(products_direct, in_groups<Direct>)

// Left to aim at more resident blocks, ptxas spills the f64 tile.
#undef BATCH_KERNEL
#define BATCH_KERNEL extern "C" __global__ void __launch_bounds__(MAX_BLOCK, 1)
KERNELS(products_staged, staged)
