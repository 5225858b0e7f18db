/* A schedule's launches become kernel IR. */
#ifndef JITFFT_CODEGEN_GENERATE_H
#define JITFFT_CODEGEN_GENERATE_H

#include "codegen/ir.h"
#include "planner/planner.h"

/* The kernel of the schedule's launch at that position. Equal kernels are equal byte for byte. */
struct ir_kernel generate_kernel(struct arena *arena, const struct schedule *schedule, int launch);

#endif
