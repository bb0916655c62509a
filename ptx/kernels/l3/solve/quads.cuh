// A matrix as the solvers work on it: in quads, which are four neighbours in a row.
//
// It is stored as planes 16 bytes wide, one after another, so that threads with neighbouring rows read
// neighbouring packs. Both sides are padded to whole quads. The padding may come to hold anything, and
// no element of the matrix ever takes a term from it.
#pragma once

#include <glass/elimination.cuh>

#include "../shared_memory.cuh"

enum : unsigned { QUAD = 4, PACK_BYTES = 16 };

template <typename T>
struct Quad {
    T at[QUAD];

    GLASS_DEVICE T& operator[](unsigned i) { return at[i]; }
    GLASS_DEVICE T operator[](unsigned i) const { return at[i]; }
};

// Four rows of a quad each.
template <typename T>
using Square = Quad<T>[QUAD];

// Working memory is the block's shared memory,
struct InShared {
    using Index = unsigned;
    static constexpr bool HOLDS_ONE = false;

    template <typename Value>
    GLASS_DEVICE Value& at(Index byte) const {
        return *in_shared<Value>(byte);
    }
};

// or, for a matrix that is too large for that, the block's part of the stream's scratch.
struct InScratch {
    using Index = u64;
    static constexpr bool HOLDS_ONE = true;
    char* start;

    template <typename Value>
    GLASS_DEVICE Value& at(Index byte) const {
        return *reinterpret_cast<Value*>(start + byte);
    }
};

template <typename T, typename Memory>
struct Quads {
    using Index = typename Memory::Index;
    enum : unsigned { WIDE = PACK_BYTES / sizeof(T) };

    Memory memory;
    // In bytes.
    Index start, plane_pitch;

    GLASS_DEVICE Index byte_of(unsigned row, unsigned col) const {
        return start + col / WIDE * plane_pitch + row * PACK_BYTES + col % WIDE * unsigned(sizeof(T));
    }

    GLASS_DEVICE T& at(unsigned row, unsigned col) const { return memory.template at<T>(byte_of(row, col)); }

    GLASS_DEVICE Pack<T>& pack(unsigned row, unsigned plane) const {
        return memory.template at<Pack<T>>(start + plane * plane_pitch + row * PACK_BYTES);
    }

    // Here and below, `col` is a multiple of four.
    GLASS_DEVICE Quad<T> load(unsigned row, unsigned col) const {
        Quad<T> quad;
#pragma unroll
        for (unsigned part = 0; part < QUAD / WIDE; ++part) {
            const Pack<T> loaded = pack(row, col / WIDE + part);
#pragma unroll
            for (unsigned i = 0; i < WIDE; ++i) quad[part * WIDE + i] = loaded.at[i];
        }
        return quad;
    }

    GLASS_DEVICE void store(unsigned row, unsigned col, const Quad<T>& quad) const {
#pragma unroll
        for (unsigned part = 0; part < QUAD / WIDE; ++part) {
            Pack<T> stored;
#pragma unroll
            for (unsigned i = 0; i < WIDE; ++i) stored.at[i] = quad[part * WIDE + i];
            pack(row, col / WIDE + part) = stored;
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
