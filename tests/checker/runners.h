/* The ways to run a trial. */
#ifndef JITFFT_TESTS_RUNNERS_H
#define JITFFT_TESTS_RUNNERS_H

#include "planner/planner.h"
#include "tests/checker/checker.h"

/* Which schedule to run, straight from the planner. */
struct choice {
    struct profile profile;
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

jitfft_status generate_choice(struct arena *arena, const jitfft_desc *desc,
                              const struct choice *choice, struct generated *generated);

/* The profile with at most that much local memory for a block. */
struct profile narrow_local_memory(struct profile profile, int32_t bytes);

/* Its context is a struct choice. */
runner run_interpreted;

#endif
