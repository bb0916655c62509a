// The steps of a blocked factorisation or solve, other than the trailing update of gemm/update.cuh.
// generator: sm_60 sm_80
#include "blocked/cholesky_panel.cuh"
#include "blocked/lu_panel.cuh"
#include "blocked/substitution.cuh"
#include "blocked/swaps.cuh"

enum : unsigned { MOST_SHARED_BYTES = 224 << 10, PANEL_START = Block::SHARED_BYTES };
// The right-hand sides that a block of `substitute_group` takes.
enum : unsigned { GROUP_COLS = 4 };

// Without asynchronous copies, staged elements pass through registers, and fewer blocks fit.
#define RESIDENT(FROM_SM_80, BEFORE) (__CUDA_ARCH__ >= 800 ? FROM_SM_80 : BEFORE)

#define KERNEL(NAME, THREADS, BLOCKS) extern "C" __global__ void __launch_bounds__(THREADS, BLOCKS) NAME
#define SHARING_KERNEL(NAME, THREADS, BLOCKS) EXPORT_SHARED(NAME, MOST_SHARED_BYTES) KERNEL(NAME, THREADS, BLOCKS)

#define KERNELS(T)                                                                                            \
    SHARING_KERNEL(cholesky_panel_##T, sizeof(T) == 4 ? 256 : 192, 2)(Step step) {                            \
        cholesky_panel<T>(step);                                                                              \
    }                                                                                                         \
    SHARING_KERNEL(lu_panel_##T, 512, sizeof(T) == 4 ? 2 : 1)(Step step) { lu_in_shared<T>(step); }           \
    SHARING_KERNEL(lu_in_place_##T, 1024, 1)(Step step) { lu_in_place<T>(step); }                             \
    SHARING_KERNEL(substitute_one_##T, 256, RESIDENT(2, 1))(Step step, unsigned is_unit) {                    \
        substitute_by_rows<T, 1>(step, is_unit);                                                              \
    }                                                                                                         \
    SHARING_KERNEL(substitute_group_##T, 256, 1)(Step step, unsigned is_unit) {                               \
        substitute_by_rows<T, GROUP_COLS>(step, is_unit);                                                     \
    }                                                                                                         \
    SHARING_KERNEL(substitute_many_##T, 128, sizeof(T) == 4 ? 4 : RESIDENT(3, 2))(Step step, unsigned is_unit) {\
        substitute_by_columns<T>(step, is_unit);                                                              \
    }                                                                                                         \
    KERNEL(swap_rows_##T, 128, 6)(Step step, Swaps swaps) { swap_rows<T>(step, swaps); }                      \
    KERNEL(swapped_identity_##T, 256, 4)(Step step) { swapped_identity<T>(step); }                            \
    KERNEL(mark_failure_##T, 64, 8)(Step step) { mark_failure<T>(step); }

FOR_EACH_TYPE(KERNELS)

EXPORT(PANEL_START)
EXPORT(GROUP_COLS)
EXPORT(SWAPPED_COLS)
