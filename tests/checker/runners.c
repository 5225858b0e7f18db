/* Runs a trial in the interpreter or on a device, with any of the planner's schedules. */
#include "tests/checker/runners.h"

#include "base/error.h"
#include "codegen/generate.h"
#include "runtime/internal.h"
#include "tests/checker/devices.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static jitfft_status check_limits(const struct launch *launch, const struct profile *profile)
{
    if (launch->threads > profile->block_threads || launch->local_bytes > profile->block_local ||
        launch->cluster_blocks > profile->cluster_blocks ||
        launch->starts_early > profile->has_early_launch) {
        return FAIL(JITFFT_ERROR_DEVICE,
                    "%d threads, %d local bytes, clusters of %d or an early start are beyond %s",
                    launch->threads, launch->local_bytes, launch->cluster_blocks, profile->name);
    }
    return JITFFT_OK;
}

/* The batch is a launch argument, so a few members can try a schedule meant for very many. */
static void enlarge_batch(struct problem *problem, int64_t points)
{
    for (int axis = 0; axis < problem->count - 1; axis++) {
        points /= problem->axes[axis].length;
    }
    if (problem->has_batch) {
        struct axis *batch = &problem->axes[problem->count - 1];
        batch->length = max64(batch->length, points);
    }
}

static jitfft_status choose_schedule(struct arena *arena, const jitfft_desc *desc,
                                     const struct venue *venue, struct generated *generated)
{
    struct problem problem;
    TRY(problem_from_desc(desc, &problem, &generated->batch));
    enlarge_batch(&problem, venue->planned_points);
    int count = venue->candidate + 1;
    const struct schedule **schedules = NEW_ARRAY(arena, const struct schedule *, count);
    TRY(plan_schedules(arena, &problem, &venue->profile, schedules, &count));
    generated->schedule = schedules[count - 1];
    generated->program = schedule_program(generated->schedule);
    if (venue->report) {
        *venue->report = (struct report){.candidates = count, .program = *generated->program};
    }
    return JITFFT_OK;
}

jitfft_status generate_for_venue(struct arena *arena, const jitfft_desc *desc,
                                 const struct venue *venue, struct generated *generated)
{
    TRY(choose_schedule(arena, desc, venue, generated));
    for (int launch = 0; launch < generated->program->launch_count; launch++) {
        TRY(check_limits(&generated->program->launches[launch], &venue->profile));
        generated->kernels[launch] = generate_kernel(arena, generated->schedule, launch);
    }
    return JITFFT_OK;
}

static struct interpretation arguments_of(struct arena *arena, const struct trial *trial,
                                          const struct arrays *arrays,
                                          const struct generated *generated)
{
    const double scale = (double)trial_scale(trial);
    const double sign = trial->desc.kind == JITFFT_C2C && trial->desc.inverse ? -1 : 1;
    struct interpretation arguments = {
        .batch = generated->batch,
        .factors =
            {[FACTOR_IN_IMAG] = sign, [FACTOR_OUT_REAL] = scale, [FACTOR_OUT_IMAG] = sign * scale},
    };
    for (int i = 0; i < ARRAY_COUNT; i++) {
        arguments.buffers[i] = arrays->data[i];
    }
    struct span *tables = &arguments.buffers[BUFFER_TABLES];
    *tables = span_alloc(arena, generated->program->table_bytes, DIRTY_BYTE);
    schedule_fill_tables(arena, generated->schedule, tables->start);
    return arguments;
}

static jitfft_status run_interpreted(struct arena *arena, const struct trial *trial,
                                     const struct arrays *arrays)
{
    const struct venue *venue = trial->context;
    struct generated generated;
    TRY(generate_for_venue(arena, &trial->desc, venue, &generated));
    struct interpretation interpretation = arguments_of(arena, trial, arrays, &generated);
    interpretation.seed = trial->seed;
    interpretation.in_lockstep = venue->profile.target == TARGET_HOST;
    interpretation.traffic = venue->report ? venue->report->traffic : NULL;
    return interpret(generated.program, generated.kernels, &interpretation);
}

jitfft_status plan_for_venue(struct arena *arena, const jitfft_desc *desc,
                             const struct venue *venue, jitfft_plan **plan)
{
    if (venue->candidate == 0 && venue->planned_points == 0 &&
        memcmp(&venue->profile, device_profile(venue->device), sizeof venue->profile) == 0) {
        return jitfft_plan_create(venue->device, desc, plan);
    }
    struct generated generated;
    TRY(choose_schedule(arena, desc, venue, &generated));
    return plan_from_schedule(venue->device, desc, generated.schedule, plan);
}

jitfft_status execute_trial(const jitfft_plan *plan, const struct trial *trial, void *const *arrays,
                            void *stream)
{
    const jitfft_args args = {
        .in = arrays[BUFFER_IN],
        .in_imag = trial->desc.in.split ? arrays[BUFFER_IN_IMAG] : NULL,
        .out = arrays[BUFFER_OUT],
        .out_imag = trial->desc.out.split ? arrays[BUFFER_OUT_IMAG] : NULL,
        .stream = stream,
        .scale = trial->scale,
    };
    return jitfft_execute(plan, &args);
}

static jitfft_status run_plan(const jitfft_plan *plan, const struct trial *trial,
                              const struct arrays *arrays, void *stream)
{
    const struct venue *venue = trial->context;
    void *buffers[ARRAY_COUNT];
    TRY(upload_spans(venue->device, stream, arrays->guarded, buffers, ARRAY_COUNT));
    void *data[ARRAY_COUNT];
    for (int i = 0; i < ARRAY_COUNT; i++) {
        const ptrdiff_t front = arrays->data[i].start - arrays->guarded[i].start;
        data[i] = buffers[i] ? (char *)buffers[i] + front : NULL;
    }
    jitfft_status status = execute_trial(plan, trial, data, stream);
    for (int rerun = 0; rerun < venue->reruns; rerun++) {
        for (int i = 0; i < ARRAY_COUNT && status == JITFFT_OK; i++) {
            if (buffers[i]) {
                status = jitfft_copy(venue->device, buffers[i], arrays->guarded[i].start,
                                     arrays->guarded[i].bytes, JITFFT_TO_DEVICE, stream);
            }
        }
        status = status == JITFFT_OK ? execute_trial(plan, trial, data, stream) : status;
    }
    return download_spans(venue->device, stream, status, arrays->guarded, buffers, ARRAY_COUNT);
}

static jitfft_status run_on_device(struct arena *arena, const struct trial *trial,
                                   const struct arrays *arrays)
{
    const struct venue *venue = trial->context;
    jitfft_plan *plan = NULL;
    TRY(plan_for_venue(arena, &trial->desc, venue, &plan));
    void *stream = NULL;
    jitfft_status status = jitfft_stream_create(venue->device, &stream);
    if (status == JITFFT_OK) {
        status = run_plan(plan, trial, arrays, stream);
        jitfft_stream_destroy(venue->device, stream);
    }
    jitfft_plan_destroy(plan);
    return status;
}

jitfft_status run_at_venue(struct arena *arena, const struct trial *trial,
                           const struct arrays *arrays)
{
    const struct venue *venue = trial->context;
    return (venue->device ? run_on_device : run_interpreted)(arena, trial, arrays);
}

void print_venue(const struct trial *trial)
{
    const struct venue *venue = trial->context;
    const struct profile *profile = &venue->profile;
    const struct profile *whole = profile_find(profile->name);
    if (venue->device && device_profile(venue->device)->is_opencl) {
        whole = device_profile(venue->device);
    } else {
        printf("-p %s ", profile->name);
    }
    printf("-s %" PRIu64, trial->seed);
    if (venue->device) {
        printf(" -d %s", jitfft_device_describe(venue->device)->name);
    }
    if (profile->block_local != whole->block_local) {
        printf(" -l %d", profile->block_local);
    }
    if (profile->block_threads != whole->block_threads) {
        printf(" -t %d", profile->block_threads);
    }
    if (venue->candidate) {
        printf(" -c %d", venue->candidate + 1);
    }
    if (venue->planned_points) {
        printf(" -b %d", __builtin_ctzll(venue->planned_points));
    }
    printf("%s", trial->is_skewed ? " -u" : "");
}
