/* Where a stage's points lie, in global and in local memory, as index maps. */
#include "planner/places.h"

#include "planner/cpu/places.h"
#include "planner/fusion/basis.h"

/* Sorts the pieces by their strides on that side, but for the groups. Returns how many are left. */
static int sort_pieces(const struct pass *pass, enum side side, int *order)
{
    int count = 0;
    for (int i = 0; i < pass->piece_count; i++) {
        if (pass->pieces[i].role == ROLE_GROUP) {
            continue;
        }
        int at = count++;
        for (; at > 0 && pass->pieces[order[at - 1]].strides[side] > pass->pieces[i].strides[side];
             at--) {
            order[at] = order[at - 1];
        }
        order[at] = i;
    }
    return count;
}

static int64_t chunk_count(const struct tile *tile, int piece)
{
    return ceil_div(tile->pass->pieces[piece].length, tile->chunks[piece]);
}

/* The loops that number the tiles, the fastest first, but for the batch. Neighbouring blocks take
 * neighbouring chunks, since they share sectors and rows of memory. */
static int tile_loops(const struct pass *pass, int *loops)
{
    int order[MAX_PIECES];
    const enum side side = pass->sides[SIDE_TIME]->is_chained ? SIDE_FREQUENCY : SIDE_TIME;
    const int piece_count = sort_pieces(pass, side, order);
    int count = 0;
    for (int i = 0; i < piece_count; i++) {
        const struct piece *piece = &pass->pieces[order[i]];
        if (!piece_is_transformed(piece) && !piece->is_batch && !piece->slice) {
            loops[count++] = order[i];
        }
    }
    return count;
}

static const struct map *tile_variable(const struct place *p)
{
    const struct tile *tile = p->tile;
    const int64_t batch =
        p->kernel->sweep_count > 1 ? 1 : problem_batch_limit(p->schedule->problem);
    const int64_t count =
        max64(tile->count * ceil_div(batch, tile->batch_chunk), p->kernel->members);
    return map_variable(p->m, VARIABLE_TILE, min64(count, INT32_MAX));
}

static void spell_starts(struct place *p)
{
    const struct pass *pass = p->tile->pass;
    int loops[MAX_PIECES];
    const struct map *tile = tile_variable(p);
    for (int i = 0, count = tile_loops(pass, loops); i < count; i++) {
        const struct map *chunk = map_take_digit(p->m, &tile, chunk_count(p->tile, loops[i]));
        p->starts[loops[i]] = map_affine(p->m, chunk, p->tile->chunks[loops[i]], 0);
    }
    const int64_t groups = p->schedule->route->groups * problem_batch_limit(p->schedule->problem);
    const struct map *group = map_variable(p->m, VARIABLE_GROUP, min64(groups, INT32_MAX));
    for (int at = 0; at < pass->piece_count; at++) {
        const struct piece *piece = &pass->pieces[at];
        if (piece_is_grouped(piece)) {
            const struct map *chunk =
                piece->is_batch ? group : map_take_digit(p->m, &group, chunk_count(p->tile, at));
            p->starts[at] = map_affine(p->m, chunk, p->tile->chunks[at], 0);
        } else if (piece->is_batch) {
            p->starts[at] = map_affine(p->m, tile, p->tile->chunks[at], 0);
        }
    }
}

static void spell_frequencies(struct place *p, const struct map *item)
{
    const struct pass *pass = p->tile->pass;
    int order[MAX_PIECES];
    for (int i = 0, count = sort_pieces(pass, SIDE_FREQUENCY, order); i < count; i++) {
        const struct piece *piece = &pass->pieces[order[i]];
        const int64_t size =
            piece_is_transformed(piece) ? piece->length : p->tile->chunks[order[i]];
        p->offsets[order[i]] = map_take_digit(p->m, &item, order[i] == 0 ? size / 2 + 1 : size);
    }
}

struct place place_of(struct schedule *schedule, const struct kernel *kernel,
                      const struct tile *tile, int position)
{
    const struct outline *outline = &tile->stages[position];
    struct place p = {schedule, schedule->maps, kernel, tile, .outline = outline};
    spell_starts(&p);
    const struct map *item = map_variable(p.m, VARIABLE_ITEM, outline->items);
    if (position == 0 && tile_pairs_lanes(schedule->problem, tile)) {
        item = paired_item(p.m, tile, item);
    }
    if (tile_unfolds(tile, position)) {
        spell_frequencies(&p, item);
        return p;
    }
    for (int i = 0; i < outline->order_count; i++) {
        p.digits[outline->order[i]] = map_take_digit(p.m, &item, outline->sizes[i]);
    }
    if (tile->lanes.count) {
        spell_lanes(&p, position);
    }
    if (outline->digit != NO_DIGIT) {
        p.digits[outline->digit] = map_variable(p.m, VARIABLE_POINT, outline->radix);
    }
    return p;
}

const struct map *piece_index(const struct place *p, int piece, enum side side)
{
    const struct map *index = p->starts[piece] ? p->starts[piece] : map_constant(p->m, 0);
    if (p->offsets[piece]) {
        return map_add(p->m, index, p->offsets[piece], 1);
    }
    for (int i = 0; i < p->tile->digit_count; i++) {
        const struct digit *digit = &p->tile->digits[i];
        if (p->digits[i] && digit->piece == piece) {
            index = map_add(p->m, index, p->digits[i], digit_weight(p->tile, digit, side));
        }
    }
    return index;
}

const struct map *digits_index(const struct place *p, int first, enum digit_kind kind)
{
    const struct digit *digits = p->tile->digits;
    const struct map *index = map_constant(p->m, 0);
    for (int i = first; i < p->tile->digit_count && digits[i].piece == digits[first].piece; i++) {
        if (p->digits[i] && (digits[i].kind == DIGIT_INNER) == (kind == DIGIT_INNER)) {
            index = map_add(p->m, index, p->digits[i], digits[i].span);
        }
    }
    return index;
}

const struct map *line_index(const struct place *p)
{
    const struct pass *pass = p->tile->pass;
    const struct map *index = map_constant(p->m, 0);
    for (int at = 0; at < pass->piece_count; at++) {
        if (pass->pieces[at].role > ROLE_LOOP) {
            index = map_add(p->m, index, piece_index(p, at, SIDE_TIME), pass->pieces[at].after);
        }
    }
    return index;
}

const struct map *place_valid(const struct place *p)
{
    const struct pass *pass = p->tile->pass;
    const struct map *valid = p->kernel->members ? map_less(p->m, tile_variable(p), p->tile->count)
                                                 : map_constant(p->m, 1);
    for (int at = 0; at < pass->piece_count; at++) {
        const struct piece *piece = &pass->pieces[at];
        if (piece_is_transformed(piece) || p->tile->chunks[at] == 1) {
            continue;
        }
        const struct map *index = piece_index(p, at, SIDE_TIME);
        const struct map *batch =
            map_variable(p->m, VARIABLE_BATCH, problem_batch_limit(p->schedule->problem) + 1);
        valid = map_product(p->m, valid,
                            piece->is_batch ? map_less(p->m, map_add(p->m, index, batch, -1), 0)
                                            : map_less(p->m, index, piece->length));
    }
    return valid;
}

const struct map *place_elements(const struct place *p)
{
    const struct pass *pass = p->tile->pass;
    const struct map *elements = map_less(p->m, tile_variable(p), p->tile->count);
    for (int at = 0; at < pass->piece_count; at++) {
        const int64_t length = pass->pieces[at].length;
        if (piece_is_transformed(&pass->pieces[at])) {
            elements = map_affine(p->m, elements, length, 0);
        } else if (pass->pieces[at].role != ROLE_GROUP) {
            const int64_t chunk = p->tile->chunks[at];
            const struct map *is_short = map_at_least(p->m, p->starts[at], length - chunk + 1);
            elements = map_product(p->m, elements,
                                   map_affine(p->m, is_short, length % chunk - chunk, chunk));
        }
    }
    return elements;
}

/* ---- Local memory and tables ---- */

static struct access pairs_in(const struct place *p, enum buffer buffer, const struct map *index,
                              int64_t offset)
{
    return (struct access){
        .buffer = buffer,
        .imag_buffer = buffer,
        .precision = p->schedule->problem->precision == JITFFT_F64 ? JITFFT_F64 : JITFFT_F32,
        .index = map_affine(p->m, index, 2, offset),
        .imag_offset = 1,
        .is_paired = true,
    };
}

/* An element of a hard part lies where its convolution wants it. */
static const struct map *hard_slot(const struct place *p, int hard)
{
    int count = 0;
    const struct digit *inner = tile_convolution(p->tile, p->tile->digits[hard].piece, &count);
    const struct map *rest = p->digits[hard];
    if (inner->method == METHOD_RADER) {
        struct table slots = {.kind = TABLE_SLOTS, .rows = 1, .digit_count = count};
        slots.length = slots.columns = p->tile->digits[hard].radix;
        for (int i = 0; i < count; i++) {
            slots.radices[i] = inner[i].radix;
            slots.strides[i] = inner[i].local_stride;
        }
        return map_lookup(p->m, tables_add(&p->schedule->tables, &slots), rest,
                          p->tile->local_points);
    }
    const struct map *slot = map_constant(p->m, 0);
    for (int i = count - 1; i >= 0; i--) {
        slot =
            map_add(p->m, slot, map_take_digit(p->m, &rest, inner[i].radix), inner[i].local_stride);
    }
    return slot;
}

struct access local_access(const struct place *p, bool holds_reals)
{
    const struct map *index = map_constant(p->m, 0);
    const struct map *part = NULL; /* two reals share each point */
    for (int i = 0; i < p->tile->digit_count; i++) {
        const struct digit *digit = &p->tile->digits[i];
        const struct map *value = p->digits[i];
        if (i == 0 && holds_reals) {
            part = map_take_digit(p->m, &value, 2);
        }
        if (value) {
            index = digit->kind == DIGIT_HARD ? map_add(p->m, index, hard_slot(p, i), 1)
                                              : map_add(p->m, index, value, digit->local_stride);
        }
    }
    struct access access = pairs_in(p, BUFFER_LOCAL, index, 0);
    part_by_lanes(p, &access);
    if (part) {
        access.index = map_add(p->m, access.index, part, 1);
        access.is_real = true;
        access.is_paired = false;
    }
    return access;
}

/* The spot of the element that has those indices within the tile, on that side. */
static struct access spot_of(struct place p, const struct map *const *indices, enum side side)
{
    for (int i = 0; i < p.tile->digit_count; i++) {
        const struct digit *digit = &p.tile->digits[i];
        p.digits[i] = NULL;
        if (digit->kind != DIGIT_INNER || digit->method == METHOD_DIRECT) {
            const struct map *rest = indices[digit->piece];
            map_take_digit(p.m, &rest, digit_weight(p.tile, digit, side));
            p.digits[i] = map_take_digit(p.m, &rest, digit->radix);
        }
    }
    return local_access(&p, false);
}

/* What takes an index to that of its mirror image: to -index, modulo the length. */
static const struct map *mirror_step(struct maps *m, const struct map *index, int64_t length)
{
    return map_add(m, map_affine(m, index, -2, 0), map_at_least(m, index, 1), length);
}

struct access unfolded_access(const struct place *p)
{
    struct maps *m = p->m;
    const struct pass *pass = p->tile->pass;
    const struct map *rest = p->offsets[0];
    const struct map *lowest = map_take_digit(m, &rest, p->tile->digits[0].radix);
    const struct map *mirrored = map_at_least(m, lowest, p->tile->digits[0].kept);
    const struct map *indices[MAX_PIECES] = {0};
    for (int at = 0; at < pass->piece_count; at++) {
        indices[at] = p->offsets[at];
        if (piece_is_transformed(&pass->pieces[at])) {
            const int64_t length = pass->pieces[at].length;
            const struct map *step = at == 0 ? map_affine(m, indices[at], -2, length)
                                             : mirror_step(m, indices[at], length);
            indices[at] = map_add(m, indices[at], map_product(m, mirrored, step), 1);
        }
    }
    struct access access = spot_of(*p, indices, SIDE_FREQUENCY);
    access.conjugated = mirrored;
    return access;
}

/* Turns an access's index among the elements of an array into a member of the cluster and a spot.
 */
static void find_in_cluster(const struct place *p, const struct array *array, struct access *access)
{
    struct place host = *p;
    for (const struct sweep *sweep = p->kernel->sweeps; host.tile->pass != array->host; sweep++) {
        host.tile = &sweep->tile;
    }
    const struct map *indices[MAX_PIECES] = {0};
    int order[MAX_PIECES];
    const enum side side = array->host->sides[SIDE_TIME] == array ? SIDE_TIME : SIDE_FREQUENCY;
    const struct map *rest = access->index;
    for (int i = sort_pieces(array->host, side, order) - 1; i >= 0; i--) {
        const struct piece *piece = &array->host->pieces[order[i]];
        indices[order[i]] = rest;
        rest = map_take_digit(p->m, &indices[order[i]], piece->strides[side]);
    }
    access->member = map_constant(p->m, 0);
    for (int i = tile_loops(array->host, order) - 1; i >= 0; i--) {
        const struct map *chunk = indices[order[i]];
        indices[order[i]] = map_take_digit(p->m, &chunk, host.tile->chunks[order[i]]);
        access->member = map_add(p->m, chunk, access->member, chunk_count(host.tile, order[i]));
    }
    access->index = spot_of(host, indices, side).index;
}

struct access table_access(const struct place *p, const struct table *table,
                           const struct map *column)
{
    struct tables *tables = &p->schedule->tables;
    const struct map *row = map_variable(p->m, VARIABLE_POINT, table->rows);
    return pairs_in(p, BUFFER_TABLES, map_add(p->m, column, row, table->columns),
                    tables_add(tables, table) / tables->real_bytes);
}

/* ---- Arrays ---- */

static const struct map *both(struct maps *m, const struct map *x, const struct map *y)
{
    return x ? map_product(m, x, y) : y;
}

/* Whether the piece is among the factors of axis 0 that a fold takes as one frequency. */
static bool is_folded(const struct piece *piece)
{
    return piece->axis == 0 && piece->role > ROLE_LOOP;
}

static const struct map *folded_frequency(const struct place *p)
{
    const struct pass *pass = p->tile->pass;
    if (pass->convolved_length) {
        return line_index(p);
    }
    const struct map *frequency = map_constant(p->m, 0);
    for (int at = 0; at < pass->piece_count && is_folded(&pass->pieces[at]); at++) {
        frequency =
            map_add(p->m, frequency, piece_index(p, at, SIDE_FREQUENCY), pass->pieces[at].before);
    }
    return frequency;
}

/* Whether the point's mirror image was not computed as well. */
static const struct map *has_no_twin(const struct place *p)
{
    const struct fold *fold = &p->tile->pass->fold;
    if (fold->radix == 1 || (fold->radix == 0 && (!tile_halves(p->tile) || p->offsets[0]))) {
        return map_constant(p->m, 0);
    }
    const struct map *lowest = fold->radix ? piece_index(p, 0, SIDE_FREQUENCY) : p->digits[0];
    const int64_t radix = fold->radix ? fold->radix : p->tile->digits[0].radix;
    return map_product(p->m, map_at_least(p->m, lowest, 1),
                       map_less(p->m, lowest, (radix + 1) / 2));
}

/* Adds the folded axis to the access, and mirrors what the pass transformed where it must. */
static void fold_access(const struct place *p, struct access *access)
{
    struct maps *m = p->m;
    const struct pass *pass = p->tile->pass;
    const struct fold *fold = &pass->fold;
    const int64_t stride = pass->sides[fold->side]->strides[0];
    const struct map *frequency = folded_frequency(p);
    const struct map *mirrored = map_at_least(m, frequency, fold->length / 2 + 1);
    const struct map *to_mirror = map_affine(m, frequency, -2 * stride, fold->length * stride);
    bool is_alone = true;
    for (int at = 0; at < pass->piece_count; at++) {
        const struct piece *piece = &pass->pieces[at];
        if (piece_is_transformed(piece) && !is_folded(piece)) {
            const struct map *step =
                mirror_step(m, piece_index(p, at, SIDE_FREQUENCY), piece->length);
            to_mirror = map_add(m, to_mirror, step, piece->strides[fold->side]);
            is_alone = false;
        }
    }
    access->index = map_add(m, access->index, frequency, stride);
    const bool is_load = pass->sides[fold->side] == pass_source(pass);
    const struct map *is_direct = map_less(m, frequency, fold->length / 2 + 1);
    const struct map *is_needed =
        is_load ? map_constant(m, 1) : map_add(m, is_direct, both(m, mirrored, has_no_twin(p)), 1);
    access->present = both(m, access->present, is_needed);
    if (is_needed != is_direct) {
        access->index = map_add(m, access->index, map_product(m, mirrored, to_mirror), 1);
        access->conjugated = mirrored;
    }
    if (is_load && is_alone) {
        const struct map *is_highest =
            both(m, is_direct, map_at_least(m, frequency, (fold->length + 1) / 2));
        access->real_only =
            map_add(m, map_less(m, frequency, 1), is_highest, fold->length % 2 == 0);
    }
}

static struct access storage_of(const struct problem *problem, const struct array *array)
{
    struct access access = {
        .buffer = array->buffer,
        .imag_buffer = array->buffer,
        .precision = (jitfft_precision)problem->precision,
        .imag_offset = 1,
        .is_real = array->is_real,
        .is_paired = !array->is_real && !problem->unaligned,
        .is_input = array->is_input,
        .is_output = array->is_output,
    };
    if (array->buffer == BUFFER_SCRATCH || array->buffer == BUFFER_LOCAL) {
        access.precision = problem->precision == JITFFT_F64 ? JITFFT_F64 : JITFFT_F32;
        access.is_paired = true;
    } else if (array->buffer == BUFFER_IN ? problem->in_split : problem->out_split) {
        access.imag_buffer = array->buffer == BUFFER_IN ? BUFFER_IN_IMAG : BUFFER_OUT_IMAG;
        access.imag_offset = 0;
        access.is_paired = false;
    }
    return access;
}

static const struct map *array_start(const struct place *p, const struct array *array)
{
    const struct schedule *schedule = p->schedule;
    if (array->buffer != BUFFER_SCRATCH) {
        return map_constant(p->m, 0);
    }
    const struct map *slot = map_constant(p->m, 0);
    if (array->is_chained) {
        const struct map *group = map_variable(p->m, VARIABLE_GROUP, INT32_MAX);
        slot = map_take_digit(p->m, &group, p->kernel->chain.ring);
    }
    return map_affine(p->m, slot, schedule->route->regions[array->region],
                      schedule->region_offsets[array->region]);
}

struct access array_access(const struct place *p, enum side side)
{
    const struct pass *pass = p->tile->pass;
    const struct array *array = pass->sides[side];
    struct access access = storage_of(p->schedule->problem, array);
    if (p->kernel->chain.tickets) {
        access.reuse = array->is_chained ? REUSE_CHAINED : REUSE_NEVER;
    }
    const bool folds = pass->fold.length && pass->fold.side == side;
    access.index = array_start(p, array);
    for (int at = 0; at < pass->piece_count; at++) {
        if (!folds || !is_folded(&pass->pieces[at])) {
            access.index = map_add(p->m, access.index, piece_index(p, at, side),
                                   pass->pieces[at].strides[side]);
        }
    }
    if (pass->convolved_length && side == SIDE_TIME && tile_continued_piece(p->tile) < 0) {
        access.present = map_less(p->m, line_index(p), pass->convolved_length);
    }
    if (folds) {
        fold_access(p, &access);
    }
    /* The inverse of a Hermitian spectrum is the forward transform of its conjugate. */
    if (array->is_input && p->schedule->problem->kind == JITFFT_C2R) {
        access.conjugated =
            map_affine(p->m, access.conjugated ? access.conjugated : map_constant(p->m, 0), -1, 1);
    }
    if (array->host) {
        find_in_cluster(p, array, &access);
        return access;
    }
    const bool is_interleaved = !access.is_real && access.imag_buffer == access.buffer;
    access.index = map_affine(p->m, access.index, is_interleaved ? 2 : 1, 0);
    return access;
}
