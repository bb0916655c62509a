#include "reduce.cuh"
#include "sums.cuh"

REDUCTION(sum_f32, Sum<float>)
REDUCTION(sum_f64, Sum<double>)

// These constants are the same in every reduction.
EXPORT(CHUNK)
EXPORT(LANE_BYTES)
EXPORT(MERGED_BY_A_THREAD)
EXPORT(VALUE_BYTES)
