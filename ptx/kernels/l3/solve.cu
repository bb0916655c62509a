// Factorisations and triangular solves of small systems, of which a block holds several whole ones in shared memory.
// generator: sm_60 sm_80
#include "solve/systems.cuh"

// Each kernel fixes some of the flags in solve/tile.cuh, so that it has only the code that it needs. With cold
// caches, that is 2% to 10% quicker than one kernel for all.
#define KERNEL(NAME, T, ALWAYS, SOMETIMES)                                                              \
    EXPORT_SHARED(NAME##_##T, MOST_SHARED_BYTES)                                                        \
    extern "C" __global__ void __launch_bounds__(128, sizeof(T) == 4 ? 8 : 4) NAME##_##T(Systems job) { \
        job.steps = (ALWAYS) | (job.steps & (SOMETIMES));                                               \
        solve<T>(Tile(job, blockIdx.x));                                                                \
    }

#define KERNELS(T)                                       \
    KERNEL(triangular, T, TRIANGLE | FORWARD_ONLY, UNIT) \
    KERNEL(cholesky, T, TRIANGLE, FACTORS)               \
    KERNEL(lu, T, UNIT, FACTORS | INVERTS | READS_STATUS)\
    KERNEL(lu_transposed, T, TRANSPOSED, 0)

FOR_EACH_TYPE(KERNELS)

EXPORT(TRIANGLE)
EXPORT(FACTORS)
EXPORT(UNIT)
EXPORT(FORWARD_ONLY)
EXPORT(INVERTS)
EXPORT(TRANSPOSED)
EXPORT(READS_STATUS)
EXPORT(QUAD)
EXPORT(VECTOR_BYTES)
