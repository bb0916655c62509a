// The textbook products that the tiling study compares: C = A * B for packed row-major floats,
// one element of C to a thread. Grid x numbers the square tiles of C along its rows.
#include <glass/arithmetic.cuh>

using Size = unsigned long long;

struct Element {
    Size row, col;
};

template <int WIDTH>
GLASS_DEVICE Element my_element(unsigned n) {
    const unsigned tiles_across = (n + WIDTH - 1) / WIDTH;
    return {blockIdx.x / tiles_across * WIDTH + threadIdx.y,
            blockIdx.x % tiles_across * WIDTH + threadIdx.x};
}

#define PRODUCT_KERNEL(NAME, WIDTH)                                                        \
    extern "C" __global__ void __launch_bounds__(WIDTH * WIDTH)                            \
        NAME(unsigned m, unsigned n, unsigned k, const float* a, const float* b, float* c)

PRODUCT_KERNEL(untiled, 16) {
    const auto [row, col] = my_element<16>(n);
    if (row >= m || col >= n) return;
    float sum = 0;
    for (Size i = 0; i < k; ++i) sum = glass::ieee::fma(a[row * k + i], b[i * n + col], sum);
    c[row * n + col] = sum;
}

enum class Style {
    // Trusts m, n and k to be whole numbers of tiles.
    padded,
    guarded,
    // As guarded, but with the tiles transposed, so that a warp's lanes are a tile's width apart.
    conflicting,
};

template <int WIDTH, Style STYLE>
GLASS_DEVICE void tiled(unsigned m, unsigned n, unsigned k, const float* a, const float* b,
                        float* c) {
    __shared__ float tile_a[WIDTH * WIDTH], tile_b[WIDTH * WIDTH];
    const auto at = [](unsigned y, unsigned x) {
        return STYLE == Style::conflicting ? x * WIDTH + y : y * WIDTH + x;
    };
    const auto inside = [](Size y, Size rows, Size x, Size cols) {
        return STYLE == Style::padded || (y < rows && x < cols);
    };
    const unsigned x = threadIdx.x, y = threadIdx.y;
    const auto [row, col] = my_element<WIDTH>(n);

    float sum = 0;
#pragma unroll 1
    for (Size first = 0; first < k; first += WIDTH) {
        tile_a[at(y, x)] = inside(row, m, first + x, k) ? a[row * k + first + x] : 0;
        tile_b[at(y, x)] = inside(first + y, k, col, n) ? b[(first + y) * n + col] : 0;
        __syncthreads();
#pragma unroll
        for (int i = 0; i < WIDTH; ++i) {
            sum = glass::ieee::fma(tile_a[at(y, i)], tile_b[at(i, x)], sum);
        }
        __syncthreads();
    }
    if (inside(row, m, col, n)) c[row * n + col] = sum;
}

#define TILED_KERNEL(STYLE, WIDTH) \
    PRODUCT_KERNEL(STYLE##_##WIDTH, WIDTH) { tiled<WIDTH, Style::STYLE>(m, n, k, a, b, c); }

#define TILED_KERNELS(WIDTH) TILED_KERNEL(padded, WIDTH) TILED_KERNEL(guarded, WIDTH)

TILED_KERNELS(1)
TILED_KERNELS(2)
TILED_KERNELS(4)
TILED_KERNELS(8)
TILED_KERNELS(16)
TILED_KERNELS(32)
TILED_KERNEL(conflicting, 16)
TILED_KERNEL(conflicting, 32)

// Copies a matrix into one of another size, with zeros where the first has no element. It pads
// the inputs and crops the output.
extern "C" __global__ void resize(const float* from, unsigned from_rows, unsigned from_cols,
                                  float* to, unsigned to_rows, unsigned to_cols) {
    const Size i = Size(blockIdx.x) * blockDim.x + threadIdx.x;
    const Size row = i / to_cols, col = i % to_cols;
    if (row < to_rows) to[i] = row < from_rows && col < from_cols ? from[row * from_cols + col] : 0;
}
