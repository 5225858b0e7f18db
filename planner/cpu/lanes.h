/* A tile on a CPU, where a block is one vector and its threads are the lanes.
 *
 * One digit of the tile lies along the lanes: innermost in local memory, and padded there to whole
 * vectors, each of real parts followed by one of imaginary parts. Stages on the other digits then
 * move no value between lanes. That digit is either
 * - a chunk of a loop, so that each lane has a transform of its own, or
 * - the digit that is transformed first. Its stage takes its lanes along the time side and
 *   transposes as it stores, after which the lanes run along the frequency side.
 * Where a loop's lanes lie far apart in an array, a relay transposes that side through a second
 * area of local memory. */
#ifndef JITFFT_PLANNER_CPU_LANES_H
#define JITFFT_PLANNER_CPU_LANES_H

#include "planner/tile.h"

enum {
    CACHE_LINE = 64,
};

/* Neighbouring digits in a stage's order that count as one number. */
struct run_of_digits {
    int count;
    int length, room; /* its values, and those with the padding that fills the lanes */
};

/* How a stage's items are spelled, the fastest first. */
struct spelling {
    struct run_of_digits runs[MAX_DIGITS];
    int count;
    int lane_runs; /* how many of them the lanes cross */
    int items;     /* with the padding */
};

/* Gives a tile that is built the lanes of `choice`. */
void arrange_lanes(struct tile *tile, const struct lane_choice *choice);

struct spelling spell_stage(const struct tile *tile, int position);

/* Whether the stage transforms the digit along the lanes. */
static inline bool stage_transposes(const struct tile *tile, int position)
{
    return tile->lane_digit != NO_DIGIT && tile->stages[position].digit == tile->lane_digit;
}

/* Whether the last vector of a stage's leading run overlaps the one before, in place of a mask. The
 * stage that transposes can afford that, since it does not write where it reads. */
static inline bool steps_back(const struct tile *tile, int position, struct run_of_digits run)
{
    return stage_transposes(tile, position) && !tile->pass->consumes &&
           run.length > tile->lanes.count && run.length < run.room;
}

static inline bool piece_has_lanes(const struct tile *tile, int piece)
{
    return tile->lane_digit != NO_DIGIT && tile->lanes.piece == piece;
}

/* What a relay copies: the tile's share of one side. Pieces are in order of their strides. */
struct relay {
    int pieces[MAX_PIECES];
    int64_t extents[MAX_PIECES]; /* in that order; for the lanes' loop, its vectors */
    int count;
    int run_count; /* the leading pieces that are contiguous; 0 if no relay can serve the side */
    int64_t run, points; /* for each lane */
};

struct relay relay_of(const struct tile *tile, enum side side);

/* The tile's share of a side, as runs of nearly neighbouring elements. */
struct box {
    int64_t run, runs;
    int64_t extents[MAX_PIECES], strides[MAX_PIECES]; /* of the runs, the innermost first */
    int count;
    bool is_aligned; /* runs start and end on lines of the cache, if the array does */
};

struct box box_of(const struct tile *tile, enum side side, int element_bytes);

int element_bytes_of(const struct problem *problem, const struct array *array);

/* Points of local memory: the tile's own, and then the relays' area. */
int64_t lane_local_points(const struct tile *tile);

#endif
