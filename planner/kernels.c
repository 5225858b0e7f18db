/* Puts tiled passes together into kernels, and kernels into a schedule. */
#include "planner/kernels.h"

#include "planner/cpu/cost.h"

#include <math.h>
#include <stdlib.h>

static int point_bytes(const struct problem *problem)
{
    return 2 * problem_real_bytes(problem);
}

static struct load sweep_load(struct brief *brief, const struct route *route,
                              const struct tile *tile, const double *conflicts, int threads)
{
    struct appraisal appraisal;
    appraise_tile(brief, tile, conflicts, &appraisal);
    return tile_load(brief, route, tile, &appraisal, threads);
}

static void join_load(struct load *sum, const struct load *load, bool is_first)
{
    if (is_first) {
        *sum = *load;
        return;
    }
    work_add(&sum->work, &load->work, 1);
    sum->resident = fmin(sum->resident, load->resident);
    sum->local_bytes = fmax(sum->local_bytes, load->local_bytes);
    sum->tables += load->tables;
}

static void pad_sweeps(struct brief *brief, const struct route *route, struct kernel *kernel)
{
    const int bytes = point_bytes(brief->problem);
    const int threads = (int)kernel->load.threads;
    const int64_t share = local_share(brief->profile, (int)kernel->load.resident) -
                          (kernel->sweep_count > 1 ? TICKET_BYTES : 0);
    for (int i = 0; i < kernel->sweep_count; i++) {
        struct tile *tile = &kernel->sweeps[i].tile;
        double conflicts[MAX_STAGES];
        tile_pad(brief->arena, tile, bytes, (int)min64(share / bytes, UINT16_MAX), conflicts);
        const struct load load = sweep_load(brief, route, tile, conflicts, threads);
        join_load(&kernel->load, &load, i == 0);
    }
}

/* Each sweep trails the one before it by a group, and by the blocks that may still be running. */
static void space_chain(const struct profile *profile, const struct route *route,
                        struct kernel *kernel)
{
    struct chain *chain = &kernel->chain;
    chain->groups = route->groups;
    for (int i = 0; i < kernel->sweep_count; i++) {
        chain->slots = max64(chain->slots, kernel->sweeps[i].tile.count);
    }
    const double running = kernel->load.resident * profile->units / kernel->sweep_count;
    const int64_t margin = (int64_t)(1.25 * running);
    chain->lag = chain->slots + margin;
    for (int i = 0; i < kernel->sweep_count; i++) {
        struct sweep *writer = &kernel->sweeps[i];
        const struct array *source = pass_source(writer->tile.pass);
        const struct array *target = pass_target(writer->tile.pass);
        if (!target->is_chained || target->buffer != BUFFER_SCRATCH ||
            (source->buffer == BUFFER_SCRATCH && source->region == target->region)) {
            continue;
        }
        writer->evicts = writer + 1;
        while (pass_target(writer->evicts->tile.pass)->buffer == BUFFER_SCRATCH &&
               pass_target(writer->evicts->tile.pass)->region == target->region) {
            writer->evicts++;
        }
        const int64_t apart = (writer->evicts - writer) * chain->lag + margin;
        chain->ring = max64(chain->ring, 1 + ceil_div(apart, chain->slots));
    }
    const double groups =
        chain->ring ? (double)chain->ring
                    : (double)((kernel->sweep_count - 1) * chain->lag) / (double)chain->slots;
    kernel->load.chain_bytes = groups * (double)route->group_bytes;

    /* Spare slots are blocks too, though they only take a ticket. */
    const double busiest = kernel->load.work.blocks * (double)chain->slots;
    double tiles = 0;
    for (int i = 0; i < kernel->sweep_count; i++) {
        tiles += (double)kernel->sweeps[i].tile.count;
    }
    kernel->load.work.spare_blocks =
        busiest / tiles * kernel->sweep_count - kernel->load.work.blocks +
        (double)chain->lag * kernel->sweep_count * (kernel->sweep_count - 1);
}

static void assemble_kernel(struct brief *brief, const struct draft *draft, struct stretch passes,
                            bool is_exact, struct kernel *kernel)
{
    const struct route *route = draft->route;
    kernel->sweeps = NEW_ARRAY(brief->arena, struct sweep, passes.count);
    kernel->sweep_count = passes.count;
    if (brief->profile->target == TARGET_HOST) {
        assemble_cpu_kernel(brief, draft, passes, kernel);
        return;
    }
    for (int i = 0; i < passes.count; i++) {
        const struct tiling *tiling = draft->tilings[passes.first + i];
        struct tile *tile = &kernel->sweeps[i].tile;
        tile_build(tile, &route->passes[passes.first + i], tiling->choice);
        const struct load load = sweep_load(brief, route, tile, NULL, tiling->threads);
        join_load(&kernel->load, &load, i == 0);
    }
    if (is_exact) {
        pad_sweeps(brief, route, kernel);
    }
    if (passes.count > 1) {
        space_chain(brief->profile, route, kernel);
    }
    kernel->estimate = estimate_launch(brief->model, brief->profile, &kernel->load);
}

struct schedule *assemble(struct brief *brief, const struct draft *draft, bool is_exact)
{
    const struct route *route = draft->route;
    struct schedule *schedule = NEW(brief->arena, struct schedule);
    schedule->problem = brief->problem;
    schedule->profile = brief->profile;
    schedule->route = route;
    schedule->kernels = NEW_ARRAY(brief->arena, struct kernel, route->pass_count);
    for (int pass = 0; pass < route->pass_count;) {
        const bool is_chain = route->chain.count > 0 && pass == route->chain.first;
        const struct stretch passes = is_chain ? route->chain : (struct stretch){pass, 1};
        struct kernel *kernel = &schedule->kernels[schedule->program.launch_count++];
        assemble_kernel(brief, draft, passes, is_exact, kernel);
        schedule->seconds += kernel->estimate.seconds;
        pass += passes.count;
    }
    return schedule;
}

/* The rings come first, then all other regions of each member of the batch together. */
static void lay_out_scratch(struct schedule *schedule, int64_t ring)
{
    const struct route *route = schedule->route;
    bool is_ring[MAX_PASSES] = {0};
    for (int pass = 0; pass < route->pass_count; pass++) {
        const struct array *target = pass_target(&route->passes[pass]);
        is_ring[target->region] |= target->buffer == BUFFER_SCRATCH && target->is_chained;
    }
    int64_t offset = 0;
    for (int rings = 1; rings >= 0; rings--) {
        schedule->program.scratch_bytes.fixed = offset * point_bytes(schedule->problem);
        for (int region = 0; region < route->region_count; region++) {
            if (is_ring[region] == rings) {
                schedule->region_offsets[region] = offset;
                offset += route->regions[region] * (rings ? ring : 1);
            }
        }
    }
    schedule->program.scratch_bytes.each = route->member_scratch * point_bytes(schedule->problem);
    schedule->program.scratch_bytes.step = 1;
}

static struct launch launch_of(const struct profile *profile, const struct kernel *kernel)
{
    const struct tile *tile = &kernel->sweeps[0].tile;
    const int64_t sweeps = kernel->sweep_count;
    struct launch launch = {
        .blocks = {0, tile->count, tile->batch_chunk},
        .threads = (int32_t)kernel->load.threads,
        .local_bytes = (int32_t)kernel->load.local_bytes,
        .cluster_blocks = 1,
        .starts_early = profile->has_early_launch,
    };
    if (sweeps > 1) {
        launch.blocks = (struct amount){sweeps * (sweeps - 1) * kernel->chain.lag,
                                        sweeps * kernel->chain.slots * kernel->chain.groups, 1};
    }
    return launch;
}

void complete_schedule(struct brief *brief, struct schedule *schedule)
{
    struct program *program = &schedule->program;
    int64_t ring = 0;
    for (int i = 0; i < program->launch_count; i++) {
        const struct kernel *kernel = &schedule->kernels[i];
        program->launches[i] = launch_of(brief->profile, kernel);
        if (kernel->sweep_count > 1) {
            const int64_t counter = sizeof(int32_t);
            ring = kernel->chain.ring;
            program->counter_bytes = (struct amount){
                counter * TICKET_COUNTERS, counter * kernel->sweep_count * kernel->chain.groups, 1};
        }
    }
    lay_out_scratch(schedule, ring);
    schedule->maps = NEW(brief->arena, struct maps);
    schedule->maps->known.arena = brief->arena;
    schedule->tables.known.arena = brief->arena;
    schedule->tables.real_bytes = problem_real_bytes(brief->problem);
    for (int i = 0; i < program->launch_count; i++) {
        struct kernel *kernel = &schedule->kernels[i];
        for (int sweep = 0; sweep < kernel->sweep_count; sweep++) {
            make_stages(brief, schedule, kernel, &kernel->sweeps[sweep]);
        }
    }
    program->table_bytes = schedule->tables.bytes;
    program->works_in_place = schedule->route->works_in_place;
}
