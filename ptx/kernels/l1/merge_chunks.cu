// Merges the partial results that long_columns.cu leaves for each column's chunks, as a tree and in place.
#include "norms.cuh"
#include "ranking.cuh"

constexpr unsigned MAX_THREADS = 1024;
// The values that a thread merges at once.
constexpr unsigned FAN_IN = 8;

// Each column has `each` partial results, and 2^group_bits threads to merge them.
struct Chunks {
    u64 scratch, each, cols, group_bits;
};

template <typename Op, typename Result>
GLASS_DEVICE void merge_chunks(const Op& op, const Chunks& all, Strided<Result> out) {
    const u64 chunks = all.each, cols = all.cols;
    const unsigned group_bits = all.group_bits;
    using Value = decltype(offset_by(typename Op::Value{}, 0));
    const u64 column = (u64(blockIdx.x) * blockDim.x + threadIdx.x) >> group_bits;
    const unsigned rank = threadIdx.x & ((1 << group_bits) - 1);
    Value* values = reinterpret_cast<Value*>(all.scratch) + column * chunks;
    const u64 end = column < cols ? chunks : 0;
    Value total{};
#pragma unroll 1
    for (u64 span = 1;;) {
#pragma unroll 1
        for (u64 first = rank * span * FAN_IN; first < end; first += span * FAN_IN << group_bits) {
            Value own[FAN_IN];
#pragma unroll
            for (unsigned i = 0; i < FAN_IN; ++i) own[i] = first + i * span < end ? values[first + i * span] : Value{};
            values[first] = total = merge_adjacent<Op, FAN_IN>(own);
        }
        span *= FAN_IN;
        if (span >= chunks) break;
        __syncthreads();
    }
    if (rank == 0 && column < cols) out[column] = op.result(total);
}

// One kernel serves every reduction, since the driver takes longer to load another module than to compile this code.
enum Kind : unsigned { SUMS, NORMS, EXTREMA, FIRST_EXTREMES };

#define KERNEL(NAME, T)                                                                                           \
    extern "C" __global__ __launch_bounds__(MAX_THREADS)                                                         \
    void NAME(Chunks chunks, unsigned kind, Signs signs, T* out, i64 inc) {                                       \
        if (kind == SUMS) return merge_chunks(Sum<T>{}, chunks, Strided<T>{out, inc});                            \
        if (kind == NORMS) return merge_chunks(Norm<T>{}, chunks, Strided<T>{out, inc});                          \
        if (kind == EXTREMA) return merge_chunks(Extremum<T>{{signs}}, chunks, Strided<T>{out, inc});             \
        merge_chunks(FirstExtreme<T>{{signs}}, chunks, Strided<u64>{reinterpret_cast<u64*>(out), inc});           \
    }

KERNEL(merge_chunks_f32, float)
KERNEL(merge_chunks_f64, double)

EXPORT(SUMS)
EXPORT(NORMS)
EXPORT(EXTREMA)
EXPORT(FIRST_EXTREMES)
EXPORT(FAN_IN)
