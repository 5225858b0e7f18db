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
    /* What a prefetch would ask for: the loads of the first pass. */
    double fetching_blocks, fetched_bytes, fetch_turns, fetch_rounds;
    double is_f64;
    double tables;      /* bytes that neighbouring blocks share */
    double data_bytes;  /* of the whole transform's arrays */
    double chain_bytes; /* between being written and read in a chain; 0 for a single pass */
};

/* X(name, value). Times are in clock cycles. The values are fitted to a survey of an H100. */
#define COEFFICIENTS(X)                                                                            \
    X(launch, 3000)                                                                                \
    X(chain_launch, 16000)                                                                         \
    X(cluster_launch, 5500)                                                                        \
    X(arithmetic, 0.3)                                                                             \
    X(f64_arithmetic, 0.35)                                                                        \
    X(access, 0.15)                                                                                \
    X(indexing, 0.7)                                                                               \
    X(block, 50)                                                                                   \
    X(spill, 0.8)                                                                                  \
    X(spill_slack, 6)                                                                              \
    X(local_turn, 1)                                                                               \
    X(load_turn, 0.7)                                                                              \
    X(store_turn, 1.2)                                                                             \
    X(remote_turn, 2)                                                                              \
    X(table_turn, 1.2)                                                                             \
    X(flight, 1.3)                                                                                 \
    X(cache_read, 0.15)                                                                            \
    X(cache_reread, 0.15)                                                                          \
    X(cache_write, 0.85)                                                                           \
    X(cache_tear, 2)                                                                               \
    X(cache_table, 0.2)                                                                            \
    X(cache_remote, 0.4)                                                                           \
    X(memory, 1)                                                                                   \
    X(read_run, 21)                                                                                \
    X(written_run, 12)                                                                             \
    X(page, 3)                                                                                     \
    X(chained_miss, 0.2)                                                                           \
    X(chained_reach, 0.55)                                                                         \
    X(serial, 3.7)                                                                                 \
    X(fetch, 0.5)                                                                                  \
    X(load_round, 1100)                                                                            \
    X(cached_round, 200)                                                                           \
    X(prefetched, 0.3)                                                                             \
    X(prefetch_turn, 0.5)                                                                          \
    X(cache_prefetch, 0.03)                                                                        \
    X(spill_scale, 1)                                                                              \
    X(local_round, 25)                                                                             \
    X(barrier, 20)                                                                                 \
    X(crossing, 1200)                                                                              \
    X(member, 250)                                                                                 \
    X(block_start, 100)                                                                            \
    X(link, 800)                                                                                   \
    X(spare_block, 2000)                                                                           \
    X(exposed_issue, 0.1)                                                                          \
    X(exposed_turns, 0.5)                                                                          \
    X(exposed_memory, 0.7)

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

/* Lowers the load's `resident` while that gains, and chooses whether it prefetches. */
struct estimate settle_residency(const struct model *model, const struct profile *profile,
                                 struct load *load);

/* The local memory that a unit sets aside for the load. The rest is its cache. */
int64_t local_reserved(const struct profile *profile, const struct load *load);

/* How many blocks fit a unit at once; 0 if none does. */
int resident_blocks(const struct profile *profile, int threads, int registers, int64_t local_bytes);

/* The most that each of so many resident blocks can have of a unit's `bytes` of local memory. */
int64_t local_share(const struct profile *profile, int64_t bytes, int resident);

#endif
