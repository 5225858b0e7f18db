/* The planner's two searches, for a CPU. */
#ifndef JITFFT_PLANNER_CPU_SEARCH_H
#define JITFFT_PLANNER_CPU_SEARCH_H

#include "planner/tiling.h"

/* As find_cuts(). */
const struct cuts *find_cpu_cuts(struct arena *arena, const struct problem *problem,
                                 const struct profile *profile, int effort, int *count);

/* As find_tilings(). */
struct tilings find_cpu_tilings(struct brief *brief, const struct route *route,
                                const struct pass *pass, int wanted);

#endif
