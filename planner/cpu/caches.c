/* A tile and a CPU's caches: what to prefetch or stream, and which lines are missed. */
#include "planner/cpu/count.h"

#include <math.h>

enum {
    L1_BYTES = 40 << 10,
    L2_BYTES = 900 << 10,
    PAGE = 4096,
    WIDE_RADIX = 28,
};

int64_t alignment_of(const struct tile *tile, enum side side, int element, int64_t most)
{
    int64_t alignment = most;
    for (int at = 0; at < tile->pass->piece_count; at++) {
        const int64_t stride = tile->pass->pieces[at].strides[side];
        alignment = stride > 1 ? gcd(alignment, stride * element) : alignment;
    }
    const struct digit *lane = &tile->digits[tile->lane_digit];
    if (lane->kind != DIGIT_LOOP) {
        const int64_t stride = digit_stride(tile, lane, side);
        alignment = gcd(alignment, (stride > 1 ? stride : lane->radix) * element);
    }
    const bool mirrors = tile->pass->fold.length && tile->pass->fold.side == side;
    return mirrors && !tile->lanes.relays[side] ? gcd(alignment, element) : alignment;
}

static bool stores_whole_vectors(const struct tile *tile, enum side side, int element)
{
    if (tile->lane_digit == NO_DIGIT) {
        return false;
    }
    const struct digit *lane = &tile->digits[tile->lane_digit];
    const struct piece *piece = &tile->pass->pieces[lane->piece];
    const int64_t length = lane->kind == DIGIT_LOOP ? piece->length : lane->radix;
    const bool is_masked = digit_stride(tile, lane, side) == 1 && length % tile->lanes.count != 0;
    return !is_masked && tile->lanes.count * element >= CACHE_LINE &&
           alignment_of(tile, side, element, CACHE_LINE) == CACHE_LINE;
}

/* The bytes that pass through the caches between two uses of a line of that array. The runtime
 * takes a few members of the batch through all passes before the next. */
static double reuse_distance(const struct route *route, const struct pass *pass,
                             const struct array *array)
{
    const struct problem *problem = route->problem;
    const double bytes = route_data_bytes(route);
    const bool is_fresh =
        array == pass_source(pass)
            ? pass == route->passes
            : array->buffer != BUFFER_SCRATCH && pass_source(pass)->buffer != array->buffer;
    if (is_fresh || !problem->has_batch || !route_is_sliceable(route)) {
        return bytes;
    }
    return fmax(bytes / (double)problem->axes[problem->count - 1].length,
                fmin(bytes, L2_BYTES / 3.0));
}

static bool works_in_place(const struct route *route, const struct pass *pass)
{
    return pass_source(pass)->buffer == pass_target(pass)->buffer ||
           (route->problem->inplace && pass_source(pass)->is_input &&
            pass_target(pass)->buffer == BUFFER_OUT);
}

void choose_caching(const struct route *route, const struct profile *profile, struct tile *tile)
{
    const struct pass *pass = tile->pass;
    const enum side target = !pass->is_transposed;
    for (enum side side = 0; side < 2; side++) {
        tile->lanes.prefetches[side] =
            reuse_distance(route, pass, pass->sides[side]) > 2 * L2_BYTES &&
            !(side == target && works_in_place(route, pass));
    }
    const int element = element_bytes_of(route->problem, pass_target(pass));
    tile->lanes.streams = route_data_bytes(route) > 3.0 * profile->shared_cache &&
                          pass_target(pass)->is_output && !works_in_place(route, pass) &&
                          stores_whole_vectors(tile, target, element);
}

/* The room that each run of a box takes in a cache. Strides with a large power of two reach only
 * some of its sets, up to the size of a page: pages themselves are scattered. */
static double room_of_run(const struct box *box, int element)
{
    int64_t period = PAGE;
    for (int i = 0; i < box->count; i++) {
        period = gcd(period, box->strides[i] * element);
    }
    return (double)max64(box->count ? period : 0, box->run * element);
}

static void count_array(struct count *c, enum side side)
{
    const struct tile *tile = c->tile;
    const struct pass *pass = tile->pass;
    const struct array *array = pass->sides[side];
    const int element = element_bytes(c, array);
    const struct box box = box_of(tile, side, element);
    const double runs = box.count ? c->tiles * (double)box.runs : 0;
    const double lines = c->tiles * (double)(box.runs * box.run * element) / CACHE_LINE +
                         (box.is_aligned ? 0 : runs);
    const bool is_source = array == pass_source(pass);
    const double distance = reuse_distance(c->route, pass, array);
    const double beyond_l3 = misses(distance, 1.5 * c->brief->profile->shared_cache);
    const double beyond_l2 = misses(distance, 1.3 * L2_BYTES);
    struct cpu_work *work = &c->work;
    work->l2_lines += lines * misses(distance, L1_BYTES);
    const struct outline *end = &tile->stages[side == SIDE_TIME ? 0 : tile->stage_count - 1];
    const double wide = tile->lanes.relays[side] ? 0 : lines * misses(end->radix, WIDE_RADIX);
    work->wide_l2_lines += wide * misses(distance, L1_BYTES);
    work->wide_lines += wide * beyond_l2;
    work->crowded_lines += box.count ? lines * misses(room_of_run(&box, element) / PAGE, 0.4) : 0;
    const double crowd = room_of_run(&box, element) * (double)box.runs;
    const double footprint = crowd + 2.0 * c->real_bytes * (double)lane_local_points(tile);
    const bool streams = tile->lanes.streams && !is_source;
    if (tile->lanes.prefetches[side] && !streams) {
        work->evicted_lines += lines * misses(footprint, L2_BYTES);
        work->prefetches += lines;
    }
    if (!is_source && works_in_place(c->route, pass)) {
        return;
    }
    if (!tile->lanes.prefetches[side] && !streams) {
        work->exposed_l3_lines += lines * beyond_l2;
        work->exposed_lines += lines * beyond_l3;
        work->exposed_runs += runs * (beyond_l2 + beyond_l3);
    }
    work->l3_lines += lines * beyond_l2;
    work->l3_runs += runs * beyond_l2;
    if (is_source) {
        work->read_lines += lines * beyond_l3;
        work->read_runs += runs * beyond_l3;
        return;
    }
    *(tile->lanes.streams ? &work->streamed_lines : &work->written_lines) += lines * beyond_l3;
    work->written_runs += runs * beyond_l3;
    work->torn_lines += stores_whole_vectors(tile, side, element) ? 0 : lines * beyond_l3;
}

static void count_local_memory(struct count *c)
{
    const struct tile *tile = c->tile;
    const double point_bytes = 2.0 * c->real_bytes;
    const double bytes = point_bytes * (double)lane_local_points(tile);
    const int relays = tile->lanes.relays[0] + tile->lanes.relays[1];
    const double lines =
        c->tiles * point_bytes / CACHE_LINE *
        (tile->local_points ? tile->local_points * (tile->stage_count + 2.0 * relays)
                            : 2 * bytes / point_bytes);
    /* The arrays pass through the same caches. */
    const double footprint = bytes + point_bytes * tile->local_points + c->table_bytes;
    c->work.l2_local_lines = lines * misses(footprint, L1_BYTES);
    for (int position = 0; position < tile->stage_count; position++) {
        c->work.wide_local_lines += c->work.l2_local_lines / tile->stage_count *
                                    misses(tile->stages[position].radix, WIDE_RADIX);
    }
    c->work.l3_local_lines = lines * misses(footprint, L2_BYTES);
    c->work.l2_table_lines = c->table_lines * misses(footprint, L1_BYTES);
    c->work.l3_table_lines =
        c->table_lines * misses(tile->pass->convolved_length ? c->data_bytes : footprint, L2_BYTES);
}

void count_lines(struct count *c)
{
    count_array(c, SIDE_TIME);
    count_array(c, SIDE_FREQUENCY);
    count_local_memory(c);
}
