/* A launch's load, and how its blocks share a unit. */
#ifndef JITFFT_PLANNER_OCCUPANCY_H
#define JITFFT_PLANNER_OCCUPANCY_H

#include "planner/work.h"

enum {
    LARGEST_CLUSTER = 16,
};

/* All that the model knows of a launch. Plain numbers, so that surveys can record them. */
struct load {
    struct work work;
    double threads, registers, local_bytes;
    double resident; /* blocks in a unit, perhaps fewer than would fit */
    double members;  /* of a cluster, or 0 */
    double code;     /* instructions */
    double prefetches;
    /* The loads of the first pass, which are those that reach memory. */
    double fetched_bytes, fetch_turns, fetch_rounds;
    double is_f64;
    double tables;      /* bytes that neighbouring blocks share */
    double data_bytes;  /* of the whole transform's arrays */
    double chain_bytes; /* between being written and read in a chain; 0 for a single pass */
};

/* The local memory that a unit sets aside for the load. The rest is its cache. */
int64_t local_reserved(const struct profile *profile, const struct load *load);

/* The registers that each thread can have, with the load's resident blocks. */
int registers_granted(const struct profile *profile, const struct load *load);

/* The blocks that the busiest unit runs, in all. */
double busiest_blocks(const struct profile *profile, const struct load *load);

/* Whether all blocks of the launch run at once. */
bool fits_one_wave(const struct profile *profile, const struct load *load);

/* How many blocks fit a unit at once; 0 if none does. */
int resident_blocks(const struct profile *profile, int threads, int registers, int64_t local_bytes);

/* The most that each of so many resident blocks can have of a unit's `bytes` of local memory. */
int64_t local_share(const struct profile *profile, int64_t bytes, int resident);

#endif
