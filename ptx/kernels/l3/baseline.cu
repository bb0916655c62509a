// Tiled gemm for any GPU. From sm_80 on, only the f64 kernels are used, and only where f64 tensor cores are
// slow.
#include "baseline/multiply.cuh"

EXPORT(BAND)

// resident blocks; type, the block's rows, columns and depth, and a thread's rows and columns
TILE_KERNEL(baseline_128x128_f32, 2, Baseline<Tile<f32, 128, 128, 8, 8, 8>>)
TILE_KERNEL(baseline_64x64_f32, 4, Baseline<Tile<f32, 64, 64, 16, 4, 8>>)
TILE_KERNEL(baseline_128x32_f32, 4, Baseline<Tile<f32, 128, 32, 16, 4, 8>>)
TILE_KERNEL(baseline_32x128_f32, 4, Baseline<Tile<f32, 32, 128, 16, 4, 8>>)
TILE_KERNEL(baseline_32x32_f32, 8, Baseline<Tile<f32, 32, 32, 16, 4, 4>>)
TILE_KERNEL(baseline_128x128_f64, 1, Baseline<Tile<f64, 128, 128, 8, 8, 8>>)
TILE_KERNEL(baseline_64x64_f64, 2, Baseline<Tile<f64, 64, 64, 8, 4, 8>>)
TILE_KERNEL(baseline_128x32_f64, 2, Baseline<Tile<f64, 128, 32, 8, 4, 8>>)
TILE_KERNEL(baseline_32x128_f64, 2, Baseline<Tile<f64, 32, 128, 8, 4, 8>>)
TILE_KERNEL(baseline_32x32_f64, 6, Baseline<Tile<f64, 32, 32, 8, 4, 4>>)
