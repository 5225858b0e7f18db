/* What the CUDA and HIP back ends share. Functions that `struct backend` lists mean the same. */
#ifndef JITFFT_RUNTIME_GPU_H
#define JITFFT_RUNTIME_GPU_H

#include "runtime/device.h"
#include "runtime/gpu_driver.h"

/* A device's state starts with this. */
struct gpu {
    const struct gpu_vendor *vendor;
    int handle;
    void *pool;      /* for scratch */
    int pool_result; /* why there is none */
};

struct gpu_kernel {
    void *module, *function;
    struct bytes image;          /* if the module borrows it */
    int32_t most_cluster_blocks; /* CUDA's */
};

/* What a thread must undo when it has finished with a device. */
struct visit {
    const struct gpu *gpu;
    bool switched, relaxed;
    int capture_mode;
    int earlier_device; /* HIP's */
};

struct gpu_vendor {
    const struct gpu_functions *functions;
    /* Records the vendor's words for a failed call, and returns the matching status. */
    jitfft_status (*failure)(int result, const char *function);
    /* Has the calling thread work on the device, and sets `switched` unless it did already. */
    jitfft_status (*make_current)(const struct gpu *gpu, struct visit *visit);
    void (*switch_back)(const struct visit *visit);
    bool borrows_image; /* a module may refer to the bytes that it was loaded from */
    /* Optional. */
    jitfft_status (*prepare_kernel)(struct gpu_kernel *kernel, const struct launch *launch);
    jitfft_status (*launch)(const struct step *step, bool may_start_early, void *stream,
                            void **parameters);
};

/* While a graph is captured, even by another thread, calls such as cuMemAlloc are refused and spoil
 * the capture. Ours are no part of any graph, so `relax` lifts that rule. */
jitfft_status gpu_enter(const jitfft_device *device, bool relax, struct visit *visit);
void gpu_leave(struct visit *visit);

/* Works on the device until the calling function returns. */
#define VISIT(device, relax)                                                                       \
    __attribute__((cleanup(gpu_leave))) struct visit visit = {0};                                  \
    TRY(gpu_enter(device, relax, &visit))

/* The last part of opening a device, and the first of closing it. */
jitfft_status gpu_start(jitfft_device *device);
void gpu_stop(jitfft_device *device);

jitfft_status gpu_load(jitfft_device *device, struct bytes binary, const struct launch *launch,
                       void **loaded);
void gpu_unload(jitfft_device *device, void *loaded);
jitfft_status gpu_run(jitfft_device *device, struct run *run);
void gpu_trim(jitfft_device *device, size_t kept_bytes);
jitfft_status gpu_allocate(jitfft_device *device, size_t bytes, void **buffer);
void gpu_release(jitfft_device *device, void *buffer);
jitfft_status gpu_copy(jitfft_device *device, void *to, const void *from, size_t bytes,
                       jitfft_copy_kind kind, void *stream);
jitfft_status gpu_stream_create(jitfft_device *device, void **stream);
void gpu_stream_destroy(jitfft_device *device, void *stream);
jitfft_status gpu_stream_wait(jitfft_device *device, void *stream);
jitfft_status gpu_time(jitfft_device *device, void *stream, jitfft_work *work, void *context,
                       double *seconds);
jitfft_status gpu_graph_capture(jitfft_device *device, jitfft_work *work, void *context,
                                void **instance);
jitfft_status gpu_graph_replay(jitfft_device *device, void *instance, void *stream);
void gpu_graph_destroy(jitfft_device *device, void *instance);

#define GPU_BACKEND_FUNCTIONS                                                                      \
    .load = gpu_load, .unload = gpu_unload, .run = gpu_run, .trim = gpu_trim,                      \
    .allocate = gpu_allocate, .release = gpu_release, .copy = gpu_copy,                            \
    .stream_create = gpu_stream_create, .stream_destroy = gpu_stream_destroy,                      \
    .stream_wait = gpu_stream_wait, .time = gpu_time, .graph_capture = gpu_graph_capture,          \
    .graph_replay = gpu_graph_replay, .graph_destroy = gpu_graph_destroy

#endif
