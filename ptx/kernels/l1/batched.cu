// A team reduces each vector of a batch.
#include "sums.cuh"

// Calls `reduce(vector, len)` for each vector and stores what it returns. A warp's teams shuffle
// together, so one with no vector left reduces an empty one.
template <typename T, typename Reduce>
GLASS_DEVICE void for_each_vector(u64 len, u64 count, Strided<T> out, Reduce reduce) {
    const unsigned team = threadIdx.x % WARP / TEAM;
#pragma unroll 1
    for (u64 pair = u64(blockIdx.x) * TEAMS + threadIdx.x / TEAM - team; pair < count;
         pair += u64(gridDim.x) * TEAMS) {
        const u64 vector = pair + team;
        const T result = reduce(vector, vector < count ? len : 0);
        if (vector < count && threadIdx.x % TEAM == 0) out[vector] = result;
    }
}

template <typename T>
GLASS_DEVICE T team_dot(Strided<const T> x, Strided<const T> y, u64 len, unsigned chunks) {
    return Dot<T>::result(reduce_run<false>(Dot<T>{{}, {x, y}}, 0, chunks, len));
}

template <typename T>
GLASS_DEVICE T team_norm(Strided<const T> x, u64 len, unsigned chunks) {
    Squares<T> op{{}, {x}, 1};
#pragma unroll 1
    for (bool rescaled = false;; rescaled = true) {
        const T total = reduce_run<false>(op, 0, chunks, len);
        // If only the warp's other team needs a second pass, this one repeats its first.
        const T scale = len == 0 ? 1 : rescaling(total);
        if (rescaled || !__any_sync(WHOLE_WARP, scale != 1)) return op.norm(total);
        op.scale = scale;
    }
}

#define BATCHED(SUFFIX, T)                                                                       \
    KERNEL dot_batched_##SUFFIX(const T* x, i64 x_inc, u64 x_stride, const T* y, i64 y_inc,      \
                                u64 y_stride, u64 len, unsigned chunks, u64 count, T* out,       \
                                i64 out_inc) {                                                   \
        for_each_vector<T>(len, count, {out, out_inc}, [=](u64 v, u64 len) {                     \
            return team_dot<T>({x + v * x_stride, x_inc}, {y + v * y_stride, y_inc}, len, chunks); \
        });                                                                                      \
    }                                                                                            \
    KERNEL nrm2_batched_##SUFFIX(const T* x, i64 inc, u64 stride, u64 len, unsigned chunks,      \
                                 u64 count, T* out, i64 out_inc) {                               \
        for_each_vector<T>(len, count, {out, out_inc}, [=](u64 v, u64 len) {                     \
            return team_norm<T>({x + v * stride, inc}, len, chunks);                             \
        });                                                                                      \
    }

BATCHED(f32, float)
BATCHED(f64, double)
