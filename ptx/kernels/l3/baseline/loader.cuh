// Moves an operand from global memory, through registers, to shared memory, a k-tile at a time.
#pragma once

#include "tile.cuh"

// DEPTH steps of LINES lines. Four elements of padding put the two vectors of a sector, which a
// transposing store writes at once, half of the banks apart.
template <typename T, int LINES, int DEPTH>
struct alignas(16) KTile {
    static constexpr int PITCH = LINES + 4;
    T at[DEPTH * PITCH];
};

// The layout is a run-time value: its branches are uniform, and that saves three kernels in four. `along` counts
// along the operand's contiguous dimension, and `across` along the other.
template <typename Tile, int LINES>
class Loader {
    using T = typename Tile::T;
    static constexpr int DEPTH = Tile::DEPTH, VECTOR = Tile::VECTOR, THREADS = Tile::THREADS;
    static constexpr int PITCH = KTile<T, LINES, DEPTH>::PITCH;
    // Each thread moves one vector in each pass.
    static constexpr int PASSES = LINES * DEPTH / (VECTOR * THREADS);
    static constexpr int LINES_PER_PASS = LINES / PASSES, STEPS_PER_PASS = DEPTH / PASSES;
    static constexpr int SECTORS_DEEP = DEPTH / (2 * VECTOR);
    static constexpr int NEVER = 0x7fffffff;
    static_assert(PASSES * VECTOR * THREADS == LINES * DEPTH && DEPTH % PASSES == 0);
    static_assert(THREADS % (32 * SECTORS_DEEP) == 0);

    const Lines<T> operand;
    // A k-tile with this many steps left needs no guards.
    const int unguarded_from;
    const SharedPointer<T> place;
    const T* next;
    Vector<T> staged[PASSES];

    // Along k, a pair of lanes takes a 32-byte sector and a warp takes 16 lines.
    GLASS_DEVICE int along() const {
        const unsigned thread = threadIdx.x;
        return VECTOR * (operand.k_contiguous() ? thread % 2 + thread / 32 % SECTORS_DEEP * 2
                                              : thread % (LINES / VECTOR));
    }
    GLASS_DEVICE int across() const {
        const unsigned thread = threadIdx.x;
        return operand.k_contiguous() ? thread / 2 % 16 + thread / 32 / SECTORS_DEEP * 16
                                      : thread / (LINES / VECTOR);
    }
    GLASS_DEVICE int across_per_pass() const {
        return operand.k_contiguous() ? LINES_PER_PASS : STEPS_PER_PASS;
    }
    GLASS_DEVICE int step() const { return operand.k_contiguous() ? along() : across(); }
    GLASS_DEVICE int line() const { return operand.k_contiguous() ? across() : along(); }

public:
    GLASS_DEVICE Loader(Lines<T> operand, KTile<T, LINES, DEPTH>& k_tile)
        : operand(operand),
          unguarded_from(opaque(operand.count == LINES && operand.inner_stride == 1 &&
                                is_vector_aligned(operand.first, operand.ld()) ? DEPTH : NEVER)),
          place(k_tile.at + step() * PITCH + line()),
          next(operand.first + line() * operand.line_stride + step() * operand.k_stride) {}

    // Starts to read the next k-tile, from which `steps` steps remain; `padding` stands for the rest.
    GLASS_DEVICE void fetch(int steps, T padding) {
        const Offset pass_stride = across_per_pass() * operand.ld();
        if (steps >= unguarded_from) {
#pragma unroll
            for (int pass = 0; pass < PASSES; ++pass) {
                staged[pass] = load(next + pass * pass_stride);
            }
        } else {
            const int along_left = (operand.k_contiguous() ? steps : operand.count) - along();
            const int across_left = (operand.k_contiguous() ? operand.count : steps) - across();
#pragma unroll
            for (int pass = 0; pass < PASSES; ++pass) {
                const int len = pass * across_per_pass() < across_left ? along_left : 0;
                staged[pass] = load_part(next + pass * pass_stride, len, padding, operand.inner_stride);
            }
        }
        next += DEPTH * operand.k_stride;
    }

    // Writes what `fetch` read to the k-tile that is `buffer` bytes after the first.
    GLASS_DEVICE void publish(unsigned buffer) const {
        T* to = place.plus_bytes(buffer);
        if (operand.k_contiguous()) {
#pragma unroll
            for (int pass = 0; pass < PASSES; ++pass) {
#pragma unroll
                for (int i = 0; i < VECTOR; ++i) {
                    to[i * PITCH + pass * LINES_PER_PASS] = staged[pass].at[i];
                }
            }
        } else {
#pragma unroll
            for (int pass = 0; pass < PASSES; ++pass) {
                store(to + pass * STEPS_PER_PASS * PITCH, staged[pass]);
            }
        }
    }
};
