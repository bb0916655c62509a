// What a benchmark needs around the timed call: operands made on the device, and a kernel that only
// moves bytes, which is both the copy baseline and the way to evict the L2 cache.
#include <glass/arithmetic.cuh>

using u64 = unsigned long long;

GLASS_DEVICE u64 first_index() { return u64(blockIdx.x) * blockDim.x + threadIdx.x; }
GLASS_DEVICE u64 grid_threads() { return u64(gridDim.x) * blockDim.x; }

// The values of `uniform` in src/suite/job.rs. `origin` is what that adds to the index of `out[0]`.
template <class T>
GLASS_DEVICE void fill(T* out, u64 len, unsigned origin) {
#pragma unroll 1
    for (u64 i = first_index(); i < len; i += grid_threads()) {
        unsigned bits = unsigned(i) + origin;
        bits = (bits ^ (bits >> 15)) * 0x85ebca6bu;
        bits = (bits ^ (bits >> 15)) * 0xc2b2ae35u;
        out[i] = glass::ieee::mul(T((bits >> 8) + 1), T(1) / (1 << 24));
    }
}

extern "C" __global__ void fill_f32(float* out, u64 len, unsigned origin) { fill(out, len, origin); }
extern "C" __global__ void fill_f64(double* out, u64 len, unsigned origin) { fill(out, len, origin); }

// Entry i is the address of member `i * step % count`.
extern "C" __global__ void point_at_members(u64* table, u64 count, u64 first, u64 member_bytes, u64 step) {
#pragma unroll 1
    for (u64 i = first_index(); i < count; i += grid_threads()) {
        table[i] = first + i * step % count * member_bytes;
    }
}

// Adds to `total` a hash of each word and its place. Integer sums do not depend on their order.
extern "C" __global__ void fingerprint(const unsigned* words, u64 len, u64* total) {
    u64 sum = 0;
#pragma unroll 1
    for (u64 i = first_index(); i < len; i += grid_threads()) {
        u64 bits = (i << 32 | words[i]) * 0x9e3779b97f4a7c15ull;
        sum += (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93ull;
    }
    atomicAdd(total, sum);
}

// A run of 16-byte words, of which each block takes `share`.
struct Span {
    uint4* words;
    u64 len;
    u64 share;
};

struct Traffic {
    Span reads[3];
    Span writes[2];
};

// Calls `visit` with the thread's word number `step` of the span, if it has one.
template <class Visit>
GLASS_DEVICE void with_word(const Span& span, int step, Visit visit) {
    unsigned within = step * blockDim.x + threadIdx.x;
    u64 index = u64(blockIdx.x) * unsigned(span.share) + within;
    if (within < unsigned(span.share) && index < span.len) visit(span.words[index]);
}

// Every block takes the same part of every span, so reads and writes stay mixed as in a real kernel.
template <int DEPTH>
GLASS_DEVICE void move_bytes(const Traffic& traffic) {
    uint4 loaded[DEPTH][3] = {};
#pragma unroll
    for (int span = 0; span < 3; ++span) {
#pragma unroll
        for (int step = 0; step < DEPTH; ++step) {
            with_word(traffic.reads[span], step, [&](const uint4& word) { loaded[step][span] = word; });
        }
    }
#pragma unroll
    for (int step = 0; step < DEPTH; ++step) {
        // The greatest is one of the operands' own values, so an update in place leaves sane numbers.
        uint4 merged = loaded[step][0];
#pragma unroll
        for (int span = 1; span < 3; ++span) {
            const uint4& next = loaded[step][span];
            merged = {max(merged.x, next.x), max(merged.y, next.y), max(merged.z, next.z), max(merged.w, next.w)};
        }
#pragma unroll
        for (int span = 0; span < 2; ++span) {
            with_word(traffic.writes[span], step, [&](uint4& word) { word = merged; });
        }
        // No operand, address or index has every bit set, but only loading it shows that.
        if ((merged.x & merged.y & merged.z & merged.w) == ~0u) __trap();
    }
}

extern "C" __global__ void move_bytes_1(Traffic traffic) { move_bytes<1>(traffic); }
extern "C" __global__ void move_bytes_2(Traffic traffic) { move_bytes<2>(traffic); }
extern "C" __global__ void move_bytes_4(Traffic traffic) { move_bytes<4>(traffic); }
