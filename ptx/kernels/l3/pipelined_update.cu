// The solvers' trailing update on the tiles of pipelined.cu.
// generator: sm_80
#include "gemm/scalar_tile.cuh"
#include "gemm/update.cuh"

template <int SIZE, int THREAD_ROWS, typename Shape = ScalarShape<f32, SIZE, SIZE, 16, THREAD_ROWS, 4, 4>,
          typename Loader = ElementLoader<f32, Shape::THREADS, SIZE, Shape::DEPTH>>
using Square = ScalarTile<Shape, Loader, Loader, true>;

UPDATE_KERNEL(pipelined_update_64_f32, 4, Square<64, 8>)
UPDATE_KERNEL(pipelined_update_32_f32, 8, Square<32, 4>)
