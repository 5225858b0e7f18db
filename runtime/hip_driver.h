/* The part of HIP that jitfft calls beyond its twins of CUDA's functions. */
#ifndef JITFFT_RUNTIME_HIP_DRIVER_H
#define JITFFT_RUNTIME_HIP_DRIVER_H

#include "runtime/gpu_driver.h"

/* A hipDeviceProp_t. Its layout changes between versions, apart from the name at its start. */
struct hip_properties {
    _Alignas(8) char name[256];
    char rest[3840];
};

/* X(name, result, parameters) */
#define HIP_FUNCTIONS(X)                                                                           \
    X(hipInit, int, (unsigned flags))                                                              \
    X(hipGetErrorName, const char *, (int result))                                                 \
    X(hipGetDeviceCount, int, (int *count))                                                        \
    X(hipGetDevice, int, (int *device))                                                            \
    X(hipSetDevice, int, (int device))                                                             \
    X(hipGetDeviceProperties, int, (struct hip_properties * properties, int device))               \
    X(hipDeviceTotalMem, int, (size_t *bytes, int device))                                         \
    X(hipModuleLaunchKernel, int,                                                                  \
      (void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,        \
       unsigned block_y, unsigned block_z, unsigned dynamic_bytes, void *stream,                   \
       void **parameters, void **extra))

#endif
