/* Kernels, runs, memory, streams and graphs, for CUDA and HIP alike. */
#include "runtime/gpu.h"

#include <stdlib.h>

/* The vendor's result code of a call. */
#define GPU_RESULT(gpu, function, ...) (gpu)->vendor->functions->function.call(__VA_ARGS__)

#define GPU_STATUS(gpu, function, result)                                                          \
    status_of(gpu, result, (gpu)->vendor->functions->function.name)

/* Makes a call, and yields a jitfft_status. */
#define GPU(gpu, function, ...) GPU_STATUS(gpu, function, GPU_RESULT(gpu, function, __VA_ARGS__))

#define DISPOSE(device, function, handle)                                                          \
    dispose(device, ((const struct gpu *)(device)->state)->vendor->functions->function.call, handle)

static jitfft_status status_of(const struct gpu *gpu, int result, const char *function)
{
    return result == NVDA_SUCCESS ? JITFFT_OK : gpu->vendor->failure(result, function);
}

/* ---- Working on the device, and leaving the thread as it was ---- */

jitfft_status gpu_enter(const jitfft_device *device, bool relax, struct visit *visit)
{
    const struct gpu *gpu = visit->gpu = device->state;
    TRY(gpu->vendor->make_current(gpu, visit));
    if (relax) {
        visit->capture_mode = NV_STREAM_CAPTURE_MODE_RELAXED;
        TRY(GPU(gpu, cuThreadExchangeStreamCaptureMode, &visit->capture_mode));
        visit->relaxed = true;
    }
    return JITFFT_OK;
}

void gpu_leave(struct visit *visit)
{
    if (visit->relaxed) {
        (void)GPU_RESULT(visit->gpu, cuThreadExchangeStreamCaptureMode, &visit->capture_mode);
    }
    if (visit->switched) {
        visit->gpu->vendor->switch_back(visit);
    }
}

/* Gives a handle back to the driver. If that fails there is nothing more to be done. */
static void dispose(const jitfft_device *device, int (*destroy)(void *handle), void *handle)
{
    struct visit visit = {0};
    if (handle && gpu_enter(device, true, &visit) == JITFFT_OK) {
        (void)destroy(handle);
    }
    gpu_leave(&visit);
}

/* ---- The device ---- */

/* Some virtual GPUs have no pools. They can still run whatever needs no scratch of ours. */
static jitfft_status create_pool(struct gpu *gpu)
{
    const struct gpu_pool_properties properties = {
        .allocation_type = NV_MEM_ALLOCATION_TYPE_PINNED,
        .location_type = NV_MEM_LOCATION_TYPE_DEVICE,
        .location_id = gpu->handle,
    };
    gpu->pool_result = GPU_RESULT(gpu, cuMemPoolCreate, &gpu->pool, &properties);
    if (gpu->pool_result != NVDA_SUCCESS) {
        gpu->pool = NULL;
        return JITFFT_OK;
    }
    /* Otherwise each wait empties the pool, and the next run maps its scratch anew. */
    uint64_t threshold = UINT64_MAX;
    return GPU(gpu, cuMemPoolSetAttribute, gpu->pool, NV_MEMPOOL_ATTR_RELEASE_THRESHOLD,
               &threshold);
}

jitfft_status gpu_start(jitfft_device *device)
{
    struct gpu *gpu = device->state;
    VISIT(device, true);
    TRY(GPU(gpu, cuStreamCreate, &device->upload_stream, NV_STREAM_NON_BLOCKING));
    return create_pool(gpu);
}

void gpu_stop(jitfft_device *device)
{
    const struct gpu *gpu = device->state;
    DISPOSE(device, cuMemPoolDestroy, gpu->pool);
    DISPOSE(device, cuStreamDestroy, device->upload_stream);
}

/* ---- Kernels ---- */

/* The driver itself holds cuModuleUnload and cuMemFree until queued work is done. An explicit
 * cuCtxSynchronize would spoil any capture in progress. */
void gpu_unload(jitfft_device *device, void *loaded)
{
    struct gpu_kernel *kernel = loaded;
    DISPOSE(device, cuModuleUnload, kernel->module);
    free(kernel->image.data);
    free(kernel);
}

static jitfft_status load_module(jitfft_device *device, struct bytes binary,
                                 const struct launch *launch, struct gpu_kernel *kernel)
{
    const struct gpu *gpu = device->state;
    VISIT(device, true);
    if (gpu->vendor->borrows_image) {
        TRY(bytes_copy(binary.data, binary.size, &kernel->image) ? OUT_OF_HOST_MEMORY()
                                                                 : JITFFT_OK);
        binary = kernel->image;
    }
    TRY(GPU(gpu, cuModuleLoadData, &kernel->module, binary.data));
    TRY(GPU(gpu, cuModuleGetFunction, &kernel->function, kernel->module, KERNEL_NAME));
    return gpu->vendor->prepare_kernel ? gpu->vendor->prepare_kernel(kernel, launch) : JITFFT_OK;
}

jitfft_status gpu_load(jitfft_device *device, struct bytes binary, const struct launch *launch,
                       void **loaded)
{
    struct gpu_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) {
        return OUT_OF_HOST_MEMORY();
    }
    const jitfft_status status = load_module(device, binary, launch, kernel);
    if (status != JITFFT_OK) {
        gpu_unload(device, kernel);
        return status;
    }
    *loaded = kernel;
    return JITFFT_OK;
}

/* ---- Runs ---- */

/* `narrow` is room for the factors. */
static void *argument_for(struct run *run, struct parameter parameter, float *narrow)
{
    if (parameter.kind != PARAMETER_FACTOR) {
        return parameter.kind == PARAMETER_BATCH ? (void *)&run->arguments.batch
                                                 : (void *)&run->arguments.buffers[parameter.which];
    }
    double *wide = &run->arguments.factors[parameter.which];
    narrow[parameter.which] = (float)*wide;
    return run->is_f64 ? (void *)wide : (void *)&narrow[parameter.which];
}

static jitfft_status queue_steps(const struct gpu *gpu, struct run *run, void *scratch)
{
    run_place_scratch(run, scratch);
    struct parameter list[MAX_PARAMETERS];
    void *parameters[MAX_PARAMETERS];
    float narrow[FACTOR_COUNT];
    const int count = list_parameters(run_is_fused(run), false, list);
    for (int i = 0; i < count; i++) {
        parameters[i] = argument_for(run, list[i], narrow);
    }

    const bool zeroes = run->counter_bytes && !run->is_continued;
    if (zeroes) {
        TRY(GPU(gpu, cuMemsetD32Async, scratch, 0, run->counter_bytes / 4, run->stream));
    }
    /* A kernel can overlap only a kernel, not the allocation or zeroing just queued. */
    const bool is_prepared = zeroes || scratch != run->scratch;
    for (int i = 0; i < run->step_count; i++) {
        TRY(gpu->vendor->launch(&run->steps[i], i > 0 || !is_prepared, run->stream, parameters));
    }
    return JITFFT_OK;
}

/* Scratch is allocated and freed in stream order, so runs that can overlap never share it. Under
 * capture it belongs to the graph. */
jitfft_status gpu_run(jitfft_device *device, struct run *run)
{
    const bool needs_scratch = run->scratch_bytes && !run->scratch;
    const struct gpu *gpu = device->state;
    VISIT(device, needs_scratch);
    if (!needs_scratch) {
        return queue_steps(gpu, run, run->scratch);
    }
    if (!gpu->pool) {
        const jitfft_status status = GPU_STATUS(gpu, cuMemPoolCreate, gpu->pool_result);
        return FAIL(status, "args.scratch must supply %zu bytes, because %s", run->scratch_bytes,
                    jitfft_last_error());
    }
    void *scratch = NULL;
    TRY(GPU(gpu, cuMemAllocFromPoolAsync, &scratch, run->scratch_bytes, gpu->pool, run->stream));
    const jitfft_status status = queue_steps(gpu, run, scratch);
    const int freed = GPU_RESULT(gpu, cuMemFreeAsync, scratch, run->stream);
    return status == JITFFT_OK ? GPU_STATUS(gpu, cuMemFreeAsync, freed) : status;
}

/* ---- Memory ---- */

void gpu_trim(jitfft_device *device, size_t kept_bytes)
{
    const struct gpu *gpu = device->state;
    struct visit visit = {0};
    if (gpu->pool && gpu_enter(device, true, &visit) == JITFFT_OK) {
        (void)GPU_RESULT(gpu, cuMemPoolTrimTo, gpu->pool, kept_bytes);
    }
    gpu_leave(&visit);
}

jitfft_status gpu_allocate(jitfft_device *device, size_t bytes, void **buffer)
{
    const struct gpu *gpu = device->state;
    VISIT(device, true);
    const jitfft_status status = GPU(gpu, cuMemAlloc, buffer, bytes);
    return status == JITFFT_ERROR_OUT_OF_MEMORY
               ? FAIL(status, "out of memory on %s for %zu bytes", device->info.name, bytes)
               : status;
}

void gpu_release(jitfft_device *device, void *buffer)
{
    DISPOSE(device, cuMemFree, buffer);
}

jitfft_status gpu_copy(jitfft_device *device, void *to, const void *from, size_t bytes,
                       jitfft_copy_kind kind, void *stream)
{
    const struct gpu *gpu = device->state;
    VISIT(device, true);
    if (kind == JITFFT_ON_DEVICE) {
        return GPU(gpu, cuMemcpyDtoDAsync, to, from, bytes, stream);
    }
    TRY(kind == JITFFT_TO_DEVICE ? GPU(gpu, cuMemcpyHtoDAsync, to, from, bytes, stream)
                                 : GPU(gpu, cuMemcpyDtoHAsync, to, from, bytes, stream));
    return GPU(gpu, cuStreamSynchronize, stream);
}

/* ---- Streams and graphs ---- */

jitfft_status gpu_stream_create(jitfft_device *device, void **stream)
{
    const struct gpu *gpu = device->state;
    VISIT(device, true);
    return GPU(gpu, cuStreamCreate, stream, NV_STREAM_DEFAULT);
}

void gpu_stream_destroy(jitfft_device *device, void *stream)
{
    DISPOSE(device, cuStreamDestroy, stream);
}

jitfft_status gpu_stream_wait(jitfft_device *device, void *stream)
{
    const struct gpu *gpu = device->state;
    VISIT(device, true);
    return GPU(gpu, cuStreamSynchronize, stream);
}

static jitfft_status time_between(const struct gpu *gpu, void *events[2], void *stream,
                                  jitfft_work *work, void *context, double *seconds)
{
    float milliseconds = 0;
    TRY(GPU(gpu, cuEventCreate, &events[0], NV_EVENT_DEFAULT));
    TRY(GPU(gpu, cuEventCreate, &events[1], NV_EVENT_DEFAULT));
    TRY(GPU(gpu, cuEventRecord, events[0], stream));
    TRY(work(context, stream));
    TRY(GPU(gpu, cuEventRecord, events[1], stream));
    TRY(GPU(gpu, cuEventSynchronize, events[1]));
    TRY(GPU(gpu, cuEventElapsedTime, &milliseconds, events[0], events[1]));
    *seconds = 1e-3 * milliseconds;
    return JITFFT_OK;
}

jitfft_status gpu_time(jitfft_device *device, void *stream, jitfft_work *work, void *context,
                       double *seconds)
{
    const struct gpu *gpu = device->state;
    VISIT(device, true);
    void *events[2] = {NULL, NULL};
    const jitfft_status status = time_between(gpu, events, stream, work, context, seconds);
    DISPOSE(device, cuEventDestroy, events[0]);
    DISPOSE(device, cuEventDestroy, events[1]);
    return status;
}

static jitfft_status capture_on(const struct gpu *gpu, void *stream, jitfft_work *work,
                                void *context, void **graph, void **instance)
{
    TRY(GPU(gpu, cuStreamBeginCapture, stream, NV_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    const jitfft_status status = work(context, stream);
    const int ended = GPU_RESULT(gpu, cuStreamEndCapture, stream, graph);
    TRY(status);
    TRY(GPU_STATUS(gpu, cuStreamEndCapture, ended));
    return GPU(gpu, cuGraphInstantiateWithFlags, instance, *graph, 0);
}

jitfft_status gpu_graph_capture(jitfft_device *device, jitfft_work *work, void *context,
                                void **instance)
{
    const struct gpu *gpu = device->state;
    VISIT(device, false);
    void *stream = NULL;
    void *graph = NULL;
    TRY(GPU(gpu, cuStreamCreate, &stream, NV_STREAM_NON_BLOCKING));
    const jitfft_status status = capture_on(gpu, stream, work, context, &graph, instance);
    DISPOSE(device, cuGraphDestroy, graph);
    DISPOSE(device, cuStreamDestroy, stream);
    return status;
}

jitfft_status gpu_graph_replay(jitfft_device *device, void *instance, void *stream)
{
    const struct gpu *gpu = device->state;
    VISIT(device, false);
    return GPU(gpu, cuGraphLaunch, instance, stream);
}

void gpu_graph_destroy(jitfft_device *device, void *instance)
{
    DISPOSE(device, cuGraphExecDestroy, instance);
}
