// Reduces one chunk with one warp. merge.cuh and reduce.cuh define the interface of an `Op`.
#ifndef GLASS_L1_CHUNK_CUH
#define GLASS_L1_CHUNK_CUH

#include "merge.cuh"

// One thread's accumulators for a chunk. The thread reads every 32nd element, so the warp's loads coalesce at any
// alignment.
template <typename Op>
struct Lanes {
    using T = typename Op::Element;
    using Value = typename Op::Value;
    static constexpr int SLOTS = LANE_BYTES / sizeof(T) / WARP;

    Value slot[SLOTS];

    // Accumulates COUNT elements, 32 apart, from position `first`. If UNGUARDED, all are in bounds and the inputs are
    // contiguous; otherwise only offsets below `left` are loaded. All loads are issued before any use, so that their
    // latencies overlap.
    template <int COUNT, bool UNGUARDED>
    GLASS_DEVICE void accumulate(const Op& op, u64 first, int left) {
        T loaded[Op::INPUTS][COUNT];
#pragma unroll
        for (int input = 0; input < Op::INPUTS; ++input) {
            const i64 inc = UNGUARDED ? 1 : op.input[input].inc;
            const T* next = op.input[input].first + i64(first) * inc;
#pragma unroll
            for (int i = 0; i < COUNT; ++i, next += WARP * inc) {
                loaded[input][i] = UNGUARDED || i * int(WARP) < left ? *next : op.padding();
            }
        }
#pragma unroll
        for (int i = 0; i < COUNT; ++i) {
            Value& value = slot[i % SLOTS];
            value = op.accumulate(value, loaded[0][i], loaded[Op::INPUTS - 1][i], 0);
        }
    }

    // Accumulates `count` positions from `start`, in rounds of COUNT for each thread.
    template <int COUNT, bool UNGUARDED>
    GLASS_DEVICE void accumulate_all(const Op& op, u64 start, int count) {
        const int lane = threadIdx.x % WARP;
#pragma unroll 1
        for (int done = 0; done < count; done += COUNT * WARP) {
            accumulate<COUNT, UNGUARDED>(op, start + done + lane, count - done - lane);
        }
    }

    // Prefetches into L2 the part of the chunk at `start` that the first round of loads may not cover. Later rounds
    // would otherwise each pay the memory latency, which dominates for a short vector. Prefetching slows a long vector
    // by up to 8%, so for one of those every prefetch is clamped to the chunk's first element.
    GLASS_DEVICE static void prefetch_chunk(const Op& op, u64 start, u64 len) {
        constexpr unsigned LINE_ELEMENTS = 64 / sizeof(T), MAX_PREFETCHED = (4 << 20) / sizeof(T) / Op::INPUTS;
        if (Op::BYTES_IN_FLIGHT * WARP >= CHUNK * sizeof(T) * Op::INPUTS) return;
        // A warp that starts past the end prefetches the last element, so that no address is outside the operand.
        const u64 first = min(start, len - 1);
        const unsigned last = min(len - first - 1, u64(len <= MAX_PREFETCHED ? CHUNK - 1 : 0));
#pragma unroll
        for (int input = 0; input < Op::INPUTS; ++input) {
            const Strided<const T> chunk{&op.input[input][first], op.input[input].inc};
#pragma unroll
            for (unsigned at = Op::GUARDED_IN_FLIGHT / Op::INPUTS * WARP; at < CHUNK; at += WARP * LINE_ELEMENTS) {
                const T* address = &chunk[min(at + threadIdx.x % WARP * LINE_ELEMENTS, last)];
                // An empty vector has no address. A branch for it would make dot_f64 spill on sm_61.
                asm volatile("{\n\t.reg .pred has_any;\n\tsetp.ne.u64 has_any, %1, 0;\n\t@has_any prefetch.global.L2 [%0];\n\t}"
                             ::"l"(__cvta_generic_to_global(address)), "l"(len));
            }
        }
    }

    // Returns the partial result of the chunk at `start` to every thread of the warp. The chunk may be past the end.
    GLASS_DEVICE static Value reduce_chunk(const Op& op, u64 start, u64 len) {
        Lanes lanes;
        bool contiguous = true;
#pragma unroll
        for (int s = 0; s < SLOTS; ++s) lanes.slot[s] = {};
#pragma unroll
        for (int input = 0; input < Op::INPUTS; ++input) contiguous &= op.input[input].inc == 1;

        const int count = min(len - min(start, len), u64(CHUNK));
        if (contiguous && count == CHUNK) {
            lanes.template accumulate_all<Op::BYTES_IN_FLIGHT / sizeof(T) / Op::INPUTS, true>(op, start, CHUNK);
        } else if (count <= 2 * WARP) {
            lanes.template accumulate<2, false>(op, start + threadIdx.x % WARP, count - threadIdx.x % WARP);
        } else {
            lanes.template accumulate_all<Op::GUARDED_IN_FLIGHT / Op::INPUTS, false>(op, start, count);
        }

        return butterfly_halves<Op>(SLOTS == 1 ? lanes.slot[0] : Op::merge(lanes.slot[0], lanes.slot[SLOTS - 1]));
    }
};

#endif
