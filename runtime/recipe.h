/* A request for a transform, and the recipe that the cache keeps as its answer. */
#ifndef JITFFT_RUNTIME_RECIPE_H
#define JITFFT_RUNTIME_RECIPE_H

#include "planner/planner.h"
#include "runtime/device.h"

/* The kinds of cache entry. Assembled code has its device's `binary_kind` and its code's key. */
#define RECIPE_KIND "plan"
#define CODE_KIND "code"
#define TABLES_KIND "tables"

enum {
    TUNING_CANDIDATES = 12,
};

/* Which of the planner's schedules is meant. Zeros are the one that it predicts to be fastest. */
struct choice {
    int32_t tuned;
    int32_t position;         /* among TUNING_CANDIDATES */
    struct block_limits fits; /* in place of the profile's, where a kernel was too large */
};

struct request {
    jitfft_device *device;
    jitfft_desc desc;
    struct problem problem;
    int64_t batch;
    struct choice choice; /* unless it is tuned, a cached choice prevails */
};

/* What `jitfft cache list` shows. It keeps its form, so that any version can list another's. */
struct label {
    char generator[72];
    char target[24];
    char shape[JITFFT_MAX_SHAPE];
};

/* All that a plan needs, by key. Holds no pointer and no padding. */
struct recipe {
    struct label label;
    struct choice choice;
    struct program program;
    struct key kernels[MAX_LAUNCHES];
    struct key tables;
};

/* Checks the description. */
jitfft_status request_make(jitfft_device *device, const jitfft_desc *desc, struct request *request);

struct key request_key(const struct request *request);

/* The device's profile, narrowed to `fits` unless that is zeros. */
struct profile request_profile(const struct request *request, struct block_limits fits);

/* The schedule that `choice` stands for. */
jitfft_status request_schedule(struct arena *arena, const struct request *request,
                               struct choice choice, const struct schedule **schedule);

/* A recipe for that schedule, with its keys still to be filled in. */
jitfft_status recipe_begin(const struct request *request, struct choice choice,
                           const struct schedule *schedule, struct recipe *recipe);

/* False if the entry is another version's. Its label is then filled in as far as possible. */
bool recipe_parse(struct bytes entry, struct recipe *recipe);

/* Leaves zeros on a miss. */
bool recipe_read(const struct request *request, struct recipe *recipe);

/* Returns 0 or an errno value. */
int recipe_write(const struct request *request, const struct recipe *recipe);

#endif
