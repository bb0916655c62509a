// generator: nvrtc12 fast-math
// Every function of the header's arithmetic, on one triple of operands per thread.
#include <glass/arithmetic.cuh>

template <typename T>
GLASS_DEVICE void apply_each(const T* operands, T* results) {
    using namespace glass;
    const T* x = operands + 3 * threadIdx.x;
    T* out = results + 6 * threadIdx.x;
    out[0] = ieee::add(x[0], x[1]);
    out[1] = ieee::mul(x[0], x[1]);
    out[2] = ieee::fma(x[0], x[1], x[2]);
    out[3] = ieee::div(x[0], x[1]);
    out[4] = ieee::sqrt(x[0]);
    out[5] = ieee::is_zero(x[0]) ? ieee::negative_zero<T>() : T(1);
}

extern "C" __global__ void arithmetic_f32(const float* operands, float* results) {
    apply_each(operands, results);
}

extern "C" __global__ void arithmetic_f64(const double* operands, double* results) {
    apply_each(operands, results);
}
