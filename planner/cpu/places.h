/* Where a stage's points and factors lie when its threads are the lanes of a vector. */
#ifndef JITFFT_PLANNER_CPU_PLACES_H
#define JITFFT_PLANNER_CPU_PLACES_H

#include "planner/cpu/lanes.h"
#include "planner/places.h"

/* Sets the place's digits from VARIABLE_ITEM, and what else it knows of its lanes. */
void spell_lanes(struct place *p, int position);

/* Turns an access to pairs in local memory into one to whole vectors of each part. */
void part_by_lanes(const struct place *p, struct access *access);

/* Whether the stage's twiddles are all looked up, with none multiplied out. */
bool looks_up_all_powers(const struct tile *tile, int position, int real_bytes);

/* The twiddles after a digit's butterfly, where `rest` is the time that is left. */
struct rotation lane_twiddles(const struct place *p, const struct map *rest);

/* Adds to a twist of that order the factors of the earlier piece along the lanes, if one is. */
void twist_lanes(const struct place *p, int64_t order, const struct map *first_time,
                 struct step *twist);

struct access lane_spectrum(const struct place *p, struct table spectrum, const struct map *column);

/* Fits a stage that leads from the time side to its lanes: masks, padding and relays. */
void fit_stage_to_lanes(const struct place *p, int position, struct stage *stage);

/* The access that stands in for a relayed side's array. */
struct access relayed_access(const struct place *p, enum side side);

/* Makes the stages before and after the tile's own. */
void make_relays(struct arena *arena, struct schedule *schedule, const struct kernel *kernel,
                 struct sweep *sweep);

void add_prefetches(struct schedule *schedule, const struct kernel *kernel, struct sweep *sweep);

/* Marks an access to an array as the tile wants it. */
void hint_reuse(const struct tile *tile, enum side side, struct access *access);

/* x, which is optional, and y. */
const struct map *restricted(struct maps *m, const struct map *x, const struct map *y);

#endif
