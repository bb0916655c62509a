// Columns of at most a chunk, with too few rows to keep a team's loads in flight. So a team takes several.
#include "norms.cuh"
#include "ranking.cuh"
#include "teams.cuh"

constexpr unsigned THREADS = 256;
constexpr unsigned COLUMNS = 4;

// Calls `deliver(column, value)` for each of the block's columns, from the same thread every time.
template <typename Op, typename Deliver>
GLASS_DEVICE void reduce_columns(const Op& op, const Teams& teams, const Matrix* inputs, Deliver deliver) {
    // Teams of two have the most padding.
    __shared__ typename Op::Value values[COLUMNS * THREADS * 3 / 2];
    const unsigned count = THREADS >> teams.team_bits, team = teams.team(), row = teams.member();
    const u64 first = u64(blockIdx.x) * (COLUMNS * count);
    const unsigned cols = min(teams.cols - first, u64(COLUMNS * count));

    Member<Op, COLUMNS> own;
#pragma unroll
    for (unsigned each = 0; each < COLUMNS * Op::INPUTS; ++each) {
        const unsigned column = each / Op::INPUTS, input = each % Op::INPUTS;
        const Matrix& x = inputs[input];
        // A team past the last column repeats it.
        own.next[column][input] = x.first + i64(first) * x.col_stride + row * x.row_stride +
                                  min(team + column * count, cols - 1) * x.col_stride;
    }
    own.template take_rows<1>(op, inputs, row, teams.size(), teams.rows);
#pragma unroll
    for (unsigned column = 0; column < COLUMNS; ++column) {
        values[(team + column * count) * teams.pitch() + teams.place()] = own.fold(column);
    }
    __syncthreads();
#pragma unroll 1
    for (unsigned column = threadIdx.x; column < cols; column += THREADS) {
        const auto* members = values + column * teams.pitch();
        deliver(first + column, merge_team<Op>(members[0], members, teams.size()));
    }
}

template <typename Op, typename Result>
GLASS_DEVICE void store_columns(const Op& op, const Teams& teams, const Matrix* inputs, Strided<Result> out) {
    reduce_columns(op, teams, inputs, [=](u64 column, typename Op::Value value) { out[column] = op.result(value); });
}

// Norm would double the work of a short column. Here a block makes another pass for each scale that one of its
// columns needs, which holds minus that scale as its result meanwhile.
template <typename T>
GLASS_DEVICE void store_columns(Squares<T> op, const Teams& teams, const Matrix* inputs, Strided<T> out) {
    using R = Rescaling<T>;
    bool needs_up = false, needs_down = false;
    op.scale = 1;
#pragma unroll 1
    for (T undo = 1;;) {
        reduce_columns(op, teams, inputs, [&](u64 column, T squares) {
            T norm = ieee::mul(undo, ieee::sqrt(squares));
            if (undo == 1) {
                if (is_tiny(squares)) needs_up = true, norm = -R::UP;
                if (squares > R::MOST) needs_down = true, norm = -R::DOWN;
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

// They all take the arguments of the most demanding. A block has few rounds of loads, so its speed rests on how many
// are resident: BLOCKS is the most that leave it enough registers.
#define KERNEL(NAME, T, RESULT, BLOCKS, ...)                                               \
    extern "C" __global__ __launch_bounds__(THREADS, BLOCKS)                               \
    void NAME(Teams teams, Matrix x, Matrix y, Signs signs, RESULT* out, i64 out_inc) {    \
        const Matrix inputs[] = {x, y};                                                    \
        store_columns(__VA_ARGS__, teams, inputs, Strided<RESULT>{out, out_inc});          \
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
EXPORT(FULL_TEAM)
