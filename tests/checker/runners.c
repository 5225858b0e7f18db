/* Runs a trial's kernels straight from the planner and the generator, without the runtime. */
#include "tests/checker/runners.h"

#include "base/error.h"
#include "codegen/generate.h"

struct profile narrow_local_memory(struct profile profile, int32_t bytes)
{
    profile.block_local = (int32_t)min64(profile.block_local, bytes);
    return profile;
}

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

jitfft_status generate_choice(struct arena *arena, const jitfft_desc *desc,
                              const struct choice *choice, struct generated *generated)
{
    struct problem problem;
    TRY(problem_from_desc(desc, &problem, &generated->batch));
    int count = choice->candidate + 1;
    const struct schedule **schedules = NEW_ARRAY(arena, const struct schedule *, count);
    TRY(plan_schedules(arena, &problem, &choice->profile, schedules, &count));
    generated->schedule = schedules[count - 1];
    generated->program = schedule_program(generated->schedule);
    if (choice->report) {
        *choice->report = (struct report){.candidates = count, .program = *generated->program};
    }
    for (int launch = 0; launch < generated->program->launch_count; launch++) {
        TRY(check_limits(&generated->program->launches[launch], &choice->profile));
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

jitfft_status run_interpreted(struct arena *arena, const struct trial *trial,
                              const struct arrays *arrays)
{
    const struct choice *choice = trial->context;
    struct generated generated;
    TRY(generate_choice(arena, &trial->desc, choice, &generated));
    struct interpretation interpretation = arguments_of(arena, trial, arrays, &generated);
    interpretation.seed = trial->seed;
    interpretation.in_lockstep = choice->profile.target == TARGET_HOST;
    interpretation.traffic = choice->report ? choice->report->traffic : NULL;
    return interpret(generated.program, generated.kernels, &interpretation);
}
