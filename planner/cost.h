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
    X(launch, 2430)                                                                                \
    X(chain_launch, 9250)                                                                          \
    X(cluster_launch, 3370)                                                                        \
    X(fetch, 0.258)       /* an instruction, the first time */                                     \
    X(first_block, 0.314) /* for each instruction of a thread, before blocks overlap */            \
    X(arithmetic, 0.174)  /* issuing, for each unit of the work's count */                         \
    X(f64_arithmetic, 0.194)                                                                       \
    X(access, 0.0978)                                                                              \
    X(indexing, 0.242)                                                                             \
    X(block, 146)                                                                                  \
    X(fetch_miss, 4.31)  /* how much slower issuing gets where code outgrows its cache, */         \
    X(code_reach, 4140)  /* which is at so many instructions */                                    \
    X(local_turn, 0.759) /* the banks */                                                           \
    X(store_turn, 1.2)                                                                             \
    X(pull_turn, 5.33)                                                                             \
    X(push_turn, 4.29)                                                                             \
    X(table_turn, 0.862)                                                                           \
    X(prefetch_turn, 2.41)                                                                         \
    X(spill, 0.264)       /* for each access, at a crowding of 1 */                                \
    X(port_read, 0.00279) /* a byte between a unit and the shared cache */                         \
    X(port_miss, 0.0383)                                                                           \
    X(port_table, 0.000942)                                                                        \
    X(port_write, 0.0425)                                                                          \
    X(port_tear, 0.125)                                                                            \
    X(flight, 601) /* for which a load holds its line of the unit's cache */                       \
    X(flight_miss, 0.591)                                                                          \
    X(cache_read, 0.86) /* a byte of the shared cache, over one of memory */                       \
    X(cache_write, 0.0426)                                                                         \
    X(cache_tear, 2.35)                                                                            \
    X(cache_table, 0.0489)                                                                         \
    X(cache_prefetch, 0.2)                                                                         \
    X(cache_load_turn, 5.25)                                                                       \
    X(cache_store_turn, 34)                                                                        \
    X(memory, 1.01) /* bytes of memory that each unit of the count costs */                        \
    X(read_run, 17.8)                                                                              \
    X(written_run, 10.8)                                                                           \
    X(page, 2.24)                                                                                  \
    X(memory_tear, 0.541)                                                                          \
    X(chained_miss, 0.322)                                                                         \
    X(chained_loss, 0.897)  /* the more, where a chain's data fall out of the cache */             \
    X(chained_reach, 0.581) /* the share of the cache at which half of them do */                  \
    X(data_reach, 0.809)    /* likewise for the arrays, from one run to the next */                \
    X(serial, 0.625)        /* waiting */                                                          \
    X(f64_serial, 1.35)                                                                            \
    X(spill_serial, 3.79)                                                                          \
    X(load_round, 28.8)                                                                            \
    X(miss, 1390)                                                                                  \
    X(prefetched, 0.142) /* the share of a miss that a prefetch leaves */                          \
    X(local_round, 9.64)                                                                           \
    X(table_round, 282)                                                                            \
    X(barrier, 8.22)                                                                               \
    X(crossing, 318)                                                                               \
    X(member, 33.9)                                                                                \
    X(block_start, 16.7)                                                                           \
    X(link, 2200)                                                                                  \
    X(spare_block, 543)                                                                            \
    X(register_need, 0.924) /* over the estimate */                                                \
    X(register_ease, 0.107) /* how gradually spills set in */                                      \
    X(table_crowding, 4.82) /* of the unit's cache, for each byte of the tables */                 \
    X(table_flush, 0.226)   /* and by each crossing, which empties it */                           \
    X(stranded, 0.65)  /* the share of a unit's places that the largest cluster leaves empty */    \
    X(awkward, 0.0277) /* and the loss where it is over half that size */                          \
    X(tail, 0.216)     /* the share of a block's life that the end of a launch leaves idle */      \
    X(overlap, 1.18)   /* the power of the norm of a unit's times, with one block, */              \
    X(more_overlap, 0.302) /* and for each factor of e in their number */                          \
    X(sharpness, 9.71)     /* the power of the norm of that and the shared resources */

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

/* Whether all blocks of the launch run at once. */
bool fits_one_wave(const struct profile *profile, const struct load *load);

/* How many blocks fit a unit at once; 0 if none does. */
int resident_blocks(const struct profile *profile, int threads, int registers, int64_t local_bytes);

/* The most that each of so many resident blocks can have of a unit's `bytes` of local memory. */
int64_t local_share(const struct profile *profile, int64_t bytes, int resident);

#endif
