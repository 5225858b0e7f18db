/* Takes a batch of images to their spectra and back, in place, with one plan. It runs on its own
 * stream with its own scratch, captured as a graph and timed by the device. */
#include <jitfft.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    ROWS = 48,
    COLUMNS = 60,
    IMAGES = 16,
    PIXELS = IMAGES * ROWS * COLUMNS,
};

struct trip {
    jitfft_plan *plan;
    void *data, *scratch;
    jitfft_graph *graph;
};

static void check(jitfft_status status)
{
    if (status != JITFFT_OK) {
        (void)fprintf(stderr, "round_trip: %s\n", jitfft_last_error());
        exit(EXIT_FAILURE);
    }
}

static jitfft_status there_and_back(void *context, void *stream)
{
    const struct trip *trip = context;
    jitfft_args args = {.in = trip->data, .stream = stream, .scratch = trip->scratch};
    const jitfft_status status = jitfft_execute(trip->plan, &args);
    args.direction = JITFFT_INVERSE;
    return status == JITFFT_OK ? jitfft_execute(trip->plan, &args) : status;
}

static jitfft_status replay(void *context, void *stream)
{
    return jitfft_graph_replay(((const struct trip *)context)->graph, stream);
}

int main(void)
{
    static float complex before[PIXELS];
    static float complex after[PIXELS];
    for (int i = 0; i < PIXELS; i++) {
        before[i] = (float)drand48() + (float)drand48() * I;
    }

    const jitfft_desc desc = {
        .n = {ROWS, COLUMNS}, .batch = IMAGES, .inplace = true, .norm = JITFFT_NORM_BACKWARD};
    jitfft_device *device = NULL;
    void *stream = NULL;
    struct trip trip = {0};
    check(jitfft_device_open(NULL, &device));
    check(jitfft_stream_create(device, &stream));
    check(jitfft_plan_create(device, &desc, &trip.plan));
    check(jitfft_buffer_create(device, sizeof before, &trip.data));
    check(jitfft_buffer_create(device, jitfft_plan_scratch_size(trip.plan), &trip.scratch));
    check(jitfft_graph_capture(device, there_and_back, &trip, &trip.graph));

    double seconds = 0;
    check(jitfft_copy(device, trip.data, before, sizeof before, JITFFT_TO_DEVICE, stream));
    check(jitfft_time(device, stream, replay, &trip, &seconds));
    check(jitfft_copy(device, after, trip.data, sizeof after, JITFFT_FROM_DEVICE, stream));

    int changed = 0;
    for (int i = 0; i < PIXELS; i++) {
        changed += !(cabsf(after[i] - before[i]) < 1e-5F);
    }
    printf("%d images there and back in %.0f us; %d pixels changed\n", IMAGES, 1e6 * seconds,
           changed);

    jitfft_graph_destroy(trip.graph);
    jitfft_buffer_destroy(device, trip.scratch);
    jitfft_buffer_destroy(device, trip.data);
    jitfft_plan_destroy(trip.plan);
    jitfft_stream_destroy(device, stream);
    jitfft_device_close(device);
    return changed ? EXIT_FAILURE : EXIT_SUCCESS;
}
