/* Chooses the radices that make up a length. */
#ifndef JITFFT_PLANNER_RADICES_H
#define JITFFT_PLANNER_RADICES_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_RADICES = 16,
    ALWAYS_DIRECT = 31, /* primes up to this one get a butterfly on every device */
};

/* The largest first. */
struct radices {
    int count;
    int at[MAX_RADICES];
};

int64_t radices_product(const struct radices *radices);

/* The fewest and most even radices of n that do not exceed `cap`, unless they are primes. */
struct radices factor_evenly(int64_t n, int cap);

/* Likewise, but coprime where they can be: Rader's method then needs no twiddles between them. */
struct radices factor_coprimely(int64_t n, int cap);

/* The cheapest radices up to `cap` with a product from `least` to `most`; none if there are none.
 */
struct radices pad_cheaply(int64_t least, int64_t most, int cap);

/* The cheapest length from `least` on that can be cut into passes in many ways. */
int64_t pad_for_passes(int64_t least);

/* Whether Rader's method suits that length, given butterflies for primes up to `largest_prime`. */
bool suits_rader(int64_t n, int largest_prime);

#endif
