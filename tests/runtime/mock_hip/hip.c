/* A stand-in for HIP, which holds jitfft's declarations against HIP's header and runs on the mock
 * CUDA driver. Device 0 is too old to use, so each call for device 1 must first switch to it. */
#include "runtime/cuda_driver.h"
#include "runtime/hip_driver.h"

#include <elf.h>
#include <hip/hip_runtime_api.h>
#include <stdlib.h>
#include <string.h>

/* ---- The declarations ---- */

#define X(name, twin, value) _Static_assert((int)(twin) == (value), "HIP differs on " #twin);
GPU_CONSTANTS(X)
#undef X

_Static_assert(sizeof(hipDeviceProp_t) <= sizeof(struct hip_properties) &&
                   offsetof(hipDeviceProp_t, name) == 0,
               "HIP differs on hipDeviceProp_t");
_Static_assert(sizeof(hipMemPoolProps) == sizeof(struct gpu_pool_properties) &&
                   offsetof(hipMemPoolProps, location.id) ==
                       offsetof(struct gpu_pool_properties, location_id),
               "HIP differs on hipMemPoolProps");

/* Such a cast passes only if the parameters agree in number, kind and size. */
#ifdef __clang__
#pragma clang diagnostic error "-Wcast-function-type-mismatch"
#else
#pragma GCC diagnostic error "-Wcast-function-type"
#endif
// NOLINTBEGIN(bugprone-macro-parentheses): these are parts of a type
#define OWN(name, result, parameters) (void)(result(*) parameters)name;
#define SHARED(name, version, twin, parameters) OWN(twin, int, parameters)
// NOLINTEND(bugprone-macro-parentheses)
__attribute__((unused)) static void compare_parameters(void){HIP_FUNCTIONS(OWN)
                                                                 GPU_FUNCTIONS(SHARED)}

/* ---- What has no twin ---- */

// NOLINTBEGIN(bugprone-macro-parentheses): these are parts of a declarator
#define X(name, version, parameters) int mock_##name parameters __asm__(#name version);
#define Y(name, version, twin, parameters) X(name, version, parameters)
// NOLINTEND(bugprone-macro-parentheses)
CUDA_FUNCTIONS(X) GPU_FUNCTIONS(Y)

    enum {
    LOCAL_BYTES = 512 << 10, /* enough for any of the host's kernels, which stand in for AMD's */
};

static void *context;
static _Thread_local int current;

hipError_t hipInit(unsigned flags)
{
    return flags ? hipErrorInvalidValue : mock_cuDevicePrimaryCtxRetain(&context, 0);
}

const char *hipGetErrorName(hipError_t error)
{
    return error == hipErrorOutOfMemory ? "hipErrorOutOfMemory" : "hipErrorUnknown";
}

hipError_t hipGetDeviceCount(int *count)
{
    *count = 2;
    return hipSuccess;
}

hipError_t hipGetDevice(int *device)
{
    *device = current;
    return hipSuccess;
}

hipError_t hipSetDevice(int device)
{
    const int earlier = current;
    current = device;
    if (device == earlier) {
        return hipSuccess;
    }
    return device ? mock_cuCtxPushCurrent(context) : mock_cuCtxPopCurrent(&(void *){NULL});
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int device)
{
    *properties =
        device ? (hipDeviceProp_t){.name = "Mock gfx", .gcnArchName = "gfx942:sramecc+:xnack-"}
               : (hipDeviceProp_t){.name = "Old GPU", .gcnArchName = "gfx803"};
    return hipSuccess;
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t device)
{
    (void)device;
    return mock_cuDeviceTotalMem(bytes, 0);
}

/* The mock's modules start with their size. An ELF file ends with its section headers. */
static hipError_t load_module(hipModule_t *module, const void *image)
{
    const Elf64_Ehdr *elf = image;
    const size_t size = elf->e_shoff + (size_t)elf->e_shnum * elf->e_shentsize;
    size_t *sized = malloc(sizeof size + size);
    if (!sized) {
        return hipErrorOutOfMemory;
    }
    *sized = size;
    memcpy(sized + 1, image, size);
    const hipError_t result = mock_cuModuleLoadData((void **)module, sized);
    free(sized);
    return result ? result
                  : (hipError_t)mock_cuFuncSetAttribute(
                        *module, NV_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, LOCAL_BYTES);
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned dynamic_bytes, hipStream_t stream,
                                 void **parameters, void **extra)
{
    const struct cuda_launch_config config = {
        .grid = {grid_x, grid_y, grid_z},
        .block = {block_x, block_y, block_z},
        .shared_bytes = LOCAL_BYTES + dynamic_bytes,
        .stream = stream,
    };
    return mock_cuLaunchKernelEx(&config, function, parameters, extra);
}

/* ---- The twins, each of which is its CUDA function under another name ---- */

#define TWIN(name, version, twin, parameters)                                                      \
    __attribute__((used)) static __typeof__(twin) *resolve_##twin(void)                            \
    {                                                                                              \
        return strcmp(#twin, "hipModuleLoadData") == 0 ? (void *)load_module                       \
                                                       : (void *)mock_##name;                      \
    }                                                                                              \
    __typeof__(twin) twin __attribute__((ifunc("resolve_" #twin)));
GPU_FUNCTIONS(TWIN)
