/* Seeded random numbers, by SplitMix64. Any state is a good seed. */
#ifndef JITFFT_TESTS_RANDOM_H
#define JITFFT_TESTS_RANDOM_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

static inline uint64_t random_bits(uint64_t *state)
{
    *state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits = *state;
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

static inline int64_t random_below(uint64_t *state, int64_t end)
{
    return (int64_t)(random_bits(state) % (uint64_t)end);
}

static inline bool one_in(uint64_t *state, int64_t odds)
{
    return random_below(state, odds) == 0;
}

/* In [0, 1). */
static inline double random_fraction(uint64_t *state)
{
    return (double)(random_bits(state) >> 11) * 0x1p-53;
}

/* From `least` to `most`, with every octave as likely. */
static inline int64_t random_size(uint64_t *state, int64_t least, int64_t most)
{
    return (int64_t)((double)least *
                     pow((double)(most + 1) / (double)least, random_fraction(state)));
}

#endif
