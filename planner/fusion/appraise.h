/* What fusion changes in the work of a tile. */
#ifndef JITFFT_PLANNER_FUSION_APPRAISE_H
#define JITFFT_PLANNER_FUSION_APPRAISE_H

#include "planner/work.h"

/* Corrects an appraisal that took the pass for a plain one. */
void appraise_fusion(const struct problem *problem, const struct tile *tile,
                     struct appraisal *appraisal);

int end_element_bytes(const struct end *end);

/* The registers that the ports of a stage take beside its points. Fitted to what `ptxas` takes. */
int formula_registers(const struct problem *problem, const struct tile *tile, int position,
                      int together);

/* The local memory, after the tile's own, in which a block adds up its members of the batch. 0 if
 * the pass does no such thing, or has no room for it. */
int64_t accumulator_bytes(const struct brief *brief, const struct tile *tile);

#endif
