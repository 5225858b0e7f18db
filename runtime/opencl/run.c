/* Queues a run's kernels, each after the one before, on a queue of either order. */
#include "runtime/opencl/opencl.h"

/* A run that is being queued. */
struct chain {
    jitfft_device *device;
    const struct run *run;
    const jitfft_opencl_args *args;
    jitfft_opencl_array arrays[BUFFER_LOCAL];
    bool is_ordered;
    bool wants_end; /* an event for the last command */
    /* What the next command must await. */
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event events[MAX_LAUNCHES + 2]; /* those made so far */
    int event_count;
};

/* Where the next command's event goes, or NULL if none is needed: making one takes time. */
static cl_event *next_event(struct chain *chain, bool is_last)
{
    const bool is_needed =
        !chain->is_ordered || chain->args->times || (is_last && chain->wants_end);
    return is_needed ? &chain->events[chain->event_count] : NULL;
}

static void advance(struct chain *chain, const cl_event *event)
{
    chain->event_count += event != NULL;
    chain->wait_count = !chain->is_ordered;
    chain->wait_list = chain->is_ordered ? NULL : event;
}

static jitfft_status zero_counters(struct chain *chain)
{
    const jitfft_opencl_array counters = chain->arrays[BUFFER_COUNTERS];
    cl_event *event = next_event(chain, false);
    TRY(OPENCL(clEnqueueFillBuffer, chain->args->queue, counters.buffer, &(cl_int){0},
               sizeof(cl_int), counters.offset, chain->run->counter_bytes, chain->wait_count,
               chain->wait_list, event));
    advance(chain, event);
    return JITFFT_OK;
}

static jitfft_status set_integer(const struct chain *chain, cl_kernel kernel, int position,
                                 uint64_t wide)
{
    const cl_uint narrow = (cl_uint)wide;
    return chain->device->profile.lacks_i64
               ? OPENCL(clSetKernelArg, kernel, position, sizeof narrow, &narrow)
               : OPENCL(clSetKernelArg, kernel, position, sizeof wide, &wide);
}

static jitfft_status set_argument(const struct chain *chain, cl_kernel kernel, int position,
                                  struct parameter parameter)
{
    const struct host_arguments *arguments = &chain->run->arguments;
    if (parameter.kind == PARAMETER_BUFFER) {
        return OPENCL(clSetKernelArg, kernel, position, sizeof(cl_mem),
                      &chain->arrays[parameter.which].buffer);
    }
    if (parameter.kind != PARAMETER_FACTOR) {
        return set_integer(chain, kernel, position,
                           parameter.kind == PARAMETER_BATCH
                               ? (uint64_t)arguments->batch
                               : chain->arrays[parameter.which].offset);
    }
    const double wide = arguments->factors[parameter.which];
    const float narrow = (float)wide;
    return chain->run->is_f64 ? OPENCL(clSetKernelArg, kernel, position, sizeof wide, &wide)
                              : OPENCL(clSetKernelArg, kernel, position, sizeof narrow, &narrow);
}

static jitfft_status set_arguments(const struct chain *chain, cl_kernel kernel)
{
    struct parameter parameters[MAX_PARAMETERS];
    const int count = list_parameters(run_is_fused(chain->run), true, parameters);
    for (int i = 0; i < count; i++) {
        TRY(set_argument(chain, kernel, i, parameters[i]));
    }
    return JITFFT_OK;
}

static jitfft_status launch(struct chain *chain, const struct step *step, bool is_last)
{
    struct opencl_kernel *kernel = step->kernel;
    const size_t group = (size_t)step->launch->threads;
    const size_t all = group * (size_t)step->blocks;
    cl_event *event = next_event(chain, is_last);
    pthread_mutex_lock(&kernel->mutex);
    jitfft_status status = set_arguments(chain, kernel->handle);
    if (status == JITFFT_OK) {
        status = OPENCL(clEnqueueNDRangeKernel, chain->args->queue, kernel->handle, 1, NULL, &all,
                        &group, chain->wait_count, chain->wait_list, event);
    }
    pthread_mutex_unlock(&kernel->mutex);
    TRY(status);
    advance(chain, event);
    return JITFFT_OK;
}

/* A transform of one point in place has no steps, and still an end. */
static jitfft_status mark_end(struct chain *chain)
{
    cl_event *event = next_event(chain, true);
    TRY(OPENCL(clEnqueueMarkerWithWaitList, chain->args->queue, chain->wait_count, chain->wait_list,
               event));
    advance(chain, event);
    return JITFFT_OK;
}

static jitfft_status read_times(const struct chain *chain, jitfft_kernel_times *times)
{
    const cl_event *end = &chain->events[chain->event_count];
    TRY(OPENCL(clWaitForEvents, 1, end - 1));
    for (int i = 0; i < chain->run->step_count; i++) {
        cl_event event = end[i - chain->run->step_count];
        cl_ulong began = 0;
        cl_ulong ended = 0;
        TRY(OPENCL_GET(began, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START));
        TRY(OPENCL_GET(ended, clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END));
        times->kernels[i].seconds = 1e-9 * (double)(ended - began);
    }
    return JITFFT_OK;
}

static jitfft_status queue_commands(struct chain *chain, jitfft_opencl_array scratch)
{
    const struct run *run = chain->run;
    chain->arrays[BUFFER_COUNTERS] = scratch;
    chain->arrays[BUFFER_SCRATCH] = scratch;
    chain->arrays[BUFFER_SCRATCH].offset += run->counter_bytes;
    if (run->counter_bytes && !run->is_continued) {
        TRY(zero_counters(chain));
    }
    for (int i = 0; i < run->step_count; i++) {
        TRY(launch(chain, &run->steps[i], i == run->step_count - 1));
    }
    TRY(run->step_count ? JITFFT_OK : mark_end(chain));
    return chain->args->times ? read_times(chain, chain->args->times) : JITFFT_OK;
}

static jitfft_status share_end(const struct chain *chain, cl_event *end)
{
    *end = chain->events[chain->event_count - 1];
    return OPENCL(clRetainEvent, *end);
}

/* A queue's handle may be reused once it is released, so the same handle does not prove that the
 * last run comes first. The event does. */
static jitfft_status await_scratch(const struct chain *chain, const struct scratch *scratch)
{
    return scratch->busy
               ? OPENCL(clEnqueueBarrierWithWaitList, chain->args->queue, 1, &scratch->busy, NULL)
               : JITFFT_OK;
}

static jitfft_status queue_with_own_scratch(struct chain *chain)
{
    struct scratch *scratch = NULL;
    TRY(opencl_take_scratch(chain->device, chain->run->scratch_bytes,
                            chain->is_ordered ? chain->args->queue : NULL, &scratch));
    chain->wants_end = true;
    jitfft_status status = await_scratch(chain, scratch);
    if (status == JITFFT_OK) {
        status = queue_commands(chain, (jitfft_opencl_array){scratch->buffer, 0});
    }
    if (status != JITFFT_OK) {
        opencl_destroy_scratch(scratch); /* no event says when what was queued is done with it */
        return status;
    }
    OPENCL_RELEASE(clReleaseEvent, scratch->busy);
    status = share_end(chain, &scratch->busy);
    opencl_return_scratch(chain->device, scratch);
    return status;
}

jitfft_opencl_array *opencl_argument(jitfft_opencl_args *args, enum buffer buffer)
{
    jitfft_opencl_array *const arrays[BUFFER_NAMED] = {
        &args->in,       &args->in_imag, &args->out,
        &args->out_imag, &args->scratch, [BUFFER_TALLIES] = &args->tallies};
    return buffer < BUFFER_NAMED ? arrays[buffer] : &args->arrays[buffer - BUFFER_NAMED];
}

jitfft_status opencl_queue_run(jitfft_device *device, const struct run *run,
                               const jitfft_opencl_args *args, bool is_ordered)
{
    struct chain chain = {
        .device = device,
        .run = run,
        .args = args,
        .is_ordered = is_ordered,
        .wants_end = args->done != NULL,
        .wait_count = args->wait_count,
        .wait_list = args->wait_count ? args->wait_list : NULL,
    };
    for (int i = 0; i < BUFFER_LOCAL; i++) {
        const jitfft_opencl_array *array = opencl_argument((jitfft_opencl_args *)args, i);
        chain.arrays[i] = array ? *array : (jitfft_opencl_array){0};
    }
    const void *tables = run->arguments.buffers[BUFFER_TABLES];
    TRY(tables ? opencl_locate(device, tables, 0, &chain.arrays[BUFFER_TABLES]) : JITFFT_OK);
    jitfft_status status = run->scratch_bytes && !run->scratch
                               ? queue_with_own_scratch(&chain)
                               : queue_commands(&chain, args->scratch);
    if (status == JITFFT_OK && args->done) {
        status = share_end(&chain, args->done);
    }
    for (int i = 0; i < chain.event_count; i++) {
        OPENCL_RELEASE(clReleaseEvent, chain.events[i]);
    }
    return status;
}

jitfft_status opencl_run(jitfft_device *device, struct run *run)
{
    jitfft_opencl_args args = {0};
    for (int i = 0; i < (run_is_fused(run) ? BUFFER_LOCAL : PLAIN_BUFFERS); i++) {
        jitfft_opencl_array *array = opencl_argument(&args, i);
        const void *address = run->arguments.buffers[i];
        TRY(array && address ? opencl_locate(device, address, 0, array) : JITFFT_OK);
    }
    if (run->scratch && run->scratch_bytes) {
        TRY(opencl_locate(device, run->scratch, run->scratch_bytes, &args.scratch));
    }
    TRY(opencl_enter_stream(device, run->stream, &args.queue));
    return opencl_queue_run(device, run, &args, true);
}
