/* The CUDA back end, on the driver interface alone. */
#include "runtime/cuda_driver.h"
#include "runtime/gpu.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_SHARED_BYTES = 48 << 10, /* a kernel must ask for more */
    PORTABLE_CLUSTER_BLOCKS = 8,     /* likewise */
    CLUSTER_DRIVER = 12010,          /* the first to assemble our kernels with clusters */
};

struct cuda {
    struct gpu gpu;
    void *context;
    unsigned long long context_id; /* unlike its address, never that of a later context */
    bool holds_primary;
};

/* ---- What differs from HIP ---- */

static jitfft_status make_current(const struct gpu *gpu, struct visit *visit)
{
    const struct cuda *cuda = (const struct cuda *)gpu;
    void *current = NULL;
    TRY(CUDA(cuCtxGetCurrent, &current));
    if (current != cuda->context) {
        TRY(CUDA(cuCtxPushCurrent, cuda->context));
        visit->switched = true;
    }
    return JITFFT_OK;
}

static void switch_back(const struct visit *visit)
{
    (void)visit;
    (void)cuda_driver.cuCtxPopCurrent(&(void *){NULL});
}

/* `attributes` has room for the cluster's size and one more. */
static struct cuda_launch_config configure(const struct launch *launch, int32_t blocks,
                                           struct cuda_launch_attribute *attributes)
{
    attributes[0] = (struct cuda_launch_attribute){NV_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                                   {(unsigned)launch->cluster_blocks, 1, 1}};
    return (struct cuda_launch_config){
        .grid = {(unsigned)blocks, 1, 1},
        .block = {(unsigned)launch->threads, 1, 1},
        .shared_bytes = (unsigned)launch->local_bytes,
        .attributes = attributes,
        .attribute_count = launch->cluster_blocks > 1,
    };
}

/* A slice of a card may have too few multiprocessors for a cluster that the whole card holds. */
static jitfft_status try_cluster(struct gpu_kernel *kernel, const struct launch *launch)
{
    struct cuda_launch_attribute attributes[2];
    const struct cuda_launch_config config = configure(launch, launch->cluster_blocks, attributes);
    int count = 0;
    const int result = cuda_driver.cuOccupancyMaxActiveClusters(&count, kernel->function, &config);
    if (result != NVDA_ERROR_INVALID_CLUSTER_SIZE) {
        TRY(cuda_status(result, "cuOccupancyMaxActiveClusters"));
    }
    if (result != NVDA_SUCCESS || count == 0) {
        kernel->most_cluster_blocks = launch->cluster_blocks / 2;
    }
    return JITFFT_OK;
}

static struct block_limits cuda_limits(const void *loaded)
{
    const struct gpu_kernel *kernel = loaded;
    return (struct block_limits){INT32_MAX, INT32_MAX, kernel->most_cluster_blocks};
}

static jitfft_status prepare_kernel(struct gpu_kernel *kernel, const struct launch *launch)
{
    if (launch->local_bytes > DEFAULT_SHARED_BYTES) {
        TRY(CUDA(cuFuncSetAttribute, kernel->function,
                 NV_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, launch->local_bytes));
    }
    if (launch->local_percent) {
        TRY(CUDA(cuFuncSetAttribute, kernel->function,
                 NV_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, (int)launch->local_percent));
    }
    if (launch->cluster_blocks > PORTABLE_CLUSTER_BLOCKS) {
        TRY(CUDA(cuFuncSetAttribute, kernel->function,
                 NV_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
    }
    kernel->most_cluster_blocks = INT32_MAX;
    return launch->cluster_blocks > 1 ? try_cluster(kernel, launch) : JITFFT_OK;
}

static jitfft_status launch_step(const struct step *step, bool may_start_early, void *stream,
                                 void **parameters)
{
    const struct launch *launch = step->launch;
    struct cuda_launch_attribute attributes[2];
    struct cuda_launch_config config = configure(launch, step->blocks, attributes);
    config.stream = stream;
    if (launch->starts_early && may_start_early) {
        attributes[config.attribute_count++] = (struct cuda_launch_attribute){
            NV_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, {1}};
    }
    const struct gpu_kernel *kernel = step->kernel;
    return CUDA(cuLaunchKernelEx, &config, kernel->function, parameters, NULL);
}

static const struct gpu_vendor nvidia = {
    .functions = &cuda_shared_functions,
    .failure = cuda_failure,
    .make_current = make_current,
    .switch_back = switch_back,
    .prepare_kernel = prepare_kernel,
    .launch = launch_step,
};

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
    int version = 0;
    TRY(CUDA(cuDriverGetVersion, &version));
    if (version < CLUSTER_DRIVER) {
        profile->cluster_blocks = 1;
    }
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

static jitfft_status cuda_open(jitfft_device *device, int ordinal)
{
    struct cuda *cuda = calloc(1, sizeof *cuda);
    if (!cuda) {
        return OUT_OF_HOST_MEMORY();
    }
    cuda->gpu.vendor = &nvidia;
    device->state = cuda;
    int major = 0;
    int minor = 0;
    TRY(CUDA(cuDeviceGet, &cuda->gpu.handle, ordinal));
    TRY(get_capability(cuda->gpu.handle, &major, &minor));
    (void)snprintf(device->binary_kind, sizeof device->binary_kind, "sm_%d", 10 * major + minor);
    /* After a reset, the primary context is still current, but dead until it is retained. */
    if (cuda_current() == cuda->gpu.handle &&
        cuda_driver.cuCtxGetId(NULL, &cuda->context_id) == NVDA_SUCCESS) {
        TRY(CUDA(cuCtxGetCurrent, &cuda->context));
    } else {
        TRY(CUDA(cuDevicePrimaryCtxRetain, &cuda->context, cuda->gpu.handle));
        cuda->holds_primary = true;
        TRY(CUDA(cuCtxGetId, cuda->context, &cuda->context_id));
    }
    return gpu_start(device);
}

static void cuda_close(jitfft_device *device)
{
    struct cuda *cuda = device->state;
    gpu_stop(device);
    if (cuda->holds_primary) {
        (void)cuda_driver.cuDevicePrimaryCtxRelease(cuda->gpu.handle);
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

/* ---- Assembling ---- */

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

const struct backend cuda_backend = {
    .name = "cuda",
    .count = cuda_count,
    .describe = cuda_describe,
    .current = cuda_current,
    .open = cuda_open,
    .close = cuda_close,
    .is_current = cuda_is_current,
    .assemble = cuda_assemble,
    .limits = cuda_limits,
    GPU_BACKEND_FUNCTIONS,
};
