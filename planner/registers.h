/* What a thread of a tile holds in registers. */
#ifndef JITFFT_PLANNER_REGISTERS_H
#define JITFFT_PLANNER_REGISTERS_H

#include "planner/work.h"

/* How many butterflies of a stage a thread loads before it computes any. */
int stage_together(const struct brief *brief, const struct tile *tile, int position, int threads);

/* The 32-bit registers that a thread needs. */
int tile_registers(const struct brief *brief, const struct tile *tile, int threads);

#endif
