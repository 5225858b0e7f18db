/* The part of NVIDIA's driver interface that jitfft calls and HIP has no twin of. */
#ifndef JITFFT_RUNTIME_CUDA_DRIVER_H
#define JITFFT_RUNTIME_CUDA_DRIVER_H

#include "runtime/gpu_driver.h"

/* X(name, value): each is the constant of cuda.h whose name has CU in place of NV. */
#define CUDA_CONSTANTS(X)                                                                          \
    X(_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                              \
    X(_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                              \
    X(DA_ERROR_INVALID_CLUSTER_SIZE, 912)                                                          \
    X(_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8)                                            \
    X(_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, 9)                                         \
    X(_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 14)                                       \
    X(_JIT_ERROR_LOG_BUFFER, 5)                                                                    \
    X(_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                                         \
    X(_JIT_INPUT_PTX, 1)                                                                           \
    X(_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, 4)                                                      \
    X(_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION, 6)

enum {
#define X(name, value) NV##name = (value),
    CUDA_CONSTANTS(X)
#undef X
};

struct cuda_launch_attribute {
    int id;
    _Alignas(8) unsigned value[16];
};

struct cuda_launch_config {
    unsigned grid[3], block[3];
    unsigned shared_bytes;
    void *stream;
    struct cuda_launch_attribute *attributes;
    unsigned attribute_count;
};

/* X(name, the version in its exported name, parameters). Each returns a CUresult. */
#define CUDA_FUNCTIONS(X)                                                                          \
    X(cuInit, "", (unsigned flags))                                                                \
    X(cuDriverGetVersion, "", (int *version))                                                      \
    X(cuGetErrorName, "", (int result, const char **name))                                         \
    X(cuGetErrorString, "", (int result, const char **text))                                       \
    X(cuDeviceGetCount, "", (int *count))                                                          \
    X(cuDeviceGet, "", (int *device, int ordinal))                                                 \
    X(cuDeviceGetName, "", (char *name, int size, int device))                                     \
    X(cuDeviceGetAttribute, "", (int *value, int attribute, int device))                           \
    X(cuDeviceTotalMem, "_v2", (size_t *bytes, int device))                                        \
    X(cuDevicePrimaryCtxRetain, "", (void **context, int device))                                  \
    X(cuDevicePrimaryCtxRelease, "_v2", (int device))                                              \
    X(cuCtxGetCurrent, "", (void **context))                                                       \
    X(cuCtxGetDevice, "", (int *device))                                                           \
    X(cuCtxGetId, "", (void *context, unsigned long long *id))                                     \
    X(cuCtxPushCurrent, "_v2", (void *context))                                                    \
    X(cuCtxPopCurrent, "_v2", (void **context))                                                    \
    X(cuLinkCreate, "_v2", (unsigned count, int *options, void **values, void **link))             \
    X(cuLinkAddData, "_v2",                                                                        \
      (void *link, int type, void *data, size_t size, const char *name, unsigned count,            \
       int *options, void **values))                                                               \
    X(cuLinkComplete, "", (void *link, void **cubin, size_t *size))                                \
    X(cuLinkDestroy, "", (void *link))                                                             \
    X(cuFuncSetAttribute, "", (void *function, int attribute, int value))                          \
    X(cuOccupancyMaxActiveClusters, "",                                                            \
      (int *count, void *function, const struct cuda_launch_config *config))                       \
    X(cuLaunchKernelEx, "",                                                                        \
      (const struct cuda_launch_config *config, void *function, void **parameters, void **extra))

struct cuda_driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): these are parts of a declarator
#define X(name, version, parameters) int(*name) parameters;
    CUDA_FUNCTIONS(X)
#undef X
};

/* Filled in once cuda_driver_load() has succeeded. */
extern struct cuda_driver cuda_driver;
extern struct gpu_functions cuda_shared_functions;

/* Loads and starts the driver, the first time. */
jitfft_status cuda_driver_load(void);

/* Records the driver's words for a failed call, and returns the matching status. */
jitfft_status cuda_failure(int result, const char *function);

static inline jitfft_status cuda_status(int result, const char *function)
{
    return result == NVDA_SUCCESS ? JITFFT_OK : cuda_failure(result, function);
}

/* Calls a driver function, and yields a jitfft_status. */
#define CUDA(function, ...) cuda_status(cuda_driver.function(__VA_ARGS__), #function)

#endif
