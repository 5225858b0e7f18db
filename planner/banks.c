/* Pads a tile's local memory so that neighbouring threads reach different banks. */
#include "planner/tile.h"

enum {
    BANK_BYTES = 128, /* all banks together, which serve that many bytes of threads in a turn */
    SAMPLED_TURNS = 12,
    MAX_TURN = BANK_BYTES / 8,
    SWEEPS = 3,
};

/* The values of the digits for some turns' worth of one stage's items. */
struct sample {
    int turns;
    int lanes[SAMPLED_TURNS];
    int values[SAMPLED_TURNS][MAX_TURN][MAX_DIGITS];
};

static void spell_item(const struct tile *tile, int position, int item, const int **rader_orders,
                       int *values)
{
    const struct outline *stage = &tile->stages[position];
    for (int i = 0; i < stage->order_count; i++) {
        values[stage->order[i]] = item % stage->sizes[i];
        item /= stage->sizes[i];
    }
    if (tile_unfolds(tile, position) && values[0] >= tile->digits[0].kept) {
        for (int i = 0; i < stage->order_count; i++) {
            const int at = stage->order[i];
            if (tile->digits[at].kind != DIGIT_LOOP) {
                values[at] = tile->digits[at].radix - (at > 0) - values[at];
            }
        }
    } else if (position == 0 && tile_halves(tile)) {
        values[0] /= 2;
    }
    for (int i = 0; i < stage->order_count; i++) {
        const int hard = stage->order[i];
        const struct digit *digit = &tile->digits[hard];
        if (digit->kind != DIGIT_HARD) {
            continue;
        }
        int rest = rader_orders[hard] ? rader_orders[hard][values[hard]] : values[hard];
        for (int inner = hard + 1; rest > 0; inner++) {
            const struct digit *next = &tile->digits[inner];
            values[inner] = take_next_digit(&rest, next->radix, next->span, digit_is_apart(next));
        }
    }
}

static struct sample *sample_stages(struct arena *arena, const struct tile *tile, int lanes)
{
    const int *rader_orders[MAX_DIGITS] = {0};
    for (int i = 0; i < tile->digit_count; i++) {
        if (tile->digits[i].kind == DIGIT_HARD && tile->digits[i].method == METHOD_RADER) {
            rader_orders[i] = rader_positions(arena, tile->digits[i].radix);
        }
    }
    struct sample *samples = NEW_ARRAY(arena, struct sample, tile->stage_count);
    for (int position = 0; position < tile->stage_count; position++) {
        const int items = tile->stages[position].items;
        const int all_turns = (int)ceil_div(items, lanes);
        struct sample *sample = &samples[position];
        sample->turns = (int)min64(all_turns, SAMPLED_TURNS);
        /* An odd step meets every phase of a period that is a power of two. */
        const int step = (all_turns / sample->turns - 1) | 1;
        for (int turn = 0; turn < sample->turns; turn++) {
            sample->lanes[turn] = (int)min64(lanes, items - turn * step * lanes);
            for (int lane = 0; lane < sample->lanes[turn]; lane++) {
                spell_item(tile, position, turn * step * lanes + lane, rader_orders,
                           sample->values[turn][lane]);
            }
        }
    }
    return samples;
}

static double stage_conflicts(const struct tile *tile, const struct sample *sample, int banks)
{
    int turns = 0;
    for (int turn = 0; turn < sample->turns; turn++) {
        uint8_t hits[MAX_TURN] = {0};
        int worst = 0;
        for (int lane = 0, previous = -1; lane < sample->lanes[turn]; lane++) {
            int address = 0;
            for (int i = 0; i < tile->digit_count; i++) {
                address += sample->values[turn][lane][i] * tile->digits[i].local_stride;
            }
            hits[address & (banks - 1)] += address != previous;
            worst = (int)max64(worst, hits[address & (banks - 1)]);
            previous = address;
        }
        turns += worst;
    }
    return (double)turns / sample->turns;
}

static double tile_conflicts(const struct tile *tile, const struct sample *samples, int banks,
                             double *conflicts)
{
    double sum = 0;
    for (int position = 0; position < tile->stage_count; position++) {
        const int accesses = 2 - tile_reaches(tile, position, SIDE_TIME) -
                             tile_reaches(tile, position, SIDE_FREQUENCY);
        conflicts[position] = stage_conflicts(tile, &samples[position], banks);
        sum += accesses * (conflicts[position] - 1);
    }
    return sum;
}

void tile_pad(struct arena *arena, struct tile *tile, int point_bytes, int most_points,
              double *conflicts)
{
    const int banks = BANK_BYTES / point_bytes;
    const struct sample *samples = sample_stages(arena, tile, banks);
    int pads[MAX_DIGITS] = {0};
    double least = tile->local_points ? tile_conflicts(tile, samples, banks, conflicts) : 0;
    for (int sweep = 0, changes = 1; sweep < SWEEPS && changes > 0; sweep++) {
        changes = 0;
        for (int i = 1; i < tile->local_count && least > 0; i++) {
            int best = pads[i];
            for (pads[i] = 0; pads[i] < banks && least > 0; pads[i]++) {
                tile_place(tile, pads);
                if (tile->local_points > most_points) {
                    break;
                }
                const double found = tile_conflicts(tile, samples, banks, conflicts);
                if (found < least - 0.01) {
                    least = found;
                    best = pads[i];
                    changes++;
                }
            }
            pads[i] = best;
        }
    }
    tile_place(tile, pads);
    tile_conflicts(tile, samples, banks, conflicts);
}
