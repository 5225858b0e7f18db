/* What a run of a fused plan takes beyond a plain one's arguments. */
#ifndef JITFFT_RUNTIME_FUSED_H
#define JITFFT_RUNTIME_FUSED_H

#include "planner/launch.h"
#include "planner/problem.h"

/* What a plan asks of one of the caller's arrays. */
struct need {
    size_t bytes; /* 0 if the plan has no such array */
    uint8_t scalar_bytes;
    bool is_paired;   /* its scalars are moved two at a time, if it is aligned for that */
    bool is_optional; /* it is never read */
};

/* By enum buffer. */
void find_needs(const jitfft_desc *desc, const struct fusion *fusion, struct need *needs);

/* The array's field of jitfft_args, such as "in" or "arrays[2]". */
const char *argument_name(enum buffer buffer);

/* Sets the buffers and factors that only fused kernels take, and checks all the caller's arrays. */
jitfft_status take_fused_arguments(const jitfft_plan *plan, const jitfft_args *args, void **buffers,
                                   double *factors);

/* Whether a complex array is aligned to one scalar only. */
bool fused_arrays_are_unaligned(const struct need *needs, void *const *buffers);

#endif
