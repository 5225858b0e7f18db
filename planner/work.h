/* Counts what a tile asks of the device. */
#ifndef JITFFT_PLANNER_WORK_H
#define JITFFT_PLANNER_WORK_H

#include "planner/butterfly.h"
#include "planner/tile.h"

enum {
    SECTOR = 32, /* bytes, in which global memory is moved */
    LINE = 128,  /* and cached */
};

/* What every part of the planner works for, and shares. */
struct brief {
    struct arena *arena;
    const struct problem *problem;
    const struct profile *profile;
    const struct model *model;
    struct butterflies butterflies;
};

/* Sums over all blocks of a launch, so those of chained passes add up. X(name). */
#define WORK_COUNTS(X)                                                                             \
    X(blocks)                                                                                      \
    X(spare_blocks) /* of a chain, which find no tile */                                           \
    X(arithmetic)   /* instructions of whole warps: on reals, */                                   \
    X(accesses)     /* loads and stores, */                                                        \
    X(indexing)     /* and on integers */                                                          \
    X(local_turns)  /* of the banks */                                                             \
    X(load_turns)   /* lines of global memory that a warp's load reaches */                        \
    X(store_turns)                                                                                 \
    X(pull_turns) /* likewise, of other members' local memory */                                   \
    X(push_turns)                                                                                  \
    X(table_turns)   /* likewise, of the tables */                                                 \
    X(table_bytes)   /* that each block reads */                                                   \
    X(read_bytes)    /* in the sectors of a tile */                                                \
    X(written_bytes) /* in the sectors of each warp's store */                                     \
    X(torn_bytes)    /* of those, what the store leaves out */                                     \
    X(memory_bytes)  /* to and from arrays that are not chained */                                 \
    X(read_runs)     /* of neighbouring addresses in those */                                      \
    X(written_runs)                                                                                \
    X(pages)         /* that the runs of a tile lie in */                                          \
    X(chained_bytes) /* to and from those that are */                                              \
    X(serial)        /* instructions of a block's busiest thread */                                \
    X(load_rounds)   /* times that it waits for global memory */                                   \
    X(local_rounds)  /* and for local memory or tables */                                          \
    X(barriers)                                                                                    \
    X(crossings) /* exchanges within a cluster */

struct work {
#define X(name) double name;
    WORK_COUNTS(X)
#undef X
};

/* What does not depend on the number of threads. */
struct appraisal {
    struct work stages[MAX_STAGES]; /* of one warp's butterflies */
    struct work tile;
    double tables; /* bytes of the tables that neighbouring blocks share */
    int most_items;
};

/* `conflicts` is by stage, or NULL for a guess. */
void appraise_tile(struct brief *brief, const struct tile *tile, const double *conflicts,
                   struct appraisal *appraisal);

/* The instructions in its code. */
double tile_code(const struct brief *brief, const struct tile *tile,
                 const struct appraisal *appraisal, int threads);

/* The work of the pass, with the problem's typical batch. */
struct work pass_work(const struct brief *brief, const struct tile *tile,
                      const struct appraisal *appraisal, int threads);

void work_add(struct work *sum, const struct work *work, double factor);

#endif
