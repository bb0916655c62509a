// Long columns, with a full team for each chunk. Where a column has several, merge_chunks.cu takes their values.
#include "norms.cuh"
#include "ranking.cuh"
#include "teams.cuh"

constexpr unsigned MOST_THREADS = 512;
// The elements of each input that a thread loads at once.
constexpr unsigned IN_FLIGHT = 16;

// Teams go along a row of chunks, and then along the next.
struct Piece {
    u64 chunk, column;

    GLASS_DEVICE Piece(const Teams& teams, unsigned team) {
        const u64 index = u64(blockIdx.x) * (blockDim.x / FULL_TEAM) + team;
        chunk = index / teams.cols;
        column = index - chunk * teams.cols;
    }
};

// `scratch` has room for the values of each column's `chunks`, if those are more than one.
template <typename Op, typename Result>
GLASS_DEVICE void reduce_chunks(const Op& op, Teams teams, const Matrix* inputs, u64 chunks, u64 scratch,
                                Strided<Result> out) {
    __shared__ typename Op::Value values[MOST_THREADS / FULL_TEAM * (FULL_TEAM + 1)];
    __shared__ u64 starts[MOST_THREADS / FULL_TEAM], places[MOST_THREADS / FULL_TEAM];
    teams.team_bits = FULL_TEAM_BITS;
    const unsigned team = teams.team(), row = teams.member();
    const Piece piece(teams, team);
    const u64 start = piece.chunk * CHUNK;

    Member<Op, 1> own;
#pragma unroll
    for (unsigned input = 0; input < Op::INPUTS; ++input) {
        const Matrix& x = inputs[input];
        own.next[0][input] = x.first + i64(start + row) * x.row_stride + i64(piece.column) * x.col_stride;
    }
    if (row == 0) starts[team] = start, places[team] = piece.column * chunks + piece.chunk;
    const int end = min(teams.rows - min(start, teams.rows), u64(CHUNK));
    own.template take_rows<IN_FLIGHT / SLOTS<typename Op::Element>>(op, inputs, row, FULL_TEAM, end);
    values[team * teams.pitch() + teams.place()] = own.fold(0);
    __syncthreads();

    if (threadIdx.x >= blockDim.x / FULL_TEAM || starts[threadIdx.x] >= teams.rows) return;
    const auto value = moved(merge_adjacent<Op, FULL_TEAM>(values + threadIdx.x * teams.pitch()), starts[threadIdx.x]);
    if (chunks == 1) {
        out[places[threadIdx.x]] = op.result(value);
    } else {
        reinterpret_cast<decltype(moved(value, 0))*>(scratch)[places[threadIdx.x]] = value;
    }
}

// They all take the arguments of the most demanding. Asking for one resident block leaves ptxas the registers to keep
// every load in flight.
#define KERNEL(NAME, T, RESULT, ...)                                                               \
    extern "C" __global__ __launch_bounds__(MOST_THREADS, 1)                                       \
    void NAME(Teams teams, Matrix x, Matrix y, Signs signs, u64 chunks, u64 scratch,               \
              RESULT* out, i64 out_inc) {                                                          \
        const Matrix inputs[] = {x, y};                                                            \
        reduce_chunks(__VA_ARGS__, teams, inputs, chunks, scratch, Strided<RESULT>{out, out_inc}); \
    }

#define KERNELS(SUFFIX, T)                                                  \
    KERNEL(long_sums_##SUFFIX, T, T, SignedSum<T>{{}, signs})               \
    KERNEL(long_dots_##SUFFIX, T, T, Dot<T>{})                              \
    KERNEL(long_norms_##SUFFIX, T, T, Norm<T>{})                            \
    KERNEL(long_extrema_##SUFFIX, T, T, Extremum<T>{{signs}})               \
    KERNEL(long_first_extremes_##SUFFIX, T, u64, FirstExtreme<T>{{signs}})

KERNELS(f32, float)
KERNELS(f64, double)
