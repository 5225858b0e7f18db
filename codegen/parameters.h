/* The parameters of a GPU's kernel, in order. Those that only fused kernels have come last. */
#ifndef JITFFT_CODEGEN_PARAMETERS_H
#define JITFFT_CODEGEN_PARAMETERS_H

#include "planner/launch.h"

#include <stdbool.h>

enum parameter_kind {
    PARAMETER_BUFFER,
    PARAMETER_BATCH,  /* an int64_t, or without i64 an int32_t */
    PARAMETER_FACTOR, /* a real of the kernel's type */
    PARAMETER_OFFSET, /* in bytes and as wide as the batch, since OpenCL's buffers are handles */
};

struct parameter {
    enum parameter_kind kind;
    int which; /* an enum buffer or an enum factor */
};

enum {
    MAX_PARAMETERS = 2 * BUFFER_LOCAL + 1 + FACTOR_COUNT,
};

static inline int add_parameters(struct parameter *list, enum parameter_kind kind, int first,
                                 int end)
{
    for (int which = first; which < end; which++) {
        list[which - first] = (struct parameter){kind, which};
    }
    return end - first;
}

/* Returns how many there are. */
static inline int list_parameters(bool is_fused, bool has_offsets, struct parameter *list)
{
    int count = add_parameters(list, PARAMETER_BUFFER, 0, PLAIN_BUFFERS);
    count += add_parameters(list + count, PARAMETER_BATCH, 0, 1);
    count += add_parameters(list + count, PARAMETER_FACTOR, 0, PLAIN_FACTORS);
    if (has_offsets) {
        count += add_parameters(list + count, PARAMETER_OFFSET, 0, PLAIN_BUFFERS);
    }
    if (is_fused) {
        count += add_parameters(list + count, PARAMETER_BUFFER, PLAIN_BUFFERS, BUFFER_LOCAL);
        count += add_parameters(list + count, PARAMETER_FACTOR, PLAIN_FACTORS, FACTOR_COUNT);
    }
    if (is_fused && has_offsets) {
        count += add_parameters(list + count, PARAMETER_OFFSET, PLAIN_BUFFERS, BUFFER_LOCAL);
    }
    return count;
}

#endif
