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
    X(launch, 2370)                                                                                \
    X(chain_launch, 9430)                                                                          \
    X(cluster_launch, 2700)                                                                        \
    X(fetch, 0.315)       /* an instruction, the first time */                                     \
    X(first_block, 0.207) /* for each instruction of a thread, before blocks overlap */            \
    X(arithmetic, 0.15)   /* issuing, for each unit of the work's count */                         \
    X(f64_arithmetic, 0.159)                                                                       \
    X(access, 0.107)                                                                               \
    X(indexing, 0.254)                                                                             \
    X(block, 147)                                                                                  \
    X(fetch_miss, 4.36)  /* how much slower issuing gets where code outgrows its cache, */         \
    X(code_reach, 4030)  /* which is at so many instructions */                                    \
    X(local_turn, 0.679) /* the banks */                                                           \
    X(store_turn, 1.37)                                                                            \
    X(pull_turn, 6.24)                                                                             \
    X(push_turn, 3.9)                                                                              \
    X(table_turn, 0.755)                                                                           \
    X(prefetch_turn, 2.51)                                                                         \
    X(spill, 0.186)       /* for each access, at a crowding of 1 */                                \
    X(port_read, 0.00276) /* a byte between a unit and the shared cache */                         \
    X(port_miss, 0.0379)                                                                           \
    X(port_table, 0.00154)                                                                         \
    X(port_write, 0.0315)                                                                          \
    X(port_tear, 0.121)                                                                            \
    X(flight, 595) /* for which a load holds its line of the unit's cache */                       \
    X(flight_miss, 0.606)                                                                          \
    X(cache_read, 0.858) /* a byte of the shared cache, over one of memory */                      \
    X(cache_write, 0.0712)                                                                         \
    X(cache_tear, 2.25)                                                                            \
    X(cache_table, 0.0644)                                                                         \
    X(cache_prefetch, 0.138)                                                                       \
    X(cache_load_turn, 5)                                                                          \
    X(cache_store_turn, 31.3)                                                                      \
    X(memory, 1.01) /* bytes of memory that each unit of the count costs */                        \
    X(read_run, 17.1)                                                                              \
    X(written_run, 11.5)                                                                           \
    X(page, 2.17)                                                                                  \
    X(memory_tear, 0.644)                                                                          \
    X(chained_miss, 0.331)                                                                         \
    X(chained_loss, 0.883)  /* the more, where a chain's data fall out of the cache */             \
    X(chained_reach, 0.579) /* the share of the cache at which half of them do */                  \
    X(data_reach, 0.809)    /* likewise for the arrays, from one run to the next */                \
    X(serial, 0.603)        /* waiting */                                                          \
    X(f64_serial, 1.39)                                                                            \
    X(spill_serial, 2.52)                                                                          \
    X(load_round, 41.2)                                                                            \
    X(miss, 1040)                                                                                  \
    X(prefetched, 0.114) /* the share of a miss that a prefetch leaves */                          \
    X(local_round, 14.1)                                                                           \
    X(table_round, 248)                                                                            \
    X(barrier, 11.2)                                                                               \
    X(crossing, 759)                                                                               \
    X(member, 64.6)                                                                                \
    X(block_start, 22.2)                                                                           \
    X(link, 2220)                                                                                  \
    X(spare_block, 643)                                                                            \
    X(register_need, 0.963) /* over the estimate */                                                \
    X(register_ease, 0.1)   /* how gradually spills set in */                                      \
    X(table_crowding, 5.15) /* of the unit's cache, for each byte of the tables */                 \
    X(table_flush, 0.447)   /* and by each crossing, which empties it */                           \
    X(stranded, 0.689) /* the share of a unit's places that the largest cluster leaves empty */    \
    X(awkward, 0.119)  /* and the loss where it is over half that size */                          \
    X(tail, 0.291)     /* the share of a block's life that the end of a launch leaves idle */      \
    X(overlap, 1.08)   /* the power of the norm of a unit's times, with one block, */              \
    X(more_overlap, 0.253) /* and for each factor of e in their number */                          \
    X(sharpness, 9.75)     /* the power of the norm of that and the shared resources */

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

/* The registers that each thread can have, with the load's resident blocks. */
int registers_granted(const struct profile *profile, const struct load *load);

/* How many blocks fit a unit at once; 0 if none does. */
int resident_blocks(const struct profile *profile, int threads, int registers, int64_t local_bytes);

/* The most that each of so many resident blocks can have of a unit's `bytes` of local memory. */
int64_t local_share(const struct profile *profile, int64_t bytes, int resident);

#endif
