/* Puts ports in place of the accesses at the ends of a route, and at the turn of a convolution. */
#include "planner/fusion/ports.h"

#include "planner/fusion/basis.h"
#include "planner/fusion/routes.h"

#include <string.h>

static const struct map *or_always(struct maps *m, const struct map *predicate)
{
    return predicate ? predicate : map_constant(m, 1);
}

const struct map *toggled(struct maps *m, const struct map *predicate)
{
    return predicate ? map_affine(m, predicate, -1, 1) : map_constant(m, 1);
}

const struct map *batch_size(const struct fuser *f)
{
    return map_variable(f->whole->maps, VARIABLE_BATCH, problem_batch_limit(f->whole->problem) + 1);
}

const struct map *reserve_scratch(struct fuser *f, int64_t reals, bool for_each)
{
    struct amount *bytes = &f->whole->program.scratch_bytes;
    const int real_bytes = problem_real_bytes(f->whole->problem);
    const struct map *start = map_affine(f->whole->maps, batch_size(f), bytes->each / real_bytes,
                                         bytes->fixed / real_bytes);
    *(for_each ? &bytes->each : &bytes->fixed) += round_up(reals, 2) * real_bytes;
    return start;
}

struct access scratch_access(const struct fuser *f, const struct map *start,
                             const struct map *index, bool is_complex)
{
    return (struct access){
        .buffer = BUFFER_SCRATCH,
        .imag_buffer = BUFFER_SCRATCH,
        .precision = f->whole->problem->precision == JITFFT_F64 ? JITFFT_F64 : JITFFT_F32,
        .index = map_add(f->whole->maps, start, index, 1 + is_complex),
        .imag_offset = 1,
        .is_real = !is_complex,
        .is_paired = is_complex,
    };
}

static struct access end_access(const struct fuser *f, const struct end *end,
                                const struct map *offset)
{
    if (end->buffer == BUFFER_SCRATCH) {
        return scratch_access(f, f->between, offset, false);
    }
    const bool is_interleaved = type_is_complex(end->type) && !end->is_split;
    return (struct access){
        .buffer = end->buffer,
        .imag_buffer = end->buffer + end->is_split,
        .precision = end->precision,
        .index = map_affine(f->whole->maps, offset, 1 + is_interleaved, 0),
        .imag_offset = is_interleaved,
        .is_real = !type_is_complex(end->type),
        .is_paired = is_interleaved && !f->whole->problem->unaligned,
    };
}

struct element element_at(const struct fuser *f, const struct end *end,
                          const struct map *const *indices, const struct map *present)
{
    struct maps *m = f->whole->maps;
    struct element element = {.type = end->type, .gain = 1};
    const struct map *flat = map_constant(m, 0);
    const struct map *offset = map_affine(m, indices[INDEX_BATCH], end->stride[INDEX_BATCH], 0);
    for (int axis = 0; axis < f->fusion->axis_count; axis++) {
        const struct map *index = map_affine(m, indices[axis], 1, -end->start[axis]);
        if (end->start[axis] > 0) {
            present = map_product(m, present, map_at_least(m, index, 0));
        }
        if (end->start[axis] + end->length[axis] < end->full[axis]) {
            present = map_product(m, present, map_less(m, index, end->length[axis]));
        }
        element.indices[axis] = index;
        flat = map_add(m, index, flat, end->length[axis]);
        offset = map_add(m, offset, index, end->stride[axis]);
    }
    element.indices[INDEX_BATCH] = indices[INDEX_BATCH];
    element.indices[INDEX_FLAT] = flat;
    element.access = end_access(f, end, offset);
    element.access.present = present;
    return element;
}

/* ---- Where a sweep meets an array ---- */

static struct meeting meeting_of(struct fuser *f, const struct kernel *kernel,
                                 const struct sweep *sweep, bool is_target)
{
    const struct tile *tile = &sweep->tile;
    const enum side side = tile->pass->is_transposed != is_target ? SIDE_FREQUENCY : SIDE_TIME;
    struct stage *relay = sweep->relays[is_target];
    if (relay) {
        return (struct meeting){*relay->far_place, side, relay, &relay->steps[is_target]};
    }
    struct stage *stage = &sweep->stages[is_target ? sweep->stage_count - 1 : 0];
    return (struct meeting){
        place_of(&f->part, kernel, tile, side == SIDE_TIME ? 0 : tile->stage_count - 1), side,
        stage, &stage->steps[is_target ? stage->step_count - 1 : 0]};
}

/* A point's index along an axis is its address in an array of reals with a stride of one along
 * that axis, and of zero along the others. */
static const struct map *axis_index(const struct meeting *at, int axis)
{
    struct pass pass = *at->place.tile->pass;
    struct array ruler = {.buffer = BUFFER_IN, .is_real = true};
    ruler.strides[axis] = 1;
    const int64_t stride = pass.sides[at->side]->strides[axis];
    for (struct piece *piece = pass.pieces; piece < pass.pieces + pass.piece_count; piece++) {
        const int64_t weight = stride ? piece->strides[at->side] / stride : 1;
        piece->strides[at->side] = piece->axis == axis ? weight : 0;
    }
    pass.sides[at->side] = &ruler;
    struct tile tile = *at->place.tile;
    tile.pass = &pass;
    struct place place = at->place;
    place.tile = &tile;
    return array_access(&place, at->side).index;
}

/* By the description's axes. */
static void find_indices(const struct fuser *f, const struct meeting *at,
                         const struct map *indices[MAX_AXES])
{
    for (int axis = 0; axis < MAX_AXES; axis++) {
        indices[axis] = map_constant(f->whole->maps, 0);
    }
    for (int axis = 0; axis < f->part.problem->count; axis++) {
        indices[f->fusion->origins[axis]] = axis_index(at, axis);
    }
}

static struct port *open_port(const struct fuser *f, struct step *step, enum port_kind kind)
{
    struct port *port = NEW(f->brief.arena, struct port);
    port->kind = kind;
    port->fusion = f->fusion;
    port->formulas = f->formulas;
    port->conjugated = step->access.conjugated;
    port->real_only = step->access.real_only;
    step->kind = STEP_PORT;
    step->port = port;
    return port;
}

static void fuse_end(struct fuser *f, struct kernel *kernel, const struct meeting *at,
                     bool is_target)
{
    struct maps *m = f->whole->maps;
    const struct fusion *fusion = f->fusion;
    const struct map *indices[MAX_AXES];
    find_indices(f, at, indices);
    struct port *port = open_port(f, at->step, is_target ? PORT_STORE : PORT_LOAD);
    const struct map *present = or_always(m, at->step->access.present);
    if (fusion_basis(fusion)) {
        add_basis(f, &at->place, indices, present, port);
    } else {
        port->elements[0] = element_at(f, is_target ? &fusion->out : &fusion->in, indices, present);
    }
    for (int part = 0; part < 2; part++) {
        port->elements[part].access.reuse = at->step->access.reuse;
    }
    if (!is_target) { /* for the prefetch */
        at->step->access = port->elements[0].access;
        kernel->lookahead *= fusion->reads_input && !type_integer_bytes(fusion->in.type);
    }
    if (is_target && fusion_convolves(fusion)) {
        port->conjugated = toggled(m, port->conjugated);
    }
    if (is_target && fusion_reduces_output(fusion)) {
        add_partials(f, at, kernel, port);
    }
}

/* The array lies after that many passes. */
static void fuse_side(struct fuser *f, struct kernel *kernel, const struct sweep *sweep,
                      bool is_target, int passes)
{
    const struct meeting at = meeting_of(f, kernel, sweep, is_target);
    if (passes == 0 || passes == f->part.route->pass_count) {
        fuse_end(f, kernel, &at, is_target);
        return;
    }
    struct maps *m = f->whole->maps;
    struct access *access = &at.step->access;
    const bool is_sent = sweep->tile.pass->sides[at.side]->host; /* so its bytes are counted */
    for (int axis = 0; axis < f->part.problem->rank && !is_sent; axis++) {
        const int64_t limit = axis_limit(f->part.route, axis, passes);
        if (limit) {
            access->present = map_product(m, or_always(m, access->present),
                                          map_less(m, axis_index(&at, axis), limit));
        }
    }
}

/* ---- The turn of a convolution ---- */

/* Takes the place of the load that would start the way back. */
static void add_product(struct fuser *f, struct kernel *kernel, const struct sweep *halves)
{
    struct maps *m = f->whole->maps;
    const struct meeting at = meeting_of(f, kernel, &halves[1], false);
    const struct map *indices[MAX_AXES];
    find_indices(f, &at, indices);
    const struct end spectrum = fusion_spectrum(f->fusion);
    struct port *port = open_port(f, at.step, PORT_PRODUCT);
    port->elements[0] = element_at(f, &spectrum, indices, or_always(m, at.step->access.present));
    if (!f->fusion->texts[FORMULA_TALLY][0]) {
        return;
    }
    port->counted = or_always(m, meeting_of(f, kernel, &halves[0], true).step->access.present);
    if (f->fusion->kind == JITFFT_R2R && f->fusion->reduce == JITFFT_SUM) {
        const int axis = fusion_last_axis(f->fusion);
        port->doubled = map_product(m, map_at_least(m, indices[axis], 1),
                                    map_less(m, indices[axis], (f->fusion->n[axis] + 1) / 2));
    }
    add_partials(f, &at, kernel, port);
}

static void join_halves(const struct fuser *f, struct sweep *sweep, const struct sweep *halves)
{
    const int turn = halves[0].stage_count - 1;
    sweep->received = halves[0].received;
    sweep->relays[0] = halves[0].relays[0];
    sweep->relays[1] = halves[1].relays[1];
    sweep->stage_count = 2 * turn + 1;
    sweep->stages = NEW_ARRAY(f->brief.arena, struct stage, sweep->stage_count);
    memcpy(sweep->stages, halves[0].stages, (size_t)(turn + 1) * sizeof(struct stage));
    memcpy(&sweep->stages[turn + 1], &halves[1].stages[1], (size_t)turn * sizeof(struct stage));
    struct stage *middle = &sweep->stages[turn];
    middle->step_count--;
    for (int i = 0; i < halves[1].stages->step_count; i++) {
        middle->steps[middle->step_count++] = halves[1].stages->steps[i];
    }
}

static void fuse_sweep(struct fuser *f, struct kernel *kernel, struct sweep *sweep, int position)
{
    const struct pass *pass = sweep->tile.pass;
    if (!pass->halves) {
        make_stages(&f->brief, &f->part, kernel, sweep);
        fuse_side(f, kernel, sweep, false, position);
        fuse_side(f, kernel, sweep, true, position + 1);
        return;
    }
    struct sweep halves[2] = {{.tile = sweep->tile}, {.tile = sweep->tile}};
    for (int half = 0; half < 2; half++) {
        halves[half].tile.pass = &pass->halves[half];
        make_stages(&f->brief, &f->part, kernel, &halves[half]);
        fuse_side(f, kernel, &halves[half], half, position + half);
    }
    for (struct stage *s = halves[1].stages; s < halves[1].stages + halves[1].stage_count; s++) {
        read_again(&s->steps[1], s->step_count - 2);
    }
    add_product(f, kernel, halves);
    join_halves(f, sweep, halves);
}

void fuse_kernel(struct fuser *f, struct kernel *kernel, int first_pass)
{
    for (int i = 0; i < kernel->sweep_count; i++) {
        fuse_sweep(f, kernel, &kernel->sweeps[i], first_pass + i);
    }
}
