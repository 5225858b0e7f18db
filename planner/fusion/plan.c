/* Plans a fused problem: the plain transform at its heart is planned as any other, and its stages
 * are then made again with ports. A DCT or DST has such a part for each of its axes. */
#include "planner/fusion/plan.h"

#include "base/error.h"
#include "planner/fusion/ports.h"

#include <string.h>

struct part {
    struct problem problem;
    struct expression formulas[FORMULA_COUNT];
    const struct schedule **schedules;
};

struct parts {
    struct part *at[JITFFT_MAX_AXES];
    int count;
    int64_t between; /* reals of scratch for each member, if the output cannot hold the data */
};

/* Where the data lie between the parts. */
static struct end end_between(const struct problem *problem, struct parts *parts)
{
    struct end end = problem->fusion.out;
    if (!output_is_whole(&problem->fusion, JITFFT_REAL)) {
        end = (struct end){.buffer = BUFFER_SCRATCH, .type = JITFFT_REAL};
        memcpy(end.full, problem->fusion.n, sizeof end.full);
        memcpy(end.length, problem->fusion.n, sizeof end.length);
        parts->between = pack_end(&problem->fusion, &end);
    }
    return end;
}

/* Leaves the part only that axis to transform. */
static void narrow_part(const struct problem *whole, int axis, struct parts *parts,
                        struct problem *problem)
{
    struct fusion *fusion = &problem->fusion;
    for (int other = 0; other < fusion->axis_count; other++) {
        fusion->is_followed |= other < axis && !fusion->skip[other];
        fusion->skip[other] = other != axis;
        fusion->basis[other] = other == axis ? fusion->basis[other] : JITFFT_FOURIER;
    }
    const bool follows = axis < fusion_last_axis(&whole->fusion);
    if (follows) {
        fusion->in = end_between(whole, parts);
        fusion->texts[FORMULA_LOAD][0] = '\0';
        fusion->reads_input = true;
    }
    if (fusion->is_followed) {
        fusion->out = end_between(whole, parts);
        fusion->texts[FORMULA_STORE][0] = fusion->texts[FORMULA_INITIAL][0] = '\0';
        fusion->reduce = fusion->over_batch = 0;
    }
    problem->inplace =
        follows ? fusion->in.buffer == fusion->out.buffer : whole->inplace && !parts->between;
    take_fused_axes(problem, 1 + whole->has_batch);
    if (whole->has_batch) { /* so that the parts have one limit on the batch */
        problem->axes[problem->count - 1] = whole->axes[whole->count - 1];
    }
}

static struct parts find_parts(struct arena *arena, const struct problem *problem)
{
    const struct fusion *fusion = &problem->fusion;
    struct parts parts = {0};
    for (int axis = fusion->axis_count - 1; axis >= 0; axis--) {
        if (fusion->basis[axis] || (axis == 0 && parts.count == 0)) {
            struct part *part = parts.at[parts.count++] = NEW(arena, struct part);
            part->problem = *problem;
            if (fusion->basis[axis]) {
                narrow_part(problem, axis, &parts, &part->problem);
            }
        }
    }
    return parts;
}

static jitfft_status parse_formulas(const struct profile *profile, struct part *part)
{
    for (int formula = 0; formula < FORMULA_COUNT; formula++) {
        struct expression *expression = &part->formulas[formula];
        TRY(parse_formula(&part->problem.fusion, formula, problem_batch_limit(&part->problem),
                          expression));
        for (int i = 0; i < expression->count && profile->lacks_i64; i++) {
            if (node_is_wide(&expression->nodes[i])) {
                return FAIL(JITFFT_ERROR_UNSUPPORTED,
                            "\"%s\" could need 64-bit integers, which this %s device lacks",
                            part->problem.fusion.texts[formula], profile->name);
            }
        }
    }
    return JITFFT_OK;
}

static void add_part(struct fuser *f, const struct part *part, const struct schedule *planned)
{
    struct schedule *whole = f->whole;
    f->part = *planned;
    f->part.maps = whole->maps;
    f->part.tables = whole->tables;
    f->brief.problem = planned->problem;
    f->fusion = &planned->problem->fusion;
    f->formulas = part->formulas;
    whole->seconds += planned->seconds;
    whole->program.member_seconds += planned->program.member_seconds;
    if (fusion_last_axis(f->fusion) < 0 && f->fusion->reduce && !f->fusion->over_batch) {
        add_gathering(f);
        return;
    }
    for (int i = 0, pass = 0; i < planned->program.launch_count; i++) {
        struct kernel *kernel = &whole->kernels[whole->program.launch_count];
        struct launch *launch = &whole->program.launches[whole->program.launch_count++];
        *kernel = planned->kernels[i];
        kernel->lookahead *= kernel->sweep_count == 1 || planned->route == whole->route;
        fuse_kernel(f, kernel, pass);
        pass += kernel->sweep_count;
        *launch = planned->program.launches[i];
        launch->is_fused = true;
        launch->local_bytes = (int32_t)kernel->load.local_bytes;
        if (kernel->lap_blocks) {
            launch->blocks = (struct amount){kernel->lap_blocks, 0, 1};
        }
    }
    whole->tables = f->part.tables;
    whole->program.table_bytes = whole->tables.bytes;
}

/* A schedule with no kernels yet, and with the scratch and counters that any one part needs. */
static struct schedule *start_whole(struct arena *arena, const struct parts *parts, int candidate)
{
    const struct schedule *first = parts->at[0]->schedules[candidate];
    struct schedule *whole = NEW(arena, struct schedule);
    whole->problem = first->problem;
    whole->profile = first->profile;
    whole->route = first->route;
    whole->kernels = NEW_ARRAY(arena, struct kernel, MAX_LAUNCHES);
    whole->maps = NEW(arena, struct maps);
    whole->maps->known.arena = whole->tables.known.arena = arena;
    whole->tables.real_bytes = first->tables.real_bytes;
    whole->program.counter_bytes = first->program.counter_bytes;
    whole->program.works_in_place = first->program.works_in_place || parts->between;
    struct amount *scratch = &whole->program.scratch_bytes;
    for (int i = 0; i < parts->count; i++) {
        const struct amount own = parts->at[i]->schedules[candidate]->program.scratch_bytes;
        *scratch =
            (struct amount){max64(scratch->fixed, own.fixed), max64(scratch->each, own.each), 1};
    }
    return whole;
}

static jitfft_status join_parts(struct arena *arena, const struct parts *parts, int candidate,
                                const struct schedule **schedule)
{
    struct fuser *f = NEW(arena, struct fuser);
    *schedule = f->whole = start_whole(arena, parts, candidate);
    f->brief.arena = f->brief.butterflies.arena = arena;
    f->brief.profile = f->whole->profile;
    f->brief.model = &fitted_model;
    f->between = reserve_scratch(f, parts->between, true);
    bool fits = true;
    for (int i = 0; i < parts->count && fits; i++) {
        const struct schedule *planned = parts->at[i]->schedules[candidate];
        fits = f->whole->program.launch_count + planned->program.launch_count <= MAX_LAUNCHES;
        if (fits) {
            add_part(f, parts->at[i], planned);
        }
    }
    return fits && (!f->fusion->reduce || add_combinations(f))
               ? JITFFT_OK
               : FAIL(JITFFT_ERROR_UNSUPPORTED, "the plan needs more than %d kernels on %s",
                      MAX_LAUNCHES, f->whole->profile->name);
}

jitfft_status plan_fused(struct arena *arena, const struct problem *problem,
                         const struct profile *profile, const struct schedule **schedules,
                         int *count)
{
    const struct parts parts = find_parts(arena, problem);
    struct profile allowed = *profile;
    for (int i = 0; i < parts.count; i++) {
        struct part *part = parts.at[i];
        part->schedules = NEW_ARRAY(arena, const struct schedule *, *count);
        TRY(parse_formulas(profile, part));
        TRY(plan_with_model(arena, &part->problem, &allowed, &fitted_model, part->schedules,
                            count));
        allowed.has_counters = false; /* they are zeroed once, for one chain */
    }
    for (int candidate = 0; candidate < *count; candidate++) {
        TRY(join_parts(arena, &parts, candidate, &schedules[candidate]));
    }
    return JITFFT_OK;
}
