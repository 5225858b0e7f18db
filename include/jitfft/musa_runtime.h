/* The part of the MUSA runtime that muFFT programs use, on jitfft's default device. */
#ifndef JITFFT_MUSA_RUNTIME_H
#define JITFFT_MUSA_RUNTIME_H

#include <stddef.h>

#define MUSA_API __attribute__((visibility("default")))

#ifdef __cplusplus
#define MUSA_DEFAULT_STREAM = 0
extern "C" {
#else
#define MUSA_DEFAULT_STREAM
#endif

typedef enum musaError {
    musaSuccess = 0,
    musaErrorInvalidValue = 1,
    musaErrorMemoryAllocation = 2,
    musaErrorInvalidMemcpyDirection = 21,
    musaErrorNoDevice = 100,
    musaErrorInvalidDevice = 101,
    musaErrorInvalidResourceHandle = 400,
    musaErrorUnknown = 999,
} musaError_t;

MUSA_API const char *musaGetErrorString(musaError_t error);

/* The calling thread's latest failure, which is then forgotten. */
MUSA_API musaError_t musaGetLastError(void);

/* There is one device, number 0. JITFFT_DEVICE chooses which it is. */
MUSA_API musaError_t musaGetDeviceCount(int *count);
MUSA_API musaError_t musaGetDevice(int *device);
MUSA_API musaError_t musaSetDevice(int device);
MUSA_API musaError_t musaDeviceSynchronize(void);

typedef struct musaStream *musaStream_t;

enum {
    musaStreamDefault = 0,
    musaStreamNonBlocking = 1, /* accepted; such a stream is ordered like any other */
};

MUSA_API musaError_t musaStreamCreate(musaStream_t *stream);
MUSA_API musaError_t musaStreamCreateWithFlags(musaStream_t *stream, unsigned flags);
MUSA_API musaError_t musaStreamSynchronize(musaStream_t stream);
MUSA_API musaError_t musaStreamDestroy(musaStream_t stream);

typedef enum musaMemcpyKind {
    musaMemcpyHostToHost = 0,
    musaMemcpyHostToDevice = 1,
    musaMemcpyDeviceToHost = 2,
    musaMemcpyDeviceToDevice = 3,
} musaMemcpyKind;

MUSA_API musaError_t musaMalloc(void **pointer, size_t bytes);
MUSA_API musaError_t musaFree(void *pointer);
MUSA_API musaError_t musaMallocHost(void **pointer, size_t bytes);
MUSA_API musaError_t musaFreeHost(void *pointer);
MUSA_API musaError_t musaMemset(void *to, int byte, size_t bytes);
MUSA_API musaError_t musaMemcpy(void *to, const void *from, size_t bytes, musaMemcpyKind kind);

/* Copies to or from the host are in stream order, but done when the call returns. */
MUSA_API musaError_t musaMemcpyAsync(void *to, const void *from, size_t bytes, musaMemcpyKind kind,
                                     musaStream_t stream MUSA_DEFAULT_STREAM);

typedef enum musaDataType_t {
    MUSA_R_32F = 0,
    MUSA_R_64F = 1,
    MUSA_R_16F = 2,
    MUSA_C_32F = 4,
    MUSA_C_64F = 5,
    MUSA_C_16F = 6,
    MUSA_R_16BF = 14,
    MUSA_C_16BF = 15,
} musaDataType;

typedef enum libraryPropertyType_t {
    MAJOR_VERSION,
    MINOR_VERSION,
    PATCH_LEVEL,
} libraryPropertyType;

typedef struct __attribute__((aligned(8))) float2 {
    float x, y;
} float2;

typedef struct __attribute__((aligned(16))) double2 {
    double x, y;
} double2;

#ifdef __cplusplus
}

template <typename Element> inline musaError_t musaMalloc(Element **pointer, size_t bytes)
{
    return musaMalloc((void **)pointer, bytes);
}

template <typename Element> inline musaError_t musaMallocHost(Element **pointer, size_t bytes)
{
    return musaMallocHost((void **)pointer, bytes);
}
#endif

#endif
