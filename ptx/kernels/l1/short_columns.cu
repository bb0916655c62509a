// Reduces columns of at most one chunk. One such column gives a thread group too few loads to hide latency, so each
// group takes COLUMNS of them.
#include "norms.cuh"
#include "ranking.cuh"
#include "thread_groups.cuh"

constexpr unsigned THREADS = 256;
constexpr unsigned COLUMNS = 4;

// Calls `deliver(column, value)` for each of the block's columns, from the same thread every time.
template <typename Op, typename Deliver>
GLASS_DEVICE void reduce_columns(const Op& op, const Groups& groups, const Matrix* inputs, Deliver deliver) {
    // Sized for groups of two, whose odd pitch wastes the most.
    __shared__ typename Op::Value values[COLUMNS * THREADS * 3 / 2];
    const unsigned count = THREADS >> groups.group_bits, group = groups.group(), row = groups.rank();
    const u64 first = u64(blockIdx.x) * (COLUMNS * count);
    const unsigned cols = min(groups.cols - first, u64(COLUMNS * count));

    ThreadLanes<Op, COLUMNS> own;
#pragma unroll
    for (unsigned each = 0; each < COLUMNS * Op::INPUTS; ++each) {
        const unsigned column = each / Op::INPUTS, input = each % Op::INPUTS;
        const Matrix& x = inputs[input];
        // A group past the last column reads that column again.
        own.next[column][input] = x.first + i64(first) * x.col_stride + row * x.row_stride +
                                  min(group + column * count, cols - 1) * x.col_stride;
    }
    own.template accumulate_rows<1>(op, inputs, row, groups.size(), groups.rows);
#pragma unroll
    for (unsigned column = 0; column < COLUMNS; ++column) {
        values[(group + column * count) * groups.pitch() + groups.slot()] = own.fold(column);
    }
    __syncthreads();
#pragma unroll 1
    for (unsigned column = threadIdx.x; column < cols; column += THREADS) {
        const auto* partials = values + column * groups.pitch();
        deliver(first + column, merge_group<Op>(partials[0], partials, groups.size()));
    }
}

template <typename Op, typename Result>
GLASS_DEVICE void store_columns(const Op& op, const Groups& groups, const Matrix* inputs, Strided<Result> out) {
    reduce_columns(op, groups, inputs, [=](u64 column, typename Op::Value value) { out[column] = op.result(value); });
}

// The single-pass `Norm` would double the work of a short column. Instead the block makes another pass for each scale
// that one of its columns needs. Until then, that column's output holds the negated scale as a marker.
template <typename T>
GLASS_DEVICE void store_columns(Squares<T> op, const Groups& groups, const Matrix* inputs, Strided<T> out) {
    using R = Rescaling<T>;
    bool needs_up = false, needs_down = false;
    op.scale = 1;
#pragma unroll 1
    for (T undo = 1;;) {
        reduce_columns(op, groups, inputs, [&](u64 column, T squares) {
            T norm = ieee::mul(undo, ieee::sqrt(squares));
            if (undo == 1) {
                if (is_tiny(squares)) needs_up = true, norm = -R::UP;
                if (squares > R::MAX) needs_down = true, norm = -R::DOWN;
            } else if (out[column] != -op.scale) {
                return;
            }
            out[column] = norm;
        });
        if (!__syncthreads_or(needs_up | needs_down)) return;
        if (__syncthreads_or(needs_up)) {
            needs_up = false, op.scale = R::UP, undo = R::DOWN;
        } else {
            needs_down = false, op.scale = R::DOWN, undo = R::UP;
        }
    }
}

// All the kernels share one signature. A block makes few rounds of loads, so speed depends on occupancy: BLOCKS is the
// most resident blocks that leave the kernel enough registers.
#define KERNEL(NAME, T, RESULT, BLOCKS, ...)                                               \
    extern "C" __global__ __launch_bounds__(THREADS, BLOCKS)                               \
    void NAME(Groups groups, Matrix x, Matrix y, Signs signs, RESULT* out, i64 out_inc) {    \
        const Matrix inputs[] = {x, y};                                                    \
        store_columns(__VA_ARGS__, groups, inputs, Strided<RESULT>{out, out_inc});          \
    }

#define KERNELS(SUFFIX, T)                                                     \
    KERNEL(short_sums_##SUFFIX, T, T, 4, SignedSum<T>{{}, signs})              \
    KERNEL(short_dots_##SUFFIX, T, T, 3, Dot<T>{})                             \
    KERNEL(short_norms_##SUFFIX, T, T, 4, Squares<T>{})                        \
    KERNEL(short_extrema_##SUFFIX, T, T, 5, Extremum<T>{{signs}})              \
    KERNEL(short_first_extremes_##SUFFIX, T, u64, 4, FirstExtreme<T>{{signs}})

KERNELS(f32, float)
KERNELS(f64, double)

EXPORT(COLUMNS)
EXPORT(FULL_GROUP)
