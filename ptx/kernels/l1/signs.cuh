// Clears or flips every element's sign, so that one kernel serves several reductions.
#ifndef GLASS_L1_SIGNS_CUH
#define GLASS_L1_SIGNS_CUH

#include "operand.cuh"

// Each is 0, or the sign bit of an element's top word.
struct Signs {
    unsigned cleared, flipped;

    GLASS_DEVICE unsigned apply(unsigned bits) const { return (bits & ~cleared) ^ flipped; }

    GLASS_DEVICE u64 apply(u64 bits) const { return u64(apply(unsigned(bits >> 32))) << 32 | unsigned(bits); }
};

#endif
