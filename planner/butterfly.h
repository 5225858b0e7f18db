/* Butterflies: the DAG of a short forward DFT, generated for any radix. */
#ifndef JITFFT_PLANNER_BUTTERFLY_H
#define JITFFT_PLANNER_BUTTERFLY_H

#include "planner/dag.h"

enum {
    MAX_RADIX = 64,
};

/* Inputs and outputs are complex points, real part first. */
enum butterfly_kind {
    BUTTERFLY_COMPLEX,
    BUTTERFLY_FROM_REAL, /* from the real parts of r points to the first r/2+1 of their DFT */
    BUTTERFLY_TO_REAL, /* from those r/2+1 to the DFT of their Hermitian extension, which is real */
    BUTTERFLY_KINDS,
};

/* Makes each butterfly once. Start one as `struct butterflies made = {.arena = arena}`. */
struct butterflies {
    struct arena *arena;
    const struct dag *dags[BUTTERFLY_KINDS][MAX_RADIX + 1];
};

const struct dag *butterfly(struct butterflies *made, enum butterfly_kind kind, int radix);

#endif
