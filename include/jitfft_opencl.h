/* jitfft in an OpenCL program: the caller's context, queues, buffers and events.
 *
 * Plans are made as jitfft.h says. On an OpenCL device, the streams of jitfft.h are in-order
 * cl_command_queues, and its buffers are addresses that stand for a cl_mem and an offset in it:
 * they can be added to, but not read or written through.
 */
#ifndef JITFFT_OPENCL_H
#define JITFFT_OPENCL_H

#include "jitfft.h"

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Opens a device of the caller's context, which it retains. `options` may be NULL, and names
 * neither a device nor a target. */
JITFFT_API jitfft_status jitfft_opencl_open(cl_context context, cl_device_id id,
                                            const jitfft_device_options *options,
                                            jitfft_device **device);

typedef struct jitfft_opencl_array {
    cl_mem buffer;
    size_t offset; /* in bytes */
} jitfft_opencl_array;

/* What jitfft_args has too means the same here. */
typedef struct jitfft_opencl_args {
    jitfft_opencl_array in, out, in_imag, out_imag, scratch;
    cl_command_queue queue; /* in order or out of order. Default: the device's default stream */
    cl_uint wait_count;
    const cl_event *wait_list; /* the run starts after these */
    cl_event *done;            /* receives an event for its end, which the caller releases */
    /* If given, the call waits for the run and says how long each kernel took. The queue needs
     * CL_QUEUE_PROFILING_ENABLE. */
    jitfft_kernel_times *times;
    double scale;
    jitfft_direction direction;
    jitfft_opencl_array arrays[JITFFT_MAX_NAMED], tallies;
    double scalars[JITFFT_MAX_NAMED];
} jitfft_opencl_args;

/* Queues a run, and does not flush the queue. An array that does not fit its buffer is refused. */
JITFFT_API jitfft_status jitfft_opencl_execute(const jitfft_plan *plan,
                                               const jitfft_opencl_args *args);

/* What an address in a buffer from jitfft_buffer_create() stands for. */
JITFFT_API jitfft_status jitfft_opencl_locate(jitfft_device *device, const void *address,
                                              jitfft_opencl_array *array);

#ifdef __cplusplus
}
#endif

#endif
