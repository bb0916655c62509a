#include "sums.cuh"

REDUCTION(sum_f32, Sum<float>)
REDUCTION(sum_f64, Sum<double>)
