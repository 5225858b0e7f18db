/* Checks one shape with every library, and times them in turns. */
#include "tools/host_bench/race.h"

#include "tools/common/failure.h"
#include "tools/common/noise.h"
#include "tools/common/parallel.h"
#include "tools/common/reference.h"

#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum {
    RIVAL_LENIENCE = 100,       /* times jitfft's bound on the error */
    SETTLE_MICROSECONDS = 1500, /* for the last library's threads to stop spinning */
};

static const double sample_seconds = 3e-4;

struct runner {
    jitfft_plan *own;
    struct rival_plan rival;
    int64_t repeats; /* in a sample; 0 if it does not run */
};

struct track {
    const struct field *field;
    const struct transform *transform;
    jitfft_args args;
    void *noise, *in, *out;
    struct reference reference;
    struct runner runners[CREW_COUNT][LIBRARY_COUNT];
};

/* One thread is timed by its own clock, which stops while other programs have its core. */
static double now(enum crew crew)
{
    struct timespec time;
    (void)clock_gettime(crew == CREW_ONE ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double sample(const struct track *track, enum crew crew, const struct runner *runner,
                     int64_t repeats)
{
    const double start = now(crew);
    for (int64_t i = 0; runner->own && i < repeats; i++) {
        jitfft_execute(runner->own, &track->args);
    }
    for (int64_t i = 0; !runner->own && i < repeats; i++) {
        runner->rival.execute(runner->rival.handle);
    }
    return (now(crew) - start) / (double)repeats;
}

static bool enter(struct track *track, enum crew crew, enum library library)
{
    const struct transform *transform = track->transform;
    jitfft_device *device = track->field->devices[crew];
    const struct rival *rival = &track->field->rivals[library];
    struct runner *runner = &track->runners[crew][library];
    if (library == LIBRARY_JITFFT) {
        REQUIRE(succeeded(jitfft_plan_create(device, &transform->desc, &runner->own)));
    } else if (!rival->libraries[0] ||
               !rival_plan(rival, transform, crew == CREW_ONE ? 1 : core_count(), track->in,
                           track->out, &runner->rival)) {
        return true;
    }
    memcpy(track->in, track->noise, transform->in.bytes);
    memset(track->out, 0, transform->out.bytes);
    sample(track, crew, runner, 1);
    double error = INFINITY;
    if (!reference_check(&track->reference, transform, device, NULL, track->out, &error) &&
        (runner->own || !(error < RIVAL_LENIENCE * error_bound(transform)))) {
        return !runner->own;
    }
    runner->repeats = 1;
    while (sample(track, crew, runner, runner->repeats) * (double)runner->repeats <
           sample_seconds) {
        runner->repeats *= 2;
    }
    return true;
}

static void run_round(const struct track *track, enum crew crew, double *best)
{
    for (int library = 0; library < LIBRARY_COUNT; library++) {
        const struct runner *runner = &track->runners[crew][library];
        if (runner->repeats == 0) {
            continue;
        }
        if (crew == CREW_ALL) {
            usleep(SETTLE_MICROSECONDS);
        }
        /* The first sample finds the caches as another library left them. */
        for (int i = 0; i < 2; i++) {
            const double seconds = sample(track, crew, runner, runner->repeats);
            best[library] = best[library] > 0 ? fmin(best[library], seconds) : seconds;
        }
    }
}

static bool run_track(struct track *track, struct times *times)
{
    const struct transform *transform = track->transform;
    jitfft_device *device = track->field->devices[CREW_ONE];
    REQUIRE(succeeded(jitfft_buffer_create(device, transform->in.bytes, &track->noise)));
    REQUIRE(succeeded(jitfft_buffer_create(device, transform->in.bytes, &track->in)));
    REQUIRE(succeeded(jitfft_buffer_create(device, transform->out.bytes, &track->out)));
    REQUIRE(noise_upload(device, transform->desc.precision, track->noise, transform->in.bytes));
    track->args = transform_args(transform, track->in, track->out);
    reference_compute(&track->reference, transform);
    for (int crew = 0; crew < CREW_COUNT && track->field->devices[crew]; crew++) {
        for (int library = 0; library < LIBRARY_COUNT; library++) {
            REQUIRE(enter(track, crew, library));
        }
        for (int round = 0; round < track->field->rounds; round++) {
            run_round(track, crew, times->seconds[crew]);
        }
    }
    /* A rival that threads slow down would be run without them. */
    for (int library = LIBRARY_FFTW; library < LIBRARY_COUNT; library++) {
        double *threaded = &times->seconds[CREW_ALL][library];
        *threaded = fmin(*threaded, times->seconds[CREW_ONE][library]);
    }
    return true;
}

bool race(const struct field *field, const struct transform *transform, struct times *times)
{
    struct track track = {.field = field, .transform = transform};
    *times = (struct times){0};
    const bool ok = run_track(&track, times);
    for (int crew = 0; crew < CREW_COUNT; crew++) {
        for (int library = 0; library < LIBRARY_COUNT; library++) {
            const struct runner *runner = &track.runners[crew][library];
            jitfft_plan_destroy(runner->own);
            if (runner->rival.handle) {
                runner->rival.destroy(runner->rival.handle);
            }
        }
    }
    jitfft_buffer_destroy(field->devices[CREW_ONE], track.noise);
    jitfft_buffer_destroy(field->devices[CREW_ONE], track.in);
    jitfft_buffer_destroy(field->devices[CREW_ONE], track.out);
    return ok;
}
