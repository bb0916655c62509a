// The products of one call, in any of its forms, as every kernel receives them. The structs are
// those of glass-l3/src/cuda/arguments.rs.
#pragma once

#include <catalogue.cuh>
#include <glass/product.cuh>

using namespace glass;
using namespace glass::detail;

using f32 = float;
using f64 = double;
using u64 = unsigned long long;
// Signed, since a view may have negative strides.
using Offset = long long;

// Not __cvta_global_to_generic, on which NVRTC 11.8 never finishes compiling these kernels.
template <typename T>
GLASS_DEVICE T* global(u64 address) {
    return reinterpret_cast<T*>(address);
}

struct Split {
    unsigned quotient, remainder;
};

// Divides numbers below 2^BITS by a multiplication.
template <int BITS>
struct Divisor {
    unsigned value, magic, shift;

    GLASS_DEVICE Split split(unsigned number) const {
        const unsigned quotient = (BITS <= 15 ? number * magic : __umulhi(number, magic) + number) >> shift;
        return {quotient, number - quotient * value};
    }
};

// Matrices along two axes, or those of a table of pointers. Strides count elements.
struct Operand {
    u64 address;
    Offset row_stride, col_stride, outer_stride, inner_stride;

    template <typename T>
    GLASS_DEVICE u64 address_of(Offset outer, Offset inner) const {
        return address + (outer * outer_stride + inner * inner_stride) * sizeof(T);
    }

    GLASS_DEVICE u64 listed(u64 member) const { return global<const u64>(address)[member]; }

    template <typename T>
    GLASS_DEVICE Matrix<T, Offset> at(u64 first) const {
        return {global<T>(first), row_stride, col_stride};
    }
};

// Whether the elements of a row are closer together in memory than those of a column.
template <typename T>
GLASS_DEVICE bool is_row_major(const Matrix<T, Offset>& matrix) {
    return larger(matrix.col_stride, -matrix.col_stride) < larger(matrix.row_stride, -matrix.row_stride);
}

// An output of an indexed call, and where its terms start.
struct Group {
    unsigned c, start;
};

struct Term {
    unsigned a, b;
};

struct Addresses {
    u64 a, b, c;
};

struct Batch {
    Offset m, n, k;
    // The outputs.
    u64 count;
    // The length of the inner axis, or 0 if the operands are lists.
    u64 inner_count;
    Operand a, b, c;
    // In an indexed call, the addresses of a Group for each output and one to end the last, and of
    // their Terms; otherwise 0.
    u64 groups, terms;
    // Whether A and B have changed places since the terms were written.
    u64 swapped;

    GLASS_DEVICE Group group(u64 output) const { return global<const Group>(groups)[output]; }

    GLASS_DEVICE Term term(unsigned number) const {
        const Term term = global<const Term>(terms)[number];
        return swapped ? Term{term.b, term.a} : term;
    }

    // The matrices of the product that goes to an output. An indexed call needs its term's number.
    template <typename T>
    GLASS_DEVICE Addresses addresses(u64 output, unsigned number) const {
        if (groups) {
            const Term named = term(number);
            return {a.address_of<T>(0, named.a), b.address_of<T>(0, named.b), c.address_of<T>(0, group(output).c)};
        } else if (inner_count == 0) {
            return {a.listed(output), b.listed(output), c.listed(output)};
        }
        // A batch with one axis never pays for the division.
        const u64 outer = output < inner_count ? 0 : output / inner_count, inner = output - outer * inner_count;
        return {a.address_of<T>(outer, inner), b.address_of<T>(outer, inner), c.address_of<T>(outer, inner)};
    }
};

// beta * c, to which a panel's value p is added. If beta is 0, C is not read and this is -0: fma(alpha, p, -0)
// is alpha * p.
template <typename T>
GLASS_DEVICE T scaled(T beta, const T* c) {
    return ieee::is_zero(beta) ? ieee::negative_zero<T>() : ieee::mul(beta, *c);
}

// x, or -x if NEGATES. The compiler's own negation may flush a subnormal.
template <bool NEGATES, typename T>
GLASS_DEVICE T negated_if(T x) {
    if constexpr (NEGATES && sizeof(T) == 4) asm("neg.f32 %0, %1;" : "=f"(x) : "f"(x));
    if constexpr (NEGATES && sizeof(T) == 8) asm("neg.f64 %0, %1;" : "=d"(x) : "d"(x));
    return x;
}

// The elements that one load or store moves: 128 bits, by default.
template <typename T, int LEN = 16 / sizeof(T)>
struct alignas(LEN * sizeof(T)) Vector {
    T at[LEN];
};

#define FOR_EACH_TYPE(DEFINE) DEFINE(f32) DEFINE(f64)
