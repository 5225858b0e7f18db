/* What a tile costs a CPU: a sum over its instructions, and over the lines that caches miss. */
#include "planner/cpu/count.h"

#include <math.h>

/* The plan serves one thread and many, which a few large tiles would leave idle. Past that time,
 * one tile counts as so much slower. */
static const double SHARED_SECONDS = 100e-6;
static const double IDLE_CORES = 0.4;

static struct count count_pass(struct brief *brief, const struct route *route,
                               const struct tile *tile)
{
    struct count c = {
        .brief = brief,
        .route = route,
        .tile = tile,
        .lanes = tile->lanes.count,
        .real_bytes = problem_real_bytes(brief->problem),
        .tiles = 1,
        .data_bytes = route_data_bytes(route),
        .work.launches = 1,
    };
    for (int at = 0; at < tile->pass->piece_count; at++) {
        const struct piece *piece = &tile->pass->pieces[at];
        c.tiles *=
            piece_is_transformed(piece) ? 1 : (double)ceil_div(piece->length, tile->chunks[at]);
    }
    count_instructions(&c);
    count_lines(&c);
    return c;
}

struct cpu_work count_cpu_work(struct brief *brief, const struct route *route,
                               const struct tile *tile)
{
    return count_pass(brief, route, tile).work;
}

struct estimate estimate_on_cpu(struct brief *brief, const struct route *route,
                                const struct tile *tile, struct load *load)
{
    const struct count c = count_pass(brief, route, tile);
    *load = (struct load){
        .work.blocks = c.tiles,
        .threads = c.lanes,
        .resident = 1,
        .local_bytes = 2.0 * c.real_bytes * (double)lane_local_points(tile),
    };
    struct estimate estimate = {0};
#define X(name, nanoseconds) estimate.issue += 1e-9 * (nanoseconds) * c.work.name;
    CORE_COSTS(X)
#undef X
#define X(name, nanoseconds) estimate.memory += 1e-9 * (nanoseconds) * c.work.name;
    MEMORY_COSTS(X)
#undef X
    estimate.seconds = estimate.issue + estimate.memory;
    const double idle = 1 - fmin(c.tiles / brief->profile->units, 1);
    estimate.seconds *= 1 + IDLE_CORES * idle * misses(estimate.seconds, SHARED_SECONDS);
    return estimate;
}

void assemble_cpu_kernel(struct brief *brief, const struct draft *draft, struct stretch passes,
                         struct kernel *kernel)
{
    struct tile *tile = &kernel->sweeps[0].tile;
    tile_build(tile, &draft->route->passes[passes.first], draft->tilings[passes.first]->choice);
    kernel->estimate = estimate_on_cpu(brief, draft->route, tile, &kernel->load);
}
