/* Times some schedules of each shape on one thread of the host, and records them with their work
 * for cpu_fit.py. Outputs are not checked. */
#include "base/error.h"
#include "planner/cpu/cost.h"
#include "planner/planner.h"
#include "runtime/internal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    CANDIDATES = 48,
    FAVOURITES = 3, /* are always timed, and the others by chance */
    SAMPLES = 8,
    ROUNDS = 4,
    ARRAY_BYTES = 160 << 20,
};

static const double SAMPLE_SECONDS = 3e-4;

struct survey {
    jitfft_device *device;
    jitfft_args args;
    char shape[JITFFT_MAX_SHAPE];
};

struct sample {
    const struct schedule *schedule;
    jitfft_plan *plan;
    double seconds;
};

static double thread_seconds(void)
{
    struct timespec time;
    (void)clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static jitfft_status time_sample(const struct survey *survey, struct sample *sample)
{
    const int repeats = 1 + (int)(SAMPLE_SECONDS / sample->schedule->seconds);
    const double start = thread_seconds();
    for (int i = 0; i < repeats; i++) {
        TRY(jitfft_execute(sample->plan, &survey->args));
    }
    sample->seconds = fmin(sample->seconds, (thread_seconds() - start) / repeats);
    return JITFFT_OK;
}

/* A line for the run, one for each launch, and then the schedule as comments. */
static void print_sample(struct arena *arena, const char *shape, const struct sample *sample)
{
    const struct schedule *schedule = sample->schedule;
    struct brief brief = {
        .arena = arena, .problem = schedule->problem, .profile = schedule->profile};
    brief.butterflies.arena = arena;
    printf("run %s %.6g\n", shape, sample->seconds);
    for (int i = 0; i < schedule->program.launch_count; i++) {
        const struct cpu_work work =
            count_cpu_work(&brief, schedule->route, &schedule->kernels[i].sweeps->tile);
        printf("work");
#define X(name, nanoseconds) printf(" %s=%.5g", #name, work.name);
        CPU_COSTS(X)
#undef X
        printf("\n");
    }
    struct text printed = {.arena = arena};
    schedule_print(&printed, schedule);
    for (const char *line = NULL; (line = strsep(&printed.chars, "\n")) && *line;) {
        printf("# %s\n", line);
    }
    (void)fflush(stdout);
}

static jitfft_status survey_shape(struct arena *arena, void *context)
{
    const struct survey *survey = context;
    jitfft_desc desc;
    struct problem problem;
    int64_t batch = 0;
    size_t bytes[2];
    TRY(jitfft_shape_parse(survey->shape, &desc));
    TRY(jitfft_desc_extents(&desc, &bytes[0], &bytes[1]));
    if (bytes[0] > ARRAY_BYTES || bytes[1] > ARRAY_BYTES) {
        return FAIL(JITFFT_ERROR_UNSUPPORTED, "a side has more than %d bytes", ARRAY_BYTES);
    }
    TRY(problem_from_desc(&desc, &problem, &batch));
    if (problem.has_batch) {
        problem.axes[problem.count - 1].length = batch;
    }
    const struct schedule *schedules[CANDIDATES];
    int count = CANDIDATES;
    TRY(plan_schedules(arena, &problem, device_profile(survey->device), schedules, &count));

    struct sample samples[SAMPLES] = {0};
    int taken = 0;
    for (int i = 0; i < count && taken < SAMPLES; i++) {
        if (i < FAVOURITES || drand48() * (count - i) < SAMPLES - taken) {
            samples[taken] = (struct sample){schedules[i], NULL, INFINITY};
            TRY(plan_from_schedule(survey->device, &desc, schedules[i], &samples[taken++].plan));
        }
    }
    for (int i = 0; i < 2 * ROUNDS * taken; i++) {
        TRY(time_sample(survey, &samples[i / 2 % taken]));
    }
    for (int i = 0; i < taken; i++) {
        print_sample(arena, survey->shape, &samples[i]);
        jitfft_plan_destroy(samples[i].plan);
    }
    return JITFFT_OK;
}

static jitfft_status run_survey(struct survey *survey)
{
    void *in = NULL;
    TRY(jitfft_device_open_with(&(jitfft_device_options){.name = "host", .threads = 1},
                                &survey->device));
    TRY(jitfft_buffer_create(survey->device, ARRAY_BYTES, &in));
    TRY(jitfft_buffer_create(survey->device, ARRAY_BYTES, &survey->args.out));
    survey->args.in = memset(in, 0x3f, ARRAY_BYTES); /* a normal number in either precision */
    while (scanf("%1023s", survey->shape) == 1) {
        if (arena_run(survey_shape, survey) != JITFFT_OK) {
            (void)fprintf(stderr, "%s: %s\n", survey->shape, jitfft_last_error());
        }
    }
    return JITFFT_OK;
}

int main(int argc, char **argv)
{
    static struct survey survey;
    if (argc != 2) {
        (void)fputs("usage: jitfft-cpu-survey SEED < SHAPES > SURVEY\n", stderr);
        return 2;
    }
    srand48(strtol(argv[1], NULL, 10));
    if (run_survey(&survey) != JITFFT_OK) {
        (void)fprintf(stderr, "%s\n", jitfft_last_error());
        return 1;
    }
    return 0;
}
