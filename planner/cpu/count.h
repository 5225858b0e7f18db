/* Counts what a pass asks of a CPU, from its tile alone. */
#ifndef JITFFT_PLANNER_CPU_COUNT_H
#define JITFFT_PLANNER_CPU_COUNT_H

#include "planner/cpu/cost.h"
#include "planner/cpu/places.h"

struct count {
    struct brief *brief;
    const struct route *route;
    const struct tile *tile;
    int lanes, real_bytes;
    double tiles;
    double data_bytes; /* that a run of the whole transform touches */
    double table_bytes, table_lines;
    struct cpu_work work;
};

/* The share of the accesses to so many bytes that miss a cache: a smooth step. */
static inline double misses(double bytes, double cache)
{
    const double power = (bytes / cache) * (bytes / cache) * (bytes / cache);
    return power / (1 + power);
}

static inline int element_bytes(const struct count *c, const struct array *array)
{
    return element_bytes_of(c->brief->problem, array);
}

/* The largest power of two, up to `most`, that divides the offset in bytes of every vector. */
int64_t alignment_of(const struct tile *tile, enum side side, int element, int64_t most);

void count_instructions(struct count *c);

/* Those that each cache misses. It needs the tables that count_instructions() found. */
void count_lines(struct count *c);

#endif
