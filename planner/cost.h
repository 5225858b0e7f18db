/* The cost model: how long a launch takes, given its work. */
#ifndef JITFFT_PLANNER_COST_H
#define JITFFT_PLANNER_COST_H

#include "planner/coefficients.h"
#include "planner/occupancy.h"

struct model {
#define X(name, value) double name;
    COEFFICIENTS(X)
#undef X
};

extern const struct model fitted_model;

/* The time that each resource would take alone, and in all. */
struct estimate {
    double issue, banks, port, latency; /* within a unit */
    double cache, memory;
    double seconds;
};

struct estimate estimate_launch(const struct model *model, const struct profile *profile,
                                const struct load *load);

/* Lowers the load's `resident` while that gains, and chooses whether it prefetches. Returns
 * the seconds. */
double settle_residency(const struct model *model, const struct profile *profile,
                        struct load *load);

#endif
