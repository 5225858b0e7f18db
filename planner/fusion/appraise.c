/* What fusion changes in the work of a tile. */
#include "planner/fusion/appraise.h"

#include "planner/cpu/lanes.h"

static int last_position(const struct tile *tile)
{
    return tile->pass->is_transposed ? 0 : tile->stage_count - 1;
}

static void scale_stores(struct work *work, double factor)
{
    work->store_turns *= factor;
    work->written_bytes *= factor;
    work->torn_bytes *= factor;
}

/* What looked like the store of the spectrum is the load of a filter, and the way back repeats the
 * way there, with stores for its loads. */
static void add_way_back(const struct tile *tile, struct appraisal *appraisal)
{
    struct work *first = &appraisal->stages[tile->stage_count - 1 - last_position(tile)];
    struct work *last = &appraisal->stages[last_position(tile)];
    const double filter_turns = last->store_turns;
    scale_stores(last, 0);
    first->store_turns = first->load_turns;
    for (struct work *w = appraisal->stages; w < appraisal->stages + tile->stage_count; w++) {
        w->arithmetic *= 2;
        w->accesses *= 2;
        w->indexing *= 2;
        w->local_turns *= 2;
        w->local_rounds *= 2;
        w->table_turns *= 2;
        w->table_bytes *= 2;
    }
    last->table_turns += filter_turns;
    struct work *all = &appraisal->tile;
    all->barriers *= 2;
    all->written_runs = all->read_runs;
    all->written_bytes = all->read_bytes;
    *(pass_source(tile->pass)->is_chained ? &all->chained_bytes : &all->memory_bytes) =
        2 * all->read_bytes;
}

/* The share of the plain transform's output that is written. */
static double written_share(const struct problem *problem, const struct array *output)
{
    const struct fusion *fusion = &problem->fusion;
    if (fusion->kind == JITFFT_R2R || fusion_reduces_output(fusion)) {
        return !fusion_reduces_output(fusion);
    }
    return (1.0 + type_is_complex(fusion->out.type)) / (2 - output->is_real) *
           scalar_bytes(problem->precision, fusion->out.type) / precision_bytes(problem->precision);
}

void appraise_fusion(const struct problem *problem, const struct tile *tile,
                     struct appraisal *appraisal)
{
    const struct pass *pass = tile->pass;
    if (pass->halves) {
        add_way_back(tile, appraisal);
    } else if (problem->fusion.is_used && pass_target(pass)->is_output) {
        const double share = written_share(problem, pass_target(pass));
        const double read = pass_source(pass)->is_chained ? 0 : appraisal->tile.read_bytes;
        struct work *last = &appraisal->stages[last_position(tile)];
        appraisal->tile.memory_bytes = read + share * (appraisal->tile.memory_bytes - read);
        appraisal->tile.written_runs *= share > 0;
        const bool goes_through_cache = problem->fusion.over_batch && pass_source(pass)->is_chained;
        scale_stores(last, goes_through_cache ? 1 : share);
        last->local_turns +=
            problem->fusion.over_batch ? 2 * tile->stages[last_position(tile)].radix : 0;
    }
}

int64_t accumulator_bytes(const struct brief *brief, const struct tile *tile)
{
    const struct problem *problem = brief->problem;
    const struct fusion *fusion = &problem->fusion;
    if (!fusion->over_batch || !problem->has_batch || !pass_target(tile->pass)->is_output ||
        pass_source(tile->pass)->is_chained) {
        return 0;
    }
    const int position = tile->pass->halves ? 0 : last_position(tile);
    const struct outline *stage = &tile->stages[position];
    const int items = tile->lanes.count ? spell_stage(tile, position).items : stage->items;
    const bool is_pair = fusion_basis(fusion) == JITFFT_DCT2 || fusion_basis(fusion) == JITFFT_DST2;
    const int real_bytes = problem_real_bytes(problem);
    const int64_t bytes = round_up((int64_t)items * stage->radix * real_bytes * (1 + is_pair) *
                                       (1 + type_is_complex(fusion->out.type)),
                                   16);
    return 2 * real_bytes * lane_local_points(tile) + bytes <= brief->profile->block_local ? bytes
                                                                                           : 0;
}
