/* Spreads requests for the lines of a coming tile over the stages of this one, so that memory and
 * arithmetic work at once. The processor's own prefetcher follows too few streams, and only while a
 * stage loads. */
#include "planner/cpu/places.h"

enum {
    LEAST_DISTANCE = 6 << 10, /* bytes ahead */
    LARGE_TILE = 64 << 10,    /* bytes of a side: the cache has no room for two of each */
    BURST = 4,                /* lines that share the arithmetic of their address */
};

/* The stages of a sweep in the order in which they run, with a measure of their time. */
struct timeline {
    struct stage *stages[MAX_STAGES + 2];
    int64_t weights[MAX_STAGES + 2];
    int count;
};

static void add_stage(struct timeline *timeline, struct stage *stage)
{
    if (stage) {
        int points = 0;
        for (int i = 0; i < stage->step_count; i++) {
            points += stage->steps[i].points;
        }
        timeline->weights[timeline->count] = (int64_t)points * stage->items;
        timeline->stages[timeline->count++] = stage;
    }
}

/* The tile's first element on that side, so many tiles later. */
static struct access first_element(struct place p, enum side side, int64_t ahead)
{
    struct pass pass = *p.tile->pass;
    struct tile tile = *p.tile;
    pass.fold.length = pass.convolved_length = 0;
    tile.pass = &pass;
    tile.digit_count = 0;
    p.tile = &tile;
    struct access access = array_access(&p, side);
    const struct map *own = map_variable(p.m, VARIABLE_TILE, INT32_MAX - LEAST_DISTANCE);
    access.index = map_bind(p.m, access.index, VARIABLE_TILE, map_affine(p.m, own, 1, ahead));
    access.is_paired = false;
    return access;
}

static void prefetch_side(const struct place *p, const struct timeline *timeline, enum side side)
{
    struct maps *m = p->m;
    const struct array *array = p->tile->pass->sides[side];
    const int element = element_bytes_of(p->schedule->problem, array);
    const struct box box = box_of(p->tile, side, element);
    const bool is_source = array == pass_source(p->tile->pass);
    const int64_t bytes = box.run * box.runs * element;

    /* A large tile's target is asked for only by the stages that lead up to it. */
    const bool is_large = bytes > LARGE_TILE && timeline->count > 1;
    const int first = is_large && is_source;
    const int end = timeline->count - (is_large && !is_source);
    struct access access =
        first_element(*p, side, is_large ? is_source : ceil_div(LEAST_DISTANCE, bytes));
    access.reuse = !is_source && p->tile->lanes.streams ? REUSE_NEVER : REUSE_UNKNOWN;
    const int real = precision_bytes(access.precision);
    const int parts = access.is_real || access.imag_buffer != access.buffer ? 1 : 2;
    const int64_t lines =
        ceil_div(box.run * parts * real, CACHE_LINE) + (box.runs > 1 && !box.is_aligned);
    const int burst = (int)ceil_div(lines, ceil_div(lines, BURST));
    const int64_t bursts = ceil_div(lines, burst);

    int64_t weight = 0;
    for (int i = first; i < end; i++) {
        weight += timeline->weights[i];
    }
    for (int64_t i = first, done = 0; i < end && done < bursts * box.runs; i++) {
        struct stage *stage = timeline->stages[i];
        const int64_t rounds = stage->items / p->tile->lanes.count;
        const int64_t each =
            ceil_div((bursts * box.runs - done) * timeline->weights[i], weight * rounds);
        const struct map *round = map_variable(m, VARIABLE_ITEM, stage->items);
        map_take_digit(m, &round, p->tile->lanes.count);
        const struct map *point = map_variable(m, VARIABLE_POINT, each * burst);
        const struct map *line = map_take_digit(m, &point, burst);
        const struct map *run = map_affine(m, map_add(m, point, round, each), 1, done);
        line = map_add(m, line, box.count ? map_take_digit(m, &run, bursts) : run, burst);

        struct step *step = &stage->prefetches[side];
        *step = (struct step){.points = (int)(each * burst), .access = access};
        step->access.index = map_add(m, access.index, line, CACHE_LINE / real);
        for (int k = 0; k < box.count; k++) {
            const struct map *value =
                k + 1 < box.count ? map_take_digit(m, &run, box.extents[k]) : run;
            step->access.index = map_add(m, step->access.index, value, parts * box.strides[k]);
        }
        done += each * rounds;
        weight -= timeline->weights[i];
    }
}

void add_prefetches(struct schedule *schedule, const struct kernel *kernel, struct sweep *sweep)
{
    const struct tile *tile = &sweep->tile;
    struct timeline timeline = {0};
    add_stage(&timeline, sweep->relays[0]);
    for (int i = 0; i < tile->stage_count; i++) {
        add_stage(&timeline, &sweep->stages[i]);
    }
    add_stage(&timeline, sweep->relays[1]);
    for (int side = 0; side < 2; side++) {
        if (tile->lanes.prefetches[side]) {
            const struct place p = place_of(schedule, kernel, tile, 0);
            prefetch_side(&p, &timeline, side);
        }
    }
}
