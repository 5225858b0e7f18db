/* The CUDA back end, on the driver interface alone. */
#include "runtime/cuda_driver.h"
#include "runtime/device.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_SHARED_BYTES = 48 << 10, /* a kernel must ask for more */
    PORTABLE_CLUSTER_BLOCKS = 8,     /* likewise */
};

struct cuda {
    int handle;
    void *context;
    unsigned long long context_id; /* unlike its address, never that of a later context */
    bool holds_primary;
    void *pool;      /* for scratch */
    int pool_result; /* why there is none */
};

struct kernel {
    void *module, *function;
};

/* ---- Working in the device's context, and leaving the thread as it was ---- */

struct visit {
    bool pushed, relaxed;
    int capture_mode;
};

/* While a graph is captured, even by another thread, calls such as cuMemAlloc are refused and spoil
 * the capture. Ours are no part of any graph, so `relax` lifts that rule. */
static jitfft_status enter(const jitfft_device *device, bool relax, struct visit *visit)
{
    const struct cuda *cuda = device->state;
    void *current = NULL;
    TRY(CUDA(cuCtxGetCurrent, &current));
    if (current != cuda->context) {
        TRY(CUDA(cuCtxPushCurrent, cuda->context));
        visit->pushed = true;
    }
    if (relax) {
        visit->capture_mode = NV_STREAM_CAPTURE_MODE_RELAXED;
        TRY(CUDA(cuThreadExchangeStreamCaptureMode, &visit->capture_mode));
        visit->relaxed = true;
    }
    return JITFFT_OK;
}

static void leave(struct visit *visit)
{
    if (visit->relaxed) {
        (void)cuda_driver.cuThreadExchangeStreamCaptureMode(&visit->capture_mode);
    }
    if (visit->pushed) {
        (void)cuda_driver.cuCtxPopCurrent(&(void *){NULL});
    }
}

/* Enters the context until the calling function returns. */
#define VISIT(device, relax)                                                                       \
    __attribute__((cleanup(leave))) struct visit visit = {0};                                      \
    TRY(enter(device, relax, &visit))

/* Gives a handle back to the driver. If that fails there is nothing more to be done. */
static void dispose(const jitfft_device *device, int (*destroy)(void *handle), void *handle)
{
    struct visit visit = {0};
    if (handle && enter(device, true, &visit) == JITFFT_OK) {
        (void)destroy(handle);
    }
    leave(&visit);
}

/* ---- The device ---- */

static jitfft_status cuda_count(int *count)
{
    TRY(cuda_driver_load());
    TRY(CUDA(cuDeviceGetCount, count));
    return *count > 0 ? JITFFT_OK : FAIL(JITFFT_ERROR_NO_DEVICE, "the NVIDIA driver sees no GPU");
}

static jitfft_status get_capability(int handle, int *major, int *minor)
{
    TRY(CUDA(cuDeviceGetAttribute, major, NV_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle));
    return CUDA(cuDeviceGetAttribute, minor, NV_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle);
}

static jitfft_status cuda_describe(int ordinal, jitfft_device_info *info, struct profile *profile)
{
    int handle = 0;
    int major = 0;
    int minor = 0;
    TRY(CUDA(cuDeviceGet, &handle, ordinal));
    TRY(CUDA(cuDeviceGetName, info->description, sizeof info->description, handle));
    TRY(CUDA(cuDeviceTotalMem, &info->memory_bytes, handle));
    TRY(get_capability(handle, &major, &minor));
    const struct profile *found = profile_for_cuda(major, minor);
    if (!found) {
        return FAIL(JITFFT_ERROR_NO_DEVICE, "%s has compute capability %d.%d, and 7.5 is needed",
                    info->description, major, minor);
    }
    *profile = *found;
    return JITFFT_OK;
}

/* A CUdevice is its device's ordinal. */
static int cuda_current(void)
{
    void *context = NULL;
    int handle = -1;
    const bool has_one = cuda_driver.cuCtxGetCurrent(&context) == NVDA_SUCCESS && context &&
                         cuda_driver.cuCtxGetDevice(&handle) == NVDA_SUCCESS;
    return has_one ? handle : -1;
}

/* Some virtual GPUs have no pools. They can still run whatever needs no scratch of ours. */
static jitfft_status create_pool(struct cuda *cuda)
{
    const struct cuda_pool_properties properties = {
        .allocation_type = NV_MEM_ALLOCATION_TYPE_PINNED,
        .location_type = NV_MEM_LOCATION_TYPE_DEVICE,
        .location_id = cuda->handle,
    };
    cuda->pool_result = cuda_driver.cuMemPoolCreate(&cuda->pool, &properties);
    if (cuda->pool_result != NVDA_SUCCESS) {
        cuda->pool = NULL;
        return JITFFT_OK;
    }
    /* Otherwise each wait empties the pool, and the next run maps its scratch anew. */
    uint64_t threshold = UINT64_MAX;
    return CUDA(cuMemPoolSetAttribute, cuda->pool, NV_MEMPOOL_ATTR_RELEASE_THRESHOLD, &threshold);
}

static jitfft_status cuda_open(jitfft_device *device, int ordinal)
{
    struct cuda *cuda = calloc(1, sizeof *cuda);
    if (!cuda) {
        return OUT_OF_HOST_MEMORY();
    }
    device->state = cuda;
    int major = 0;
    int minor = 0;
    TRY(CUDA(cuDeviceGet, &cuda->handle, ordinal));
    TRY(get_capability(cuda->handle, &major, &minor));
    (void)snprintf(device->binary_kind, sizeof device->binary_kind, "sm_%d", 10 * major + minor);
    /* After a reset, the primary context is still current, but dead until it is retained. */
    if (cuda_current() == cuda->handle &&
        cuda_driver.cuCtxGetId(NULL, &cuda->context_id) == NVDA_SUCCESS) {
        TRY(CUDA(cuCtxGetCurrent, &cuda->context));
    } else {
        TRY(CUDA(cuDevicePrimaryCtxRetain, &cuda->context, cuda->handle));
        cuda->holds_primary = true;
        TRY(CUDA(cuCtxGetId, cuda->context, &cuda->context_id));
    }
    VISIT(device, true);
    TRY(CUDA(cuStreamCreate, &device->upload_stream, NV_STREAM_NON_BLOCKING));
    return create_pool(cuda);
}

static void cuda_close(jitfft_device *device)
{
    struct cuda *cuda = device->state;
    dispose(device, cuda_driver.cuMemPoolDestroy, cuda->pool);
    dispose(device, cuda_driver.cuStreamDestroy, device->upload_stream);
    if (cuda->holds_primary) {
        (void)cuda_driver.cuDevicePrimaryCtxRelease(cuda->handle);
    }
    free(cuda);
}

static bool cuda_is_current(const jitfft_device *device)
{
    const struct cuda *cuda = device->state;
    void *context = NULL;
    unsigned long long id = 0;
    if (cuda_driver.cuCtxGetCurrent(&context) != NVDA_SUCCESS) {
        return false;
    }
    if (!context && cuda->holds_primary) {
        context = cuda->context;
    }
    return context && cuda_driver.cuCtxGetId(context, &id) == NVDA_SUCCESS &&
           id == cuda->context_id;
}

/* ---- Kernels ---- */

static jitfft_status link_ptx(void *link, struct bytes ptx, struct bytes *binary)
{
    void *cubin = NULL;
    size_t size = 0;
    TRY(CUDA(cuLinkAddData, link, NV_JIT_INPUT_PTX, ptx.data, ptx.size + 1, KERNEL_NAME, 0, NULL,
             NULL));
    TRY(CUDA(cuLinkComplete, link, &cubin, &size));
    return bytes_copy(cubin, size, binary) == 0 ? JITFFT_OK : OUT_OF_HOST_MEMORY();
}

static jitfft_status cuda_assemble(jitfft_device *device, struct bytes code, struct bytes *binary)
{
    VISIT(device, true);
    char log[768] = "";
    int options[] = {NV_JIT_ERROR_LOG_BUFFER, NV_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes numbers in place of pointers
    void *values[] = {log, (void *)(sizeof log - 1)};
    void *link = NULL;
    TRY(CUDA(cuLinkCreate, COUNT_OF(options), options, values, &link));
    const jitfft_status status = link_ptx(link, code, binary);
    (void)cuda_driver.cuLinkDestroy(link);
    return status == JITFFT_OK ? status : FAIL(status, "%s. %s", jitfft_last_error(), log);
}

/* The driver itself holds cuModuleUnload and cuMemFree until queued work is done. An explicit
 * cuCtxSynchronize would spoil any capture in progress. */
static void cuda_unload(jitfft_device *device, void *loaded)
{
    struct kernel *kernel = loaded;
    dispose(device, cuda_driver.cuModuleUnload, kernel->module);
    free(kernel);
}

static jitfft_status load_module(jitfft_device *device, struct bytes binary,
                                 const struct launch *launch, struct kernel *kernel)
{
    VISIT(device, true);
    TRY(CUDA(cuModuleLoadData, &kernel->module, binary.data));
    TRY(CUDA(cuModuleGetFunction, &kernel->function, kernel->module, KERNEL_NAME));
    if (launch->local_bytes > DEFAULT_SHARED_BYTES) {
        TRY(CUDA(cuFuncSetAttribute, kernel->function,
                 NV_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, launch->local_bytes));
    }
    if (launch->cluster_blocks > PORTABLE_CLUSTER_BLOCKS) {
        TRY(CUDA(cuFuncSetAttribute, kernel->function,
                 NV_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
    }
    return JITFFT_OK;
}

static jitfft_status cuda_load(jitfft_device *device, struct bytes binary,
                               const struct launch *launch, void **loaded)
{
    struct kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) {
        return OUT_OF_HOST_MEMORY();
    }
    const jitfft_status status = load_module(device, binary, launch, kernel);
    if (status != JITFFT_OK) {
        cuda_unload(device, kernel);
        return status;
    }
    *loaded = kernel;
    return JITFFT_OK;
}

/* ---- Runs ---- */

static jitfft_status launch_step(const struct step *step, bool may_start_early, void *stream,
                                 void **parameters)
{
    const struct launch *launch = step->launch;
    struct cuda_launch_attribute attributes[2];
    struct cuda_launch_config config = {
        .grid = {(unsigned)step->blocks, 1, 1},
        .block = {(unsigned)launch->threads, 1, 1},
        .shared_bytes = (unsigned)launch->local_bytes,
        .stream = stream,
        .attributes = attributes,
    };
    if (launch->cluster_blocks > 1) {
        attributes[config.attribute_count++] = (struct cuda_launch_attribute){
            NV_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, {(unsigned)launch->cluster_blocks, 1, 1}};
    }
    if (launch->starts_early && may_start_early) {
        attributes[config.attribute_count++] = (struct cuda_launch_attribute){
            NV_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, {1}};
    }
    const struct kernel *kernel = step->kernel;
    return CUDA(cuLaunchKernelEx, &config, kernel->function, parameters, NULL);
}

static jitfft_status queue_steps(struct run *run, void *scratch)
{
    run_place_scratch(run, scratch);
    void *parameters[BUFFER_LOCAL + 1 + FACTOR_COUNT];
    float narrow[FACTOR_COUNT];
    for (int i = 0; i < BUFFER_LOCAL; i++) {
        parameters[i] = (void *)&run->arguments.buffers[i];
    }
    parameters[BUFFER_LOCAL] = &run->arguments.batch;
    for (int i = 0; i < FACTOR_COUNT; i++) {
        double *wide = &run->arguments.factors[i];
        narrow[i] = (float)*wide;
        parameters[BUFFER_LOCAL + 1 + i] = run->is_f64 ? (void *)wide : (void *)&narrow[i];
    }

    const bool zeroes = run->counter_bytes && !run->is_continued;
    if (zeroes) {
        TRY(CUDA(cuMemsetD32Async, scratch, 0, run->counter_bytes / 4, run->stream));
    }
    /* A kernel can overlap only a kernel, not the allocation or zeroing just queued. */
    const bool is_prepared = zeroes || scratch != run->scratch;
    for (int i = 0; i < run->step_count; i++) {
        TRY(launch_step(&run->steps[i], i > 0 || !is_prepared, run->stream, parameters));
    }
    return JITFFT_OK;
}

/* Scratch is allocated and freed in stream order, so runs that can overlap never share it. Under
 * capture it belongs to the graph. */
static jitfft_status cuda_run(jitfft_device *device, struct run *run)
{
    const bool needs_scratch = run->scratch_bytes && !run->scratch;
    VISIT(device, needs_scratch);
    if (!needs_scratch) {
        return queue_steps(run, run->scratch);
    }
    const struct cuda *cuda = device->state;
    if (!cuda->pool) {
        const jitfft_status status = cuda_failure(cuda->pool_result, "cuMemPoolCreate");
        return FAIL(status, "args.scratch must supply %zu bytes, because %s", run->scratch_bytes,
                    jitfft_last_error());
    }
    void *scratch = NULL;
    TRY(CUDA(cuMemAllocFromPoolAsync, &scratch, run->scratch_bytes, cuda->pool, run->stream));
    const jitfft_status status = queue_steps(run, scratch);
    const int freed = cuda_driver.cuMemFreeAsync(scratch, run->stream);
    return status == JITFFT_OK ? cuda_status(freed, "cuMemFreeAsync") : status;
}

/* ---- Memory ---- */

static void cuda_trim(jitfft_device *device, size_t kept_bytes)
{
    const struct cuda *cuda = device->state;
    struct visit visit = {0};
    if (cuda->pool && enter(device, true, &visit) == JITFFT_OK) {
        (void)cuda_driver.cuMemPoolTrimTo(cuda->pool, kept_bytes);
    }
    leave(&visit);
}

static jitfft_status cuda_allocate(jitfft_device *device, size_t bytes, void **buffer)
{
    VISIT(device, true);
    const jitfft_status status = CUDA(cuMemAlloc, buffer, bytes);
    return status == JITFFT_ERROR_OUT_OF_MEMORY
               ? FAIL(status, "out of memory on %s for %zu bytes", device->info.name, bytes)
               : status;
}

static void cuda_release(jitfft_device *device, void *buffer)
{
    dispose(device, cuda_driver.cuMemFree, buffer);
}

static jitfft_status cuda_copy(jitfft_device *device, void *to, const void *from, size_t bytes,
                               jitfft_copy_kind kind, void *stream)
{
    VISIT(device, true);
    if (kind == JITFFT_ON_DEVICE) {
        return CUDA(cuMemcpyDtoDAsync, to, from, bytes, stream);
    }
    TRY(kind == JITFFT_TO_DEVICE ? CUDA(cuMemcpyHtoDAsync, to, from, bytes, stream)
                                 : CUDA(cuMemcpyDtoHAsync, to, from, bytes, stream));
    return CUDA(cuStreamSynchronize, stream);
}

/* ---- Streams and graphs ---- */

static jitfft_status cuda_stream_create(jitfft_device *device, void **stream)
{
    VISIT(device, true);
    return CUDA(cuStreamCreate, stream, NV_STREAM_DEFAULT);
}

static void cuda_stream_destroy(jitfft_device *device, void *stream)
{
    dispose(device, cuda_driver.cuStreamDestroy, stream);
}

static jitfft_status cuda_stream_wait(jitfft_device *device, void *stream)
{
    VISIT(device, true);
    return CUDA(cuStreamSynchronize, stream);
}

static jitfft_status time_between(void *events[2], void *stream, jitfft_work *work, void *context,
                                  double *seconds)
{
    float milliseconds = 0;
    TRY(CUDA(cuEventCreate, &events[0], NV_EVENT_DEFAULT));
    TRY(CUDA(cuEventCreate, &events[1], NV_EVENT_DEFAULT));
    TRY(CUDA(cuEventRecord, events[0], stream));
    TRY(work(context, stream));
    TRY(CUDA(cuEventRecord, events[1], stream));
    TRY(CUDA(cuEventSynchronize, events[1]));
    TRY(CUDA(cuEventElapsedTime, &milliseconds, events[0], events[1]));
    *seconds = 1e-3 * milliseconds;
    return JITFFT_OK;
}

static jitfft_status cuda_time(jitfft_device *device, void *stream, jitfft_work *work,
                               void *context, double *seconds)
{
    VISIT(device, true);
    void *events[2] = {NULL, NULL};
    const jitfft_status status = time_between(events, stream, work, context, seconds);
    dispose(device, cuda_driver.cuEventDestroy, events[0]);
    dispose(device, cuda_driver.cuEventDestroy, events[1]);
    return status;
}

static jitfft_status capture_on(void *stream, jitfft_work *work, void *context, void **graph,
                                void **instance)
{
    TRY(CUDA(cuStreamBeginCapture, stream, NV_STREAM_CAPTURE_MODE_THREAD_LOCAL));
    const jitfft_status status = work(context, stream);
    const int ended = cuda_driver.cuStreamEndCapture(stream, graph);
    TRY(status);
    TRY(cuda_status(ended, "cuStreamEndCapture"));
    return CUDA(cuGraphInstantiateWithFlags, instance, *graph, 0);
}

static jitfft_status cuda_graph_capture(jitfft_device *device, jitfft_work *work, void *context,
                                        void **instance)
{
    VISIT(device, false);
    void *stream = NULL;
    void *graph = NULL;
    TRY(CUDA(cuStreamCreate, &stream, NV_STREAM_NON_BLOCKING));
    const jitfft_status status = capture_on(stream, work, context, &graph, instance);
    dispose(device, cuda_driver.cuGraphDestroy, graph);
    dispose(device, cuda_driver.cuStreamDestroy, stream);
    return status;
}

static jitfft_status cuda_graph_replay(jitfft_device *device, void *instance, void *stream)
{
    VISIT(device, false);
    return CUDA(cuGraphLaunch, instance, stream);
}

static void cuda_graph_destroy(jitfft_device *device, void *instance)
{
    dispose(device, cuda_driver.cuGraphExecDestroy, instance);
}

const struct backend cuda_backend = {
    .name = "cuda",
    .count = cuda_count,
    .describe = cuda_describe,
    .current = cuda_current,
    .open = cuda_open,
    .close = cuda_close,
    .is_current = cuda_is_current,
    .assemble = cuda_assemble,
    .load = cuda_load,
    .unload = cuda_unload,
    .run = cuda_run,
    .trim = cuda_trim,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .copy = cuda_copy,
    .stream_create = cuda_stream_create,
    .stream_destroy = cuda_stream_destroy,
    .stream_wait = cuda_stream_wait,
    .time = cuda_time,
    .graph_capture = cuda_graph_capture,
    .graph_replay = cuda_graph_replay,
    .graph_destroy = cuda_graph_destroy,
};
