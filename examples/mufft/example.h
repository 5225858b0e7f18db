/* What the muFFT examples share: stopping at a failure, and making and finding tones. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include <mufft.h>
#include <musa_runtime.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* MUFFT_SUCCESS and musaSuccess are both zero. */
#define CHECK(call)                                                                                \
    do {                                                                                           \
        const int code = (int)(call);                                                              \
        if (code != 0) {                                                                           \
            (void)fprintf(stderr, "%s gave %d\n", #call, code);                                    \
            exit(EXIT_FAILURE);                                                                    \
        }                                                                                          \
    } while (0)

/* exp(2 pi i turns) */
static inline mufftComplex phasor(double turns)
{
    const double angle = 2 * acos(-1) * turns;
    const mufftComplex value = {(float)cos(angle), (float)sin(angle)};
    return value;
}

/* The position of the strongest bin. */
static inline int peak_of(const mufftComplex *bins, int count)
{
    int peak = 0;
    for (int i = 1; i < count; i++) {
        if (hypotf(bins[i].x, bins[i].y) > hypotf(bins[peak].x, bins[peak].y)) {
            peak = i;
        }
    }
    return peak;
}

#endif
