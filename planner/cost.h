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
    X(chain_launch, 13300)                                                                         \
    X(cluster_launch, 1020)                                                                        \
    X(fetch, 0.115)       /* an instruction, the first time */                                     \
    X(first_block, 0.317) /* for each instruction of a thread, before blocks overlap */            \
    X(arithmetic, 0.102)  /* issuing, for each unit of the work's count */                         \
    X(f64_arithmetic, 0.105)                                                                       \
    X(access, 0.0511)                                                                              \
    X(indexing, 0.0928)                                                                            \
    X(block, 119)                                                                                  \
    X(fetch_miss, 5.19)  /* how much slower issuing gets where code outgrows its cache, */         \
    X(code_reach, 4290)  /* which is at so many instructions */                                    \
    X(local_turn, 0.578) /* the banks */                                                           \
    X(store_turn, 1.21)                                                                            \
    X(pull_turn, 3.48)                                                                             \
    X(push_turn, 2.87)                                                                             \
    X(table_turn, 0.616)                                                                           \
    X(prefetch_turn, 1.95)                                                                         \
    X(spill, 0.154)       /* for each access, at a crowding of 1 */                                \
    X(port_read, 0.00275) /* a byte between a unit and the shared cache */                         \
    X(port_miss, 0.0213)                                                                           \
    X(port_table, 0.000297)                                                                        \
    X(port_write, 0.00654)                                                                         \
    X(port_tear, 0.129)                                                                            \
    X(flight, 380) /* for which a load holds its line of the unit's cache */                       \
    X(flight_miss, 1.21)                                                                           \
    X(cache_read, 0.749) /* a byte of the shared cache, over one of memory */                      \
    X(cache_write, 0.0283)                                                                         \
    X(cache_tear, 0.971)                                                                           \
    X(cache_table, 0.0416)                                                                         \
    X(cache_prefetch, 0.149)                                                                       \
    X(cache_load_turn, 2.99)                                                                       \
    X(cache_store_turn, 40.6)                                                                      \
    X(memory, 0.961) /* bytes of memory that each unit of the count costs */                       \
    X(read_run, 13.3)                                                                              \
    X(written_run, 8.66)                                                                           \
    X(page, 3.17)                                                                                  \
    X(memory_tear, 0.538)                                                                          \
    X(chained_miss, 0.295)                                                                         \
    X(chained_loss, 0.929)  /* the more, where a chain's data fall out of the cache */             \
    X(chained_reach, 0.568) /* the share of the cache at which half of them do */                  \
    X(data_reach, 0.28)     /* likewise for the arrays, from one run to the next */                \
    X(serial, 0.628)        /* waiting */                                                          \
    X(f64_serial, 1.13)                                                                            \
    X(spill_serial, 8.77)                                                                          \
    X(load_round, 34.3)                                                                            \
    X(miss, 745)                                                                                   \
    X(prefetched, 0.124) /* the share of a miss that a prefetch leaves */                          \
    X(local_round, 7.6)                                                                            \
    X(table_round, 129)                                                                            \
    X(barrier, 5.72)                                                                               \
    X(crossing, 1000)                                                                              \
    X(member, 131)                                                                                 \
    X(block_start, 13.2)                                                                           \
    X(link, 2020)                                                                                  \
    X(spare_block, 340)                                                                            \
    X(register_need, 0.647) /* over the estimate */                                                \
    X(register_ease, 0.138) /* how gradually spills set in */                                      \
    X(table_crowding, 5.51) /* of the unit's cache, for each byte of the tables */                 \
    X(table_flush, 0.203)   /* and by each crossing, which empties it */                           \
    X(stranded, 0.554) /* the share of a unit's places that the largest cluster leaves empty */    \
    X(awkward, 0.0138) /* and the loss where it is over half that size */                          \
    X(tail, 0.294)     /* the share of a block's life that the end of a launch leaves idle */      \
    X(spill_traffic, 0.347) /* what crowding adds to the whole, even where memory binds */         \
    X(wide_block, 0.0841)   /* and the widest block */                                             \
    X(narrow_block, 0.0492) /* and a block of one warp */                                          \
    X(few_warps, 0.194)     /* and a unit of one */                                                \
    X(overlap, 0.869)       /* the power of the norm of a unit's times, with one block, */         \
    X(more_overlap, 0.145)  /* and for each factor of e in their number */                         \
    X(sharpness, 7.53)      /* the power of the norm of that and the shared resources */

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

/* Lowers the load's `resident` while that gains, and chooses whether it prefetches. Returns
 * the seconds. */
double settle_residency(const struct model *model, const struct profile *profile,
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
