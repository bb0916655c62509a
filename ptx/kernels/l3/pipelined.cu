// Tiles of f32 products from sm_80 on.
// On sm_90 the largest tile spills a few addresses, outside its main loop, and is still the quickest.
// generator: sm_80 small-spills
#include "gemm/scalar_tile.cuh"

// the block's rows, columns and depth; a thread's rows and columns; stages
using Shape128x128 = ScalarShape<f32, 128, 128, 16, 8, 8, 3>;
using Shape128x64 = ScalarShape<f32, 128, 64, 16, 8, 8, 3>;
using Shape64x64 = ScalarShape<f32, 64, 64, 16, 8, 4, 4>;
using Shape32x32 = ScalarShape<f32, 32, 32, 16, 4, 4, 4>;
using Shape64x16 = ScalarShape<f32, 64, 16, 32, 4, 2, 3>;
using Shape16x64 = ScalarShape<f32, 16, 64, 32, 2, 4, 3>;
using Shape32x16 = ScalarShape<f32, 32, 16, 32, 4, 2, 3>;
using Shape16x16 = ScalarShape<f32, 16, 16, 32, 2, 2, 3>;

#define LOADER_vector VectorLoader
#define LOADER_transposed TransposingLoader
#define LOADER_any ElementLoader
#define LOADER(KIND, SHAPE, LINES) LOADER_##KIND<f32, SHAPE::THREADS, SHAPE::LINES, SHAPE::DEPTH>

// Choosing a tile loader at run time would put a branch in the main loop, so each pair of loaders that pays has
// a kernel of its own. For a tile size, the host takes the first kernel whose loaders suit A and B.
#define KERNEL(SIZE, RESIDENT, A, B)                       \
    TILE_KERNEL(pipelined_##SIZE##_##A##_##B##_f32, RESIDENT, \
                ScalarTile<Shape##SIZE, LOADER(A, Shape##SIZE, ROWS), LOADER(B, Shape##SIZE, COLS)>)

KERNEL(128x128, 2, vector, transposed)
KERNEL(128x128, 2, transposed, vector)
KERNEL(128x128, 2, transposed, transposed)
KERNEL(128x64, 3, vector, vector)
KERNEL(128x64, 3, vector, transposed)
KERNEL(128x64, 3, transposed, vector)
KERNEL(128x64, 3, transposed, transposed)
KERNEL(128x64, 3, any, any)
KERNEL(64x64, 4, vector, any)
KERNEL(64x64, 4, any, vector)
KERNEL(64x64, 4, any, any)
KERNEL(32x32, 8, vector, any)
KERNEL(32x32, 8, any, vector)
KERNEL(32x32, 8, transposed, transposed)
KERNEL(32x32, 8, any, any)
KERNEL(64x16, 4, any, any)
KERNEL(16x64, 4, any, any)
KERNEL(32x16, 8, vector, any)
KERNEL(32x16, 8, any, any)
KERNEL(16x16, 8, any, any)
