/* A description, with what follows from it: where each number of its two arrays lies. */
#ifndef JITFFT_TOOLS_TRANSFORM_H
#define JITFFT_TOOLS_TRANSFORM_H

#include "jitfft.h"

/* The input or the output, held in one buffer. The two parts of a split array follow each other. */
struct side {
    bool is_complex;
    int64_t lengths[JITFFT_MAX_AXES];
    int64_t elements; /* of the whole batch */
    jitfft_layout layout;
    /* The element at offset i has its real part at i * step, counted in reals, and its imaginary
     * part `to_imag` further on. */
    int64_t step, to_imag;
    size_t bytes; /* of the buffer */
};

struct transform {
    jitfft_desc desc; /* with every default filled in */
    int rank;
    int last_axis;  /* the last that is transformed, or -1 */
    int64_t points; /* in one transform */
    struct side in, out;
};

int desc_rank(const jitfft_desc *desc);

/* The last axis that is transformed, or -1. */
int desc_last_axis(const jitfft_desc *desc);

/* For the tools that check a transform against its definition, and so take only plain ones. */
bool transform_init(struct transform *transform, const jitfft_desc *desc);

bool transform_init_fused(struct transform *transform, const jitfft_desc *desc);

/* Whether the output holds only what the stored values reduce to. */
static inline bool output_is_reduced(const jitfft_desc *desc)
{
    return desc->reduce && !desc->tally[0];
}

/* The bytes of a buffer that can hold either side. */
size_t transform_bytes(const struct transform *transform);

/* The bytes of the floor: a copy that moves as much memory as the input and output hold. */
size_t transform_floor_bytes(const struct transform *transform);

/* The arguments of a run from one buffer to the other. In place, `in` serves as both. */
jitfft_args transform_args(const struct transform *transform, void *in, void *out);

#endif
