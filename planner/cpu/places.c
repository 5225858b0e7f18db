/* Where a stage's points and factors lie when its threads are the lanes of a vector. */
#include "planner/cpu/places.h"

enum {
    CACHED_TABLE = 16 << 10, /* bytes: a larger one is slower to read than to multiply out */
};

const struct map *restricted(struct maps *m, const struct map *x, const struct map *y)
{
    if (map_is(y, 1)) {
        return x;
    }
    return x ? map_product(m, x, y) : y;
}

void spell_lanes(struct place *p, int position)
{
    const struct outline *outline = p->outline;
    const struct spelling spelling = spell_stage(p->tile, position);
    const struct map *item = map_variable(p->m, VARIABLE_ITEM, spelling.items);
    const int lanes = p->tile->lanes.count;
    p->within = map_constant(p->m, 1);
    for (int r = 0, i = 0; r < spelling.count; r++) {
        const struct run_of_digits run = spelling.runs[r];
        const struct map *value = map_take_digit(p->m, &item, run.room);
        if (r == 0 && steps_back(p->tile, position, run)) {
            const struct map *vector = value;
            map_take_digit(p->m, &vector, lanes);
            value = map_add(p->m, value, map_at_least(p->m, vector, run.room / lanes - 1),
                            run.length - run.room);
        } else {
            p->within = map_product(p->m, p->within, map_less(p->m, value, run.length));
        }
        p->leading_run = r == 0 ? value : p->leading_run;
        for (const int last = i + run.count - 1; i < last; i++) {
            p->digits[outline->order[i]] = map_take_digit(p->m, &value, outline->sizes[i]);
        }
        p->digits[outline->order[i++]] = value;
    }
}

void part_by_lanes(const struct place *p, struct access *access)
{
    const struct tile *tile = p->tile;
    if (tile->lane_digit != NO_DIGIT) {
        const struct map *digit = p->digits[tile->lane_digit];
        const struct map *lane = map_take_digit(p->m, &digit, tile->lanes.count);
        access->index = map_add(p->m, access->index, lane, -1);
        access->imag_offset = tile->lanes.count;
        access->is_paired = false;
    }
}

/* ---- Tables ---- */

/* `lane` is the digit of the column that the table has along its lanes. */
static struct access lane_table_access(const struct place *p, const struct table *table,
                                       const struct map *row, const struct map *column,
                                       const struct map *lane)
{
    struct maps *m = p->m;
    const struct table_lanes *lanes = &table->lanes;
    const struct map *outer = map_add(m, column, lane, -lanes->weight);
    const struct map *inner = map_take_digit(m, &outer, lanes->weight * lanes->length);
    const struct map *offset = lane;
    if (lanes->count < lanes->room) {
        offset = map_take_digit(m, &lane, lanes->count);
    } else {
        lane = map_constant(m, 0);
    }
    const struct map *vector = map_add(m, lane, outer, lanes->room / lanes->count);
    vector = map_add(m, row, map_add(m, inner, vector, lanes->weight), table->rows);

    struct tables *tables = &p->schedule->tables;
    struct access access = table_access(p, table, map_constant(m, 0));
    access.index = map_affine(m, map_add(m, offset, vector, 2 * lanes->count), 1,
                              tables_add(tables, table) / tables->real_bytes);
    access.imag_offset = lanes->count;
    access.is_paired = false;
    return access;
}

static const struct table_lanes no_lanes = {1, 1, 1, 1};

/* The twiddles differ between lanes only where those run along the digit's own piece. */
static struct table_lanes twiddle_lanes(const struct tile *tile, int position)
{
    const struct outline *stage = &tile->stages[position];
    if (!stage_transposes(tile, position) ||
        tile->digits[stage->order[0]].piece != tile->lanes.piece) {
        return no_lanes;
    }
    const struct run_of_digits run = spell_stage(tile, position).runs[0];
    const int count = steps_back(tile, position, run) ? run.room : tile->lanes.count;
    return (struct table_lanes){min64(run.room, count), run.length, run.room, 1};
}

bool looks_up_all_powers(const struct tile *tile, int position, int real_bytes)
{
    const struct digit *digit = &tile->digits[tile->stages[position].digit];
    return (int64_t)digit->kept * digit->span * 2 * real_bytes <= CACHED_TABLE ||
           twiddle_lanes(tile, position).count == 1;
}

struct rotation lane_twiddles(const struct place *p, const struct map *rest)
{
    const struct digit *digit = &p->tile->digits[p->outline->digit];
    const int position = (int)(p->outline - p->tile->stages);
    const bool has_all = looks_up_all_powers(p->tile, position, p->schedule->tables.real_bytes);
    const struct table table = {
        .kind = has_all ? TABLE_ALL_POWERS : TABLE_POWERS,
        .length = (int64_t)digit->radix * digit->span,
        .columns = digit->span,
        .rows = has_all ? digit->kept : power_row(digit->kept - 1) + 1,
        .step = 1,
        .lanes = twiddle_lanes(p->tile, position),
    };
    const struct map *row = map_variable(p->m, VARIABLE_POINT, table.rows);
    const struct map *lane = table.lanes.count > 1 ? p->leading_run : map_constant(p->m, 0);
    return (struct rotation){{lane_table_access(p, &table, row, rest, lane)}, 1, has_all};
}

static bool lanes_are_earlier(const struct tile *tile)
{
    return piece_has_lanes(tile, tile->lanes.piece) &&
           tile->pass->pieces[tile->lanes.piece].role == ROLE_EARLIER;
}

static struct table_lanes loop_lanes(const struct tile *tile)
{
    const int64_t length = tile->pass->pieces[tile->lanes.piece].length;
    return (struct table_lanes){tile->lanes.count, length,
                                round_up(length, tile->chunks[tile->lanes.piece]), 1};
}

void twist_lanes(const struct place *p, int64_t order, const struct map *first_time,
                 struct step *twist)
{
    const struct tile *tile = p->tile;
    if (!lanes_are_earlier(tile)) {
        return;
    }
    const struct map *lane = piece_index(p, tile->lanes.piece, SIDE_TIME);
    struct table table = {
        .kind = TABLE_ALL_POWERS,
        .length = order,
        .columns = tile->pass->pieces[tile->lanes.piece].length,
        .rows = first_time->high + 1,
        .step = tile->pass->pieces[tile->lanes.piece].before,
        .lanes = loop_lanes(tile),
    };
    if (table.rows > 1) {
        twist->common.factors[twist->common.count++] =
            lane_table_access(p, &table, first_time, lane, lane);
    }
    if (twist->points > 1) {
        twist->base.has_all_powers = twist->base.count == 0;
        table.kind = twist->base.has_all_powers ? TABLE_ALL_POWERS : TABLE_POWERS;
        table.rows = twist->base.has_all_powers ? twist->points : power_row(twist->points - 1) + 1;
        table.step *= tile->digits[p->outline->digit].span;
        twist->base.factors[twist->base.count++] = lane_table_access(
            p, &table, map_variable(p->m, VARIABLE_POINT, table.rows), lane, lane);
    }
}

struct access lane_spectrum(const struct place *p, struct table spectrum, const struct map *column)
{
    const struct tile *tile = p->tile;
    const struct map *lane = map_constant(p->m, 0);
    int position = 0; /* of the lanes among the column's digits */
    spectrum.lanes = no_lanes;
    if (lanes_are_earlier(tile) && tile->pass->convolved_length) {
        spectrum.lanes = loop_lanes(tile);
        lane = piece_index(p, tile->lanes.piece, SIDE_TIME);
        for (int at = 0; at < tile->lanes.piece; at++) {
            position += tile->pass->pieces[at].role == ROLE_EARLIER;
        }
    } else if (tile->lane_digit != NO_DIGIT && tile->digits[tile->lane_digit].kind == DIGIT_INNER) {
        const int radix = tile->digits[tile->lane_digit].radix;
        spectrum.lanes =
            (struct table_lanes){tile->lanes.count, radix, round_up(radix, tile->lanes.count), 1};
        lane = p->digits[tile->lane_digit];
    }
    for (int i = position + 1; spectrum.lanes.count > 1 && i + 1 < spectrum.digit_count; i++) {
        spectrum.lanes.weight *= spectrum.radices[i];
    }
    return lane_table_access(p, &spectrum, map_variable(p->m, VARIABLE_POINT, spectrum.rows),
                             column, lane);
}

/* ---- Stages ---- */

void hint_reuse(const struct tile *tile, enum side side, struct access *access)
{
    if (tile->lanes.streams && tile->pass->sides[side] == pass_target(tile->pass)) {
        access->reuse = REUSE_NEVER;
    }
}

/* Lanes beyond an array load zeros, so in local memory they need no mask, and meet no garbage. */
void fit_stage_to_lanes(const struct place *p, int position, struct stage *stage)
{
    const struct tile *tile = p->tile;
    const bool transposes = stage_transposes(tile, position);
    const struct map *inside = map_product(p->m, stage->valid, p->within);
    struct step *ends[] = {&stage->steps[0], &stage->steps[stage->step_count - 1]};
    for (int side = 0; side < 2; side++) {
        struct access *access = &ends[side]->access;
        if (access->buffer != BUFFER_LOCAL && tile->lanes.relays[side]) {
            /* What is absent from the array is absent from its stand-in, chirp's padding too. */
            const struct map *present = access->present;
            *access = relayed_access(p, side);
            access->present = present;
        } else if (access->buffer != BUFFER_LOCAL) {
            access->present = restricted(p->m, access->present, inside);
            hint_reuse(tile, side, access);
        } else if (transposes) {
            access->present = restricted(p->m, access->present, p->within);
            ends[side]->zeros =
                (int)round_up(ends[side]->points, tile->lanes.count) - ends[side]->points;
        }
    }
    stage->valid = map_constant(p->m, 1);
    stage->together = 1;
    stage->items = spell_stage(tile, position).items;
}
