/* Counts what a tile's accesses to its arrays ask of the device. */
#ifndef JITFFT_PLANNER_TRAFFIC_H
#define JITFFT_PLANNER_TRAFFIC_H

#include "planner/work.h"

/* Adds what the whole tile reaches on that side. */
void count_tile_side(const struct brief *brief, const struct tile *tile, enum side side,
                     struct work *work);

/* Adds one warp's access to so many points of its butterflies. */
void count_array_access(const struct brief *brief, const struct tile *tile, int position,
                        enum side side, double points, struct work *work);

#endif
