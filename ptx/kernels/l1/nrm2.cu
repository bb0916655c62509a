#include "norms.cuh"
#include "reduce.cuh"

REDUCTION(nrm2_f32, Norm<float>)
REDUCTION(nrm2_f64, Norm<double>)
