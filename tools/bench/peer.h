/* NVIDIA's libraries: cuFFT as the peer, and cuBLAS to compare whole outputs on the device. */
#ifndef JITFFT_TOOLS_BENCH_PEER_H
#define JITFFT_TOOLS_BENCH_PEER_H

#include "tools/common/transform.h"

struct peer_plan {
    bool made;
    int handle;
    int direction;
    size_t scratch_bytes;
};

/* A plan that allocates no work area of its own. Destroy it after a failure too. */
bool peer_plan_create(struct peer_plan *plan, const struct transform *transform);
void peer_plan_destroy(struct peer_plan *plan);

struct peer_run {
    const struct peer_plan *plan;
    void *in, *out;
    void *stream; /* the one that the plan is bound to */
    int result;   /* cuFFT's latest */
};

bool peer_run_start(struct peer_run *run, const struct peer_plan *plan, void *scratch, void *in,
                    void *out);
jitfft_work queue_peer_run;

/* `ok`, but if cuFFT was to blame for a failure, its code becomes the reason. */
bool peer_run_outcome(const struct peer_run *run, bool ok);

/* The L2 norm of `actual` - `expected`, relative to that of `expected`. It overwrites `actual`. */
bool peer_difference(void *stream, jitfft_precision precision, void *actual, const void *expected,
                     size_t bytes, double *difference);

#endif
