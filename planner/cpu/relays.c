/* Relays: stages that transpose between an array whose lanes lie far apart and local memory. The
 * tile's own stages reach that area as they would the array. */
#include "planner/cpu/places.h"

/* `index` counts elements of one lane. */
static void move_to_area(const struct place *p, enum side side, const struct map *index,
                         const struct map *lane, struct access *access)
{
    const int lanes = p->tile->lanes.count;
    const int parts = p->tile->pass->sides[side]->is_real ? 1 : 2;
    access->buffer = access->imag_buffer = BUFFER_LOCAL;
    access->precision = p->schedule->problem->precision == JITFFT_F64 ? JITFFT_F64 : JITFFT_F32;
    access->index = map_affine(p->m, map_add(p->m, lane, index, (int64_t)parts * lanes), 1,
                               INT64_C(2) * p->tile->local_points);
    access->imag_offset = lanes;
    access->is_paired = access->is_input = access->is_output = false;
    access->reuse = REUSE_UNKNOWN;
}

struct access relayed_access(const struct place *p, enum side side)
{
    const struct relay relay = relay_of(p->tile, side);
    /* As an array of reals, its index counts elements. */
    struct array array = {.is_real = true, .is_input = p->tile->pass->sides[side]->is_input};
    struct pass pass = *p->tile->pass;
    struct tile tile = *p->tile;
    struct place inner = *p;
    pass.sides[side] = &array;
    tile.pass = &pass;
    inner.tile = &tile;
    for (int at = 0; at < pass.piece_count; at++) {
        pass.pieces[at].strides[side] = 0;
        inner.starts[at] = NULL;
    }
    for (int64_t i = 0, stride = 1; i < relay.count; stride *= relay.extents[i++]) {
        pass.pieces[relay.pieces[i]].strides[side] = stride;
    }
    array.strides[0] = pass.pieces[0].strides[side];
    inner.digits[tile.lane_digit] = NULL;
    struct digit *upper = &tile.digits[tile.digit_count - 1];
    if (upper->piece == tile.lanes.piece) {
        upper->span = upper->done = 1;
    }
    struct access access = array_access(&inner, side);
    access.is_real = p->tile->pass->sides[side]->is_real;
    move_to_area(p, side, access.index, p->digits[tile.lane_digit], &access);
    return access;
}

/* With its own copies of the tile and the pass. */
static const struct place *keep_place(struct arena *arena, const struct place *p)
{
    struct place *place = NEW(arena, struct place);
    struct tile *tile = NEW(arena, struct tile);
    struct pass *pass = NEW(arena, struct pass);
    *place = *p;
    *tile = *p->tile;
    *pass = *tile->pass;
    place->tile = tile;
    tile->pass = pass;
    return place;
}

static struct stage *make_relay(struct arena *arena, struct place p, enum side side)
{
    struct maps *m = p.m;
    const struct relay relay = relay_of(p.tile, side);
    const struct array *array = p.tile->pass->sides[side];
    const int lanes = p.tile->lanes.count;
    const int points = (int)min64(relay.run, array->is_real ? lanes : lanes / 2);
    const int64_t groups = ceil_div(relay.run, points);
    struct stage *stage = NEW(arena, struct stage);
    stage->items = (int)(lanes * groups * (relay.points / relay.run));
    stage->together = 1;
    stage->valid = map_constant(m, 1);

    /* The last group of a run steps back, and copies some points a second time. */
    const struct map *item = map_variable(m, VARIABLE_ITEM, stage->items);
    const struct map *lane = map_take_digit(m, &item, lanes);
    const struct map *group = map_take_digit(m, &item, groups);
    const struct map *along = map_add(m, map_variable(m, VARIABLE_POINT, points), group, points);
    along = map_add(m, along, map_at_least(m, group, groups - 1), relay.run - groups * points);
    const struct map *index = map_add(m, along, item, relay.run);

    /* The tile's digits give way to starts that are the point's whole index in each piece. */
    struct pass pass = *p.tile->pass;
    struct tile tile = *p.tile;
    struct place outer = p;
    pass.fold.length = 0;
    tile.pass = &pass;
    tile.digit_count = 0;
    outer.tile = &tile;
    for (int i = 0; i < relay.run_count; i++) {
        outer.starts[relay.pieces[i]] =
            i + 1 < relay.run_count ? map_take_digit(m, &along, relay.extents[i]) : along;
    }
    outer.starts[tile.lanes.piece] = map_add(m, p.starts[tile.lanes.piece], lane, 1);
    for (int i = relay.run_count; i < relay.count; i++) {
        const int at = relay.pieces[i];
        outer.starts[at] =
            map_add(m, piece_index(&outer, at, side), map_take_digit(m, &item, relay.extents[i]),
                    at == tile.lanes.piece ? lanes : 1);
    }
    struct access far = array_access(&outer, side);
    far.conjugated = NULL;
    struct access near = far;
    move_to_area(&p, side, index, lane, &near);
    far.present = restricted(m, NULL, place_valid(&outer));
    hint_reuse(p.tile, side, &far);

    const bool loads = array == pass_source(&pass);
    stage->steps[0] = (struct step){STEP_LOAD, points, .access = loads ? far : near};
    stage->steps[1] = (struct step){STEP_STORE, points, .access = loads ? near : far};
    stage->step_count = 2;
    stage->far_place = keep_place(arena, &outer);
    return stage;
}

void make_relays(struct arena *arena, struct schedule *schedule, const struct kernel *kernel,
                 struct sweep *sweep)
{
    const struct tile *tile = &sweep->tile;
    for (int side = 0; side < 2; side++) {
        if (tile->lanes.relays[side]) {
            sweep->relays[side != tile->pass->is_transposed] =
                make_relay(arena, place_of(schedule, kernel, tile, 0), side);
        }
    }
}
