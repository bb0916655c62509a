// Copies and updates of matrices at any strides. A block takes a tile of up to four axes. It reads the source in
// the source's order into shared memory, and writes the output in the output's order.
#include <catalogue.cuh>
#include <glass/arithmetic.cuh>

using namespace glass;

using i64 = long long;
using u64 = unsigned long long;

constexpr unsigned AXES = 4;
// The most elements for a thread.
constexpr unsigned STEPS = 16;
constexpr unsigned MOST_THREADS = 512;
constexpr unsigned TILE = 4096;

extern __shared__ __align__(8) char shared_memory[];

// These take a 32-bit address. Under a branch, the driver would work out the start of shared memory anew each time.
#define SHARED_ACCESS(T, TYPE, REGISTER)                                                            \
    GLASS_DEVICE void put_if(bool wanted, unsigned address, T value) {                              \
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p st.shared." TYPE " [%0], %1; }"      \
                     ::"r"(address), REGISTER(value), "r"(unsigned(wanted)) : "memory");            \
    }                                                                                               \
    GLASS_DEVICE void get_if(bool wanted, unsigned address, T& value) {                             \
        asm volatile("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.shared." TYPE " %0, [%1]; }"      \
                     : "+" REGISTER(value) : "r"(address), "r"(unsigned(wanted)) : "memory");       \
    }

SHARED_ACCESS(float, "f32", "f")
SHARED_ACCESS(double, "f64", "d")

struct Tiling {
    // Along each axis: the elements, 2^63 over the number of tiles rounded up, a tile's size, the number of tiles, and
    // the bytes between neighbours in shared memory.
    u64 counts[AXES], reciprocals[AXES];
    unsigned extents[AXES], tiles[AXES], pitches[AXES];
};

// How `threads` of a block cover a tile. They span `spans` of it, and then step along one axis by their span there.
struct ThreadMap {
    // For each axis, 2^32 over the period of a thread's coordinate, rounded up.
    unsigned fractions[AXES], spans[AXES];
    // A step is `spans[axis]`. This is 2^31 over that, rounded up.
    unsigned threads, axis, reciprocal, shared_step;
};

// T is const for an input.
template <typename T>
struct Array {
    T* first;
    // Along each axis, and for a step of its thread map.
    i64 strides[AXES], step;
};

struct Tile {
    u64 origin[AXES];
    int extents[AXES];

    GLASS_DEVICE Tile(const Tiling& tiling) {
        unsigned rest = blockIdx.x;
#pragma unroll
        for (unsigned axis = 0; axis < AXES; ++axis) {
            const unsigned later = axis + 1 < AXES ? __umul64hi(2 * rest, tiling.reciprocals[axis]) : 0;
            origin[axis] = u64(rest - later * tiling.tiles[axis]) * tiling.extents[axis];
            extents[axis] = min(tiling.counts[axis] - origin[axis], u64(tiling.extents[axis]));
            rest = later;
        }
    }
};

// One thread's elements of a tile.
struct ThreadElements {
    u64 start[AXES];
    unsigned in_shared = __cvta_generic_to_shared(shared_memory);
    unsigned steps;

    GLASS_DEVICE ThreadElements(const Tiling& tiling, const Tile& tile, const ThreadMap& map) {
        // From its first element to the tile's edge; none if it starts outside.
        int room = threadIdx.x < map.threads ? TILE : 0;
#pragma unroll
        for (unsigned axis = 0; axis < AXES; ++axis) {
            const unsigned at = __umulhi(threadIdx.x * map.fractions[axis], map.spans[axis]);
            const int left = tile.extents[axis] - at;
            if ((axis == map.axis) | (left <= 0)) room = min(room, left);
            start[axis] = tile.origin[axis] + at;
            in_shared += at * tiling.pitches[axis];
        }
        steps = room > 0 ? __umulhi(2 * (room - 1), map.reciprocal) + 1 : 0;
    }

    template <typename T>
    GLASS_DEVICE T* first_of(const Array<T>& array) const {
        T* first = array.first;
#pragma unroll
        for (unsigned axis = 0; axis < AXES; ++axis) first += i64(start[axis]) * array.strides[axis];
        return first;
    }

    template <unsigned COUNT, typename T>
    GLASS_DEVICE void load(const T*& next, i64 step, unsigned first_step, T* values) const {
#pragma unroll
        for (int i = 0; i < COUNT; ++i, next += step) values[i] = has(first_step + i) ? *next : 0;
    }

    GLASS_DEVICE bool has(unsigned step) const { return step < steps; }
};

// Loads the source's part of the tile.
template <typename T>
GLASS_DEVICE void stage(const Tiling& tiling, const Tile& tile, const ThreadMap& map, const Array<const T>& source) {
    const ThreadElements own(tiling, tile, map);
    const T* next = own.first_of(source);
    T values[STEPS];
    own.load<STEPS>(next, source.step, 0, values);
#pragma unroll
    for (unsigned i = 0; i < STEPS; ++i) put_if(own.has(i), own.in_shared + i * map.shared_step, values[i]);
    __syncthreads();
}

// Each element of `out` becomes `change(source, alpha, out)`, which uses the last two only if it READS. A thread has
// COUNT in flight. If `alphas` is null, every alpha is `uniform_alpha`.
template <bool READS, unsigned COUNT, typename T, typename Change>
GLASS_DEVICE void update(const Tiling& tiling, const ThreadMap& reading, const ThreadMap& map, const Array<const T>& source,
                         const Array<const T>& alphas, T uniform_alpha, const Array<T>& out, Change change) {
    const Tile tile(tiling);
    stage(tiling, tile, reading, source);
    const ThreadElements own(tiling, tile, map);
    T* next = own.first_of(out);
    const T *next_old = next, *next_alpha = own.first_of(alphas);
#pragma unroll 1
    for (unsigned done = 0; done < STEPS; done += COUNT) {
        T old[COUNT] = {}, alpha[COUNT] = {};
        if (READS) own.load<COUNT>(next_old, out.step, done, old);
#pragma unroll
        for (T& each : alpha) each = uniform_alpha;
        if (READS && alphas.first) own.load<COUNT>(next_alpha, alphas.step, done, alpha);
#pragma unroll
        for (unsigned i = 0; i < COUNT; ++i, next += out.step) {
            T x = 0;
            get_if(own.has(done + i), own.in_shared + (done + i) * map.shared_step, x);
            if (own.has(done + i)) *next = change(x, alpha[i], old[i]);
        }
    }
}

// The output times the source if it `scales`, and else an axpy.
template <typename T>
GLASS_DEVICE T combine(bool scales, T x, T alpha, T y) {
    return scales ? ieee::mul(x, y) : ieee::is_zero(alpha) ? y : ieee::fma(alpha, x, y);
}

// Both take the arguments of the more demanding. An odd pitch adds at most half to a tile.
#define KERNEL(NAME, T, READS, COUNT, CHANGE)                                                              \
    extern "C" __global__ __launch_bounds__(MOST_THREADS, 2)                                               \
    void NAME(Tiling tiling, ThreadMap reading, ThreadMap writing, Array<const T> source, Array<const T> alphas,     \
              T uniform_alpha, Array<T> out, unsigned scales) {                                            \
        update<READS, COUNT>(tiling, reading, writing, source, alphas, uniform_alpha, out,                 \
                             [=](T x, T alpha, T y) { return CHANGE; });                                   \
    }                                                                                                      \
    EXPORT_SHARED(NAME, TILE * 3 / 2 * sizeof(T))

#define KERNELS(SUFFIX, T)                                                             \
    KERNEL(copy_tiles_##SUFFIX, T, false, STEPS, x)                                    \
    KERNEL(combine_tiles_##SUFFIX, T, true, 32 / sizeof(T), combine(scales, x, alpha, y))

KERNELS(f32, float)
KERNELS(f64, double)

EXPORT(AXES)
EXPORT(STEPS)
EXPORT(TILE)
