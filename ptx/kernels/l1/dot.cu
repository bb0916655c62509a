#include "sums.cuh"

#define DOT(NAME, T)                                                                               \
    KERNEL NAME(const T* x, i64 x_inc, const T* y, i64 y_inc, u64 len, unsigned chunks, T* out) { \
        reduce(Dot<T>{{}, {{x, x_inc}, {y, y_inc}}}, len, chunks, out);                            \
    }                                                                                              \
    FINISH(NAME##_finish, Dot<T>)

DOT(dot_f32, float)
DOT(dot_f64, double)
