// CUB's device-wide reductions and transforms behind C names, for glass-bench to load at run time.
#include <climits>
#include <cstdint>
#include <cub/cub.cuh>
#include <cub/version.cuh>
#include <thrust/iterator/constant_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>
#include <thrust/iterator/zip_iterator.h>

using cub::DeviceReduce;

// As in CUB, a null `scratch` only asks for `bytes`. A 32-bit length selects its faster kernels.
#define CALL_IN(name, T, ...)                                                                          \
    extern "C" int name(void* scratch, size_t* bytes, T* x, T* y, T alpha, T* value, int64_t* index,   \
                        size_t count, cudaStream_t on) {                                               \
        using Real = T;                                                                                \
        const auto call = [&](auto len) -> cudaError_t { return __VA_ARGS__; };                        \
        return count <= INT_MAX ? call(int(count)) : call(int64_t(count));                             \
    }

#define CALL(name, ...)                                       \
    CALL_IN(glass_cub_call_##name##_f32, float, __VA_ARGS__)  \
    CALL_IN(glass_cub_call_##name##_f64, double, __VA_ARGS__)

CALL(sum, DeviceReduce::Sum(scratch, *bytes, x, value, len, on))
CALL(min, DeviceReduce::Min(scratch, *bytes, x, value, len, on))
CALL(max, DeviceReduce::Max(scratch, *bytes, x, value, len, on))

#if CUB_VERSION >= 200800

#define FUNCTION(Name, parameters, result)                                \
    template <typename T>                                                 \
    struct Name {                                                         \
        T alpha;                                                          \
        __host__ __device__ T operator() parameters const { return result; } \
    };

template <typename T>
using Pair = thrust::tuple<T, T>;

FUNCTION(Same, (T x), x)
FUNCTION(Magnitude, (T x), fabs(x))
FUNCTION(Square, (T x), x * x)
FUNCTION(Root, (T x), sqrt(x))
FUNCTION(Scale, (T x), alpha * x)
FUNCTION(Axpy, (T x, T y), alpha * x + y)
FUNCTION(Multiply, (T x, T y), x * y)
FUNCTION(MultiplyPair, (Pair<T> pair), thrust::get<0>(pair) * thrust::get<1>(pair))

#define TOTAL(in, out, Term) \
    DeviceReduce::TransformReduce(scratch, *bytes, in, out, len, cuda::std::plus<Real>{}, Term<Real>{}, Real(0), on)

CALL(asum, TOTAL(x, value, Magnitude))
CALL(dot, TOTAL(thrust::make_zip_iterator(thrust::make_tuple(x, y)), value, MultiplyPair))
// It does not guard against overflow, as nrm2 must.
CALL(nrm2, TOTAL(x, thrust::make_transform_output_iterator(value, Root<Real>{}), Square))
CALL(argmin, DeviceReduce::ArgMin(scratch, *bytes, x, value, index, int64_t(len), on))
CALL(iamax, DeviceReduce::ArgMax(scratch, *bytes, thrust::make_transform_iterator(x, Magnitude<Real>{}), value, index,
                                 int64_t(len), on))

#define UPDATE(out, Change, ...)                                                                                   \
    (scratch ? cub::DeviceTransform::Transform(cuda::std::make_tuple(__VA_ARGS__), out, len, Change<Real>{alpha}, on) \
             : cudaSuccess)

CALL(axpy, UPDATE(y, Axpy, x, y))
CALL(scal, UPDATE(x, Scale, x))
CALL(copy, UPDATE(y, Same, x))
CALL(mul, UPDATE(y, Multiply, x, y))
CALL(fill, UPDATE(x, Same, thrust::make_constant_iterator(alpha)))

#endif

extern "C" int glass_cub_version() { return CUB_VERSION; }

extern "C" const char* glass_cub_error(int status) { return cudaGetErrorString(cudaError_t(status)); }
