/* A plan: a description, and the executables that serve it. */
#ifndef JITFFT_RUNTIME_PLAN_H
#define JITFFT_RUNTIME_PLAN_H

#include "runtime/executable.h"
#include "runtime/fused.h"

/* The ways in which a run's arrays can differ from the description, as bits. */
enum {
    VARIANT_UNALIGNED = 1,
    VARIANT_IN_PLACE = 2,
    VARIANT_COUNT = 4,
};

/* An executable with its batch settled, so that a run has nothing left to work out. */
struct variant {
    struct item *item;
    const struct executable *executable;
    int64_t batch;
    size_t scratch_bytes, counter_bytes; /* as in struct run */
    struct step steps[];
};

struct jitfft_plan {
    jitfft_device *device;
    /* Of the description, which is large, it keeps what each run needs, and the rest as a shape. */
    jitfft_kind kind;
    bool is_f64, is_inverse, is_in_place, is_unaligned, is_fused, has_direction;
    size_t real_bytes;
    size_t data_bytes;
    double forward_scale, inverse_scale;
    struct need needs[BUFFER_LOCAL];
    /* The first is as described. The others are made on first need, and never change after. */
    struct variant *_Atomic variants[VARIANT_COUNT];
    char shape[];
};

/* Makes the variant with those bits. */
jitfft_status plan_add_variant(const jitfft_plan *plan, int bits, const struct variant **variant);

/* Checks the arguments, and picks the variant that suits them. */
jitfft_status run_prepare(const jitfft_plan *plan, const jitfft_args *args, struct run *run);

/* Fills in all but the seconds. */
void run_describe(const struct run *run, jitfft_kernel_times *times);

/* Times the request's best schedules on the device, and chooses the fastest that is right. */
jitfft_status tune(const struct request *request, struct choice *choice);

/* Writes the schedule and each form of its kernels into the device's dump folder. */
jitfft_status dump_plan(const struct request *request, struct choice choice);

#endif
