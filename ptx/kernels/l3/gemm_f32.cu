#include "gemm/kernels.cuh"

using namespace gemm;

// type, the block's rows, columns and depth, a thread's rows and columns, resident blocks
GEMM_TILE_KERNEL(float, 128, 128, 8, 8, 8, 2)
GEMM_TILE_KERNEL(float, 64, 64, 16, 4, 8, 4)
GEMM_TILE_KERNEL(float, 128, 32, 16, 4, 8, 4)
GEMM_TILE_KERNEL(float, 32, 128, 16, 4, 8, 4)
GEMM_TILE_KERNEL(float, 32, 32, 16, 4, 4, 8)
GEMM_COMBINE_KERNEL(float)
