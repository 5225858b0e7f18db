/* A library that jitfft is timed beside on an OpenCL device. It has one plan at a time, and keeps
 * that to itself. */
#ifndef JITFFT_TOOLS_OPENCL_BENCH_RIVAL_H
#define JITFFT_TOOLS_OPENCL_BENCH_RIVAL_H

#include "jitfft_opencl.h"
#include "tools/common/transform.h"

/* Up to three axes, in f32 or f64, interleaved, with no norm and none skipped. */
struct task {
    struct transform transform;
    bool is_inverse;
    size_t group_size; /* the largest that the radix-4 passes may use */
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_mem in, out; /* the same in place */
};

struct rival {
    const char *name;
    /* False if it cannot do the task, which outlives it. */
    bool (*plan)(struct task *task);
    jitfft_work *queue_run; /* its context is the task */
    void (*release)(void);
};

extern const struct rival clfft_rival, vkfft_rival, radix4_rival;

#endif
