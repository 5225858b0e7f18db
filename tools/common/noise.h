/* Seeded random numbers, and the uniform noise that checks and benchmarks run on. */
#ifndef JITFFT_TOOLS_NOISE_H
#define JITFFT_TOOLS_NOISE_H

#include "jitfft.h"

/* In [0, 1). Any value will do to start `state`. */
double random_fraction(uint64_t *state);
int64_t random_below(uint64_t *state, int64_t limit);

/* The real at that index of the noise, in [-1, 1]. It is computed, so no host copy is kept. */
double noise_at(jitfft_precision precision, int64_t index);

/* Fills a device's buffer with the noise. */
bool noise_upload(jitfft_device *device, jitfft_precision precision, void *buffer, size_t bytes);

#endif
