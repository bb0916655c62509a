// How a block's tile of C is divided among warps and threads, and the pieces that all parts share.
#pragma once

#include "../gemm/tile_order.cuh"

template <typename T>
GLASS_DEVICE Vector<T> load(const T* from) {
    return *reinterpret_cast<const Vector<T>*>(from);
}

template <typename T>
GLASS_DEVICE void store(T* to, Vector<T> vector) {
    *reinterpret_cast<Vector<T>*>(to) = vector;
}

// Reads the first `len` elements of a vector at any alignment; `padding` stands for the others.
template <typename T>
GLASS_DEVICE Vector<T> load_part(const T* from, int len, T padding, Offset stride = 1) {
    Vector<T> vector;
#pragma unroll
    for (int i = 0; i < int(16 / sizeof(T)); ++i) vector.at[i] = i < len ? from[i * stride] : padding;
    return vector;
}

template <typename T>
GLASS_DEVICE void store_part(T* to, int len, Vector<T> vector) {
#pragma unroll
    for (int i = 0; i < int(16 / sizeof(T)); ++i) {
        if (i < len) to[i] = vector.at[i];
    }
}

// Hides where a value came from, or NVRTC recomputes it in each iteration of the main loop.
GLASS_DEVICE unsigned opaque(unsigned value) {
    asm volatile("" : "+r"(value));
    return value;
}

// A pointer into shared memory that takes one register, not two.
template <typename T>
class SharedPointer {
    unsigned address;

public:
    GLASS_DEVICE explicit SharedPointer(T* to) : address(opaque(__cvta_generic_to_shared(to))) {}

    GLASS_DEVICE T* plus_bytes(unsigned bytes) const {
        return static_cast<T*>(__cvta_shared_to_generic(address + bytes));
    }
};

// A block computes ROWS x COLS elements, DEPTH steps of k at a time.
//
// A warp's lanes form an 8 x 4 grid, and a thread owns every eighth vector of the warp's rows and
// every fourth vector of its columns. So a quarter-warp reads 128 consecutive bytes of A's k-tile and
// one address of B's, neither of which can conflict, and writes 128 consecutive bytes of C.
template <typename Element, int ROWS_, int COLS_, int DEPTH_, int THREAD_ROWS_, int THREAD_COLS_>
struct Tile {
    using T = Element;
    static constexpr int ROWS = ROWS_, COLS = COLS_, DEPTH = DEPTH_;
    static constexpr int THREAD_ROWS = THREAD_ROWS_, THREAD_COLS = THREAD_COLS_;
    static constexpr int VECTOR = 16 / sizeof(T);
    static constexpr int LANE_ROWS = 8, LANE_COLS = 4;
    static constexpr int WARP_ROWS = LANE_ROWS * THREAD_ROWS, WARP_COLS = LANE_COLS * THREAD_COLS;
    static constexpr int WARPS_DOWN = ROWS / WARP_ROWS;
    static constexpr int THREADS = 32 * WARPS_DOWN * (COLS / WARP_COLS);
    static_assert(ROWS % WARP_ROWS == 0 && COLS % WARP_COLS == 0 && PANEL % DEPTH == 0);

    // Where in the tile this thread's first element is.
    static GLASS_DEVICE int first_row(unsigned thread = threadIdx.x) {
        return thread / 32 % WARPS_DOWN * WARP_ROWS + thread % LANE_ROWS * VECTOR;
    }
    static GLASS_DEVICE int first_col(unsigned thread = threadIdx.x) {
        return thread / 32 / WARPS_DOWN * WARP_COLS + thread % 32 / LANE_ROWS * VECTOR;
    }

    // How far the thread's row `i` or column `j` is from its first.
    static GLASS_DEVICE int row_offset(int i) { return i / VECTOR * LANE_ROWS * VECTOR + i % VECTOR; }
    static GLASS_DEVICE int col_offset(int j) { return j / VECTOR * LANE_COLS * VECTOR + j % VECTOR; }
};
