/* The part of NVIDIA's driver interface that HIP mirrors, under NVIDIA's names. It is declared here
 * so that no toolkit is needed to build. Handles and device addresses are `void *`, and
 * enumerations `int`. */
#ifndef JITFFT_RUNTIME_GPU_DRIVER_H
#define JITFFT_RUNTIME_GPU_DRIVER_H

#include "jitfft.h"

/* X(name, HIP's name, value): each is the constant of cuda.h whose name has CU in place of NV. */
#define GPU_CONSTANTS(X)                                                                           \
    X(_EVENT_DEFAULT, hipEventDefault, 0)                                                          \
    X(_MEM_ALLOCATION_TYPE_PINNED, hipMemAllocationTypePinned, 1)                                  \
    X(_MEM_LOCATION_TYPE_DEVICE, hipMemLocationTypeDevice, 1)                                      \
    X(_MEMPOOL_ATTR_RELEASE_THRESHOLD, hipMemPoolAttrReleaseThreshold, 4)                          \
    X(_STREAM_CAPTURE_MODE_THREAD_LOCAL, hipStreamCaptureModeThreadLocal, 1)                       \
    X(_STREAM_CAPTURE_MODE_RELAXED, hipStreamCaptureModeRelaxed, 2)                                \
    X(_STREAM_DEFAULT, hipStreamDefault, 0)                                                        \
    X(_STREAM_NON_BLOCKING, hipStreamNonBlocking, 1)                                               \
    X(DA_SUCCESS, hipSuccess, 0)                                                                   \
    X(DA_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory, 2)

enum {
#define X(name, twin, value) NV##name = (value),
    GPU_CONSTANTS(X)
#undef X
};

struct gpu_pool_properties {
    int allocation_type, handle_types;
    int location_type, location_id;
    void *reserved[9];
};

/* X(name, the version in its exported name, HIP's name, parameters). Each returns a result code. */
#define GPU_FUNCTIONS(X)                                                                           \
    X(cuThreadExchangeStreamCaptureMode, "", hipThreadExchangeStreamCaptureMode, (int *mode))      \
    X(cuModuleLoadData, "", hipModuleLoadData, (void **module, const void *image))                 \
    X(cuModuleGetFunction, "", hipModuleGetFunction,                                               \
      (void **function, void *module, const char *name))                                           \
    X(cuModuleUnload, "", hipModuleUnload, (void *module))                                         \
    X(cuMemAlloc, "_v2", hipMalloc, (void **address, size_t bytes))                                \
    X(cuMemFree, "_v2", hipFree, (void *address))                                                  \
    X(cuMemPoolCreate, "", hipMemPoolCreate,                                                       \
      (void **pool, const struct gpu_pool_properties *properties))                                 \
    X(cuMemPoolSetAttribute, "", hipMemPoolSetAttribute, (void *pool, int attribute, void *value)) \
    X(cuMemPoolTrimTo, "", hipMemPoolTrimTo, (void *pool, size_t bytes))                           \
    X(cuMemPoolDestroy, "", hipMemPoolDestroy, (void *pool))                                       \
    X(cuMemAllocFromPoolAsync, "", hipMallocFromPoolAsync,                                         \
      (void **address, size_t bytes, void *pool, void *stream))                                    \
    X(cuMemFreeAsync, "", hipFreeAsync, (void *address, void *stream))                             \
    X(cuMemsetD32Async, "", hipMemsetD32Async,                                                     \
      (void *address, unsigned value, size_t count, void *stream))                                 \
    X(cuMemcpyHtoDAsync, "_v2", hipMemcpyHtoDAsync,                                                \
      (void *to, const void *from, size_t bytes, void *stream))                                    \
    X(cuMemcpyDtoHAsync, "_v2", hipMemcpyDtoHAsync,                                                \
      (void *to, const void *from, size_t bytes, void *stream))                                    \
    X(cuMemcpyDtoDAsync, "_v2", hipMemcpyDtoDAsync,                                                \
      (void *to, const void *from, size_t bytes, void *stream))                                    \
    X(cuStreamCreate, "", hipStreamCreateWithFlags, (void **stream, unsigned flags))               \
    X(cuStreamSynchronize, "", hipStreamSynchronize, (void *stream))                               \
    X(cuStreamDestroy, "_v2", hipStreamDestroy, (void *stream))                                    \
    X(cuStreamBeginCapture, "_v2", hipStreamBeginCapture, (void *stream, int mode))                \
    X(cuStreamEndCapture, "", hipStreamEndCapture, (void *stream, void **graph))                   \
    X(cuGraphInstantiateWithFlags, "", hipGraphInstantiateWithFlags,                               \
      (void **instance, void *graph, unsigned long long flags))                                    \
    X(cuGraphLaunch, "", hipGraphLaunch, (void *instance, void *stream))                           \
    X(cuGraphExecDestroy, "", hipGraphExecDestroy, (void *instance))                               \
    X(cuGraphDestroy, "", hipGraphDestroy, (void *graph))                                          \
    X(cuEventCreate, "", hipEventCreateWithFlags, (void **event, unsigned flags))                  \
    X(cuEventRecord, "", hipEventRecord, (void *event, void *stream))                              \
    X(cuEventSynchronize, "", hipEventSynchronize, (void *event))                                  \
    X(cuEventElapsedTime, "", hipEventElapsedTime, (float *milliseconds, void *start, void *end))  \
    X(cuEventDestroy, "_v2", hipEventDestroy, (void *event))

/* Each with the name that its vendor has for it. */
struct gpu_functions {
// NOLINTBEGIN(bugprone-macro-parentheses): these are parts of a declarator
#define X(function, version, twin, parameters)                                                     \
    struct {                                                                                       \
        int(*call) parameters;                                                                     \
        const char *name;                                                                          \
    } function;
    // NOLINTEND(bugprone-macro-parentheses)
    GPU_FUNCTIONS(X)
#undef X
};

#endif
