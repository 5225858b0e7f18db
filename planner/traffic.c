/* Counts the sectors, lines and runs in which a tile reaches its arrays. */
#include "planner/traffic.h"

#include "planner/fusion/appraise.h"

#include <math.h>

enum {
    PAGE = 2 << 20,
};

/* Equal runs of nearly neighbouring bytes. */
struct footprint {
    double runs, bytes, pages;
    int64_t alignment;
};

static int element_bytes(const struct problem *problem, const struct array *array)
{
    if (array->buffer == BUFFER_SCRATCH || array->host) {
        return problem_point_bytes(problem);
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

void count_tile_side(const struct brief *brief, const struct tile *tile, enum side side,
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

void count_array_access(const struct brief *brief, const struct tile *tile, int position,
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
