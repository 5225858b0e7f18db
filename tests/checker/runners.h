/* The ways to run a trial. */
#ifndef JITFFT_TESTS_RUNNERS_H
#define JITFFT_TESTS_RUNNERS_H

#include "planner/planner.h"
#include "tests/checker/checker.h"

/* Which schedule to run, and where. */
struct venue {
    jitfft_device *device;  /* NULL for the interpreter */
    struct profile profile; /* the device's, or narrower */
    int64_t planned_points; /* unless 0, the schedule is one for a batch of so many in all */
    int reruns;             /* on a device: runs of the same plan before the one that is checked */
    int candidate; /* the position among the planner's candidates, or past them for the last */
    struct report *report; /* optional */
};

struct report {
    int candidates; /* how many there are, up to the one chosen */
    struct program program;
    struct traffic traffic[MAX_LAUNCHES];
};

struct generated {
    const struct schedule *schedule;
    const struct program *program;
    struct ir_kernel kernels[MAX_LAUNCHES];
    int64_t batch;
};

jitfft_status generate_for_venue(struct arena *arena, const jitfft_desc *desc,
                                 const struct venue *venue, struct generated *generated);

/* For a venue with a device. */
jitfft_status plan_for_venue(struct arena *arena, const jitfft_desc *desc,
                             const struct venue *venue, jitfft_plan **plan);

/* Queues the plan on a device's arrays, which are by enum buffer. */
jitfft_status execute_trial(const jitfft_plan *plan, const struct trial *trial, void *const *arrays,
                            void *stream);

/* Prints the options with which `try` repeats the trial. */
void print_venue(const struct trial *trial);

/* Its context is a struct venue. */
runner run_at_venue;

#endif
