/* The cost model. Each resource would take some time alone, and waiting is one more resource, which
 * resident blocks share. A launch takes a soft maximum of them all. */
#include "planner/cost.h"

#include <math.h>

enum {
    REGISTER_STEP = 8,
    REGISTER_BANKS = 4,   /* a unit's registers are divided among so many schedulers */
    LOCAL_RESERVE = 1024, /* of a GPU's local memory, for each block */
    LOCAL_STEP = 128,
    RESERVE_STEP = 32 * 1024, /* in which a unit trades local memory for cache */
    OWN_CACHE = 28 * 1024,    /* what a unit caches even when all its local memory is in use */
};

/* The seconds that a command takes under OpenCL beyond those of a launch. */
static const double opencl_command = 4e-6;

const struct model fitted_model = {
#define X(name, value) .name = (value),
    COEFFICIENTS(X)
#undef X
};

static int block_reserve(const struct profile *profile)
{
    return profile->unit_local > profile->block_local ? LOCAL_RESERVE : 0;
}

int64_t local_share(const struct profile *profile, int64_t bytes, int resident)
{
    return min64(profile->block_local,
                 (bytes / resident - block_reserve(profile)) / LOCAL_STEP * LOCAL_STEP);
}

int64_t local_reserved(const struct profile *profile, const struct load *load)
{
    const int64_t each = round_up((int64_t)load->local_bytes, LOCAL_STEP) + block_reserve(profile);
    const int64_t spare = profile->unit_local - (int64_t)load->resident * each;
    return profile->unit_local - spare / RESERVE_STEP * RESERVE_STEP;
}

static double thread_registers(const struct profile *profile, const struct load *load)
{
    int64_t warps = (int64_t)load->resident * ceil_div((int64_t)load->threads, profile->lanes);
    warps = warps > REGISTER_BANKS ? round_up(warps, REGISTER_BANKS) : warps;
    const int64_t each = profile->unit_registers / (warps * profile->lanes);
    return (double)min64(each / REGISTER_STEP * REGISTER_STEP, profile->thread_registers);
}

int resident_blocks(const struct profile *profile, int threads, int registers, int64_t local_bytes)
{
    const int64_t each = min64(round_up(registers, REGISTER_STEP), profile->thread_registers);
    int64_t warps = profile->unit_registers / (each * profile->lanes);
    warps -= warps > REGISTER_BANKS ? warps % REGISTER_BANKS : 0;
    warps = min64(warps, profile->unit_threads / profile->lanes);
    int resident = (int)min64(profile->unit_blocks, warps / ceil_div(threads, profile->lanes));
    while (resident > 0 && local_bytes > local_share(profile, profile->unit_local, resident)) {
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

static double cache_bytes(const struct model *m, const struct load *load, double own_cache)
{
    const struct work *w = &load->work;
    return m->cache_read * w->read_bytes + m->cache_reread * w->reread_bytes +
           m->cache_write * w->written_bytes + m->cache_tear * w->torn_bytes +
           m->cache_remote * w->remote_bytes +
           load->prefetches * m->cache_prefetch * load->fetched_bytes +
           m->cache_table * w->table_bytes * step(2 * load->tables / own_cache);
}

static double memory_bytes(const struct model *m, const struct profile *profile,
                           const struct load *load)
{
    const struct work *w = &load->work;
    const double lost = step(load->chain_bytes / (m->chained_reach * profile->shared_cache));
    return m->memory * w->memory_bytes + m->read_run * w->read_runs +
           m->written_run * w->written_runs + m->page * w->pages +
           (m->chained_miss + lost) * w->chained_bytes;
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

    const double own_cache =
        (double)(OWN_CACHE + profile->unit_local - local_reserved(profile, load));
    const double slack = thread_registers(profile, load) - m->spill_scale * load->registers;
    const double spills = m->spill * w->accesses *
                          (slack > 0 ? exp(-slack / m->spill_slack) : 1 - slack / m->spill_slack);
    const double miss = uncached * (m->load_round - m->cached_round);
    const double first_miss = miss * (load->prefetches > 0 ? m->prefetched : 1);

    struct estimate e;
    e.issue = unit_seconds * (arithmetic * w->arithmetic + m->access * w->accesses +
                              m->indexing * w->indexing + m->block * w->blocks);
    e.banks = unit_seconds * (m->local_turn * w->local_turns + m->load_turn * w->load_turns +
                              m->store_turn * w->store_turns + m->remote_turn * w->remote_turns +
                              m->table_turn * w->table_turns + spills +
                              load->prefetches * m->prefetch_turn * load->fetch_turns);
    e.cache =
        unit_seconds * hertz * profile->units * byte_seconds * cache_bytes(m, load, own_cache);
    e.memory = byte_seconds * uncached * memory_bytes(m, profile, load);
    const double flight = unit_seconds * m->flight *
                          (m->cached_round * w->load_turns + first_miss * load->fetch_turns) *
                          LINE / own_cache;

    const double start = m->block_start + (load->chain_bytes > 0 ? m->link : 0);
    const double waiting = m->serial * w->serial + m->cached_round * w->load_rounds +
                           first_miss * load->fetch_rounds + m->local_round * w->local_rounds +
                           m->barrier * w->barriers +
                           (m->crossing + m->member * load->members) * w->crossings +
                           start * w->blocks + m->spare_block * w->spare_blocks;
    const double alone = unit_seconds * waiting + m->exposed_issue * e.issue +
                         m->exposed_turns * e.banks + m->exposed_memory * fmax(e.memory, e.cache);
    e.latency = alone * ceil(waves / load->resident) / waves;

    const double times[] = {e.issue, e.banks, e.cache, e.memory, e.latency, flight};
    double sum = 0;
    for (int i = 0; i < COUNT_OF(times); i++) {
        sum += times[i] * times[i] * times[i] * times[i];
    }
    const double launch = load->members > 0 ? m->cluster_launch : m->launch;
    e.seconds =
        sqrt(sqrt(sum)) +
        (m->fetch * load->code + (load->chain_bytes > 0 ? m->chain_launch : launch)) / hertz;
    /* Counters are zeroed by a command of their own. */
    e.seconds += profile->is_opencl * opencl_command * (load->chain_bytes > 0 ? 2 : 1);
    return e;
}

struct estimate settle_residency(const struct model *model, const struct profile *profile,
                                 struct load *load)
{
    enum {
        PATIENCE = 4
    }; /* registers and cache come in steps */
    load->prefetches = 0;
    struct estimate best = estimate_launch(model, profile, load);
    struct load fewer = *load;
    while (--fewer.resident >= fmax(load->resident - PATIENCE, ceil(load->resident / 2))) {
        const struct estimate estimate = estimate_launch(model, profile, &fewer);
        if (estimate.seconds <= best.seconds) {
            best = estimate;
            *load = fewer;
        }
    }
    if (profile->target == TARGET_NVPTX && load->data_bytes > profile->shared_cache &&
        load->chain_bytes == 0) {
        load->prefetches = 1;
        const struct estimate estimate = estimate_launch(model, profile, load);
        load->prefetches = estimate.seconds < best.seconds;
        best = estimate.seconds < best.seconds ? estimate : best;
    }
    return best;
}
