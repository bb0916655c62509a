// Tiles of f64 products on tensor cores.
// On sm_90 the 64x96 tile spills a few addresses, which lets three of its blocks share an SM.
// generator: sm_80 sm_90 small-spills
#include "gemm/tensor_tile.cuh"

// resident blocks; the block's rows and columns, a warp's rows and columns, and stages
TILE_KERNEL(tensor_64x128_f64, 2, TensorTile<64, 128, 32, 64, 4>)
TILE_KERNEL(tensor_64x96_f64, __CUDA_ARCH__ >= 900 ? 3 : 2, TensorTile<64, 96, 32, 48, 3>)
TILE_KERNEL(tensor_64x64_f64, 3, TensorTile<64, 64, 32, 32, 4>)
TILE_KERNEL(tensor_32x64_f64, 3, TensorTile<32, 64, 16, 32, 4>)
TILE_KERNEL(tensor_32x128_f64, 3, TensorTile<32, 128, 32, 32, 3>)
TILE_KERNEL(tensor_32x32_f64, 4, TensorTile<32, 32, 16, 16, 6>)
TILE_KERNEL(tensor_64x16_f64, 4, TensorTile<64, 16, 16, 16, 4>)
TILE_KERNEL(tensor_16x64_f64, 4, TensorTile<16, 64, 16, 16, 4>)
TILE_KERNEL(tensor_16x16_f64, 8, TensorTile<16, 16, 16, 8, 6>)
