/* What values a kernel's integers can take, and the cheap division that this allows. */
#ifndef JITFFT_CODEGEN_RANGES_H
#define JITFFT_CODEGEN_RANGES_H

#include "codegen/ir.h"

struct range {
    int64_t least, most;
};

/* The range of each integer and bool of a valid kernel, by position. */
const struct range *ir_find_ranges(struct arena *arena, const struct ir_kernel *kernel);

/* x / divisor is x * multiplier >> shift. */
struct reciprocal {
    uint32_t multiplier;
    int shift;
};

/* The one with the smallest multiplier, for x in [0, most]. */
struct reciprocal reciprocal_of(int32_t divisor, int32_t most);

#endif
