/* One shape on an OpenCL device, by jitfft and by its rivals. */
#include "tools/opencl_bench/contest.h"

#include "tools/common/failure.h"
#include "tools/common/noise.h"
#include "tools/common/reference.h"
#include "tools/common/timing.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* A rival is right if it is within so many of the error bounds that jitfft sets itself. */
static const double rivals_leeway = 100;

const struct rival *const rivals[RIVAL_COUNT] = {&clfft_rival, &vkfft_rival, &radix4_rival};

struct contest {
    struct ground *ground;
    void *noise, *in, *out;
    struct reference reference;
};

/* ---- Preparing ---- */

static bool open_ground(struct ground *ground)
{
    struct task *task = &ground->task;
    REQUIRE(succeeded(jitfft_device_open(ground->device_name, &ground->device)));
    REQUIRE(succeeded(jitfft_stream_create(ground->device, (void **)&task->queue)));
    if (strncmp(jitfft_device_describe(ground->device)->name, "opencl", strlen("opencl")) != 0 ||
        clGetCommandQueueInfo(task->queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &task->context,
                              NULL) ||
        clGetCommandQueueInfo(task->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &task->device,
                              NULL) ||
        clGetDeviceInfo(task->device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &task->platform,
                        NULL)) {
        return FAILURE("%s has no OpenCL queue", ground->device_name);
    }
    const char *target = jitfft_device_describe(ground->device)->target;
    task->group_size = strcmp(target, "opencl-embedded") == 0 ? 16 : 256;
    return true;
}

/* It is made with room to spare, since shapes of nearly one size often follow each other. */
static bool find_noise(struct ground *ground, jitfft_precision precision, size_t bytes,
                       void **address)
{
    __auto_type noise = &ground->noise[precision];
    if (noise->bytes < bytes) {
        jitfft_buffer_destroy(ground->device, noise->address);
        noise->bytes = bytes + bytes / 16;
        REQUIRE(succeeded(jitfft_buffer_create(ground->device, noise->bytes, &noise->address)));
        REQUIRE(noise_upload(ground->device, precision, noise->address, noise->bytes));
    }
    *address = noise->address;
    return true;
}

static bool create(jitfft_device *device, size_t bytes, void **address, cl_mem *buffer)
{
    jitfft_opencl_array array;
    REQUIRE(succeeded(jitfft_buffer_create(device, bytes, address)));
    REQUIRE(succeeded(jitfft_opencl_locate(device, *address, &array)));
    *buffer = array.buffer;
    return true;
}

static bool prepare(struct contest *contest, const jitfft_desc *desc)
{
    struct ground *ground = contest->ground;
    struct task *task = &ground->task;
    REQUIRE(ground->device || open_ground(ground));
    REQUIRE(transform_init(&task->transform, desc));
    task->is_inverse = desc->kind == JITFFT_C2R || desc->inverse;
    const size_t bytes = transform_bytes(&task->transform);
    REQUIRE(find_noise(ground, desc->precision, bytes, &contest->noise));
    REQUIRE(create(ground->device, bytes, &contest->in, &task->in));
    contest->out = contest->in;
    task->out = task->in;
    REQUIRE(desc->inplace || create(ground->device, bytes, &contest->out, &task->out));
    reference_compute(&contest->reference, &task->transform);
    return true;
}

/* ---- Running ---- */

/* The output is filled with noise too, so that nobody passes on another's answer. */
static bool check_and_time(const struct contest *contest, jitfft_work *work, void *context,
                           double leeway, double *seconds)
{
    jitfft_device *device = contest->ground->device;
    const struct transform *transform = &contest->ground->task.transform;
    void *stream = contest->ground->task.queue;
    void *const arrays[] = {contest->in, contest->out};
    for (int i = 0; i < 2; i++) {
        REQUIRE(succeeded(jitfft_copy(device, arrays[i], contest->noise, transform_bytes(transform),
                                      JITFFT_ON_DEVICE, stream)));
    }
    REQUIRE(succeeded(work(context, stream)));
    double error = INFINITY;
    REQUIRE(reference_check(&contest->reference, transform, device, stream, contest->out, &error) ||
            error <= leeway * error_bound(transform));
    double measured = 0;
    REQUIRE(time_work(&(struct stopwatch){device, stream, transform}, work, context, &measured));
    *seconds = measured;
    return true;
}

static bool take_turn(const struct contest *contest, jitfft_work *work, void *context,
                      double leeway, double *seconds)
{
    pthread_mutex_t *turn = contest->ground->turn;
    if (pthread_mutex_lock(turn) == EOWNERDEAD) {
        pthread_mutex_consistent(turn);
    }
    const bool ok = check_and_time(contest, work, context, leeway, seconds);
    pthread_mutex_unlock(turn);
    return ok;
}

/* With scratch of its own, as the library would keep what it took. */
static bool run_jitfft(const struct contest *contest, double *seconds)
{
    jitfft_device *device = contest->ground->device;
    const struct transform *transform = &contest->ground->task.transform;
    jitfft_plan *plan = NULL;
    REQUIRE(succeeded(jitfft_plan_create(device, &transform->desc, &plan)));
    struct run run = {plan, transform_args(transform, contest->in, contest->out)};
    const size_t bytes = jitfft_plan_scratch_size(plan);
    const bool ok = (!bytes || succeeded(jitfft_buffer_create(device, bytes, &run.args.scratch))) &&
                    take_turn(contest, queue_run, &run, 1, seconds);
    jitfft_buffer_destroy(device, run.args.scratch);
    jitfft_plan_destroy(plan);
    return ok;
}

static bool suits_rivals(const struct transform *transform)
{
    const jitfft_desc *desc = &transform->desc;
    return transform->rank <= 3 && desc->precision <= JITFFT_F64 && !desc->in.split &&
           !desc->out.split && desc->norm == JITFFT_NORM_NONE &&
           !memchr(desc->skip, true, sizeof desc->skip);
}

/* False if the rival has left the device unusable. */
static bool run_rival(const struct contest *contest, const struct rival *rival, double *seconds)
{
    struct task *task = &contest->ground->task;
    if (!suits_rivals(&task->transform) || !rival->plan(task)) {
        return true;
    }
    (void)take_turn(contest, rival->queue_run, task, rivals_leeway, seconds);
    rival->release();
    char byte = 0;
    return succeeded(jitfft_copy(contest->ground->device, &byte, contest->noise, 1,
                                 JITFFT_FROM_DEVICE, task->queue)) ||
           FAILURE("after %s: %s", rival->name, failure_reason());
}

bool contest_run(struct ground *ground, const jitfft_desc *desc, struct result *result)
{
    struct contest contest = {.ground = ground};
    const bool is_first = !result->is_begun;
    result->is_begun = true;
    REQUIRE(prepare(&contest, desc));
    REQUIRE(!is_first || run_jitfft(&contest, &result->seconds));
    for (int i = 0; i < RIVAL_COUNT; i++) {
        if (result->waiting >> i & 1) {
            result->waiting ^= 1U << i;
            REQUIRE(run_rival(&contest, rivals[i], &result->rival_seconds[i]));
        }
    }
    jitfft_buffer_destroy(ground->device, contest.in);
    jitfft_buffer_destroy(ground->device, desc->inplace ? NULL : contest.out);
    return true;
}
