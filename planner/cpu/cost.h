/* What a tile costs a CPU. */
#ifndef JITFFT_PLANNER_CPU_COST_H
#define JITFFT_PLANNER_CPU_COST_H

#include "planner/kernels.h"

/* X(name, nanoseconds for each), fitted to a survey of an AMD Zen 5. First what keeps a core busy.
 */
#define CORE_COSTS(X)                                                                              \
    X(launches, 5.63)                                                                              \
    X(stages, 1.17) /* of each tile, which must drain before the next can start */                 \
    X(rounds, 0.478)                                                                               \
    X(arithmetic, 0.0955)                                                                          \
    X(shuffles, 0.0733)                                                                            \
    X(narrow_shuffles, 0.0464) /* of less than the widest vectors */                               \
    X(loads, 0.00562)                                                                              \
    X(stores, 0.00346)                                                                             \
    X(spills, 0.136)                                                                               \
    X(masked_loads, 0.173)                                                                         \
    X(masked_stores, 0.0408)                                                                       \
    X(split_loads, 0.0884) /* across two lines of the cache */                                     \
    X(split_stores, 0.104)                                                                         \
    X(scattered, 0.274)     /* accesses of single points */                                        \
    X(forked, 0.728)        /* points whose lanes go two ways */                                   \
    X(indices, 0.131)       /* that take arithmetic or a look-up of their own */                   \
    X(instructions, 0.0531) /* in loops that are too long for the decoded cache */                 \
    X(l2_local_lines, 0.181)                                                                       \
    X(wide_local_lines, 0.293) /* in stages of more points than a cache has ways */                \
    X(wide_l2_lines, 0.0262)   /* likewise, of arrays */                                           \
    X(wide_lines, 0.316)                                                                           \
    X(l3_local_lines, 0.0893)                                                                      \
    X(l2_table_lines, 0.0126)                                                                      \
    X(l3_table_lines, 0.0454)                                                                      \
    X(l2_lines, 0.0779)         /* of arrays */                                                    \
    X(crowded_lines, 0.643)     /* whose strides put them into few sets of a cache */              \
    X(evicted_lines, 0.849)     /* prefetched, and lost again before their use */                  \
    X(exposed_l3_lines, 0.0349) /* not prefetched */                                               \
    X(exposed_lines, 2.53)      /* likewise, of memory */                                          \
    X(exposed_runs, 0.0871)                                                                        \
    X(prefetches, 0.0878)

/* And then what the shared cache and memory add. */
#define MEMORY_COSTS(X)                                                                            \
    X(l3_lines, 0.0226)                                                                            \
    X(l3_runs, 0.0967)   /* of neighbouring lines */                                               \
    X(read_lines, 0.382) /* of memory */                                                           \
    X(written_lines, 2.48)                                                                         \
    X(streamed_lines, 1.03)                                                                        \
    X(read_runs, 0.798)                                                                            \
    X(written_runs, 0.227)                                                                         \
    X(torn_lines, 0.0393) /* of memory, written by stores that are split or masked */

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
