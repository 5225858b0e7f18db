/* What a tile costs a CPU. */
#ifndef JITFFT_PLANNER_CPU_COST_H
#define JITFFT_PLANNER_CPU_COST_H

#include "planner/kernels.h"

/* X(name, nanoseconds for each), fitted to a survey of an AMD Zen 5. First what keeps a core busy.
 */
#define CORE_COSTS(X)                                                                              \
    X(launches, 4)                                                                                 \
    X(stages, 2) /* of each tile, which must drain before the next can start */                    \
    X(rounds, 0.6)                                                                                 \
    X(arithmetic, 0.085)                                                                           \
    X(shuffles, 0.1)                                                                               \
    X(narrow_shuffles, 0.1) /* of less than the widest vectors */                                  \
    X(loads, 0.04)                                                                                 \
    X(stores, 0.12)                                                                                \
    X(spills, 0.2)                                                                                 \
    X(masked_loads, 0.1)                                                                           \
    X(masked_stores, 0.1)                                                                          \
    X(split_loads, 0.15) /* across two lines of the cache */                                       \
    X(split_stores, 0.4)                                                                           \
    X(scattered, 0.2)     /* accesses of single points */                                          \
    X(indices, 0.2)       /* that take arithmetic or a look-up of their own */                     \
    X(instructions, 0.02) /* in loops that are too long for the decoded cache */                   \
    X(l2_local_lines, 0.25)                                                                        \
    X(l3_local_lines, 0.6)                                                                         \
    X(l2_table_lines, 0.2)                                                                         \
    X(l3_table_lines, 0.6)                                                                         \
    X(l2_lines, 0.2)         /* of arrays */                                                       \
    X(crowded_lines, 0.5)    /* whose strides put them into few sets of a cache */                 \
    X(evicted_lines, 0.5)    /* prefetched, and lost again before their use */                     \
    X(exposed_l3_lines, 0.3) /* not prefetched */                                                  \
    X(exposed_lines, 0.8)    /* likewise, of memory */                                             \
    X(exposed_runs, 2)                                                                             \
    X(prefetches, 0.1)

/* And what goes on beside it. */
#define MEMORY_COSTS(X)                                                                            \
    X(l3_lines, 0.4)                                                                               \
    X(l3_runs, 1.5)  /* of neighbouring lines */                                                   \
    X(read_lines, 1) /* of memory */                                                               \
    X(written_lines, 1.2)                                                                          \
    X(streamed_lines, 0.8)                                                                         \
    X(read_runs, 4)                                                                                \
    X(written_runs, 4)                                                                             \
    X(torn_lines, 1) /* of memory, written by stores that are split or masked */

#define CPU_COSTS(X) CORE_COSTS(X) MEMORY_COSTS(X)

struct cpu_work {
#define X(name, nanoseconds) double name;
    CPU_COSTS(X)
#undef X
};

/* Sets what the tile prefetches, and whether it streams. */
void choose_caching(const struct route *route, const struct profile *profile, struct tile *tile);

/* The work of the tile's pass, with the problem's typical batch. */
struct cpu_work count_cpu_work(struct brief *brief, const struct route *route,
                               const struct tile *tile);

/* Sets the load and the estimate of a launch of that pass. */
struct estimate estimate_on_cpu(struct brief *brief, const struct route *route,
                                const struct tile *tile, struct load *load);

/* Builds the tiles of a kernel's sweeps, and sets its load and its estimate. */
void assemble_cpu_kernel(struct brief *brief, const struct draft *draft, struct stretch passes,
                         struct kernel *kernel);

#endif
