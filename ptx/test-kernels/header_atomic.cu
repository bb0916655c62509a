// generator: nvrtc12 float-atomics
// The header's one call with float atomics, apart so that the others are still checked for them.
#include "header.cuh"

KERNEL(atomic_f32, float) { indexed<false, false, true>(alpha, a, b, beta, c); }

KERNEL(atomic_f64, double) { indexed<false, false, true>(alpha, a, b, beta, c); }
