#include "reduce.cuh"
#include "sums.cuh"

#define DOT(NAME, T)                                                                        \
    REDUCING_KERNEL NAME(Grid grid, const T* x, i64 x_inc, const T* y, i64 y_inc, T* out) { \
        reduce(WithInputs<Dot<T>>{{}, {{x, x_inc}, {y, y_inc}}}, grid, out);                   \
    }

DOT(dot_f32, float)
DOT(dot_f64, double)
