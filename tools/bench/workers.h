/* Runs a phase of the trials in worker processes, each with a session of its own. */
#ifndef JITFFT_TOOLS_BENCH_WORKERS_H
#define JITFFT_TOOLS_BENCH_WORKERS_H

#include "tools/bench/session.h"

/* One pass over the trials that have not failed, made by new processes. */
struct phase {
    bool (*step)(struct session *session, struct trial *trial);
    bool parallel; /* a worker for each core, and the longest transforms first */
};

struct workers {
    const char *device_name;
    int timeout_seconds; /* for one step */
    int spares;          /* workers that may yet be lost before the run gives up */
    /* If set, called for each trial of a phase, failed or not, when it is through. */
    void (*finish)(void *context, const struct trial *trial);
    void *context;
};

/* This process must not have opened a GPU, which a forked child could not use. */
void workers_run(struct workers *workers, const struct phase *phase, struct trials *trials);

#endif
