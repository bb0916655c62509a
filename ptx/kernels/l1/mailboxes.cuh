// Brings the blocks' values together with no fence, where two would be a sixth of a short vector's time.
//
// A block takes its ticket as it starts. So the last to do so knows that all the others are running, and may wait for
// them. Each block has a mailbox among the grid's values, whose words hold 0 until it posts its value, and again once
// that is collected.
#ifndef GLASS_L1_MAILBOXES_CUH
#define GLASS_L1_MAILBOXES_CUH

#include "grid.cuh"

// A Value that has padding overloads these two.
template <typename Value>
GLASS_DEVICE void to_words(Value value, u64* words) {
    memcpy(words, &value, sizeof(Value));
}

template <typename Value>
GLASS_DEVICE void from_words(const u64* words, Value& value) {
    memcpy(&value, words, sizeof(Value));
}

template <typename Value>
struct Mailboxes {
    static_assert(sizeof(Value) <= VALUE_BYTES);
    static constexpr int WORDS = (sizeof(Value) + 7) / 8;

    u64* first;
    // In thread 0.
    unsigned ticket = 0;

    GLASS_DEVICE explicit Mailboxes(const Grid& grid) : first(reinterpret_cast<u64*>(grid.values)) {
        if (threadIdx.x == 0 && gridDim.x > 1) {
            // The last ticket wraps the counter to 0, ready for the next launch.
            ticket = atomicInc(reinterpret_cast<unsigned*>(grid.ticket), gridDim.x - 1);
            asm volatile("prefetch.global.L2 [%0];" ::"l"(first + blockIdx.x * WORDS));
        }
    }

    // Posts thread 0's value as the block's. It is true in the block that is to collect them all.
    GLASS_DEVICE bool post(Value value) const {
        u64 words[WORDS] = {};
        to_words(value, words);
        if (threadIdx.x == 0) {
            volatile u64* own = first + blockIdx.x * WORDS;
            // Only a NaN has every bit of a word set, and without the lowest it is still one.
#pragma unroll
            for (int w = 0; w < WORDS; ++w) own[w] = max(~words[w], 1ull);
        }
        return __syncthreads_or(ticket == gridDim.x - 1);
    }

    // Waits for the values of COUNT blocks, a block's threads apart from `block` on. Past the grid's end they are empty.
    template <int COUNT>
    GLASS_DEVICE void collect(unsigned block, Value* values) const {
        u64 words[COUNT][WORDS];
        // A volatile access under a condition would get a branch to itself.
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
