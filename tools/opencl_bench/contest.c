/* One shape on an OpenCL device, by jitfft and by its rivals. */
#include "tools/opencl_bench/contest.h"

#include "tools/common/failure.h"
#include "tools/common/noise.h"
#include "tools/common/timing.h"

#include <math.h>
#include <string.h>

/* A rival is right if it is within so many of the error bounds that jitfft sets itself. */
static const double rivals_leeway = 100;

const struct rival *const rivals[RIVAL_COUNT] = {&clfft_rival, &vkfft_rival, &radix4_rival};

static bool create(const struct contest *contest, void **address, cl_mem *buffer)
{
    jitfft_opencl_array array;
    REQUIRE(succeeded(
        jitfft_buffer_create(contest->device, transform_bytes(&contest->task.transform), address)));
    REQUIRE(succeeded(jitfft_opencl_locate(contest->device, *address, &array)));
    *buffer = array.buffer;
    return true;
}

static bool find_handles(const struct contest *contest, struct task *task)
{
    REQUIRE(succeeded(jitfft_stream_create(contest->device, (void **)&task->queue)));
    if (clGetCommandQueueInfo(task->queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &task->context,
                              NULL) ||
        clGetCommandQueueInfo(task->queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &task->device,
                              NULL) ||
        clGetDeviceInfo(task->device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &task->platform,
                        NULL)) {
        return FAILURE("OpenCL does not describe its queue");
    }
    const char *target = jitfft_device_describe(contest->device)->target;
    task->group_size = strcmp(target, "opencl-embedded") == 0 ? 16 : 256;
    return true;
}

static bool suits_rivals(const struct transform *transform)
{
    const jitfft_desc *desc = &transform->desc;
    return transform->rank <= 3 && desc->precision <= JITFFT_F64 && !desc->in.split &&
           !desc->out.split && desc->norm == JITFFT_NORM_NONE &&
           !memchr(desc->skip, true, sizeof desc->skip);
}

bool contest_prepare(struct contest *contest, const char *device_name, const jitfft_desc *desc,
                     unsigned chosen)
{
    struct task *task = &contest->task;
    REQUIRE(transform_init(&task->transform, desc));
    task->is_inverse = desc->kind == JITFFT_C2R || desc->inverse;
    REQUIRE(succeeded(jitfft_device_open(device_name, &contest->device)));
    REQUIRE(create(contest, &contest->noise, &(cl_mem){NULL}) &&
            create(contest, &contest->in, &task->in));
    contest->out = contest->in;
    task->out = task->in;
    REQUIRE(desc->inplace || create(contest, &contest->out, &task->out));
    REQUIRE(find_handles(contest, task));
    REQUIRE(noise_upload(contest->device, desc->precision, contest->noise,
                         transform_bytes(&task->transform)));
    reference_compute(&contest->reference, &task->transform);
    REQUIRE(succeeded(jitfft_plan_create(contest->device, desc, &contest->plan)));
    for (int i = 0; i < RIVAL_COUNT; i++) {
        contest->takes_part[i] =
            chosen >> i & 1 && suits_rivals(&task->transform) && rivals[i]->plan(task);
    }
    return true;
}

/* The output is filled with noise too, so that nobody passes on another's answer. */
static bool check_and_time(struct contest *contest, jitfft_work *work, void *context, double leeway,
                           double *seconds)
{
    const struct transform *transform = &contest->task.transform;
    void *stream = contest->task.queue;
    void *const arrays[] = {contest->in, contest->out};
    for (int i = 0; i < 2; i++) {
        REQUIRE(succeeded(jitfft_copy(contest->device, arrays[i], contest->noise,
                                      transform_bytes(transform), JITFFT_ON_DEVICE, stream)));
    }
    REQUIRE(succeeded(work(context, stream)));
    double error = INFINITY;
    REQUIRE(reference_check(&contest->reference, transform, contest->device, stream, contest->out,
                            &error) ||
            error <= leeway * error_bound(transform));
    double measured = 0;
    REQUIRE(time_work(&(struct stopwatch){contest->device, stream, transform}, work, context,
                      &measured));
    *seconds = measured;
    return true;
}

bool contest_run(struct contest *contest, struct result *result)
{
    struct run run = {contest->plan,
                      transform_args(&contest->task.transform, contest->in, contest->out)};
    REQUIRE(check_and_time(contest, queue_run, &run, 1, &result->seconds));
    for (int i = 0; i < RIVAL_COUNT; i++) {
        if (contest->takes_part[i]) {
            (void)check_and_time(contest, rivals[i]->queue_run, &contest->task, rivals_leeway,
                                 &result->rival_seconds[i]);
        }
    }
    return true;
}
