// The elementwise operations, which share one grid-stride loop.
#include "operand.cuh"

constexpr unsigned BLOCK = 128;

#define KERNEL extern "C" __global__ __launch_bounds__(BLOCK, 4) void

// What one 128-bit load or store moves.
template <typename T>
struct alignas(16) Vector128 {
    static constexpr int SLOTS = 16 / sizeof(T);
    T slot[SLOTS];
};

// A vector operand, and whether the loop loads it, stores it, or both. Each thread handles 128 bits of the block's span
// from `start`: consecutive elements if VECTORIZED, and otherwise every BLOCKth element below `count`.
template <typename T, bool LOAD, bool STORE>
struct Operand {
    Strided<T> vector;

    template <bool VECTORIZED>
    GLASS_DEVICE Vector128<T> load(u64 start, unsigned count) const {
        Vector128<T> loaded{};
        if (LOAD && VECTORIZED) loaded = reinterpret_cast<Vector128<T>*>(vector.first + start)[threadIdx.x];
        if (LOAD && !VECTORIZED) each(start, count, [&](int s, T& element) { loaded.slot[s] = element; });
        return loaded;
    }

    template <bool VECTORIZED>
    GLASS_DEVICE void store(u64 start, unsigned count, Vector128<T> loaded) const {
        if (STORE && VECTORIZED) reinterpret_cast<Vector128<T>*>(vector.first + start)[threadIdx.x] = loaded;
        if (STORE && !VECTORIZED) each(start, count, [&](int s, T& element) { element = loaded.slot[s]; });
    }

    template <typename Visit>
    GLASS_DEVICE void each(u64 start, unsigned count, Visit visit) const {
        T* next = &vector[start + threadIdx.x];
#pragma unroll
        for (int s = 0; s < Vector128<T>::SLOTS; ++s, next += BLOCK * vector.inc) {
            if (threadIdx.x + s * BLOCK < count) visit(s, *next);
        }
    }
};

template <typename T>
using In = Operand<T, true, false>;
template <typename T>
using Out = Operand<T, false, true>;
template <typename T>
using InOut = Operand<T, true, true>;

template <bool VECTORIZED, typename T, typename Change, typename... Operands>
GLASS_DEVICE void update_span(u64 start, unsigned count, Change change, Operands... operands) {
    [=](decltype(operands.template load<VECTORIZED>(0, 0))... loaded) {
#pragma unroll
        for (int s = 0; s < Vector128<T>::SLOTS; ++s) change(loaded.slot[s]...);
        (operands.template store<VECTORIZED>(start, count, loaded), ...);
    }(operands.template load<VECTORIZED>(start, count)...);
}

// Calls `change` on the operands' elements at each position, by reference. All of a thread's loads are in flight
// together, at any alignment.
template <typename T, typename Change, typename... Operands>
GLASS_DEVICE void update(u64 len, Change change, Operands... operands) {
    constexpr unsigned SPAN = BLOCK * Vector128<T>::SLOTS;
    u64 start = u64(blockIdx.x) * SPAN;
    const u64 vectorized = (operands.vector.is_vectorizable() & ...) ? len - len % SPAN : 0;
#pragma unroll 1
    for (; start < vectorized; start += u64(gridDim.x) * SPAN) update_span<true, T>(start, SPAN, change, operands...);
#pragma unroll 1
    for (; start < len; start += u64(gridDim.x) * SPAN) {
        update_span<false, T>(start, min(len - start, u64(SPAN)), change, operands...);
    }
}

template <typename T>
GLASS_DEVICE void axpy(T alpha, In<T> x, InOut<T> y, u64 len) {
    if (ieee::is_zero(alpha)) return;
    update<T>(len, [=](T x, T& y) { y = ieee::fma(alpha, x, y); }, x, y);
}

template <typename T>
GLASS_DEVICE void scal(T alpha, InOut<T> x, u64 len) {
    update<T>(len, [=](T& x) { x = ieee::mul(alpha, x); }, x);
}

template <typename T>
GLASS_DEVICE void exchange(T& x, T& y) {
    const T old_x = x;
    x = y;
    y = old_x;
}

template <typename T>
GLASS_DEVICE void multiply(T x, T& y) {
    y = ieee::mul(x, y);
}

template <typename T>
GLASS_DEVICE void divide(T numerator, T divisor, T& out) {
    out = ieee::is_zero(divisor) ? 0 : ieee::div(numerator, divisor);
}

template <typename T>
GLASS_DEVICE void limit(T low, T high, T& x) {
    x = x < low ? low : x;
    x = x > high ? high : x;
}

// If `alpha_at` is not null, alpha is read from there.
#define UPDATES(SUFFIX, T)                                                                         \
    KERNEL axpy_##SUFFIX(T alpha, const T* alpha_at, T* x, i64 x_inc, T* y, i64 y_inc, u64 len) {  \
        axpy<T>(alpha_at ? *alpha_at : alpha, {{x, x_inc}}, {{y, y_inc}}, len);                    \
    }                                                                                              \
    KERNEL scal_##SUFFIX(T alpha, const T* alpha_at, T* x, i64 inc, u64 len) {                     \
        scal<T>(alpha_at ? *alpha_at : alpha, {{x, inc}}, len);                                    \
    }                                                                                              \
    KERNEL copy_##SUFFIX(T* x, i64 x_inc, T* y, i64 y_inc, u64 len) {                              \
        update<T>(len, [](T x, T& y) { y = x; }, In<T>{{x, x_inc}}, Out<T>{{y, y_inc}});           \
    }                                                                                              \
    KERNEL fill_##SUFFIX(T value, T* x, i64 inc, u64 len) {                                        \
        update<T>(len, [=](T& x) { x = value; }, Out<T>{{x, inc}});                                \
    }                                                                                              \
    KERNEL mul_##SUFFIX(T* x, i64 x_inc, T* y, i64 y_inc, u64 len) {                               \
        update<T>(len, multiply<T>, In<T>{{x, x_inc}}, InOut<T>{{y, y_inc}});                      \
    }                                                                                              \
    KERNEL swap_##SUFFIX(T* x, i64 x_inc, T* y, i64 y_inc, u64 len) {                              \
        update<T>(len, exchange<T>, InOut<T>{{x, x_inc}}, InOut<T>{{y, y_inc}});                   \
    }                                                                                              \
    KERNEL div_or_zero_##SUFFIX(T* x, i64 x_inc, T* y, i64 y_inc, T* z, i64 z_inc, u64 len) {      \
        update<T>(len, divide<T>, In<T>{{x, x_inc}}, In<T>{{y, y_inc}}, Out<T>{{z, z_inc}});       \
    }                                                                                              \
    KERNEL clamp_##SUFFIX(T low, T high, T* x, i64 inc, u64 len) {                                 \
        update<T>(len, [=](T& x) { limit(low, high, x); }, InOut<T>{{x, inc}});                    \
    }                                                                                              \
    KERNEL clamp_by_##SUFFIX(T* x, i64 x_inc, T* y, i64 y_inc, T* z, i64 z_inc, u64 len) {         \
        update<T>(len, limit<T>, In<T>{{x, x_inc}}, In<T>{{y, y_inc}}, InOut<T>{{z, z_inc}});      \
    }

UPDATES(f32, float)
UPDATES(f64, double)
