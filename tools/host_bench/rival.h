/* Libraries with FFTW's interface, loaded by name: FFTW itself, and Intel's MKL. */
#ifndef JITFFT_TOOLS_HOST_BENCH_RIVAL_H
#define JITFFT_TOOLS_HOST_BENCH_RIVAL_H

#include "tools/common/transform.h"

struct rival {
    void *libraries[2]; /* by precision; NULL if it is not installed */
    const char *wisdom; /* optional: the start of the names of the files that keep its plans */
};

bool rival_open(struct rival *rival, const char *f32_library, const char *f64_library,
                const char *wisdom);

struct rival_plan {
    void *handle;
    void (*execute)(void *handle);
    void (*destroy)(void *handle);
};

/* Plans with FFTW_MEASURE, which overwrites both arrays. They must be packed and apart. */
bool rival_plan(const struct rival *rival, const struct transform *transform, int threads, void *in,
                void *out, struct rival_plan *plan);

#endif
