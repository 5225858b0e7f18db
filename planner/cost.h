/* The cost model: how long a launch takes, given its work. */
#ifndef JITFFT_PLANNER_COST_H
#define JITFFT_PLANNER_COST_H

#include "planner/work.h"

/* All that the model knows of a launch. Plain numbers, so that surveys can record them. */
struct load {
    struct work work;
    double threads, registers, local_bytes;
    double resident; /* blocks in a unit, perhaps fewer than would fit */
    double members;  /* of a cluster, or 0 */
    double code;     /* instructions */
    double prefetches;
    double is_f64;
    double tables;      /* bytes that neighbouring blocks share */
    double data_bytes;  /* of the whole transform's arrays */
    double chain_bytes; /* between being written and read in a chain; 0 for a single pass */
};

/* X(name, value). Times are in clock cycles. The values are fitted to a survey of an H100. */
#define COEFFICIENTS(X)                                                                            \
    X(launch, 2600)                                                                                \
    X(chain_launch, 12000)                                                                         \
    X(cluster_launch, 3500)                                                                        \
    X(arithmetic, 0.25)                                                                            \
    X(f64_arithmetic, 0.25)                                                                        \
    X(access, 0.3)                                                                                 \
    X(indexing, 0.5)                                                                               \
    X(block, 60)                                                                                   \
    X(spill, 0.5)                                                                                  \
    X(spill_slack, 6)                                                                              \
    X(local_turn, 1.0)                                                                             \
    X(load_turn, 1.2)                                                                              \
    X(store_turn, 1.2)                                                                             \
    X(remote_turn, 3)                                                                              \
    X(table_turn, 1.2)                                                                             \
    X(flight, 0.8)                                                                                 \
    X(cache_read, 0.6)                                                                             \
    X(cache_reread, 0.25)                                                                          \
    X(cache_write, 0.5)                                                                            \
    X(cache_tear, 1.2)                                                                             \
    X(cache_table, 0.4)                                                                            \
    X(cache_remote, 0.3)                                                                           \
    X(memory, 0.96)                                                                                \
    X(read_run, 30)                                                                                \
    X(written_run, 35)                                                                             \
    X(page, 10)                                                                                    \
    X(chained_miss, 0.1)                                                                           \
    X(chained_reach, 0.55)                                                                         \
    X(serial, 3)                                                                                   \
    X(fetch, 1)                                                                                    \
    X(load_round, 1300)                                                                            \
    X(cached_round, 500)                                                                           \
    X(prefetched, 0.5)                                                                             \
    X(local_round, 60)                                                                             \
    X(barrier, 50)                                                                                 \
    X(crossing, 2000)                                                                              \
    X(member, 60)                                                                                  \
    X(block_start, 400)                                                                            \
    X(link, 2500)                                                                                  \
    X(spare_block, 2500)                                                                           \
    X(exposed_issue, 0.6)                                                                          \
    X(exposed_turns, 0.5)                                                                          \
    X(exposed_memory, 0.5)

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

/* Lowers the load's `resident` while that gains, and returns the estimate for what it leaves. */
struct estimate settle_residency(const struct model *model, const struct profile *profile,
                                 struct load *load);

/* The local memory that a unit sets aside for the load. The rest is its cache. */
int64_t local_reserved(const struct profile *profile, const struct load *load);

/* How many blocks fit a unit at once; 0 if none does. */
int resident_blocks(const struct profile *profile, int threads, int registers, int64_t local_bytes);

/* The most that each of so many resident blocks can have of a unit's `bytes` of local memory. */
int64_t local_share(const struct profile *profile, int64_t bytes, int resident);

#endif
