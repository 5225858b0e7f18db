/* `jitfft bench`: checks and times shapes on one device. */
#include "tools/command/batch.h"
#include "tools/common/noise.h"
#include "tools/common/reference.h"
#include "tools/common/timing.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    KEY_PROFILE = 256,
};

static const struct argp_option options[] = {
    {"profile", KEY_PROFILE, .doc = "Also time each kernel"},
    {0},
};

// NOLINTNEXTLINE(readability-non-const-parameter): argp fixes the signature.
static error_t parse_option(int key, char *value, struct argp_state *state)
{
    (void)value;
    if (key != KEY_PROFILE) {
        return ARGP_ERR_UNKNOWN;
    }
    *(bool *)state->input = true;
    return 0;
}

static const struct argp parser = {
    .options = options,
    .parser = parse_option,
    .doc = "Runs each shape on uniform noise, checks sampled outputs against sums in long double, "
           "and prints the median time. A floor is the time of a copy that moves as much memory as "
           "the input and output hold.",
};

struct benchmark {
    jitfft_device *device;
    struct transform transform;
    jitfft_plan *plan;
    void *stream, *in, *out, *scratch;
    struct run run;
    double plan_seconds, seconds, floor_seconds, error;
};

static bool prepare(struct benchmark *bench, const jitfft_desc *desc)
{
    jitfft_device *device = bench->device;
    REQUIRE(transform_init(&bench->transform, desc));
    const size_t bytes = transform_bytes(&bench->transform);
    REQUIRE(succeeded(jitfft_stream_create(device, &bench->stream)));
    REQUIRE(succeeded(jitfft_buffer_create(device, bytes, &bench->in)));
    REQUIRE(succeeded(jitfft_buffer_create(device, bytes, &bench->out)));

    const double start = clock_seconds();
    REQUIRE(succeeded(jitfft_plan_create(device, desc, &bench->plan)));
    bench->plan_seconds = clock_seconds() - start;
    REQUIRE(succeeded(
        jitfft_buffer_create(device, jitfft_plan_scratch_size(bench->plan), &bench->scratch)));
    bench->run =
        (struct run){bench->plan, transform_args(&bench->transform, bench->in, bench->out)};
    bench->run.args.scratch = bench->scratch;
    bench->run.args.stream = bench->stream;
    return noise_upload(device, desc->precision, bench->in, bytes);
}

static bool measure(struct benchmark *bench)
{
    struct reference reference;
    reference_compute(&reference, &bench->transform);
    REQUIRE(succeeded(jitfft_execute(bench->plan, &bench->run.args)));
    REQUIRE(reference_check(&reference, &bench->transform, bench->device, bench->stream,
                            bench->run.args.out, &bench->error));

    const struct stopwatch stopwatch = {bench->device, bench->stream, &bench->transform};
    return time_work(&stopwatch, queue_run, &bench->run, &bench->seconds) &&
           time_floor(&stopwatch, bench->out, bench->in, &bench->floor_seconds);
}

/* By the usual convention: 5 n log2(n) operations a complex transform, and half that a real one. */
static double nominal_operations(const struct transform *transform)
{
    const struct side *full = transform->desc.kind == JITFFT_C2R ? &transform->out : &transform->in;
    return (full->is_complex ? 5 : 2.5) * (double)full->elements * log2((double)transform->points);
}

static bool print_kernels(const struct benchmark *bench)
{
    jitfft_kernel_times times;
    double seconds[JITFFT_MAX_KERNELS][TIMING_SAMPLES];
    for (int sample = 0; sample < TIMING_SAMPLES; sample++) {
        REQUIRE(succeeded(jitfft_execute_timed(bench->plan, &bench->run.args, &times)));
        for (int i = 0; i < times.count; i++) {
            seconds[i][sample] = times.kernels[i].seconds;
        }
    }
    for (int i = 0; i < times.count; i++) {
        printf("  kernel %d: %.2f us, %" PRId64 " blocks of %d threads, %d local bytes", i,
               1e6 * quantile(seconds[i], TIMING_SAMPLES, 0.5), times.kernels[i].blocks,
               times.kernels[i].threads, times.kernels[i].local_bytes);
        if (times.kernels[i].cluster_blocks > 1) {
            printf(", clusters of %d", times.kernels[i].cluster_blocks);
        }
        printf("\n");
    }
    return true;
}

static bool bench_one(jitfft_device *device, const struct listed_shape *shape, int width,
                      bool profile)
{
    struct benchmark bench = {.device = device};
    bool ok = prepare(&bench, &shape->desc) && measure(&bench);
    if (ok) {
        printf("%-*s %9.2f %11.3f %7.2f %9.1f %9.2e %9.2e\n", width, shape->text,
               1e3 * bench.plan_seconds, 1e6 * bench.seconds, bench.seconds / bench.floor_seconds,
               1e-9 * nominal_operations(&bench.transform) / bench.seconds, bench.error,
               error_bound(&bench.transform));
        ok = !profile || print_kernels(&bench);
        (void)fflush(stdout);
    }
    jitfft_plan_destroy(bench.plan);
    jitfft_buffer_destroy(device, bench.scratch);
    jitfft_buffer_destroy(device, bench.out);
    jitfft_buffer_destroy(device, bench.in);
    jitfft_stream_destroy(device, bench.stream);
    return ok;
}

static void bench_all(struct batch *batch, void *profile)
{
    if (batch->list.count == 0) {
        return;
    }
    int width = 0;
    for (int i = 0; i < batch->list.count; i++) {
        width = (int)fmax(width, (double)strlen(batch->list.shapes[i].text));
    }
    const jitfft_device_info *info = jitfft_device_describe(batch->device);
    printf("%s: %s\n", info->name, info->description);
    printf("%-*s %9s %11s %7s %9s %9s %9s\n", width, "shape", "plan ms", "run us", "floors",
           "GFLOP/s", "error", "bound");
    for (int i = 0; i < batch->list.count; i++) {
        if (!bench_one(batch->device, &batch->list.shapes[i], width, *(const bool *)profile)) {
            batch_fail(batch, &batch->list.shapes[i]);
        }
    }
}

int command_bench(int argc, char **argv)
{
    bool profile = false;
    return batch_run(&parser, &device_parser, argc, argv, bench_all, &profile);
}
