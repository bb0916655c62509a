// A matrix as the solvers work on it: in quads, which are four neighbours in a row.
//
// It is stored as planes: column blocks 16 bytes wide, one after another, so that threads with neighbouring rows
// read neighbouring vectors. Rows and columns are padded to multiples of four. The padding may come to hold
// anything, and no element of the matrix ever takes a term from it.
#pragma once

#include <glass/elimination.cuh>

#include "../shared_memory.cuh"

enum : unsigned { QUAD = 4, VECTOR_BYTES = 16 };

template <typename T>
struct Quad {
    T at[QUAD];

    GLASS_DEVICE T& operator[](unsigned i) { return at[i]; }
    GLASS_DEVICE T operator[](unsigned i) const { return at[i]; }
};

// Four rows of a quad each.
template <typename T>
using Square = Quad<T>[QUAD];

template <typename T>
struct Quads {
    enum : unsigned { WIDE = VECTOR_BYTES / sizeof(T) };

    // In bytes of shared memory.
    unsigned start, plane_pitch;

    GLASS_DEVICE unsigned byte_of(unsigned row, unsigned col) const {
        return start + col / WIDE * plane_pitch + row * VECTOR_BYTES + col % WIDE * unsigned(sizeof(T));
    }

    GLASS_DEVICE T& at(unsigned row, unsigned col) const { return *in_shared<T>(byte_of(row, col)); }

    GLASS_DEVICE Vector<T>& vector(unsigned row, unsigned plane) const {
        return *in_shared<Vector<T>>(start + plane * plane_pitch + row * VECTOR_BYTES);
    }

    // Here and below, `col` is a multiple of four.
    GLASS_DEVICE Quad<T> load(unsigned row, unsigned col) const {
        Quad<T> quad;
#pragma unroll
        for (unsigned part = 0; part < QUAD / WIDE; ++part) {
            const Vector<T> loaded = vector(row, col / WIDE + part);
#pragma unroll
            for (unsigned i = 0; i < WIDE; ++i) quad[part * WIDE + i] = loaded.at[i];
        }
        return quad;
    }

    GLASS_DEVICE void store(unsigned row, unsigned col, const Quad<T>& quad) const {
#pragma unroll
        for (unsigned part = 0; part < QUAD / WIDE; ++part) {
            Vector<T> stored;
#pragma unroll
            for (unsigned i = 0; i < WIDE; ++i) stored.at[i] = quad[part * WIDE + i];
            vector(row, col / WIDE + part) = stored;
        }
    }

    template <bool TRANSPOSED = false>
    GLASS_DEVICE void load_square(unsigned row, unsigned col, Square<T>& square) const {
#pragma unroll
        for (unsigned i = 0; i < QUAD; ++i) {
            const Quad<T> quad = TRANSPOSED ? load(col + i, row) : load(row + i, col);
#pragma unroll
            for (unsigned j = 0; j < QUAD; ++j) (TRANSPOSED ? square[j][i] : square[i][j]) = quad[j];
        }
    }

    GLASS_DEVICE void fill_row(unsigned row, unsigned cols, T value) const {
#pragma unroll 1
        for (unsigned col = 0; col < cols; col += QUAD) store(row, col, {value, value, value, value});
    }
};

// x[i] takes the terms of `square[i]` times `known`, in rising order.
template <typename T>
GLASS_DEVICE void eliminate(Quad<T>& x, const Square<T>& square, const Quad<T>& known) {
#pragma unroll
    for (unsigned k = 0; k < QUAD; ++k) {
#pragma unroll
        for (unsigned i = 0; i < QUAD; ++i) x[i] = less_product(x[i], square[i][k], known[k]);
    }
}

// Solves with a lower triangle. Only the first `divided` unknowns are divided by their pivots.
template <typename T>
GLASS_DEVICE void solve_lower(Quad<T>& x, const Square<T>& lower, unsigned divided) {
#pragma unroll
    for (unsigned k = 0; k < QUAD; ++k) {
        if (k < divided) x[k] = ieee::div(x[k], lower[k][k]);
#pragma unroll
        for (unsigned i = k + 1; i < QUAD; ++i) x[i] = less_product(x[i], lower[i][k], x[k]);
    }
}
