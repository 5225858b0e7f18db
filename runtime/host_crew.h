/* How the host shares a run among threads, and slices it for their caches. */
#ifndef JITFFT_RUNTIME_HOST_CREW_H
#define JITFFT_RUNTIME_HOST_CREW_H

#include "runtime/backend.h"

/* What each thread costs the caller, to wake it and to hand it work. */
#define THREAD_SECONDS 3e-6

/* The run's time on one thread, roughly. The prediction leaves out what fused expressions take, so
 * the bytes set a floor. */
static inline double run_seconds(const struct run *run)
{
    const double predicted = run->program->member_seconds * (double)run->arguments.batch;
    const double floor = 1e-11 * (double)(int64_t)run->data_bytes;
    return predicted > floor ? predicted : floor;
}

/* A kernel that is loaded. */
struct host_code {
    void *library;
    host_kernel *entry;
};

struct crew {
    int threads;
    /* Members of the batch that one thread takes through all the steps before it takes the next.
     * With 0, the threads share each step in turn. */
    int64_t slice;
    size_t local_bytes, own_bytes; /* of each thread: for the kernels, and in all */
    size_t memory_bytes;
};

/* With `most_threads` zero, the affinity mask sets the limit. */
struct crew crew_for(const struct run *run, int most_threads);

/* `memory` is the crew's `memory_bytes`, aligned to DEVICE_ALIGNMENT. */
void crew_run(const struct crew *crew, struct run *run, char *memory);

#endif
