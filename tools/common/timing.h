/* The one way in which the tools time work on a device. */
#ifndef JITFFT_TOOLS_TIMING_H
#define JITFFT_TOOLS_TIMING_H

#include "tools/common/transform.h"

enum {
    TIMING_SAMPLES = 9,
};

/* Seconds by the host's monotonic clock. */
double clock_seconds(void);

/* Sorts `values`, and returns the one that lies that fraction of the way through them. */
double quantile(double *values, int count, double fraction);

struct stopwatch {
    jitfft_device *device;
    void *stream;
    const struct transform *transform; /* its size decides whether a graph is replayed */
};

/* The seconds that one call of `work` takes on the device: after a warm-up, the median of 9. Under
 * 64 MiB of input, each of those replays a graph of 50 calls, or of 20 ms if that is fewer. */
bool time_work(const struct stopwatch *stopwatch, jitfft_work *work, void *context,
               double *seconds);

/* The same for the transform's floor, a copy between these buffers. */
bool time_floor(const struct stopwatch *stopwatch, void *to, const void *from, double *seconds);

/* A run of a plan, as the context of queue_run(). */
struct run {
    const jitfft_plan *plan;
    jitfft_args args;
};

jitfft_work queue_run;

#endif
