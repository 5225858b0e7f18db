/* Counts what a tile asks of the device, from its outline alone. */
#include "planner/work.h"

#include "planner/fusion/appraise.h"

#include <math.h>

enum {
    PAGE = 2 << 20,
    POINTS_IN_FLIGHT = 16, /* f32 points that a thread should load at once */
};

void work_add(struct work *sum, const struct work *work, double factor)
{
#define X(name) sum->name += factor * work->name;
    WORK_COUNTS(X)
#undef X
}

/* ---- Global memory ---- */

/* Equal runs of nearly neighbouring bytes. */
struct footprint {
    double runs, bytes, pages;
    int64_t alignment;
};

static int element_bytes(const struct problem *problem, const struct array *array)
{
    if (array->buffer == BUFFER_SCRATCH || array->host) {
        return 2 * problem_real_bytes(problem);
    }
    if (problem->fusion.is_used && (array->is_input || array->is_output)) {
        return end_element_bytes(array->is_input ? &problem->fusion.in : &problem->fusion.out);
    }
    return (array->is_real ? 1 : 2) * precision_bytes(problem->precision);
}

/* The share of a digit's values that the array holds, when they are taken in their natural order.
 */
static double unfolded_share(const struct tile *tile, const struct digit *digit, enum side side)
{
    const struct fold *fold = &tile->pass->fold;
    const bool is_highest =
        digit->piece == 0 && digit->done * (int64_t)digit->radix == fold->length;
    if (side == SIDE_TIME || fold->radix || !is_highest) {
        return 1;
    }
    return (floor((double)fold->length / 2) + 1) / (double)fold->length;
}

/* What up to `count` values of those digits reach, the fastest first. */
static struct footprint footprint(const struct brief *brief, const struct tile *tile,
                                  enum side side, const struct outline *digits, double count)
{
    const int element = element_bytes(brief->problem, tile->pass->sides[side]);
    const bool is_flat = side == SIDE_FREQUENCY && tile_unfolds(tile, tile->stage_count - 1);
    struct footprint reached = {1, element, 1, LINE};
    for (int i = 0; i < digits->order_count && count > 1; i++) {
        const struct digit *digit = &tile->digits[digits->order[i]];
        const double share = is_flat || isinf(count) ? unfolded_share(tile, digit, side) : 1;
        const double taken = fmin(digits->sizes[i] * share, count);
        const double stride = (double)(element * digit_stride(tile, digit, side));
        count /= taken;
        reached.pages *= fmax(taken * fmin(stride / PAGE, 1), 1);
        if (stride < reached.bytes + SECTOR) {
            reached.bytes += (taken - 1) * stride;
        } else {
            reached.runs *= taken;
        }
    }
    const int64_t flat_row = is_flat ? element * (tile->pass->fold.length / 2 + 1) : 0;
    for (int i = 0; i < tile->digit_count; i++) {
        const int64_t stride = element * digit_stride(tile, &tile->digits[i], side);
        if ((double)stride >= reached.bytes && stride != flat_row) {
            reached.alignment = min64(reached.alignment, stride & -stride);
        }
    }
    for (int at = 0; at < tile->pass->piece_count; at++) {
        const struct piece *piece = &tile->pass->pieces[at];
        if (!piece_is_transformed(piece) && tile->chunks[at] < piece->length) {
            const int64_t step = element * piece->strides[side] * tile->chunks[at];
            reached.alignment = step ? min64(reached.alignment, step & -step) : reached.alignment;
        }
    }
    return reached;
}

static double granules(struct footprint reached, int granule)
{
    const double alignment = (double)min64(reached.alignment, granule);
    return reached.runs * (ceil(reached.bytes / alignment) * alignment + granule - alignment) /
           granule;
}

/* The share of a side's points that exist there. */
static double presence(const struct tile *tile, enum side side)
{
    const struct pass *pass = tile->pass;
    if (side == SIDE_FREQUENCY || !pass->convolved_length || tile_continued_piece(tile) >= 0) {
        return 1;
    }
    return pass->fold.length ? 0.25 : 0.5;
}

static void count_tile_side(const struct brief *brief, const struct tile *tile, enum side side,
                            struct work *work)
{
    if (tile->pass->sides[side]->host) {
        work->crossings += pass_crosses(tile->pass, side);
        return;
    }
    struct outline all = {0};
    for (int i = 0; i < tile->digit_count; i++) {
        const struct digit *digit = &tile->digits[i];
        if (digit->kind == DIGIT_INNER && digit->method != METHOD_DIRECT) {
            continue;
        }
        int at = all.order_count++;
        for (; at > 0 && digit_stride(tile, &tile->digits[all.order[at - 1]], side) >
                             digit_stride(tile, digit, side);
             at--) {
            all.order[at] = all.order[at - 1];
            all.sizes[at] = all.sizes[at - 1];
        }
        all.order[at] = (int8_t)i;
        all.sizes[at] = digit->radix;
    }
    struct footprint reached = footprint(brief, tile, side, &all, INFINITY);
    reached.runs *= presence(tile, side);
    const struct array *array = tile->pass->sides[side];
    const bool is_read = array == pass_source(tile->pass);
    const double bytes = SECTOR * granules(reached, SECTOR);
    work->pages += reached.pages;
    work->read_bytes += is_read ? bytes : 0;
    if (array->is_chained) {
        work->chained_bytes += reached.runs * reached.bytes;
    } else {
        work->memory_bytes += reached.runs * reached.bytes;
        *(is_read ? &work->read_runs : &work->written_runs) += reached.runs;
    }
}

static bool tile_is_ragged(const struct tile *tile)
{
    bool is_ragged = false;
    for (int at = 0; at < tile->pass->piece_count; at++) {
        const struct piece *piece = &tile->pass->pieces[at];
        is_ragged |= !piece_is_transformed(piece) && piece->length % tile->chunks[at] != 0;
    }
    return is_ragged;
}

static void count_array_access(const struct brief *brief, const struct tile *tile, int position,
                               enum side side, double points, struct work *work)
{
    const struct array *array = tile->pass->sides[side];
    const struct footprint reached =
        footprint(brief, tile, side, &tile->stages[position], brief->profile->lanes);
    const double lanes = fmin(brief->profile->lanes, tile->stages[position].items);
    points *= presence(tile, side);
    const double bytes = points * SECTOR * granules(reached, SECTOR);
    const double turns = points * granules(reached, LINE);
    const bool folds = tile->pass->fold.length && tile->pass->fold.side == side;
    work->accesses += points;
    work->arithmetic += points * (array->is_output ? 2 : array->is_input) / (1 + array->is_real);
    if (folds) {
        work->indexing += points * (tile_unfolds(tile, position) ? 12 : 3);
    }
    if (array->host) {
        work->indexing += points * (folds || tile_is_ragged(tile) ? 10 : 2);
        *(array == pass_source(tile->pass) ? &work->pull_turns : &work->push_turns) += turns;
    } else if (array == pass_source(tile->pass)) {
        work->load_turns += turns;
        work->load_rounds = 1;
    } else {
        work->store_turns += turns;
        work->written_bytes += bytes;
        work->torn_bytes += fmax(bytes - points * lanes * element_bytes(brief->problem, array), 0);
    }
}

/* ---- Stages ---- */

static int looked_up_powers(int points)
{
    return (int)min64(points - 1, TWIDDLE_BASE - 1) + (points - 1) / TWIDDLE_BASE;
}

static double point_turns(const struct brief *brief)
{
    return 2.0 * problem_real_bytes(brief->problem) * brief->profile->lanes / LINE;
}

/* Multiplies `points` by as many table entries, of which the tile has `distinct` for each. */
static void count_lookups(const struct brief *brief, const struct outline *stage, double lookups,
                          double distinct, struct work *work)
{
    const double share = fmin(distinct / stage->items, 1);
    work->accesses += lookups;
    work->table_turns += lookups * fmax(point_turns(brief) * fmin(distinct / 32, 1), 1);
    work->table_bytes += lookups * point_turns(brief) * LINE * share;
}

static void count_factors(const struct brief *brief, const struct tile *tile, int position,
                          struct work *work)
{
    const struct outline *stage = &tile->stages[position];
    const struct digit *digit = stage->digit == NO_DIGIT ? NULL : &tile->digits[stage->digit];
    const int times = stage->action == ACTION_TURN ? 2 : 1;
    if (digit && digit_twiddles(digit)) {
        const int lookups = looked_up_powers(digit->kept);
        work->arithmetic += 4 * (2 * (digit->kept - 1) - lookups);
        count_lookups(brief, stage, lookups, digit->span, work);
    }
    if (tile_twists(tile, position)) {
        const int lookups = looked_up_powers(stage->radix);
        const int products = 2 * stage->radix - lookups + stage->radix / TWIDDLE_BASE;
        work->arithmetic += times * 4 * products;
        work->indexing += 8;
        count_lookups(brief, stage, lookups, 16, work);
        work->table_turns += 2 * 8;
    }
    if (tile_chirps(tile, position)) {
        work->arithmetic += times * stage->radix * (0.5 * 4 - 2);
        count_lookups(brief, stage, stage->radix / 2.0,
                      digit->method == METHOD_DIRECT ? stage->items : digit->span, work);
    }
    if (stage->action == ACTION_TURN) {
        work->arithmetic += 4 * stage->radix;
        count_lookups(brief, stage, stage->radix, digit->done, work);
    }
}

static bool scatters(const struct tile *tile, const struct outline *stage)
{
    const struct digit *fastest = stage->order_count ? &tile->digits[stage->order[0]] : NULL;
    return fastest && fastest->kind == DIGIT_HARD && fastest->method == METHOD_RADER;
}

static struct work stage_work(struct brief *brief, const struct tile *tile, int position,
                              double conflicts)
{
    const struct outline *stage = &tile->stages[position];
    const bool takes_reals = stage->digit == 0 && tile_halves(tile);
    const struct dag *dag = butterfly(
        &brief->butterflies, takes_reals ? BUTTERFLY_FROM_REAL : BUTTERFLY_COMPLEX, stage->radix);
    struct work work = {.indexing = 1, .local_rounds = 1};
    work.arithmetic = dag_instructions(dag) * (stage->action == ACTION_TURN ? 2 : 1);
    count_factors(brief, tile, position, &work);
    for (int i = 0; i < stage->order_count; i++) {
        const bool is_hard = tile->digits[stage->order[i]].kind == DIGIT_HARD;
        const bool divides = i + 1 < stage->order_count && stage->sizes[i] & (stage->sizes[i] - 1);
        work.indexing += (is_hard ? 2 : 1) + (divides ? 4 : 0);
        work.table_turns += is_hard;
    }
    for (int side = 0; side < 2; side++) {
        double points = side == SIDE_TIME ? stage->radix : dag->output_count / 2.0;
        const bool is_outer = (side == SIDE_TIME) == (stage->action != ACTION_BACKWARD);
        if (!tile->pass->convolved_length && tile_chirps(tile, position) &&
            (is_outer || stage->action == ACTION_TURN)) {
            points /= 2;
        }
        if (tile_reaches(tile, position, side)) {
            count_array_access(brief, tile, position, side, points, &work);
        } else {
            work.accesses += points;
            work.local_turns += points * point_turns(brief) * conflicts;
        }
    }
    return work;
}

void appraise_tile(struct brief *brief, const struct tile *tile, const double *conflicts,
                   struct appraisal *appraisal)
{
    appraisal->tile = (struct work){.blocks = 1, .barriers = tile->stage_count - 1};
    appraisal->tables = 0;
    appraisal->most_items = 1;
    count_tile_side(brief, tile, SIDE_TIME, &appraisal->tile);
    count_tile_side(brief, tile, SIDE_FREQUENCY, &appraisal->tile);
    for (int position = 0; position < tile->stage_count; position++) {
        const struct outline *stage = &tile->stages[position];
        const double guess = scatters(tile, stage) ? 3 : 1.05;
        struct work *work = &appraisal->stages[position];
        *work = stage_work(brief, tile, position, conflicts ? conflicts[position] : guess);
        if (stage->action != ACTION_BACKWARD) {
            appraisal->tables += work->table_bytes * stage->items / brief->profile->lanes;
        }
        if (stage->action != ACTION_COPY || tile->stage_count == 1) {
            appraisal->most_items = (int)max64(appraisal->most_items, stage->items);
        }
    }
    appraise_fusion(brief->problem, tile, appraisal);
}

/* ---- Threads ---- */

static int point_registers(const struct brief *brief)
{
    return problem_real_bytes(brief->problem) / 2;
}

static int stage_registers(const struct brief *brief, const struct tile *tile, int position)
{
    const struct outline *stage = &tile->stages[position];
    const bool holds_reals = tile_halves(tile) && (position == 0 || stage->digit == 0);
    return stage->radix * point_registers(brief) / (holds_reals ? 2 : 1);
}

static bool stage_crosses(const struct tile *tile, int position)
{
    return (tile_ends_at(tile, position, SIDE_TIME) && pass_crosses(tile->pass, SIDE_TIME)) ||
           (tile_ends_at(tile, position, SIDE_FREQUENCY) &&
            pass_crosses(tile->pass, SIDE_FREQUENCY));
}

int stage_together(const struct brief *brief, const struct tile *tile, int position, int threads)
{
    int budget = 2 * POINTS_IN_FLIGHT;
    for (int other = 0; other < tile->stage_count; other++) {
        budget = (int)max64(budget, stage_registers(brief, tile, other));
    }
    budget = (int)min64(budget, brief->profile->thread_registers / 2);
    const int64_t repeats = ceil_div(tile->stages[position].items, threads);
    if (stage_crosses(tile, position)) {
        return (int)repeats;
    }
    const int64_t most =
        min64(max64(budget / stage_registers(brief, tile, position), 1), POINTS_IN_FLIGHT);
    return (int)ceil_div(repeats, ceil_div(repeats, most));
}

/* What a stage keeps beside its points, in points. Fitted to what `ptxas` takes. */
static int spare_points(const struct tile *tile, int position)
{
    const struct outline *stage = &tile->stages[position];
    const bool twiddles = stage->digit != NO_DIGIT && digit_twiddles(&tile->digits[stage->digit]);
    /* A prime's outputs each need all its inputs, so those that are not stored at once add up. */
    const int held =
        stage_crosses(tile, position) ? (int)largest_prime_factor(stage->radix) / 2 : 0;
    const bool turns =
        stage->action == ACTION_TURN || (tile->pass->halves && position + 1 == tile->stage_count);
    return 3 * twiddles + 3 * tile_twists(tile, position) + tile_chirps(tile, position) +
           9 * turns + held;
}

int tile_registers(const struct brief *brief, const struct tile *tile, int threads)
{
    int most = 0;
    for (int position = 0; position < tile->stage_count; position++) {
        const struct outline *stage = &tile->stages[position];
        const int together = stage_together(brief, tile, position, threads);
        const int points = together * stage_registers(brief, tile, position) * 11 / 10 +
                           spare_points(tile, position) * point_registers(brief);
        const int addresses = (stage->action == ACTION_COPY ? 3 * together : together) / 2 +
                              (stage->items > together * threads ? 8 : 0);
        most = (int)max64(most, points + addresses +
                                    formula_registers(brief->problem, tile, position, together));
    }
    return most + 6;
}

static double instructions(const struct work *work)
{
    return work->arithmetic + work->accesses + work->indexing;
}

double tile_code(const struct brief *brief, const struct tile *tile,
                 const struct appraisal *appraisal, int threads)
{
    double code = 0;
    for (int position = 0; position < tile->stage_count; position++) {
        code += stage_together(brief, tile, position, threads) *
                instructions(&appraisal->stages[position]);
    }
    return code;
}

/* The pass's tiles, and in `*filled` how full they are on average. */
static double tile_total(const struct tile *tile, double *filled)
{
    double tiles = 1;
    *filled = 1;
    for (int at = 0; at < tile->pass->piece_count; at++) {
        const struct piece *piece = &tile->pass->pieces[at];
        if (!piece_is_transformed(piece)) {
            tiles *= (double)ceil_div(piece->length, tile->chunks[at]);
            *filled *= (double)piece->length / (double)round_up(piece->length, tile->chunks[at]);
        }
    }
    return tiles;
}

struct work pass_work(const struct brief *brief, const struct tile *tile,
                      const struct appraisal *appraisal, int threads)
{
    double filled = 1;
    const double tiles = tile_total(tile, &filled);
    struct work work = {0};
    work_add(&work, &appraisal->tile, tiles * filled);
    /* A member with no tile still goes through the cluster's barriers. */
    work.blocks = tiles * (double)max64(tile->pass->members, tile->count) / (double)tile->count;
    work.barriers = tiles * appraisal->tile.barriers;
    for (int position = 0; position < tile->stage_count; position++) {
        const int items = tile->stages[position].items;
        struct work stage = appraisal->stages[position];
        const int64_t repeats = ceil_div(items, threads);
        const double rounds =
            (double)ceil_div(repeats, stage_together(brief, tile, position, threads));
        work.serial += tiles * (double)repeats * instructions(&stage);
        work.load_rounds += tiles * rounds * stage.load_rounds;
        work.local_rounds += tiles * rounds * stage.local_rounds;

        /* Idle lanes take their share of the instructions, but move nothing. */
        const double busy = tiles * filled * items / brief->profile->lanes;
        const double idle = tiles * (double)ceil_div(items, brief->profile->lanes) - busy;
        stage.load_rounds = stage.local_rounds = 0;
        work_add(&work, &stage, busy);
        work.arithmetic += idle * stage.arithmetic;
        work.accesses += idle * stage.accesses;
        work.indexing += idle * stage.indexing;
    }
    return work;
}
