/* The mock driver's device, contexts, memory and modules. */
#include "runtime/cuda_driver.h"
#include "tests/runtime/mock_cuda/machine.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define X(name, value) _Static_assert((int)CU##name == (value), "cuda.h differs on CU" #name);
CUDA_CONSTANTS(X)
#define SHARED(name, twin, value) X(name, value)
GPU_CONSTANTS(SHARED)
#undef X

/* Version 2 of this call, which every driver still exports, has left the header. */
CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device);

enum {
    HEADER_BYTES = 256,
};

struct CUctx_st {
    int retains;
    unsigned long long id;
};

struct CUlinkState_st {
    size_t *cubin; /* its size, and then the code as it came */
};

struct mock_cuda mock_cuda;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct CUctx_st primary;
static unsigned long long last_context_id;
static size_t memory_used;
static _Thread_local CUcontext stack[8];
static _Thread_local int depth;
static _Thread_local CUstreamCaptureMode capture_mode;

CUresult begin_call(int checks)
{
    pthread_mutex_lock(&mutex);
    if (checks & MAY_FAIL && mock_cuda.calls_until_failure > 0) {
        mock_cuda.calls_until_failure--;
        EXPECT(mock_cuda.calls_until_failure > 0, CUDA_ERROR_UNKNOWN);
    }
    EXPECT(!(checks & NEEDS_CONTEXT) || (depth > 0 && stack[depth]->retains > 0),
           CUDA_ERROR_INVALID_CONTEXT);
    EXPECT(!(checks & SPOILS_CAPTURE && capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED &&
             spoil_capture()),
           CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    return CUDA_SUCCESS;
}

void end_call(const CUresult *result)
{
    (void)result;
    pthread_mutex_unlock(&mutex);
}

void *object_create(size_t size)
{
    mock_cuda.objects++;
    return calloc(1, size);
}

CUresult object_destroy(void *object)
{
    mock_cuda.objects--;
    free(object);
    return CUDA_SUCCESS;
}

/* ---- The device ---- */

CUresult cuInit(unsigned flags)
{
    return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version)
{
    CALL(MAY_FAIL);
    *version = mock_cuda.driver_version ? mock_cuda.driver_version : CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **name)
{
    *name = error == CUDA_ERROR_UNKNOWN ? "CUDA_ERROR_UNKNOWN" : NULL;
    return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    return cuGetErrorName(error, text);
}

CUresult cuDeviceGetCount(int *count)
{
    CALL(MAY_FAIL);
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    CALL(MAY_FAIL);
    *device = ordinal;
    return ordinal ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    CALL(MAY_FAIL);
    (void)snprintf(name, (size_t)size, "Mock GPU %d%s", device,
                   mock_cuda.most_cluster_blocks ? ", a slice" : "");
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    CALL(MAY_FAIL);
    *bytes = MEMORY_BYTES;
    return device ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    CALL(MAY_FAIL);
    *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0;
    return device ? CUDA_ERROR_INVALID_DEVICE : CUDA_SUCCESS;
}

/* ---- Contexts ---- */

CUcontext current_context(void)
{
    return stack[depth];
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    CALL(MAY_FAIL);
    (void)device;
    *context = &primary;
    primary.id = primary.retains ? primary.id : ++last_context_id;
    primary.retains++;
    mock_cuda.objects++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    CALL(0);
    (void)device;
    primary.retains--;
    mock_cuda.objects--;
    return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device)
{
    CALL(0);
    (void)flags, (void)device;
    *context = stack[++depth] = object_create(sizeof(struct CUctx_st));
    **context = (struct CUctx_st){.retains = 1, .id = ++last_context_id};
    return CUDA_SUCCESS;
}

CUresult cuCtxDestroy(CUcontext context)
{
    CALL(0);
    depth -= context == stack[depth];
    return object_destroy(context);
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = stack[depth];
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    CALL(NEEDS_CONTEXT);
    *device = 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id)
{
    CALL(0);
    context = context ? context : stack[depth];
    EXPECT(context, CUDA_ERROR_INVALID_CONTEXT);
    EXPECT(context->retains > 0, CUDA_ERROR_CONTEXT_IS_DESTROYED);
    *id = context->id;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    EXPECT(context && depth + 1 < COUNT_OF(stack), CUDA_ERROR_INVALID_CONTEXT);
    stack[++depth] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    EXPECT(depth > 0, CUDA_ERROR_INVALID_CONTEXT);
    *context = stack[depth--];
    return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    const CUstreamCaptureMode before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return CUDA_SUCCESS;
}

/* ---- Memory ---- */

CUresult memory_create(CUdeviceptr *address, size_t bytes)
{
    EXPECT(bytes > 0, CUDA_ERROR_INVALID_VALUE);
    EXPECT(bytes <= MEMORY_BYTES - memory_used, CUDA_ERROR_OUT_OF_MEMORY);
    size_t *header = mmap(NULL, HEADER_BYTES + bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    EXPECT(header != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY);
    *header = bytes;
    *address = (CUdeviceptr)header + HEADER_BYTES;
    memory_used += bytes;
    mock_cuda.objects++;
    return CUDA_SUCCESS;
}

void memory_destroy(CUdeviceptr address)
{
    size_t *header = pointer_to(address - HEADER_BYTES);
    memory_used -= *header;
    mock_cuda.objects--;
    munmap(header, HEADER_BYTES + *header);
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes)
{
    CALL(ORDINARY | SPOILS_CAPTURE);
    return memory_create(address, bytes);
}

CUresult cuMemFree(CUdeviceptr address)
{
    CALL(NEEDS_CONTEXT | SPOILS_CAPTURE);
    finish_all_work();
    memory_destroy(address);
    return CUDA_SUCCESS;
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties)
{
    CALL(MAY_FAIL | SPOILS_CAPTURE);
    _Static_assert(sizeof *properties == sizeof(struct gpu_pool_properties), "cuda.h differs");
    EXPECT(properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
               properties->handleTypes == CU_MEM_HANDLE_TYPE_NONE &&
               properties->location.type == CU_MEM_LOCATION_TYPE_DEVICE &&
               properties->location.id >= 0 && !properties->win32SecurityAttributes,
           CUDA_ERROR_INVALID_VALUE);
    *pool = object_create(1);
    return CUDA_SUCCESS;
}

CUresult cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void *value)
{
    CALL(MAY_FAIL);
    (void)attribute;
    return pool && value ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t bytes)
{
    CALL(SPOILS_CAPTURE);
    (void)pool, (void)bytes;
    return CUDA_SUCCESS;
}

CUresult cuMemPoolDestroy(CUmemoryPool pool)
{
    CALL(SPOILS_CAPTURE);
    return object_destroy(pool);
}

/* ---- Modules ---- */

// NOLINTBEGIN(readability-non-const-parameter): cuda.h fixes the types
CUresult cuLinkCreate(unsigned count, CUjit_option *options, void **values, CUlinkState *link)
{
    CALL(ORDINARY);
    EXPECT(count == 0 || (options && values), CUDA_ERROR_INVALID_VALUE);
    *link = object_create(sizeof(struct CUlinkState_st));
    return CUDA_SUCCESS;
}

CUresult cuLinkAddData(CUlinkState link, CUjitInputType type, void *data, size_t size,
                       const char *name, unsigned count, CUjit_option *options, void **values)
{
    CALL(ORDINARY);
    (void)name, (void)count, (void)options, (void)values;
    EXPECT(type == CU_JIT_INPUT_PTX && ((char *)data)[size - 1] == '\0', CUDA_ERROR_INVALID_PTX);
    link->cubin = malloc(sizeof size + size);
    *link->cubin = size;
    memcpy(link->cubin + 1, data, size);
    return CUDA_SUCCESS;
}
// NOLINTEND(readability-non-const-parameter)

CUresult cuLinkComplete(CUlinkState link, void **cubin, size_t *size)
{
    CALL(ORDINARY);
    mock_cuda.links++;
    *cubin = link->cubin;
    *size = sizeof *link->cubin + *link->cubin;
    return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState link)
{
    CALL(0);
    free(link->cubin);
    return object_destroy(link);
}

/* A module is its one function. */
CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    CALL(ORDINARY | SPOILS_CAPTURE);
    if (mock_cuda.refused_loads > 0) {
        mock_cuda.refused_loads--;
        return CUDA_ERROR_INVALID_IMAGE;
    }
    finish_all_work();
    CUfunction function = object_create(sizeof *function);
    *function = (struct CUfunc_st){.context = current_context(), .most_shared_bytes = 48 << 10};
    *module = (CUmodule)function;
    const size_t *size = image;
    if (memcmp(size + 1, "\177ELF", 4) == 0) {
        /* It stays open, so that no other library is loaded by the same path. */
        function->file = memfd_create("module", MFD_CLOEXEC);
        EXPECT(write(function->file, size + 1, *size) > 0, CUDA_ERROR_OPERATING_SYSTEM);
        char path[32];
        (void)snprintf(path, sizeof path, "/proc/self/fd/%d", function->file);
        function->library = dlopen(path, RTLD_NOW);
        function->entry = (host_kernel *)dlsym(function->library, KERNEL_NAME);
    }
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    CALL(ORDINARY);
    *function = (CUfunction)module;
    return strcmp(name, KERNEL_NAME) == 0 ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult cuModuleUnload(CUmodule module)
{
    CALL(NEEDS_CONTEXT | SPOILS_CAPTURE);
    CUfunction function = (CUfunction)module;
    EXPECT(function->context == current_context(), CUDA_ERROR_INVALID_HANDLE);
    finish_all_work();
    if (function->library) {
        dlclose(function->library);
        close(function->file);
    }
    return object_destroy(function);
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    CALL(ORDINARY);
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) {
        EXPECT(function->entry || value <= 227 << 10, CUDA_ERROR_INVALID_VALUE);
        function->most_shared_bytes = value;
    } else if (attribute == CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) {
        EXPECT(value >= 0 && value <= 100, CUDA_ERROR_INVALID_VALUE);
    } else {
        EXPECT(attribute == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED,
               CUDA_ERROR_INVALID_VALUE);
        function->allows_large_clusters = value;
    }
    return CUDA_SUCCESS;
}
