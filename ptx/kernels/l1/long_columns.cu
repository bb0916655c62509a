// Reduces long columns, with a full thread group for each chunk. If a column has several chunks, merge_chunks.cu then
// merges their partial results.
#include "norms.cuh"
#include "ranking.cuh"
#include "thread_groups.cuh"

constexpr unsigned MAX_THREADS = 512;
// The elements of each input that a thread loads at once.
constexpr unsigned IN_FLIGHT = 16;

// The chunk and column of one group. Consecutive groups take the same chunk of consecutive columns.
struct WorkItem {
    u64 chunk, column;

    GLASS_DEVICE WorkItem(const Groups& groups, unsigned group) {
        const u64 index = u64(blockIdx.x) * (blockDim.x / FULL_GROUP) + group;
        chunk = index / groups.cols;
        column = index - chunk * groups.cols;
    }
};

// If `chunks` is above 1, `scratch` has room for that many partial results for each column.
template <typename Op, typename Result>
GLASS_DEVICE void reduce_chunks(const Op& op, Groups groups, const Matrix* inputs, u64 chunks, u64 scratch,
                                Strided<Result> out) {
    __shared__ typename Op::Value values[MAX_THREADS / FULL_GROUP * (FULL_GROUP + 1)];
    __shared__ u64 starts[MAX_THREADS / FULL_GROUP], destinations[MAX_THREADS / FULL_GROUP];
    groups.group_bits = FULL_GROUP_BITS;
    const unsigned group = groups.group(), row = groups.rank();
    const WorkItem item(groups, group);
    const u64 start = item.chunk * CHUNK;

    ThreadLanes<Op, 1> own;
#pragma unroll
    for (unsigned input = 0; input < Op::INPUTS; ++input) {
        const Matrix& x = inputs[input];
        own.next[0][input] = x.first + i64(start + row) * x.row_stride + i64(item.column) * x.col_stride;
    }
    if (row == 0) starts[group] = start, destinations[group] = item.column * chunks + item.chunk;
    const int end = min(groups.rows - min(start, groups.rows), u64(CHUNK));
    own.template accumulate_rows<IN_FLIGHT / SLOTS<typename Op::Element>>(op, inputs, row, FULL_GROUP, end);
    values[group * groups.pitch() + groups.slot()] = own.fold(0);
    __syncthreads();

    if (threadIdx.x >= blockDim.x / FULL_GROUP || starts[threadIdx.x] >= groups.rows) return;
    const auto value = offset_by(merge_adjacent<Op, FULL_GROUP>(values + threadIdx.x * groups.pitch()), starts[threadIdx.x]);
    if (chunks == 1) {
        out[destinations[threadIdx.x]] = op.result(value);
    } else {
        reinterpret_cast<decltype(offset_by(value, 0))*>(scratch)[destinations[threadIdx.x]] = value;
    }
}

// All the kernels share one signature, and ignore what they do not need. A launch bound of one resident block leaves
// ptxas enough registers to keep every load in flight.
#define KERNEL(NAME, T, RESULT, ...)                                                               \
    extern "C" __global__ __launch_bounds__(MAX_THREADS, 1)                                       \
    void NAME(Groups groups, Matrix x, Matrix y, Signs signs, u64 chunks, u64 scratch,               \
              RESULT* out, i64 out_inc) {                                                          \
        const Matrix inputs[] = {x, y};                                                            \
        reduce_chunks(__VA_ARGS__, groups, inputs, chunks, scratch, Strided<RESULT>{out, out_inc}); \
    }

#define KERNELS(SUFFIX, T)                                                  \
    KERNEL(long_sums_##SUFFIX, T, T, SignedSum<T>{{}, signs})               \
    KERNEL(long_dots_##SUFFIX, T, T, Dot<T>{})                              \
    KERNEL(long_norms_##SUFFIX, T, T, Norm<T>{})                            \
    KERNEL(long_extrema_##SUFFIX, T, T, Extremum<T>{{signs}})               \
    KERNEL(long_first_extremes_##SUFFIX, T, u64, FirstExtreme<T>{{signs}})

KERNELS(f32, float)
KERNELS(f64, double)
