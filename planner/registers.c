/* How many butterflies a thread holds at once, and the registers that they take. */
#include "planner/registers.h"

#include "planner/fusion/appraise.h"

enum {
    POINTS_IN_FLIGHT = 16, /* f32 points that a thread should load at once */
};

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
