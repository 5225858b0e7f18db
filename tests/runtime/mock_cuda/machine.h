/* What the files of the mock driver share. */
#ifndef JITFFT_TESTS_RUNTIME_MOCK_CUDA_MACHINE_H
#define JITFFT_TESTS_RUNTIME_MOCK_CUDA_MACHINE_H

#include "codegen/compiler.h"
#include "tests/runtime/mock_cuda/mock.h"

#include <cuda.h>

enum {
    MEMORY_BYTES = 1 << 30,
};

/* How a call is checked, as bits. */
enum {
    MAY_FAIL = 1,
    NEEDS_CONTEXT = 2,
    SPOILS_CAPTURE = 4, /* unless the thread's capture mode is relaxed */
    ORDINARY = MAY_FAIL | NEEDS_CONTEXT,
};

struct CUfunc_st {
    CUcontext context;
    void *library;
    int file;
    host_kernel *entry; /* NULL for PTX */
    int most_shared_bytes;
    bool allows_large_clusters;
};

CUresult begin_call(int checks);
void end_call(const CUresult *result);

/* Holds the driver's lock until the calling function returns. */
#define CALL(checks)                                                                               \
    __attribute__((cleanup(end_call))) const CUresult begun = begin_call(checks);                  \
    EXPECT(begun == CUDA_SUCCESS, begun)

#define EXPECT(condition, error)                                                                   \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            return error;                                                                          \
        }                                                                                          \
    } while (0)

CUcontext current_context(void);

/* Zeroed, and counted as live. */
void *object_create(size_t size);
CUresult object_destroy(void *object);

CUresult memory_create(CUdeviceptr *address, size_t bytes);
void memory_destroy(CUdeviceptr address);

static inline void *pointer_to(CUdeviceptr address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr): the driver's addresses are numbers
}

/* False if no stream is being captured. */
bool spoil_capture(void);

void finish_all_work(void);

#endif
