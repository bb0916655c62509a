// A block factors a panel of LU, which is a few columns of one matrix from the diagonal down.
#pragma once

#include "../solve/lu.cuh"
#include "../solve/team.cuh"
#include "../copy_loops.cuh"
#include "step.cuh"

GLASS_DEVICE auto pivot_writer(const Step& step) {
    unsigned* pivots = step.own_share().of(step.pivots) + step.first;
    return [pivots, first = step.first](unsigned row, unsigned other) { pivots[row] = first + other; };
}

template <typename T>
GLASS_DEVICE void lu_in_shared(const Step& step) {
    const auto panel = step.own_share().of<T>(step.out);
    const unsigned rows = step.rows, cols = step.cols;
    const auto padded = [](unsigned length) { return div_ceil<unsigned>(length, QUAD) * QUAD; };
    // An odd number of rows in a plane spreads a row's planes over the banks.
    const Quads<T> a{Block::SHARED_BYTES, (padded(rows) + 1) * VECTOR_BYTES};
    // The padding repeats the last row and column.
    for_each_element(panel, padded(rows), padded(cols), [&](unsigned row, unsigned col) {
        const T* from = panel.at(smaller(row, rows - 1), smaller(col, cols - 1));
        CopyLoops<ToShared>::one<sizeof(T)>({shared_address(a.byte_of(row, col)), reinterpret_cast<u64>(from)});
    });
    await_copies();
    merge_status(step, lu(Block{}, a, rows, cols, pivot_writer(step)));
    __syncthreads();
    for_each_element(panel, rows, cols, [&](unsigned row, unsigned col) { *panel.at(row, col) = a.at(row, col); });
}

// Up to four columns in the caller's memory, for a panel that is too tall for shared memory.
template <typename T>
struct QuadsInPlace {
    Matrix<T, Offset> matrix;
    unsigned cols;

    GLASS_DEVICE Quad<T> load(unsigned row, unsigned) const {
        Quad<T> quad;
#pragma unroll
        for (unsigned i = 0; i < QUAD; ++i) quad[i] = *matrix.at(row, smaller(i, cols - 1));
        return quad;
    }

    GLASS_DEVICE void store(unsigned row, unsigned, const Quad<T>& quad) const {
#pragma unroll
        for (unsigned i = 0; i < QUAD; ++i) {
            if (i == 0 || i < cols) *matrix.at(row, i) = quad[i];
        }
    }
};

template <typename T>
GLASS_DEVICE void swap_rows(const Block& team, const QuadsInPlace<T>& a, unsigned cols, unsigned one, unsigned other) {
    if (team.rank >= cols) return;
    T &upper = *a.matrix.at(one, team.rank), &lower = *a.matrix.at(other, team.rank);
    const T old = upper;
    upper = lower;
    lower = old;
}

template <typename T>
GLASS_DEVICE void lu_in_place(const Step& step) {
    const QuadsInPlace<T> a{step.own_share().of<T>(step.out), unsigned(step.cols)};
    unsigned status = 0;
    factor_quad(Block{}, a, step.rows, a.cols, 0, pivot_writer(step), status);
    merge_status(step, status);
}
