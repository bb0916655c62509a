// The reductions that compare. Each finds a maximum: a minimum flips every sign first, and `iamax` clears them.
#ifndef GLASS_L1_RANKING_CUH
#define GLASS_L1_RANKING_CUH

#include "merge.cuh"
#include "signs.cuh"

GLASS_DEVICE unsigned sign_mask(unsigned bits) { return int(bits) >> 31; }

GLASS_DEVICE u64 sign_mask(u64 bits) { return i64(bits) >> 63; }

// Maps floats to unsigned ranks in the same order, with -0 below +0. Minus infinity has rank 0, and every NaN ranks
// above infinity.
template <typename T>
struct Ranking {
    using Element = T;
    using Rank = decltype(ieee::to_bits(T()));
    static constexpr int INPUTS = 1;
    static constexpr bool IS_ORDERED = false;
    static constexpr Rank SIGN = ~(~Rank(0) >> 1);
    static constexpr Rank FRACTION = (Rank(1) << (sizeof(T) == 4 ? 23 : 52)) - 1;
    static constexpr Rank LEAST_NAN = ~FRACTION - FRACTION + 1;

    Signs signs;

    // The subtraction wraps the negative NaNs round to the top.
    GLASS_DEVICE Rank rank(T x) const {
        const Rank bits = signs.apply(ieee::to_bits(x));
        return (bits ^ (sign_mask(bits) | SIGN)) - FRACTION;
    }

    GLASS_DEVICE T element(Rank rank) const {
        rank += FRACTION;
        return ieee::from_bits(signs.apply(rank ^ (sign_mask(~rank) | SIGN)));
    }

    // The element of rank 0, or +0 if signs are cleared. It is branch-free, or the compiler would duplicate each loop.
    GLASS_DEVICE T padding() const {
        const Rank kept = sign_mask(signs.apply(SIGN) ^ signs.apply(Rank(0)));
        return ieee::from_bits(signs.apply(~FRACTION) & kept);
    }
};

template <typename T>
struct Extremum : Ranking<T> {
    using Value = typename Ranking<T>::Rank;

    GLASS_DEVICE static Value merge(Value a, Value b) { return max(a, b); }
    GLASS_DEVICE Value accumulate(Value best, T x, T, unsigned) const { return merge(best, this->rank(x)); }
    GLASS_DEVICE T result(Value best) const { return this->element(best); }
};

// A position is 32 bits and relative to the block, until `offset_by` makes it absolute.
template <typename Rank, typename Position>
struct Candidate {
    Rank rank;
    Position position;
};

template <typename Rank, typename Position>
GLASS_DEVICE Candidate<Rank, Position> shuffle_xor(Candidate<Rank, Position> own, unsigned distance) {
    return {shuffle_xor(own.rank, distance), shuffle_xor(own.position, distance)};
}

template <typename Rank>
GLASS_DEVICE Candidate<Rank, u64> offset_by(Candidate<Rank, unsigned> own, u64 start) {
    return {own.rank, start + own.position};
}

template <typename Rank>
GLASS_DEVICE void to_words(Candidate<Rank, u64> own, u64* words) {
    words[0] = own.rank, words[1] = own.position;
}

template <typename Rank>
GLASS_DEVICE void from_words(const u64* words, Candidate<Rank, u64>& own) {
    own = {Rank(words[0]), words[1]};
}

// The identity has position 0. It wins only if every element has the lowest rank, and then position 0 is correct.
template <typename T>
struct FirstExtreme : Ranking<T> {
    using R = Ranking<T>;
    using Value = Candidate<typename R::Rank, unsigned>;

    template <typename Any>
    GLASS_DEVICE static Any merge(Any a, Any b) {
        const bool earlier_tie = (b.rank == a.rank) & (b.position < a.position);
        return (b.rank > a.rank) | earlier_tie ? b : a;
    }

    // All NaNs rank alike, so that the first one wins.
    GLASS_DEVICE Value accumulate(Value best, T x, T, unsigned position) const {
        const auto rank = min(this->rank(x), R::LEAST_NAN);
        return rank > best.rank ? Value{rank, position} : best;
    }

    template <typename Any>
    GLASS_DEVICE static u64 result(Any best) {
        return best.position;
    }
};

#endif
