#include "reduce.cuh"
#include "sums.cuh"

REDUCTION(asum_f32, AbsoluteSum<float>)
REDUCTION(asum_f64, AbsoluteSum<double>)
