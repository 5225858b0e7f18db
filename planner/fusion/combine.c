/* The small kernels that combine a reduction's partial results, in a tree. */
#include "planner/fusion/ports.h"

#include <math.h>

enum {
    MOST_FAN_IN = MAX_RADIX,
    MOST_GATHERED = 32, /* elements of the input, by one thread */
    COMBINING_THREADS = 128,
};

/* The result that a thread of a combining kernel makes. */
struct result {
    const struct map *member; /* NULL in a reduction over the batch */
    const struct map *row, *column;
};

/* Spreads the results over the blocks, and sets the launch's blocks and the stage's items. */
static struct result spread_results(const struct fuser *f, int64_t rows, struct launch *launch,
                                    struct stage *stage)
{
    struct maps *m = f->whole->maps;
    const bool has_members = !f->fusion->over_batch;
    const int64_t each = rows * f->partials.width;
    const int64_t share = min64(each, launch->threads);
    const int64_t chunk = has_members ? launch->threads / share : 1;
    const int64_t tiles = ceil_div(each, share);
    launch->blocks = has_members ? (struct amount){0, tiles, chunk} : (struct amount){tiles, 0, 1};
    stage->items = (int)(share * chunk);

    const int64_t most = amount_for(launch->blocks, batch_size(f)->high);
    const struct map *tile = map_variable(m, VARIABLE_TILE, min64(most, INT32_MAX));
    const struct map *item = map_variable(m, VARIABLE_ITEM, stage->items);
    const struct map *within = map_take_digit(m, &item, share);
    struct result result = {.row = map_add(m, within, map_take_digit(m, &tile, tiles), share)};
    stage->valid = map_less(m, result.row, each);
    result.column = map_take_digit(m, &result.row, f->partials.width);
    if (has_members) {
        result.member = map_add(m, item, tile, chunk);
        stage->valid = map_product(m, stage->valid,
                                   map_less(m, map_add(m, result.member, batch_size(f), -1), 0));
    }
    return result;
}

static struct element final_element(const struct fuser *f, struct result result)
{
    struct maps *m = f->whole->maps;
    const struct fusion *fusion = f->fusion;
    struct end end = fusion->out;
    if (!fusion_reduces_output(fusion)) {
        end = (struct end){.buffer = BUFFER_TALLIES, .type = JITFFT_REAL, .stride[INDEX_BATCH] = 1};
        end.precision = fusion->out.precision == JITFFT_F64 ? JITFFT_F64 : JITFFT_F32;
    }
    const struct map *indices[MAX_AXES];
    indices[INDEX_BATCH] = result.member ? result.member : map_constant(m, 0);
    for (int axis = fusion->axis_count - 1; axis >= 0; axis--) {
        end.start[axis] = 0;
        end.full[axis] = end.length[axis] = result.member ? 1 : end.length[axis];
        indices[axis] = map_take_digit(m, &result.column, end.length[axis]);
    }
    return element_at(f, &end, indices, map_constant(m, 1));
}

static struct stage *add_kernel(const struct fuser *f, struct launch **launch)
{
    struct schedule *whole = f->whole;
    const struct profile *profile = whole->profile;
    const int position = whole->program.launch_count++;
    *launch = &whole->program.launches[position];
    **launch = (struct launch){
        .threads = profile->target == TARGET_HOST
                       ? profile->lanes * 4 / problem_real_bytes(whole->problem)
                       : (int32_t)min64(COMBINING_THREADS, profile->block_threads),
        .cluster_blocks = 1,
        .starts_early = profile->has_early_launch,
        .is_fused = true,
    };
    struct kernel *kernel = &whole->kernels[position];
    kernel->sweeps = NEW(f->brief.arena, struct sweep);
    kernel->sweeps->stages = NEW(f->brief.arena, struct stage);
    kernel->sweep_count = kernel->sweeps->stage_count = 1;
    kernel->sweeps->stages->together = kernel->sweeps->stages->step_count = 1;
    return kernel->sweeps->stages;
}

/* Leaves that many rows. */
static void add_combination(struct fuser *f, int64_t rows, bool is_first)
{
    struct maps *m = f->whole->maps;
    struct launch *launch = NULL;
    struct stage *stage = add_kernel(f, &launch);
    const struct result result = spread_results(f, rows, launch, stage);
    struct port *port = NEW(f->brief.arena, struct port);
    *port = (struct port){PORT_COMBINE, f->fusion, f->formulas, .is_final = rows == 1};
    const int fan_in = (int)ceil_div(f->partials.count, rows);
    stage->steps[0] = (struct step){.kind = STEP_PORT, .points = fan_in, .port = port};

    const struct map *row = map_add(m, result.row, map_variable(m, VARIABLE_POINT, fan_in), rows);
    port->partial = partial_at(f, result.member, row, result.column);
    port->partial.present = map_less(m, row, f->partials.count);
    if (is_first && !result.member) { /* a short batch does not reach every row */
        port->partial.present = map_product(m, port->partial.present,
                                            map_less(m, map_add(m, row, batch_size(f), -1), 0));
    }
    if (port->is_final) {
        port->elements[0] = final_element(f, result);
    } else {
        reserve_partials(f, rows);
        port->elements[0].type = f->partials.is_complex ? JITFFT_COMPLEX : JITFFT_REAL;
        port->elements[0].access = partial_at(f, result.member, result.row, result.column);
    }
}

/* The indices of an element of the output's window, counted in the order of the input's strides. */
static void spell_element(const struct fuser *f, const struct map *position,
                          const struct map **indices)
{
    const struct fusion *fusion = f->fusion;
    for (int done = 0; done < fusion->axis_count; done++) {
        int next = -1;
        for (int axis = 0; axis < fusion->axis_count; axis++) {
            if (!indices[axis] &&
                (next < 0 || fusion->in.stride[axis] <= fusion->in.stride[next])) {
                next = axis;
            }
        }
        const struct map *index =
            done + 1 < fusion->axis_count
                ? map_take_digit(f->whole->maps, &position, fusion->out.length[next])
                : position;
        indices[next] = map_affine(f->whole->maps, index, 1, fusion->out.start[next]);
    }
}

void add_gathering(struct fuser *f)
{
    struct maps *m = f->whole->maps;
    struct end packed = f->fusion->out;
    const int64_t count = pack_end(f->fusion, &packed);
    const int64_t rows = ceil_div(count, MOST_GATHERED);
    const int points = (int)ceil_div(count, rows);
    f->partials.width = 1;
    f->partials.is_complex = expression_type(&f->formulas[FORMULA_STORE]) == VALUE_COMPLEX;
    reserve_partials(f, rows);
    struct launch *launch = NULL;
    struct stage *stage = add_kernel(f, &launch);
    const struct result result = spread_results(f, rows, launch, stage);

    const struct map *position =
        map_add(m, result.row, map_variable(m, VARIABLE_POINT, points), rows);
    const struct map *indices[MAX_AXES] = {[INDEX_BATCH] = result.member};
    spell_element(f, position, indices);
    struct port *ports = NEW_ARRAY(f->brief.arena, struct port, 2);
    for (int i = 0; i < 2; i++) {
        ports[i] = (struct port){i ? PORT_STORE : PORT_LOAD, f->fusion, .formulas = f->formulas};
        ports[i].elements[0] = element_at(f, i ? &f->fusion->out : &f->fusion->in, indices,
                                          map_less(m, position, count));
        stage->steps[i] = (struct step){.kind = STEP_PORT, .points = points, .port = &ports[i]};
    }
    stage->step_count = 2;
    ports[1].partial = partial_at(f, result.member, result.row, result.column);
}

bool add_combinations(struct fuser *f)
{
    int levels = 1;
    for (int64_t reach = MOST_FAN_IN; reach < f->partials.count; reach *= MOST_FAN_IN) {
        levels++;
    }
    if (f->whole->program.launch_count + levels > MAX_LAUNCHES) {
        return false;
    }
    for (int left = levels; left > 0; left--) {
        const int64_t fan_in =
            min64((int64_t)ceil(pow((double)f->partials.count, 1.0 / left)), MOST_FAN_IN);
        add_combination(f, ceil_div(f->partials.count, fan_in), left == levels);
    }
    return true;
}
