/* All that the runtime must know of a schedule to run its kernels: plain data, fit to be cached. */
#ifndef JITFFT_PLANNER_LAUNCH_H
#define JITFFT_PLANNER_LAUNCH_H

#include "base/integers.h"

enum {
    MAX_LAUNCHES = 32,
    LINK_BYTES =
        16,        /* at the end of local memory, by which blocks of a chain or cluster keep step */
    MAX_NAMED = 8, /* arrays of a fused plan, and scalars */
};

/* The arrays that a kernel can reach. Those before BUFFER_LOCAL are parameters. */
// NOLINTNEXTLINE(cert-int09-c,readability-enum-initial-value): the named arrays are a range
enum buffer {
    BUFFER_IN,
    BUFFER_IN_IMAG, /* of a split input */
    BUFFER_OUT,
    BUFFER_OUT_IMAG,
    BUFFER_SCRATCH,  /* arrives dirty; aligned to 256 bytes */
    BUFFER_COUNTERS, /* zero before a run's first launch; aligned to 256 bytes */
    BUFFER_TABLES,   /* read-only; aligned to 256 bytes */
    BUFFER_TALLIES,
    BUFFER_NAMED,                            /* the first of the caller's named arrays */
    BUFFER_LOCAL = BUFFER_NAMED + MAX_NAMED, /* the block's local memory */
};

/* The real parameters, which follow the buffers and the batch. The inverse transform is the forward
 * one with input and output conjugated, so one kernel serves both. */
enum factor {
    FACTOR_IN_IMAG,  /* -1 for an inverse C2C, otherwise 1 */
    FACTOR_OUT_REAL, /* the scale */
    FACTOR_OUT_IMAG, /* the scale times FACTOR_IN_IMAG */
    FACTOR_NAMED,    /* the first of the caller's named scalars */
};

enum {
    FACTOR_COUNT = FACTOR_NAMED + MAX_NAMED,
    PLAIN_BUFFERS = BUFFER_TALLIES, /* a kernel that is not fused takes only so many */
    PLAIN_FACTORS = FACTOR_NAMED,
};

/* A number that grows with the batch: fixed + each * ceil(batch / step). */
struct amount {
    int64_t fixed, each, step;
};

static inline int64_t amount_for(struct amount amount, int64_t batch)
{
    return amount.fixed + (amount.each ? amount.each * ceil_div(batch, amount.step) : 0);
}

struct launch {
    struct amount blocks; /* a one-dimensional grid */
    int32_t threads;
    int32_t local_bytes;
    int32_t cluster_blocks; /* 1 without clusters */
    int32_t starts_early;   /* it holds IR_AWAIT_LAUNCH, so may start before its forerunner ends */
    int32_t is_fused;       /* it takes every buffer and factor, not only the plain ones */
    int32_t local_percent;  /* if not 0, a unit should keep the rest of its local memory as cache */
};

/* A run zeroes the counters and then makes the launches in order, all with the same arguments. */
struct program {
    struct amount scratch_bytes;
    struct amount counter_bytes;
    int64_t table_bytes;
    int32_t launch_count;
    int32_t works_in_place; /* right for in == out too, though the problem may not be in place */
    int32_t is_sliceable;   /* some members of the batch may run every launch before the others */
    float member_seconds;   /* as predicted, for each member of the batch */
    struct launch launches[MAX_LAUNCHES];
};

#endif
