/* Finds good tiles for a pass, and the threads to run them. */
#ifndef JITFFT_PLANNER_TILING_H
#define JITFFT_PLANNER_TILING_H

#include "planner/cost.h"

enum {
    THREAD_COUNTS = 16,
};

struct tiling {
    const struct tile_choice *choice;
    int threads;
    double seconds; /* as a launch of its own */
};

/* The fastest first. */
struct ranking {
    struct tiling *at;
    int count;
};

struct tilings {
    struct ranking overall;
    struct ranking by_threads[THREAD_COUNTS];
};

/* Keeps up to `wanted` in each ranking. */
struct tilings find_tilings(struct brief *brief, const struct route *route, const struct pass *pass,
                            int wanted);

/* Adds the choice if it is among the `wanted` fastest. `*kept` is its copy, once one is needed. */
void rank_tiling(struct arena *arena, struct ranking *ranking, int wanted,
                 const struct tile_choice *choice, const struct tile_choice **kept, int threads,
                 double seconds);

/* Bytes of all the arrays of a run with the typical batch. */
double route_data_bytes(const struct route *route);

/* The load of a launch of that pass alone. Its `resident` is 0 if it does not fit. */
struct load tile_load(const struct brief *brief, const struct route *route, const struct tile *tile,
                      const struct appraisal *appraisal, int threads);

#endif
