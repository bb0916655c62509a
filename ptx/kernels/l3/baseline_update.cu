// The solvers' trailing update on the tiles of baseline.cu.
#include "baseline/multiply.cuh"
#include "gemm/update.cuh"

UPDATE_KERNEL(baseline_update_f32, 3, Baseline<Tile<f32, 64, 64, 16, 4, 8>, true>)
UPDATE_KERNEL(baseline_update_f64, 2, Baseline<Tile<f64, 64, 64, 8, 4, 8>, true>)
