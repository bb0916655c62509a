// The solvers' trailing update on the tiles of tensor.cu.
// generator: sm_80 sm_90
#include "gemm/tensor_tile.cuh"
#include "gemm/update.cuh"

UPDATE_KERNEL(tensor_update_64_f64, 3, TensorTile<64, 64, 32, 32, 4, true>)
UPDATE_KERNEL(tensor_update_32_f64, 5, TensorTile<32, 32, 16, 16, 4, true>)
