/* Seeded descriptions and venues, which reach every corner of what is valid. */
#ifndef JITFFT_TESTS_DRAW_H
#define JITFFT_TESTS_DRAW_H

#include "tests/checker/runners.h"

/* A power of two, a smooth number, a prime or any number: not over `most`, and mostly near it. */
int64_t draw_length(uint64_t *random, int64_t most);

/* A trial of up to about that many points in all, without its runner. */
struct trial draw_trial(uint64_t *random, int64_t most_points);

/* Often leaves it alone. Otherwise it narrows the profile, picks a later candidate, or plans for a
 * larger batch. */
void vary_venue(uint64_t *random, struct venue *venue);

#endif
