/* A problem: a checked description in canonical form. Equal problems share one schedule. */
#ifndef JITFFT_PLANNER_PROBLEM_H
#define JITFFT_PLANNER_PROBLEM_H

#include "jitfft.h"

enum {
    MAX_AXES = JITFFT_MAX_AXES + 1,
};

/* Strides count elements of their own side: reals or complex numbers. */
struct axis {
    int64_t length;
    int64_t in_stride, out_stride;
};

/* Holds no pointer and no padding, so its bytes are its cache key. Direction and scale are not part
 * of it: they are launch arguments. */
struct problem {
    int32_t kind;      /* jitfft_kind */
    int32_t precision; /* jitfft_precision */
    int32_t rank;      /* axes[0..rank) are transformed; for R2C and C2R axes[0] is the real one */
    int32_t count;     /* axes[rank..count) are loops, innermost first */
    /* The last loop is the batch. Its length is a launch argument, and what stands here is only
     * typical of its class. Without one, the launch argument is 1. */
    int32_t has_batch;
    int32_t inplace, unaligned, in_split, out_split;
    int32_t reserved;
    struct axis axes[MAX_AXES];
};

/* Checks `desc` and reduces it to a problem and the batch to launch it with. */
jitfft_status problem_from_desc(const jitfft_desc *desc, struct problem *problem, int64_t *batch);

/* Checks `desc` and copies it with the batch and every stride and distance filled in. */
jitfft_status desc_complete(const jitfft_desc *desc, jitfft_desc *complete);

/* The bytes from the first element of each array to the end of its last, for a complete `desc`.
 * For split arrays, those of each of the two. */
void desc_extents(const jitfft_desc *complete, size_t *in_bytes, size_t *out_bytes);

/* Bytes of one real number as the caller stores it. */
int precision_bytes(jitfft_precision precision);

#endif
