// How a team, which is half a warp, reduces one chunk. reduce.cuh says what an `Op` is.
#ifndef GLASS_L1_CHUNK_CUH
#define GLASS_L1_CHUNK_CUH

#include "operand.cuh"

// These two fix the order of operations: a chunk's lanes are the slots of a team's packs.
constexpr unsigned CHUNK = 2048;
constexpr unsigned TEAM = 16;

constexpr unsigned WHOLE_WARP = ~0u;

// The value that the thread at `lane ^ distance` holds. The intrinsic would wrap a float's
// shuffle in two moves.
GLASS_DEVICE float exchange(float value, unsigned distance) {
    asm volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=f"(value) : "f"(value), "r"(distance));
    return value;
}

template <typename Value>
GLASS_DEVICE Value exchange(Value value, unsigned distance) {
    return __shfl_xor_sync(WHOLE_WARP, value, distance);
}

// One thread's share of a chunk's lanes. When the inputs are PACKED (contiguous and aligned) it
// holds adjacent lanes, for 128-bit loads; otherwise every TEAMth lane, so that loads coalesce.
template <typename Op, bool PACKED>
struct Lanes {
    using T = typename Op::Element;
    using Value = typename Op::Value;
    static constexpr int SLOTS = Pack<T>::SLOTS;
    static constexpr int LAST = Op::INPUTS - 1;
    static constexpr unsigned ROW = TEAM * SLOTS;
    static constexpr unsigned SPACING = PACKED ? 1 : TEAM;

    Value slot[SLOTS];

    GLASS_DEVICE static unsigned first_lane() { return threadIdx.x % TEAM * (PACKED ? SLOTS : 1); }

    // Takes ROWS whole rows, given the position of the thread's first element. All the loads come
    // before any use, so that they are in flight together.
    template <int ROWS>
    GLASS_DEVICE void take_rows(const Op& op, u64 first) {
        Pack<T> rows[ROWS][Op::INPUTS];
#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
#pragma unroll
            for (int i = 0; i < Op::INPUTS; ++i) {
                if constexpr (PACKED) {
                    rows[r][i] = reinterpret_cast<const Pack<T>*>(op.input[i].first + first)[r * TEAM];
                } else {
#pragma unroll
                    for (int s = 0; s < SLOTS; ++s) {
                        rows[r][i].slot[s] = op.input[i][first + r * ROW + s * SPACING];
                    }
                }
            }
        }
#pragma unroll
        for (int r = 0; r < ROWS; ++r) {
#pragma unroll
            for (int s = 0; s < SLOTS; ++s) {
                const u64 at = first + r * ROW + s * SPACING;
                slot[s] = op.take(slot[s], rows[r][0].slot[s], rows[r][LAST].slot[s], at);
            }
        }
    }

    // Takes `count` positions' worth of rows, a multiple of ROWS, and moves `at` past them.
    template <int ROWS>
    GLASS_DEVICE void take_many(const Op& op, u64& at, unsigned count) {
#pragma unroll 1
        for (const u64 end = at + count; at != end; at += ROWS * ROW) take_rows<ROWS>(op, at);
    }

    // Takes the thread's elements of the chunk at `start` that lie before `len`.
    GLASS_DEVICE void take_chunk(const Op& op, u64 start, u64 len) {
        constexpr int FEW = 4 / Op::INPUTS;
        u64 at = start + first_lane();
        if (PACKED && start + CHUNK <= len) {
            take_many<Op::PACKS_IN_FLIGHT / Op::INPUTS>(op, at, CHUNK);
        } else if (start < len) {
            const unsigned count = min(len - start, u64(CHUNK));
            take_many<FEW>(op, at, count / (FEW * ROW) * (FEW * ROW));
            take_many<1>(op, at, count / ROW % FEW * ROW);
#pragma unroll
            for (int s = 0; s < SLOTS; ++s, at += SPACING) {
                if (at < start + count) {
                    slot[s] = op.take(slot[s], op.input[0][at], op.input[LAST][at], at);
                }
            }
        }
    }

    // Merges across threads that are FIRST apart, then half that, down to LAST_DISTANCE.
    template <unsigned FIRST, unsigned LAST_DISTANCE>
    GLASS_DEVICE static Value fold_threads(Value value) {
#pragma unroll
        for (unsigned distance = FIRST; distance >= LAST_DISTANCE; distance /= 2) {
            value = Op::merge(value, exchange(value, distance));
        }
        return value;
    }

    // Folds the lanes by halves, the most distant first. Every thread of the team gets the value.
    GLASS_DEVICE Value fold() {
#pragma unroll
        for (int half = SLOTS / 2; half > 0; half /= 2) {
            const unsigned distance = half * TEAM / SLOTS;
            const bool upper = threadIdx.x & distance;
#pragma unroll
            for (int s = 0; s < half; ++s) {
                const Value low = slot[s], high = slot[s + half];
                // The most distant packed lanes are in two threads. Each merges half of the
                // slots, rather than both all, which saves most of the shuffles.
                slot[s] = PACKED ? Op::merge(upper ? high : low, exchange(upper ? low : high, distance))
                                 : Op::merge(low, high);
            }
        }
        if constexpr (PACKED) {
            // A thread's high bits now say which slot it holds, and slots are the nearest lanes.
            const Value one_slot = fold_threads<TEAM / SLOTS / 2, 1>(slot[0]);
            return fold_threads<TEAM / 2, TEAM / SLOTS>(one_slot);
        } else {
            return fold_threads<TEAM / 2, 1>(slot[0]);
        }
    }

    // The value of the chunk at `start`, which may lie past the end.
    GLASS_DEVICE static Value reduce_chunk(const Op& op, u64 start, u64 len) {
        Lanes lanes;
#pragma unroll
        for (int s = 0; s < SLOTS; ++s) lanes.slot[s] = Op::identity();
        lanes.take_chunk(op, start, len);
        return lanes.fold();
    }
};

#endif
