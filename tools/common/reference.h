/* Sampled outputs of a transform of the noise, summed from the definition in long double. */
#ifndef JITFFT_TOOLS_REFERENCE_H
#define JITFFT_TOOLS_REFERENCE_H

#include "tools/common/transform.h"

enum {
    MAX_SAMPLES = 320,
};

struct reference {
    int count;
    struct {
        int64_t offset; /* in elements of the output */
        long double real, imag;
    } samples[MAX_SAMPLES];
};

/* It reads no device, so it may be computed ahead. */
void reference_compute(struct reference *reference, const struct transform *transform);

/* The largest relative L2 error that jitfft allows itself on uniform noise. */
double error_bound(const struct transform *transform);

/* Measures the relative L2 error of the device's buffer `out` over the samples, once `stream` has
 * finished, and fails if it is above the bound. */
bool reference_check(const struct reference *reference, const struct transform *transform,
                     jitfft_device *device, void *stream, const void *out, double *error);

#endif
