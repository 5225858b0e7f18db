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
    /* The loads of the first pass, which are those that reach memory. */
    double fetched_bytes, fetch_turns, fetch_rounds;
    double is_f64;
    double tables;      /* bytes that neighbouring blocks share */
    double data_bytes;  /* of the whole transform's arrays */
    double chain_bytes; /* between being written and read in a chain; 0 for a single pass */
};

/* X(name, value). Times are in clock cycles. jitfft-fit gives the values, from surveys of an H100.
 */
#define COEFFICIENTS(X)                                                                            \
    X(launch, 2140)                                                                                \
    X(chain_launch, 10800)                                                                         \
    X(cluster_launch, 1500)                                                                        \
    X(fetch, 0.53)      /* an instruction, the first time */                                       \
    X(first_block, 0.2) /* for each instruction of a thread, before blocks overlap */              \
    X(arithmetic, 0.13) /* issuing, for each unit of the work's count */                           \
    X(f64_arithmetic, 0.15)                                                                        \
    X(access, 0.146)                                                                               \
    X(indexing, 0.43)                                                                              \
    X(block, 137)                                                                                  \
    X(fetch_miss, 4.5)  /* how much slower issuing gets where code outgrows its cache, */          \
    X(code_reach, 4050) /* which is at so many instructions */                                     \
    X(local_turn, 0.68) /* the banks */                                                            \
    X(store_turn, 1.84)                                                                            \
    X(pull_turn, 2.5)                                                                              \
    X(push_turn, 2)                                                                                \
    X(table_turn, 0.85)                                                                            \
    X(prefetch_turn, 3)                                                                            \
    X(spill, 0.15)       /* for each access, at a crowding of 1 */                                 \
    X(port_read, 0.0025) /* a byte between a unit and the shared cache */                          \
    X(port_miss, 0.05)                                                                             \
    X(port_table, 0.004)                                                                           \
    X(port_write, 0.019)                                                                           \
    X(port_tear, 0.1)                                                                              \
    X(flight, 660) /* for which a load holds its line of the unit's cache */                       \
    X(flight_miss, 0.49)                                                                           \
    X(cache_read, 0.72) /* a byte of the shared cache, over one of memory */                       \
    X(cache_write, 0.15)                                                                           \
    X(cache_tear, 1.5)                                                                             \
    X(cache_table, 0.085)                                                                          \
    X(cache_prefetch, 0.1)                                                                         \
    X(cache_load_turn, 5)                                                                          \
    X(cache_store_turn, 35)                                                                        \
    X(memory, 1.02) /* bytes of memory that each unit of the count costs */                        \
    X(read_run, 17)                                                                                \
    X(written_run, 13)                                                                             \
    X(page, 2.1)                                                                                   \
    X(memory_tear, 0.9)                                                                            \
    X(chained_miss, 0.3)                                                                           \
    X(chained_loss, 0.92)   /* the more, where a chain's data fall out of the cache */             \
    X(chained_reach, 0.585) /* the share of the cache at which half of them do */                  \
    X(data_reach, 0.7)      /* likewise for the arrays, from one run to the next */                \
    X(serial, 0.85)         /* waiting */                                                          \
    X(f64_serial, 1.6)                                                                             \
    X(spill_serial, 1)                                                                             \
    X(load_round, 60)                                                                              \
    X(miss, 1200)                                                                                  \
    X(prefetched, 0.134) /* the share of a miss that a prefetch leaves */                          \
    X(local_round, 20)                                                                             \
    X(table_round, 270)                                                                            \
    X(barrier, 15)                                                                                 \
    X(crossing, 1640)                                                                              \
    X(member, 165)                                                                                 \
    X(block_start, 30)                                                                             \
    X(link, 2400)                                                                                  \
    X(spare_block, 820)                                                                            \
    X(register_need, 1.03) /* over the estimate */                                                 \
    X(register_ease, 0.08) /* how gradually spills set in */                                       \
    X(table_crowding, 2.8) /* of the unit's cache, for each byte of the tables */                  \
    X(table_flush, 0.48)   /* and by each crossing, which empties it */                            \
    X(stranded, 0.75)     /* the share of a unit's places that the largest cluster leaves empty */ \
    X(overlap, 1.19)      /* the power of the norm of a unit's times, with one block, */           \
    X(more_overlap, 0.19) /* and for each factor of e in their number */                           \
    X(sharpness, 10)      /* the power of the norm of that and the shared resources */

struct model {
#define X(name, value) double name;
    COEFFICIENTS(X)
#undef X
};

extern const struct model fitted_model;

/* The time that each resource would take alone, and in all. */
struct estimate {
    double issue, banks, port, latency; /* within a unit */
    double cache, memory;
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
