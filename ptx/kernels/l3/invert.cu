// Inverses of up to 16 rows, for batches that are long enough for their rate to matter.
// generator: sm_80
#include "solve/inverse.cuh"

// A kernel's tile is the most rows that it takes, and the lanes that it gives a matrix.
#define KERNEL(T, ROWS, TEAM, LOG_TEAM, RESIDENT)                                                  \
    EXPORT_SHARED(invert_##ROWS##_##T, MOST_SHARED_BYTES)                                          \
    EXPORT_TILE(invert_##ROWS##_##T, ROWS, 1 << LOG_TEAM)                                          \
    extern "C" __global__ void __launch_bounds__(128, RESIDENT) invert_##ROWS##_##T(Systems job) { \
        invert<T, ROWS, LOG_TEAM, TEAM>(job);                                                      \
    }

KERNEL(f32, 4, SingleLane, 0, 8)
KERNEL(f32, 6, Lanes, 1, 8)
KERNEL(f32, 8, Lanes, 1, 6)
KERNEL(f32, 12, Lanes, 2, 5)
KERNEL(f32, 16, Lanes, 2, 4)
KERNEL(f64, 4, SingleLane, 0, 5)
KERNEL(f64, 6, Lanes, 1, 4)
KERNEL(f64, 8, Lanes, 1, 4)
KERNEL(f64, 12, Lanes, 2, 3)
KERNEL(f64, 16, Lanes, 2, 2)
