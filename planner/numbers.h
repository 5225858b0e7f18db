/* Number theory, and roots of unity in more precision than any transform's. */
#ifndef JITFFT_PLANNER_NUMBERS_H
#define JITFFT_PLANNER_NUMBERS_H

#include "base/arena.h"

struct precise {
    long double re, im;
};

static inline struct precise precise_product(struct precise x, struct precise y)
{
    return (struct precise){x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}

/* Both are 1 for n = 1. */
int64_t smallest_prime_factor(int64_t n);
int64_t largest_prime_factor(int64_t n);

/* The largest divisor of n with no prime factor above `limit`. */
int64_t smooth_part(int64_t n, int64_t limit);

/* The least generator of the nonzero residues of an odd prime below 2^31. */
int64_t primitive_root(int64_t prime);

/* exp(-2 pi i k/n), exact on the axes and symmetric about them and the diagonals. */
struct precise unit_root(int64_t k, int64_t n);

/* unit_root() for many k of one n, each from one product. */
struct roots {
    int shift;
    const struct precise *coarse, *fine;
};

struct roots roots_of(struct arena *arena, int64_t n);

/* For 0 <= k < n. */
static inline struct precise root_at(const struct roots *roots, int64_t k)
{
    const int64_t low = k & (((int64_t)1 << roots->shift) - 1);
    return precise_product(roots->coarse[k >> roots->shift], roots->fine[low]);
}

#endif
