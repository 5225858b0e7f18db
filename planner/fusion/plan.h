/* Plans a fused problem. */
#ifndef JITFFT_PLANNER_FUSION_PLAN_H
#define JITFFT_PLANNER_FUSION_PLAN_H

#include "planner/planner.h"

/* As plan_schedules(). */
jitfft_status plan_fused(struct arena *arena, const struct problem *problem,
                         const struct profile *profile, const struct schedule **schedules,
                         int *count);

#endif
