/* Jobs run in worker processes: a kernel that faults ruins its process's GPU context for good. */
#ifndef JITFFT_TOOLS_CREW_H
#define JITFFT_TOOLS_CREW_H

#include <stdbool.h>
#include <stddef.h>

struct crew {
    int size;            /* the most workers at once */
    int timeout_seconds; /* for one job */
    int spares;          /* workers that may yet be lost before the crew gives up */
    /* In a worker. False if it can do no other job, and must be replaced. */
    bool (*work)(void *context, int job);
    /* If set, called in a worker that has found no more jobs. */
    void (*leave)(void *context);
    /* In this process, for a job that got no worker or lost it. failure_reason() says which. */
    void (*lose)(void *context, int job);
    void *context;
};

/* Starts the jobs in order. This process must not have opened a GPU, which a forked child could not
 * use. */
void crew_run(struct crew *crew, int job_count);

/* Zeroed memory in which this process and its workers see each other's changes. Never NULL. */
void *crew_share(size_t bytes);
void crew_unshare(void *memory, size_t bytes);

#endif
