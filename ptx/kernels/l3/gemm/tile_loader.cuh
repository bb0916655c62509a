// A tile loader copies A or B to shared memory with `cp.async`, one k-tile at a time: the block's rows of A (or
// columns of B) by DEPTH steps of k. None has a branch, so the main loop can mix copies with multiply-adds.
// Each has
//   K_TILE_BYTES
//   a constructor (operand, offset)    `offset` is that of its k-tile within a stage of shared memory
//   start(stage, steps, wanted)        starts to copy the next `steps` steps to the stage at that byte
// Elements past the operand's edges become +0.
//
// A vector should land at its source's offset in a 128-byte line, or at least in a 32-byte sector. An
// H200 otherwise fetches sectors twice, and takes several passes to store them.
#pragma once

#include "../shared_memory.cuh"
#include "tile_order.cuh"

// Whether the operand can be copied in aligned 128-bit vectors along its contiguous dimension.
template <typename T>
GLASS_DEVICE bool is_vectorizable(const Lines<T>& operand, int steps) {
    const int length = operand.k_contiguous() ? steps : operand.count;
    return operand.inner_stride == 1 && is_vector_aligned(operand.first, operand.ld()) &&
           length % (16 / sizeof(T)) == 0;
}

// `lines` if `wanted`, and otherwise 0. The asm hides that `lines` is constant: the compiler would hoist every
// comparison with it out of the main loop, and run out of predicate registers.
GLASS_DEVICE int lines_if(bool wanted, int lines) {
    asm("{ .reg .pred p; setp.ne.u32 p, %1, 0; selp.b32 %0, %0, 0, p; }" : "+r"(lines) : "r"(unsigned(wanted)));
    return lines;
}

// The line and step of the first element that a thread copies, and its shared address.
struct Corner {
    int line, step;
    unsigned place;
};

// A thread copies UNIT elements at a time, every LINES_APART lines and every STEPS_APART steps. In shared
// memory, lines are LINE_BYTES apart and steps STEP_BYTES.
template <typename T, int LINES, int DEPTH, int UNIT, int LINES_APART, int STEPS_APART,
          int LINE_BYTES, int STEP_BYTES>
class TileLoader {
    static_assert(LINES % LINES_APART == 0 && DEPTH % STEPS_APART == 0);
    const Corner corner;
    const int lines_left;
    const Offset line_bytes, step_bytes;
    u64 next;

public:
    GLASS_DEVICE TileLoader(const Lines<T>& operand, Corner corner)
        : corner(corner),
          lines_left(operand.count - corner.line),
          line_bytes(operand.line_stride * sizeof(T)),
          step_bytes(operand.k_stride * sizeof(T)),
          next(reinterpret_cast<u64>(operand.first) + corner.line * line_bytes + corner.step * step_bytes) {}

    GLASS_DEVICE void start(unsigned stage, int steps, bool wanted) {
        const int left = lines_if(wanted, lines_left);
        u64 from = next;
#pragma unroll
        for (int line = 0; line < LINES; line += LINES_APART, from += LINES_APART * line_bytes) {
            // Or NVRTC keeps a pointer for each copy, where an offset in the instruction would do.
            asm("" : "+l"(from));
#pragma unroll
            for (int step = 0; step < DEPTH; step += STEPS_APART) {
                const bool exists = (line < left) & (steps == DEPTH || corner.step + step < steps);
                start_copy<UNIT * sizeof(T)>(corner.place + stage + line * LINE_BYTES + step * STEP_BYTES,
                                             from + step * step_bytes, wanted, exists);
            }
        }
        next += steps * step_bytes;
    }
};

// The next three make k-tiles with a row of PITCH elements for each step.

// By vectors, for an operand that `is_vectorizable` along its lines.
template <typename T, int THREADS, int LINES, int DEPTH, int SPAN = THREADS / DEPTH * 16 / sizeof(T)>
struct VectorLoader : TileLoader<T, LINES, DEPTH, 16 / sizeof(T), SPAN, DEPTH, sizeof(T), 0> {
    static constexpr int PITCH = LINES;
    static constexpr unsigned K_TILE_BYTES = DEPTH * PITCH * sizeof(T);

    GLASS_DEVICE VectorLoader(const Lines<T>& operand, unsigned offset)
        : VectorLoader::TileLoader({operand.first, 1, operand.k_stride, operand.count}, corner(offset)) {}

    static GLASS_DEVICE Corner corner(unsigned offset) {
        const unsigned element = thread_index() * (16 / sizeof(T));
        const int line = element % SPAN, step = element / SPAN;
        return {line, step, shared_address(offset + (step * PITCH + line) * sizeof(T))};
    }
};

// By elements, for any operand. Neighbouring threads follow its layout.
template <typename T, int THREADS, int LINES, int DEPTH>
struct ElementLoader : TileLoader<T, LINES, DEPTH, 1, THREADS / 8, 8, sizeof(T), (LINES + 4) * sizeof(T)> {
    // With this padding, eight steps of four lines fall in different banks.
    static constexpr int PITCH = LINES + 4;
    static constexpr unsigned K_TILE_BYTES = DEPTH * PITCH * sizeof(T);

    GLASS_DEVICE ElementLoader(const Lines<T>& operand, unsigned offset)
        : ElementLoader::TileLoader(operand, corner(operand.k_contiguous(), offset)) {}

    static GLASS_DEVICE Corner corner(bool k_contiguous, unsigned offset) {
        const unsigned thread = thread_index();
        const int line = k_contiguous ? thread / 8 : thread % (THREADS / 8);
        const int step = k_contiguous ? thread % 8 : thread / (THREADS / 8);
        return {line, step, shared_address(offset + (step * PITCH + line) * sizeof(T))};
    }
};

// The same with fewer instructions, for an operand that is contiguous along k.
template <typename T, int THREADS, int LINES, int DEPTH>
struct TransposingLoader : ElementLoader<T, THREADS, LINES, DEPTH> {
    GLASS_DEVICE TransposingLoader(const Lines<T>& operand, unsigned offset)
        : TransposingLoader::ElementLoader({operand.first, operand.line_stride, 1, operand.count}, offset) {}
};

// For f64 on tensor cores. A k-tile has 16 steps, and is stored as 16 x 16 squares in the operand's own layout.
// Within each row of a square the four 32-byte sectors are swizzled (XORed with the row's number), so that any 4
// x 4 elements fall in different banks.
template <int THREADS, int LINES, int UNIT>
struct SwizzledLoader {
    static constexpr int SIDE = 16, SQUARE_BYTES = SIDE * SIDE * sizeof(double);
    static constexpr unsigned K_TILE_BYTES = LINES / SIDE * SQUARE_BYTES;

    static GLASS_DEVICE unsigned offset_in_square(unsigned row, unsigned along) {
        return (row * SIDE + (along ^ row % 4 * 4)) * sizeof(double);
    }

    GLASS_DEVICE SwizzledLoader(const Lines<double>& operand, unsigned offset)
        : SwizzledLoader(operand, offset, thread_index()) {}

    GLASS_DEVICE void start(unsigned stage, int steps, bool wanted) {
        const int left = lines_if(wanted, lines_left);
        u64 from = next;
#pragma unroll
        for (int first = 0; first < LINES; first += SIDE, from += square_bytes) {
            asm("" : "+l"(from));
#pragma unroll
            for (int row = 0; row < SIDE; row += ROWS_APART) {
                const bool has_line = first + (k_contiguous ? row : 0) < left;
                const bool has_step = steps == SIDE || step + (k_contiguous ? 0 : row) < steps;
                start_copy<UNIT * sizeof(double)>(place + stage + (first * SIDE + row * SIDE) * sizeof(double),
                                                  from + row * row_bytes, wanted, has_line & has_step);
            }
        }
        next += steps * step_bytes;
    }

private:
    static constexpr int LANES = SIDE / UNIT, ROWS_APART = THREADS / LANES;
    static_assert(ROWS_APART % 4 == 0 && SIDE % ROWS_APART == 0);
    const bool k_contiguous;
    const int lines_left, step;
    const unsigned place;
    const Offset row_bytes, square_bytes, step_bytes;
    u64 next;

    GLASS_DEVICE SwizzledLoader(const Lines<double>& operand, unsigned offset, unsigned thread)
        : k_contiguous(operand.k_contiguous()),
          lines_left(operand.count - (k_contiguous ? thread / LANES : thread % LANES * UNIT)),
          step(k_contiguous ? thread % LANES * UNIT : thread / LANES),
          place(shared_address(offset + offset_in_square(thread / LANES, thread % LANES * UNIT))),
          row_bytes(operand.ld() * sizeof(double)),
          square_bytes(SIDE * operand.line_stride * sizeof(double)),
          step_bytes(operand.k_stride * sizeof(double)),
          next(reinterpret_cast<u64>(operand.first + thread % LANES * UNIT * operand.inner_stride) +
               thread / LANES * row_bytes) {}
};
