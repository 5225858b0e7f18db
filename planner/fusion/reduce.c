/* Reductions, in an order that only the schedule and the batch decide.
 *
 * Over a member, each butterfly reduces its own points to a partial result. Over the batch, member
 * b joins row b % count of the partial results: a block takes tile after tile of the same rows and
 * adds them up in local memory, or a chain's group follows the one whose ring slot it takes. Then
 * small kernels combine the partial results in a tree. */
#include "planner/fusion/ports.h"

#include "planner/cpu/lanes.h"
#include "planner/fusion/appraise.h"

#include <math.h>
#include <string.h>

enum {
    MOST_FAN_IN = 64,
    COMBINING_THREADS = 128,
    WAVES = 2,       /* of blocks that take laps, so that a unit more or less costs little */
    USUAL_LAPS = 64, /* at most, with the typical batch: long runs of additions lose digits */
};

/* ---- Partial results ---- */

static void add_digit(struct maps *m, const struct map **row, int64_t *count,
                      const struct map *digit, int64_t size)
{
    *row = map_add(m, *row, digit, *count);
    *count *= size;
}

/* Numbers the items of one member, neighbouring threads first. */
static const struct map *item_row(const struct place *p, int64_t *count)
{
    const struct pass *pass = p->tile->pass;
    const struct map *row = map_constant(p->m, 0);
    bool is_counted[MAX_PIECES] = {0};
    *count = 1;
    for (int i = 0; i < p->outline->order_count + pass->piece_count; i++) {
        const bool is_digit = i < p->outline->order_count;
        const int at =
            is_digit ? p->tile->digits[p->outline->order[i]].piece : i - p->outline->order_count;
        const struct piece *piece = &pass->pieces[at];
        if (is_digit && piece_is_transformed(piece) && !p->offsets[at]) {
            add_digit(p->m, &row, count, p->digits[p->outline->order[i]], p->outline->sizes[i]);
        } else if ((p->offsets[at] || !piece_is_transformed(piece)) && !piece->is_batch &&
                   !is_counted[at]) {
            const int64_t size =
                piece_is_transformed(piece) ? p->offsets[at]->high + 1 : piece->length;
            add_digit(p->m, &row, count, piece_index(p, at, SIDE_TIME), size);
            is_counted[at] = true;
        }
    }
    return row;
}

static void reserve_partials(struct fuser *f, int64_t count)
{
    struct partials *partials = &f->partials;
    partials->count = count;
    partials->start = reserve_scratch(f, count * partials->width * (1 + partials->is_complex),
                                      !f->fusion->over_batch);
}

static struct access partial_at(const struct fuser *f, const struct map *member,
                                const struct map *row, const struct map *column)
{
    struct maps *m = f->whole->maps;
    const struct partials *partials = &f->partials;
    row = member ? map_add(m, row, member, partials->count) : row;
    return scratch_access(f, partials->start, map_add(m, column, row, partials->width),
                          partials->is_complex);
}

/* The rows of a reduction over the batch. */
static int64_t choose_rows(const struct fuser *f, struct kernel *kernel)
{
    const struct problem *problem = f->part.problem;
    if (!problem->has_batch || kernel->chain.tickets) {
        return problem->has_batch ? kernel->chain.ring : 1;
    }
    const struct amount blocks = f->part.program.launches[f->part.program.launch_count - 1].blocks;
    const int64_t typical = ceil_div(problem->axes[problem->count - 1].length, blocks.step);
    const int64_t running = WAVES * (int64_t)kernel->load.resident * f->part.profile->units;
    const int64_t chunks =
        min64(typical, max64(running / blocks.each, ceil_div(typical, USUAL_LAPS)));
    kernel->laps = blocks;
    kernel->lap_blocks = chunks * blocks.each;
    kernel->lookahead = kernel->lookahead ? kernel->lap_blocks : 0;
    return chunks * blocks.step;
}

/* Has the port add to local memory instead, where each item has a slot for each of its elements,
 * and a stage after the laps write the rows. */
static void accumulate_locally(struct fuser *f, const struct meeting *at, struct kernel *kernel,
                               struct port *port)
{
    struct maps *m = f->whole->maps;
    const struct stage *last = at->stage;
    const int points = at->step->points;
    struct port *flush = memcpy(NEW(f->brief.arena, struct port), port, sizeof *port);
    flush->kind = PORT_FLUSH;
    flush->sources = port->elements;
    kernel->after_laps = NEW(f->brief.arena, struct stage);
    *kernel->after_laps =
        (struct stage){.items = last->items, .together = 1, .valid = last->valid, .step_count = 1};
    kernel->after_laps->steps[0] =
        (struct step){.kind = STEP_PORT, .points = points, .port = flush};

    const struct map *start = map_constant(m, 2 * lane_local_points(at->place.tile));
    const struct map *slot = map_add(m, map_variable(m, VARIABLE_ITEM, last->items),
                                     map_variable(m, VARIABLE_POINT, points), last->items);
    for (struct element *element = port->elements; element < port->elements + 2; element++) {
        if (element->access.index) {
            const struct map *present = element->access.present;
            element->access = scratch_access(f, start, slot, f->partials.is_complex);
            element->access.buffer = element->access.imag_buffer = BUFFER_LOCAL;
            element->access.present = present;
            slot = map_affine(m, slot, 1, (int64_t)points * last->items);
        }
    }
}

static void add_rows(struct fuser *f, const struct meeting *at, struct kernel *kernel,
                     struct port *port)
{
    struct maps *m = f->whole->maps;
    struct end packed = f->fusion->out;
    f->partials.width = pack_end(f->fusion, &packed);
    reserve_partials(f, choose_rows(f, kernel));
    for (struct element *element = port->elements; element < port->elements + 2; element++) {
        if (!element->access.index) {
            continue;
        }
        const struct map *present = element->access.present;
        const struct map *member = element->indices[INDEX_BATCH];
        element->continues = map_at_least(m, member, f->partials.count);
        element->type = f->partials.is_complex ? JITFFT_COMPLEX : JITFFT_REAL;
        element->access = partial_at(f, NULL, map_take_digit(m, &member, f->partials.count),
                                     element->indices[INDEX_FLAT]);
        element->access.present = present;
        element->access.reuse = kernel->chain.tickets ? REUSE_CHAINED : REUSE_UNKNOWN;
    }
    const int64_t bytes =
        accumulator_bytes(&f->brief, &kernel->sweeps[kernel->sweep_count - 1].tile);
    if (bytes) {
        const int64_t own =
            2 * lane_local_points(at->place.tile) * problem_real_bytes(f->part.problem);
        kernel->load.local_bytes = (double)(own + bytes);
        accumulate_locally(f, at, kernel, port);
    }
}

void add_partials(struct fuser *f, const struct meeting *at, struct kernel *kernel,
                  struct port *port)
{
    f->partials.is_complex =
        port->kind == PORT_STORE && expression_type(&f->formulas[FORMULA_STORE]) == VALUE_COMPLEX;
    if (f->fusion->over_batch) {
        add_rows(f, at, kernel, port);
        return;
    }
    const struct place *p = &at->place;
    int64_t count = 0;
    const struct map *row = item_row(p, &count);
    f->partials.width = 1;
    reserve_partials(f, count);
    const struct element *element = &port->elements[!port->elements[0].access.index];
    port->partial = partial_at(f, element->indices[INDEX_BATCH], row, map_constant(p->m, 0));
    port->partial.present = p->within ? map_product(p->m, p->within, place_valid(p)) : NULL;
}

/* ---- Combining them ---- */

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
                       ? whole->program.launches[position - 1].threads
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
        const int64_t fan_in = (int64_t)ceil(pow((double)f->partials.count, 1.0 / left));
        add_combination(f, ceil_div(f->partials.count, fan_in), left == levels);
    }
    return true;
}
