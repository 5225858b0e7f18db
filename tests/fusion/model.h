/* What a fused plan should compute, step by step in long double, with FFTW for the transforms. */
#ifndef JITFFT_TESTS_FUSION_MODEL_H
#define JITFFT_TESTS_FUSION_MODEL_H

#include "tests/fusion/rig.h"

/* The positions of the named arrays that the twins read. Their one scalar is g. */
enum {
    ARRAY_W, /* real */
    ARRAY_H, /* complex */
    ARRAY_P, /* i32 */
};

struct point {
    const struct rig *rig;
    number x;
    int64_t i, i0, b;
};

/* An expression, and the same in C. */
struct twin {
    const char *text;
    number (*value)(struct point p);
};

struct twins {
    struct twin load, product, tally, store, initial;
};

/* Zero beyond the array. */
number named_element(const struct rig *rig, int which, int64_t index);

/* Fills the rig's arrays with noise, runs it, and compares. */
jitfft_status check_fused(struct rig *rig, const struct twins *twins, const struct venue *venue,
                          uint64_t seed);

#endif
