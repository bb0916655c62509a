// Square blocks of a matrix, which a warp moves between global and shared memory at any strides.
#pragma once

#include "../copy_loops.cuh"

// A staging buffer of 32 x 32 elements in shared memory, with columns PITCH elements apart. With an
// odd pitch, a warp can read or write a row or a column with no bank conflict.
template <typename T, unsigned PITCH = WARP + 1>
struct Staged {
    enum : unsigned { BYTES = WARP * PITCH * sizeof(T) };
    unsigned start;

    GLASS_DEVICE T& at(unsigned row, unsigned col) const { return in_shared<T>(start)[col * PITCH + row]; }

    // A warp starts to copy a matrix in, or copies it out. On the way in, the rest of the buffer is set to 1, so
    // that no later read needs a guard. Zeros would send divisions down their slow path.
    template <typename Direction, bool PADS>
    GLASS_DEVICE void move(const Matrix<T, Offset>& matrix, unsigned rows, unsigned cols) const {
        constexpr unsigned AT_ONCE = 8;
        const bool by_rows = is_row_major(matrix);
        const auto lines = by_rows ? matrix.transposed() : matrix;
        const unsigned lane = threadIdx.x % WARP;
        const unsigned count = lane < (by_rows ? cols : rows) ? (by_rows ? rows : cols) : 0;
        const unsigned first = shared_address(start) + lane * (by_rows ? PITCH : 1) * sizeof(T);
        const unsigned pitch = (by_rows ? 1 : PITCH) * sizeof(T);
#pragma unroll 1
        for (unsigned line = 0; line != WARP; line += AT_ONCE) {
            const auto endpoints = [&](unsigned i) {
                return Endpoints{first + (line + i) * pitch, reinterpret_cast<u64>(lines.at(lane, line) + i * lines.col_stride)};
            };
            const auto exists = [&](unsigned i) { return line + i < count; };
            CopyLoops<Direction>::template some<sizeof(T), AT_ONCE>(endpoints, exists);
            if (PADS && !exists(AT_ONCE - 1)) {
#pragma unroll
                for (unsigned i = 0; i < AT_ONCE; ++i) store_shared_if(!exists(i), endpoints(i).shared, T(1));
            }
        }
    }
};
