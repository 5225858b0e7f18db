/* The cost model: how long a launch takes, given its work. */
#ifndef JITFFT_PLANNER_COST_H
#define JITFFT_PLANNER_COST_H

#include "planner/work.h"

/* All that the model knows of a launch. Plain numbers, so that surveys can record them. */
struct load {
    struct work work;
    double threads, resident, local_bytes;
    double is_f64;
    double tables;      /* bytes that neighbouring blocks share */
    double data_bytes;  /* of the whole transform's arrays */
    double chain_bytes; /* between being written and read in a chain; 0 for a single pass */
};

/* X(name, value). Times are in clock cycles. The values are fitted to a survey of an H100. */
#define COEFFICIENTS(X)                                                                            \
    X(launch, 2200)                                                                                \
    X(chain_launch, 6000)                                                                          \
    X(sharpness, 4) /* of the maximum over the resources: the power of their norm */               \
    X(arithmetic, 0.27)                                                                            \
    X(f64_arithmetic, 0.27)                                                                        \
    X(access, 0.3)                                                                                 \
    X(indexing, 0.35)                                                                              \
    X(block, 40)                                                                                   \
    X(spill, 4)                                                                                    \
    X(local_turn, 1.1)                                                                             \
    X(global_turn, 1.2)                                                                            \
    X(table_turn, 1.2)                                                                             \
    X(cache_read, 0.45) /* a byte of the shared cache, over one of memory */                       \
    X(cache_reread, 0.1)                                                                           \
    X(cache_write, 0.6)                                                                            \
    X(cache_tear, 0.4)                                                                             \
    X(cache_table, 0.4)                                                                            \
    X(memory, 0.96)                                                                                \
    X(read_run, 12) /* bytes that each costs */                                                    \
    X(written_run, 16)                                                                             \
    X(chained_miss, 0.1)                                                                           \
    X(chained_reach, 0.6) /* the share of the cache at which half of a chain's data fall out */    \
    X(serial, 2)                                                                                   \
    X(load_round, 1300)                                                                            \
    X(cached_round, 500)                                                                           \
    X(local_round, 80)                                                                             \
    X(barrier, 50)                                                                                 \
    X(block_start, 400)                                                                            \
    X(link, 3000)                                                                                  \
    X(spare_block, 1500)                                                                           \
    X(exposed_issue, 0.7) /* the share of a block's own demands that it cannot overlap */          \
    X(exposed_turns, 0.5)                                                                          \
    X(exposed_memory, 0.6)

struct model {
#define X(name, value) double name;
    COEFFICIENTS(X)
#undef X
};

extern const struct model fitted_model;

/* The time that each resource would take alone, and in all. */
struct estimate {
    double issue, banks, cache, memory, latency;
    double seconds;
};

struct estimate estimate_launch(const struct model *model, const struct profile *profile,
                                const struct load *load);

/* How many blocks fit a unit at once; 0 if none does. */
int resident_blocks(const struct profile *profile, int threads, int registers, int64_t local_bytes);

/* The most local memory that each of so many resident blocks can have. */
int64_t local_share(const struct profile *profile, int resident);

#endif
