/* The planner: a problem and a device profile become a schedule. Pure functions. */
#ifndef JITFFT_PLANNER_PLANNER_H
#define JITFFT_PLANNER_PLANNER_H

#include "base/text.h"
#include "planner/launch.h"
#include "planner/problem.h"
#include "planner/profile.h"

struct schedule;

/* Finds up to `*count` schedules for the problem, the one predicted fastest first, and sets
 * `*count` to how many it found: at least one, or the call fails. */
jitfft_status plan_schedules(struct arena *arena, const struct problem *problem,
                             const struct profile *profile, const struct schedule **schedules,
                             int *count);

const struct program *schedule_program(const struct schedule *schedule);

/* The predicted time of one run with the problem's typical batch. */
double schedule_seconds(const struct schedule *schedule);

/* Computes the program's `table_bytes` of tables into `tables`. */
void schedule_fill_tables(struct arena *arena, const struct schedule *schedule, void *tables);

/* Describes the schedule and its predicted cost, for a person. */
void schedule_print(struct text *text, const struct schedule *schedule);

/* Prints its butterfly DAGs for Graphviz. */
void schedule_print_dags(struct text *text, const struct schedule *schedule);

#endif
