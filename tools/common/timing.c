/* The one way in which the tools time work on a device. */
#include "tools/common/timing.h"

#include "tools/common/failure.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum {
    GRAPH_BELOW_BYTES = 64 << 20,
    GRAPH_CALLS = 50,
};

static const double graph_seconds = 20e-3;

/* In a sample shorter than this, the host's delay in launching would show. */
static const double short_seconds = 1e-3;

double clock_seconds(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int ascending(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

double quantile(double *values, int count, double fraction)
{
    if (count == 0) {
        return NAN;
    }
    qsort(values, count, sizeof *values, ascending);
    return values[lround(fraction * (count - 1))];
}

static bool time_once(const struct stopwatch *stopwatch, jitfft_work *work, void *context,
                      double *seconds)
{
    return succeeded(jitfft_time(stopwatch->device, stopwatch->stream, work, context, seconds));
}

static bool time_median(const struct stopwatch *stopwatch, jitfft_work *work, void *context,
                        double *seconds)
{
    double estimate = 0;
    double samples[TIMING_SAMPLES];
    REQUIRE(time_once(stopwatch, work, context, &estimate));
    for (int i = 0; i < TIMING_SAMPLES; i++) {
        /* An untimed run keeps the device busy while the timed one is queued behind it. */
        REQUIRE(estimate > short_seconds || succeeded(work(context, stopwatch->stream)));
        REQUIRE(time_once(stopwatch, work, context, &samples[i]));
    }
    *seconds = quantile(samples, TIMING_SAMPLES, 0.5);
    return true;
}

struct repetition {
    jitfft_work *work;
    void *context;
    int calls;
};

static jitfft_status queue_repetition(void *context, void *stream)
{
    const struct repetition *repetition = context;
    jitfft_status status = JITFFT_OK;
    for (int i = 0; i < repetition->calls && status == JITFFT_OK; i++) {
        status = repetition->work(repetition->context, stream);
    }
    return status;
}

static jitfft_status queue_replay(void *graph, void *stream)
{
    return jitfft_graph_replay(graph, stream);
}

bool time_work(const struct stopwatch *stopwatch, jitfft_work *work, void *context, double *seconds)
{
    /* The first call may load code, so it says nothing of the next. */
    REQUIRE(time_once(stopwatch, work, context, seconds));
    if (stopwatch->transform->in.bytes >= GRAPH_BELOW_BYTES) {
        return time_median(stopwatch, work, context, seconds);
    }

    REQUIRE(time_once(stopwatch, work, context, seconds));
    struct repetition repetition = {work, context,
                                    (int)fmin(ceil(graph_seconds / *seconds), GRAPH_CALLS)};
    jitfft_graph *graph = NULL;
    REQUIRE(
        succeeded(jitfft_graph_capture(stopwatch->device, queue_repetition, &repetition, &graph)));
    const bool ok = time_once(stopwatch, queue_replay, graph, seconds) &&
                    time_median(stopwatch, queue_replay, graph, seconds);
    jitfft_graph_destroy(graph);
    *seconds /= repetition.calls;
    return ok;
}

struct copy {
    jitfft_device *device;
    void *to;
    const void *from;
    size_t bytes;
};

static jitfft_status queue_copy(void *context, void *stream)
{
    const struct copy *copy = context;
    return jitfft_copy(copy->device, copy->to, copy->from, copy->bytes, JITFFT_ON_DEVICE, stream);
}

bool time_floor(const struct stopwatch *stopwatch, void *to, const void *from, double *seconds)
{
    struct copy copy = {stopwatch->device, to, from, transform_floor_bytes(stopwatch->transform)};
    return time_work(stopwatch, queue_copy, &copy, seconds);
}

jitfft_status queue_run(void *context, void *stream)
{
    const struct run *run = context;
    jitfft_args args = run->args;
    args.stream = stream;
    return jitfft_execute(run->plan, &args);
}
