/* The cost model. Each resource would take some time alone, and waiting is one more resource, which
 * resident blocks share. A launch takes a soft maximum of them all. */
#include "planner/cost.h"

#include <math.h>

enum {
    REGISTER_STEP = 8,
    REGISTER_BANKS = 4,   /* a unit's registers are divided among so many schedulers */
    LOCAL_RESERVE = 1024, /* of a GPU's local memory, for each block */
    LOCAL_STEP = 128,
    OWN_CACHE = 28 * 1024, /* what a unit caches even when all its local memory is in use */
};

const struct model fitted_model = {
#define X(name, value) .name = (value),
    COEFFICIENTS(X)
#undef X
};

int64_t local_share(const struct profile *profile, int resident)
{
    const int reserve = profile->unit_local > profile->block_local ? LOCAL_RESERVE : 0;
    return min64(profile->block_local,
                 (int64_t)(profile->unit_local / resident - reserve) / LOCAL_STEP * LOCAL_STEP);
}

int resident_blocks(const struct profile *profile, int threads, int registers, int64_t local_bytes)
{
    const int64_t each = min64(round_up(registers, REGISTER_STEP), profile->thread_registers);
    int64_t warps = profile->unit_registers / (each * profile->lanes);
    warps -= warps > REGISTER_BANKS ? warps % REGISTER_BANKS : 0;
    warps = min64(warps, profile->unit_threads / profile->lanes);
    int resident = (int)min64(profile->unit_blocks, warps / ceil_div(threads, profile->lanes));
    while (resident > 0 && local_bytes > local_share(profile, resident)) {
        resident--;
    }
    return resident;
}

/* Rises smoothly from 0 to 1, and is one half at 1. */
static double step(double x)
{
    const double power = x * x * x * x;
    return power / (1 + power);
}

static double cache_bytes(const struct model *m, const struct profile *profile,
                          const struct load *load)
{
    const struct work *w = &load->work;
    const double own_cache = OWN_CACHE + profile->unit_local - load->resident * load->local_bytes;
    return m->cache_read * w->read_bytes + m->cache_reread * w->reread_bytes +
           m->cache_write * w->written_bytes + m->cache_tear * w->torn_bytes +
           m->cache_table * w->table_bytes * step(2 * load->tables / own_cache);
}

static double memory_bytes(const struct model *m, const struct profile *profile,
                           const struct load *load)
{
    const struct work *w = &load->work;
    const double lost = step(load->chain_bytes / (m->chained_reach * profile->shared_cache));
    return m->memory * w->memory_bytes + m->read_run * w->read_runs +
           m->written_run * w->written_runs + (m->chained_miss + lost) * w->chained_bytes;
}

struct estimate estimate_launch(const struct model *m, const struct profile *profile,
                                const struct load *load)
{
    const struct work *w = &load->work;
    const double hertz = 1e6 * profile->megahertz;
    const double waves = ceil(w->blocks / profile->units); /* blocks of the busiest unit */
    const double unit_seconds = waves / w->blocks / hertz; /* of a cycle, were all in one unit */
    const double byte_seconds = 1e-9 / profile->memory_gbps;
    const double uncached = step(load->data_bytes / (0.7 * profile->shared_cache));
    const double arithmetic =
        load->is_f64 > 0 ? m->f64_arithmetic * profile->f64_slowdown : m->arithmetic;

    struct estimate e;
    e.issue = unit_seconds * (arithmetic * w->arithmetic + m->access * w->accesses +
                              m->indexing * w->indexing + m->block * w->blocks);
    e.banks = unit_seconds * (m->local_turn * w->local_turns + m->global_turn * w->global_turns +
                              m->table_turn * w->table_turns + m->spill * w->spills);
    e.cache = unit_seconds * hertz * profile->units * byte_seconds * cache_bytes(m, profile, load);
    e.memory = byte_seconds * uncached * memory_bytes(m, profile, load);

    const double load_round = m->cached_round + uncached * (m->load_round - m->cached_round);
    const double waiting = m->serial * w->serial + load_round * w->load_rounds +
                           m->local_round * w->local_rounds + m->barrier * w->barriers +
                           (m->block_start + (load->chain_bytes > 0 ? m->link : 0)) * w->blocks +
                           m->spare_block * w->spare_blocks;
    const double alone = unit_seconds * waiting + m->exposed_issue * e.issue +
                         m->exposed_turns * e.banks + m->exposed_memory * fmax(e.memory, e.cache);
    e.latency = alone * ceil(waves / load->resident) / waves;

    const double times[] = {e.issue, e.banks, e.cache, e.memory, e.latency};
    double sum = 0;
    for (int i = 0; i < COUNT_OF(times); i++) {
        sum += powf((float)(times[i] / alone), (float)m->sharpness);
    }
    e.seconds = alone * powf((float)sum, (float)(1 / m->sharpness)) +
                (load->chain_bytes > 0 ? m->chain_launch : m->launch) / hertz;
    return e;
}
