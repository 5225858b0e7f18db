/* `jitfft warm`: compiles plans into the cache, on every core. */
#include "tools/command/batch.h"
#include "tools/common/parallel.h"
#include "tools/common/timing.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    KEY_TUNE = 256,
    MAX_JOBS = 4096,
};

struct warming {
    bool tune;
    int jobs;
    struct batch *batch;
    bool show_progress;
    pthread_mutex_t lock; /* over the terminal and the counts */
    int done;
};

static const struct argp_option options[] = {
    {"jobs", 'j', "N", .doc = "Compile that many shapes at once (default: one a core)"},
    {"tune", KEY_TUNE,
     .doc = "Time the best few schedules of each shape on the device, and keep the fastest"},
    {0},
};

static error_t parse_option(int key, char *value, struct argp_state *state)
{
    struct warming *warming = state->input;
    switch (key) {
    case 'j':
        warming->jobs = (int)option_number(state, "--jobs", value, 1, MAX_JOBS);
        return 0;
    case KEY_TUNE:
        warming->tune = true;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .doc = "Compiles each shape's plan into the cache, so that programs find it there.",
};

static void erase_progress(const struct warming *warming)
{
    if (warming->show_progress) {
        (void)fputs("\r\033[K", stderr);
    }
}

static void warm_one(void *context, int64_t index)
{
    struct warming *warming = context;
    struct batch *batch = warming->batch;
    const struct listed_shape *shape = &batch->list.shapes[index];
    jitfft_desc desc = shape->desc;
    desc.tune = warming->tune;
    const bool ok = succeeded(jitfft_warm(batch->device, &desc));

    pthread_mutex_lock(&warming->lock);
    warming->done++;
    erase_progress(warming);
    if (!ok) {
        batch_fail(batch, shape);
    }
    if (warming->show_progress) {
        (void)fprintf(stderr, "[%d/%d] %.60s", warming->done, batch->list.count, shape->text);
    }
    pthread_mutex_unlock(&warming->lock);
}

static void warm_all(struct batch *batch, void *context)
{
    struct warming *warming = context;
    warming->batch = batch;
    warming->show_progress = isatty(STDERR_FILENO) && !batch->options.log;
    const double start = clock_seconds();
    /* Shapes that were timed at once would disturb each other. */
    parallel_for(batch->list.count, warming->tune ? 1 : warming->jobs, warm_one, warming);
    erase_progress(warming);

    const int warmed = batch->list.count - batch->failed;
    printf("%s %d %s for %s in %.1f s\n", warming->tune ? "tuned" : "warmed", warmed,
           warmed == 1 ? "shape" : "shapes", jitfft_device_describe(batch->device)->target,
           clock_seconds() - start);
}

int command_warm(int argc, char **argv)
{
    struct warming warming = {.jobs = core_count(), .lock = PTHREAD_MUTEX_INITIALIZER};
    return batch_run(&parser, &target_parser, argc, argv, warm_all, &warming);
}
