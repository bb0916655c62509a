// Merges the blocks' partial results without memory fences. The usual two would cost a sixth of a short vector's time.
//
// Each block has a slot whose words double as its ready flag: they are 0 until the block publishes its result, and are
// reset to 0 when that is collected. Each block increments a counter as it starts. The last to do so knows that all the
// others are running, so it can spin on their slots without deadlock.
#ifndef GLASS_L1_FLAGGED_PARTIALS_CUH
#define GLASS_L1_FLAGGED_PARTIALS_CUH

#include "grid.cuh"

// A Value with padding bytes must overload these two.
template <typename Value>
GLASS_DEVICE void to_words(Value value, u64* words) {
    memcpy(words, &value, sizeof(Value));
}

template <typename Value>
GLASS_DEVICE void from_words(const u64* words, Value& value) {
    memcpy(&value, words, sizeof(Value));
}

template <typename Value>
struct FlaggedPartials {
    static_assert(sizeof(Value) <= VALUE_BYTES);
    static constexpr int WORDS = (sizeof(Value) + 7) / 8;

    u64* first;
    // The block's place in the order of starting. Only thread 0 has it.
    unsigned ticket = 0;

    GLASS_DEVICE explicit FlaggedPartials(const Grid& grid) : first(reinterpret_cast<u64*>(grid.values)) {
        if (threadIdx.x == 0 && gridDim.x > 1) {
            // The last ticket wraps the counter to 0, ready for the next launch.
            ticket = atomicInc(reinterpret_cast<unsigned*>(grid.ticket), gridDim.x - 1);
            asm volatile("prefetch.global.L2 [%0];" ::"l"(first + blockIdx.x * WORDS));
        }
    }

    // Publishes thread 0's value as the block's partial result. Returns true in the block that must collect them all.
    GLASS_DEVICE bool publish(Value value) const {
        u64 words[WORDS] = {};
        to_words(value, words);
        if (threadIdx.x == 0) {
            volatile u64* own = first + blockIdx.x * WORDS;
            // Words are stored complemented, and must not be 0. Only a NaN has every bit set, and it is still a NaN
            // with the lowest bit cleared.
#pragma unroll
            for (int w = 0; w < WORDS; ++w) own[w] = max(~words[w], 1ull);
        }
        return __syncthreads_or(ticket == gridDim.x - 1);
    }

    // Spins until COUNT blocks, `blockDim.x` apart from `block`, have published. A block past the grid's end gives the
    // identity.
    template <int COUNT>
    GLASS_DEVICE void collect(unsigned block, Value* values) const {
        u64 words[COUNT][WORDS];
        // The accesses are predicated in PTX, because the compiler would give each conditional volatile access its own
        // branch.
        const auto each_word = [&](auto use) {
#pragma unroll
            for (int i = 0; i < COUNT; ++i) {
                const unsigned sender = block + i * blockDim.x;
#pragma unroll
                for (int w = 0; w < WORDS; ++w) use(words[i][w], first + sender * WORDS + w, unsigned(sender < gridDim.x));
            }
        };
        bool is_missing;
#pragma unroll 1
        do {
            is_missing = false;
            each_word([](u64& word, u64* address, unsigned exists) {
                word = ~0ull;
                asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.volatile.global.u64 %0, [%1]; }"
                             : "+l"(word) : "l"(address), "r"(exists));
            });
            each_word([&](u64& word, u64*, unsigned) { is_missing |= word == 0; });
        } while (is_missing);
        each_word([](u64& word, u64* address, unsigned exists) {
            asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p st.volatile.global.u64 [%0], 0; }"
                         ::"l"(address), "r"(exists));
            word = ~word;
        });
#pragma unroll
        for (int i = 0; i < COUNT; ++i) from_words(words[i], values[i]);
    }
};

#endif
