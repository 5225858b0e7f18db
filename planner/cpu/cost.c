/* What a tile costs a CPU: a sum over its instructions, and over the lines that each cache misses.
 */
#include "planner/cpu/cost.h"

#include "planner/cpu/places.h"

#include <math.h>

enum {
    L1_BYTES = 40 << 10,
    L2_BYTES = 900 << 10,
    PAGE = 4096,
    WIDE_RADIX = 28,
    SHARED_WORK = 600 << 10, /* bytes from which threads gain much */
    DECODED_INSTRUCTIONS = 1000,
};

static const double IDLE_CORES = 0.35;

struct count {
    struct brief *brief;
    const struct route *route;
    const struct tile *tile;
    int lanes, real_bytes;
    double tiles;
    double data_bytes; /* that a run of the whole transform touches */
    double table_bytes, table_lines;
    struct cpu_work work;
};

/* The share of the accesses to so many bytes that miss a cache. */
static double misses(double bytes, double cache)
{
    const double power = (bytes / cache) * (bytes / cache) * (bytes / cache);
    return power / (1 + power);
}

static int element_bytes(const struct count *c, const struct array *array)
{
    return element_bytes_of(c->brief->problem, array);
}

/* The largest power of two, up to `most`, that divides the offset in bytes of every vector. */
static int64_t alignment_of(const struct tile *tile, enum side side, int element, int64_t most)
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

/* ---- Instructions, for one round of a stage ---- */

static void count_accesses(struct cpu_work *round, bool loads, double count, double split_share)
{
    *(loads ? &round->loads : &round->stores) += count;
    *(loads ? &round->split_loads : &round->split_stores) += count * split_share;
}

/* Each lane has `columns` neighbouring scalars. */
static void count_transposition(const struct count *c, struct cpu_work *round, bool loads,
                                int columns, double split_share)
{
    count_accesses(round, loads, (double)round_up(columns, c->lanes), split_share);
    const int rest = columns % c->lanes;
    round->shuffles += (columns - rest) * log2(c->lanes) + (rest ? c->lanes + rest * 3 : 0);
}

/* The share of whole vectors at those strides that cross a line. */
static double split_share(const struct count *c, enum side side)
{
    const int element = element_bytes(c, c->tile->pass->sides[side]);
    const int vector = c->lanes * c->real_bytes;
    return (double)(vector - alignment_of(c->tile, side, element, vector)) / CACHE_LINE;
}

static void count_array_access(const struct count *c, int position, enum side side, double points,
                               struct cpu_work *round)
{
    const struct tile *tile = c->tile;
    const struct outline *stage = &tile->stages[position];
    const struct array *array = tile->pass->sides[side];
    const bool loads = array == pass_source(tile->pass);
    const int parts = array->is_real ? 1 : 2;
    const bool folds = tile->pass->fold.length && tile->pass->fold.side == side;
    round->arithmetic += points * (array->is_output ? parts : array->is_input * (parts - 1));
    if (tile->lane_digit == NO_DIGIT || tile->lanes.relays[side]) {
        count_accesses(round, loads, parts * points, 0);
        round->indices += folds ? points : 0;
        return;
    }
    const struct spelling spelling = spell_stage(tile, position);
    const struct digit *fastest = &tile->digits[stage->order[0]];
    const double share = split_share(c, side);
    if (digit_stride(tile, fastest, side) == 1) {
        const int run = (int)min64(spelling.runs[0].room, c->lanes);
        const double accesses = points * fmax(parts, (double)c->lanes / run);
        const struct piece *piece = &tile->pass->pieces[fastest->piece];
        const bool is_ragged = fastest->kind == DIGIT_LOOP
                                   ? piece->length % tile->chunks[fastest->piece] != 0
                                   : spelling.runs[0].room > spelling.runs[0].length &&
                                         !steps_back(tile, position, spelling.runs[0]);
        /* Where the stage's own digit is not the folded one, any point may be mirrored. */
        const bool forks = folds && stage->digit != NO_DIGIT &&
                           tile->pass->pieces[tile->digits[stage->digit].piece].axis != 0;
        round->forked += forks ? points : 0;
        count_accesses(round, loads, accesses, share * run / c->lanes);
        round->shuffles += accesses + points * (parts - 2);
        *(loads ? &round->masked_loads : &round->masked_stores) +=
            is_ragged || folds ? accesses : 0;
    } else if (stage->digit != NO_DIGIT && (!folds || tile->stage_count == 1) &&
               digit_stride(tile, &tile->digits[stage->digit], side) == 1) {
        count_transposition(c, round, loads, (int)(parts * points), share);
    } else {
        count_accesses(round, loads, points * c->lanes, 0);
        round->scattered += points * c->lanes;
    }
}

static void count_lookups(struct count *c, struct cpu_work *round, double points, bool by_lanes)
{
    round->loads += 2 * points;
    round->l2_table_lines += points * 2 * c->real_bytes * (by_lanes ? c->lanes : 1) / CACHE_LINE;
}

static void count_factors(struct count *c, int position, struct cpu_work *round)
{
    const struct tile *tile = c->tile;
    const struct outline *stage = &tile->stages[position];
    const struct digit *digit = stage->digit == NO_DIGIT ? NULL : &tile->digits[stage->digit];
    const int times = stage->action == ACTION_TURN ? 2 : 1;
    const bool is_own =
        tile->lane_digit != NO_DIGIT && digit && tile->digits[tile->lane_digit].kind == digit->kind;
    if (digit && digit->span > 1) {
        const int powers = digit->kept - 1;
        const int lookups =
            looks_up_all_powers(tile, position, c->real_bytes) ? powers : power_row(powers) + 1;
        round->arithmetic += 4 * (2 * powers - lookups);
        count_lookups(c, round, lookups, stage_transposes(tile, position));
        c->table_bytes += 2.0 * c->real_bytes * lookups * digit->span;
    }
    if (tile_twists(tile, position)) {
        round->arithmetic += times * 8 * stage->radix;
        round->loads += times * 2 * stage->radix;
    }
    if (tile_chirps(tile, position)) {
        const bool by_lanes = is_own || tile->pass->convolved_length;
        round->arithmetic += times * stage->radix;
        round->shuffles += by_lanes * stage->radix;
        round->masked_loads += by_lanes * stage->radix;
        count_lookups(c, round, stage->radix / 2.0, by_lanes);
    }
    if (digit && stage->action == ACTION_TURN) {
        round->arithmetic += 4 * stage->radix;
        count_lookups(c, round, stage->radix, is_own || tile->pass->convolved_length);
        c->table_bytes += 3.0 * c->real_bytes * digit->done * digit->radix;
    }
}

static void add_rounds(struct count *c, struct cpu_work *round, double rounds)
{
    const double instructions =
        round->arithmetic + round->shuffles + round->loads + round->stores + 2 * round->spills;
    round->instructions = instructions * misses(instructions, DECODED_INSTRUCTIONS);
    if (c->lanes * c->real_bytes < 4 * c->brief->profile->lanes) {
        round->narrow_shuffles = round->shuffles;
        round->shuffles = 0;
    }
    c->table_lines += rounds * round->l2_table_lines;
    round->l2_table_lines = 0;
#define X(name, nanoseconds) c->work.name += rounds * round->name;
    CPU_COSTS(X)
#undef X
    c->work.stages += c->tiles;
}

static void count_stage(struct count *c, int position)
{
    const struct tile *tile = c->tile;
    const struct outline *stage = &tile->stages[position];
    const bool takes_reals = stage->digit == 0 && tile_halves(tile);
    const struct dag *dag =
        butterfly(&c->brief->butterflies, takes_reals ? BUTTERFLY_FROM_REAL : BUTTERFLY_COMPLEX,
                  stage->radix);
    const int times = stage->action == ACTION_TURN ? 2 : 1;
    struct cpu_work round = {.rounds = 1, .arithmetic = times * dag_instructions(dag)};
    const int excess = dag->output_count + 4 - c->brief->profile->thread_registers;
    round.spills = fmax(excess, 0) * round.arithmetic / (5.0 * dag->output_count);
    count_factors(c, position, &round);
    for (int i = 0; i < stage->order_count; i++) {
        const struct digit *digit = &tile->digits[stage->order[i]];
        const bool is_divided =
            i + 1 < stage->order_count && stage->sizes[i] & (stage->sizes[i] - 1);
        round.indices += digit->kind == DIGIT_HARD || (i > 0 && is_divided);
        round.scattered +=
            digit->kind == DIGIT_HARD && digit->method == METHOD_RADER && i == 0 ? c->lanes : 0;
    }
    for (int side = 0; side < 2; side++) {
        double points = side == SIDE_TIME ? stage->radix : dag->output_count / 2;
        const bool is_outer = (side == SIDE_TIME) == (stage->action != ACTION_BACKWARD);
        if (tile_chirps(tile, position) && (is_outer || stage->action == ACTION_TURN)) {
            points /= 2;
        }
        const bool loads = (side == SIDE_TIME) != tile->pass->is_transposed;
        if (position == (side == SIDE_TIME ? 0 : tile->stage_count - 1)) {
            count_array_access(c, position, side, points, &round);
        } else if (stage_transposes(tile, position)) {
            count_transposition(c, &round, loads, (int)points, 0);
            count_transposition(c, &round, loads, (int)points, 0);
        } else {
            count_accesses(&round, loads, 2 * points, 0);
        }
    }
    add_rounds(c, &round, c->tiles * spell_stage(tile, position).items / c->lanes);
}

static void count_relay(struct count *c, enum side side)
{
    const struct relay relay = relay_of(c->tile, side);
    const struct array *array = c->tile->pass->sides[side];
    const bool loads = array == pass_source(c->tile->pass);
    const int parts = array->is_real ? 1 : 2;
    const int columns = (int)min64(parts * relay.run, c->lanes);
    struct cpu_work round = {.rounds = 1};
    count_transposition(c, &round, loads, columns, split_share(c, side));
    count_accesses(&round, !loads, columns, 0);
    const int64_t rounds = ceil_div(parts * relay.run, columns) * (relay.points / relay.run);
    add_rounds(c, &round, c->tiles * (double)rounds);
}

/* ---- Caches ---- */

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

/* How many lines of a box share each set of a cache, of those that its strides can reach. */
static double crowding(const struct box *box, int element, int64_t way_bytes)
{
    int64_t period = way_bytes;
    for (int i = 0; i < box->count; i++) {
        period = gcd(period, box->strides[i] * element);
    }
    return (double)box->runs * (double)max64(period, box->run * element) / (double)way_bytes;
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
    work->crowded_lines +=
        box.count ? lines * misses(crowding(&box, element, PAGE) / (double)box.runs, 0.4) : 0;
    /* Pages are scattered over the larger caches. */
    const double crowd = crowding(&box, element, PAGE) * PAGE;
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

static struct count count_pass(struct brief *brief, const struct route *route,
                               const struct tile *tile)
{
    struct count c = {
        .brief = brief,
        .route = route,
        .tile = tile,
        .lanes = tile->lanes.count,
        .real_bytes = problem_real_bytes(brief->problem),
        .tiles = 1,
        .data_bytes = route_data_bytes(route),
        .work.launches = 1,
    };
    for (int at = 0; at < tile->pass->piece_count; at++) {
        const struct piece *piece = &tile->pass->pieces[at];
        c.tiles *=
            piece_is_transformed(piece) ? 1 : (double)ceil_div(piece->length, tile->chunks[at]);
    }
    for (int position = 0; position < tile->stage_count; position++) {
        count_stage(&c, position);
    }
    for (int side = 0; side < 2; side++) {
        if (tile->lanes.relays[side]) {
            count_relay(&c, side);
        }
        count_array(&c, side);
    }
    count_local_memory(&c);
    return c;
}

struct cpu_work count_cpu_work(struct brief *brief, const struct route *route,
                               const struct tile *tile)
{
    return count_pass(brief, route, tile).work;
}

struct estimate estimate_on_cpu(struct brief *brief, const struct route *route,
                                const struct tile *tile, struct load *load)
{
    const struct count c = count_pass(brief, route, tile);
    *load = (struct load){
        .work.blocks = c.tiles,
        .threads = c.lanes,
        .resident = 1,
        .local_bytes = 2.0 * c.real_bytes * (double)lane_local_points(tile),
    };
    struct estimate estimate = {0};
#define X(name, nanoseconds) estimate.issue += 1e-9 * (nanoseconds) * c.work.name;
    CORE_COSTS(X)
#undef X
#define X(name, nanoseconds) estimate.memory += 1e-9 * (nanoseconds) * c.work.name;
    MEMORY_COSTS(X)
#undef X
    estimate.seconds = estimate.issue + estimate.memory;
    /* The plan serves one thread and many, which a few large tiles would leave idle. */
    const double idle = 1 - fmin(c.tiles / brief->profile->units, 1);
    estimate.seconds *= 1 + IDLE_CORES * idle * misses(c.data_bytes, SHARED_WORK);
    return estimate;
}

void assemble_cpu_kernel(struct brief *brief, const struct draft *draft, struct stretch passes,
                         struct kernel *kernel)
{
    struct tile *tile = &kernel->sweeps[0].tile;
    tile_build(tile, &draft->route->passes[passes.first], draft->tilings[passes.first]->choice);
    kernel->estimate = estimate_on_cpu(brief, draft->route, tile, &kernel->load);
}
