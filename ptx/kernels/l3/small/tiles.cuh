// Multiplies matrices in shared memory, each thread holding a square tile of a product in registers.
#pragma once

#include "staging_buffer.cuh"

// A tile's rows are `down` apart and its columns `across`, so that neighbouring threads read
// neighbouring rows and columns. Products that share their A count as one wide product.
struct Tiling {
    unsigned tile_size, across;
    Divisor<15> down, per_product, m, n;
};

// `columns` is n, or n times the members if they share A and so form one wide product. k is at most one panel.
// MAY_BE_READ is false where beta is known to be 0.
template <int SIZE, bool MAY_BE_READ, typename T>
GLASS_DEVICE void multiply_tiles(const Tiling& tiling, unsigned products, unsigned columns, unsigned k,
                                 T alpha, Place a, Place b, T beta, Place c) {
    const unsigned m = tiling.m.value, tasks = products * tiling.per_product.value;
    // The shuffle shows ptxas that a warp stays together, which spares an addition for each load.
#pragma unroll 1
    for (unsigned first = __shfl_sync(~0u, threadIdx.x, 0); first < tasks; first += blockDim.x) {
        const unsigned task = first + threadIdx.x % WARP;
        const auto [product, tile] = tiling.per_product.split(min(task, tasks - 1));
        const Split corner = tiling.down.split(tile);
        const unsigned x = corner.remainder, y = corner.quotient;
        // A tile that passes an edge repeats the last row or column, and does not store it.
        unsigned rows[SIZE], cols[SIZE], outputs[SIZE];
#pragma unroll
        for (int i = 0; i < SIZE; ++i) {
            const unsigned row = min(x + i * tiling.down.value, m - 1);
            rows[i] = shared_address(a.offset) + product * a.member_pitch + row * a.row_step;
            const auto [member, col] = tiling.n.split(min(y + i * tiling.across, columns - 1));
            cols[i] = shared_address(b.offset) + (product + member) * b.member_pitch + col * b.col_step;
            outputs[i] = shared_address(c.offset) + (product + member) * c.member_pitch +
                         col * c.col_step + x * c.row_step;
        }

        T accumulators[SIZE][SIZE] = {};
        unsigned a_offset = 0, b_offset = 0;
        const auto step = [&] {
            T left[SIZE], right[SIZE];
#pragma unroll
            for (int i = 0; i < SIZE; ++i) {
                load_shared(rows[i] + a_offset, left[i]);
                load_shared(cols[i] + b_offset, right[i]);
            }
            a_offset += a.col_step, b_offset += b.row_step;
            // Or NVRTC gives each row and column an address of its own to advance.
            asm("" : "+r"(a_offset), "+r"(b_offset));
#pragma unroll
            for (int i = 0; i < SIZE * SIZE; ++i) {
                T& accumulator = accumulators[i / SIZE][i % SIZE];
                accumulator = ieee::fma(left[i % SIZE], right[i / SIZE], accumulator);
            }
        };
        constexpr unsigned AT_ONCE = SIZE <= 2 ? 4 : 2;
        unsigned term = 0;
#pragma unroll 1
        for (; term + AT_ONCE <= k; term += AT_ONCE) {
#pragma unroll
            for (unsigned i = 0; i < AT_ONCE; ++i) step();
        }
#pragma unroll 1
        for (; term < k; ++term) step();

        bool has_row[SIZE], has_col[SIZE];
#pragma unroll
        for (int i = 0; i < SIZE; ++i) {
            has_row[i] = i == 0 || x + i * tiling.down.value < m;
            has_col[i] = (task < tasks) & (y + i * tiling.across < columns);
        }
        const auto for_each_output = [&](auto use) {
            unsigned below = 0;
#pragma unroll
            for (int i = 0; i < SIZE; ++i, below += tiling.down.value * c.row_step) {
                asm("" : "+r"(below));
#pragma unroll
                for (int j = 0; j < SIZE; ++j) use(has_row[i] & has_col[j], outputs[j] + below, accumulators[j][i]);
            }
        };
        if (!MAY_BE_READ || ieee::is_zero(beta)) {
            for_each_output([&](bool exists, unsigned out, T accumulator) {
                store_shared_if(exists, out, ieee::mul(alpha, accumulator));
            });
        } else {
            for_each_output([&](bool exists, unsigned out, T& accumulator) {
                T old = 0;
                if (exists) load_shared(out, old);
                accumulator = ieee::fma(alpha, accumulator, ieee::mul(beta, old));
            });
            for_each_output([](bool exists, unsigned out, T accumulator) { store_shared_if(exists, out, accumulator); });
        }
    }
}

// Calls `multiply_tiles` at the tiling's tile size, which is from LEAST to MOST.
template <int LEAST, int MOST, bool MAY_BE_READ, typename... Arguments>
GLASS_DEVICE void multiply(const Tiling& tiling, Arguments... arguments) {
    if constexpr (LEAST < MOST) {
        if (tiling.tile_size != LEAST) return multiply<LEAST + 1, MOST, MAY_BE_READ>(tiling, arguments...);
    }
    multiply_tiles<LEAST, MAY_BE_READ>(tiling, arguments...);
}

// What each kernel for small matrices is told, beside its batch.
struct Staging {
    StagingBuffer a, b, c;
    Tiling tiling;
    // The outputs, or the chains, that a block takes.
    unsigned members;

    GLASS_DEVICE u64 first() const { return u64(blockIdx.x) * members; }

    GLASS_DEVICE unsigned members_of(const Batch& batch) const {
        return smaller<u64>(batch.count - first(), members);
    }
};
