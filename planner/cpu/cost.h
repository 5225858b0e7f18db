/* What a tile costs a CPU. */
#ifndef JITFFT_PLANNER_CPU_COST_H
#define JITFFT_PLANNER_CPU_COST_H

#include "planner/kernels.h"

/* X(name, nanoseconds for each), fitted to a survey of an AMD Zen 5. First what keeps a core busy.
 */
#define CORE_COSTS(X)                                                                              \
    X(launches, 5.83)                                                                              \
    X(stages, 0.435) /* of each tile, which must drain before the next can start */                \
    X(rounds, 0.442)                                                                               \
    X(arithmetic, 0.09)                                                                            \
    X(shuffles, 0.0999)                                                                            \
    X(narrow_shuffles, 0.0652) /* of less than the widest vectors */                               \
    X(loads, 0.0509)                                                                               \
    X(stores, 0.0148)                                                                              \
    X(spills, 0.162)                                                                               \
    X(masked_loads, 0.16)                                                                          \
    X(masked_stores, 0.0222)                                                                       \
    X(split_loads, 0.0503) /* across two lines of the cache */                                     \
    X(split_stores, 0.0676)                                                                        \
    X(scattered, 0.268)    /* accesses of single points */                                         \
    X(forked, 1)           /* points whose lanes go two ways */                                    \
    X(indices, 0.044)      /* that take arithmetic or a look-up of their own */                    \
    X(instructions, 0.073) /* in loops that are too long for the decoded cache */                  \
    X(l2_local_lines, 0.142)                                                                       \
    X(wide_local_lines, 0.2) /* in stages of more points than a cache has ways */                  \
    X(wide_l2_lines, 0.2)    /* likewise, of arrays */                                             \
    X(wide_lines, 0.5)                                                                             \
    X(l3_local_lines, 0.182)                                                                       \
    X(l2_table_lines, 0.181)                                                                       \
    X(l3_table_lines, 0.483)                                                                       \
    X(l2_lines, 0.0259)        /* of arrays */                                                     \
    X(crowded_lines, 0.567)    /* whose strides put them into few sets of a cache */               \
    X(evicted_lines, 1.22)     /* prefetched, and lost again before their use */                   \
    X(exposed_l3_lines, 0.152) /* not prefetched */                                                \
    X(exposed_lines, 1.91)     /* likewise, of memory */                                           \
    X(exposed_runs, 0.807)                                                                         \
    X(prefetches, 0.377)

/* And what goes on beside it. */
#define MEMORY_COSTS(X)                                                                            \
    X(l3_lines, 0.127)                                                                             \
    X(l3_runs, 0.356)    /* of neighbouring lines */                                               \
    X(read_lines, 0.673) /* of memory */                                                           \
    X(written_lines, 4.67)                                                                         \
    X(streamed_lines, 3.59)                                                                        \
    X(read_runs, 9.17)                                                                             \
    X(written_runs, 0.84)                                                                          \
    X(torn_lines, 0.13) /* of memory, written by stores that are split or masked */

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
