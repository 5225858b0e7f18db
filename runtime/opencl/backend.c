/* The OpenCL back end: its table, and opening and closing a device. */
#include "runtime/opencl/opencl.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static jitfft_status opencl_describe(int ordinal, jitfft_device_info *info, struct profile *profile)
{
    return opencl_describe_id(opencl_device_at(ordinal), info, profile);
}

jitfft_status opencl_open_in(jitfft_device *device, cl_context context, cl_device_id id)
{
    struct opencl *opencl = malloc(sizeof *opencl);
    if (!opencl) {
        return OUT_OF_HOST_MEMORY();
    }
    *opencl = (struct opencl){.id = id, .mutex = PTHREAD_MUTEX_INITIALIZER};
    device->state = opencl;
    TRY(opencl_get_facts(id, &opencl->facts));
    if (device->profile.target == TARGET_OPENCL_C) {
        (void)snprintf(device->binary_kind, sizeof device->binary_kind, "cl-%016" PRIx64,
                       opencl->facts.driver.low);
    }
    if (context) {
        TRY(OPENCL(clRetainContext, context));
        opencl->context = context;
    } else {
        const cl_context_properties properties[] = {
            CL_CONTEXT_PLATFORM, (cl_context_properties)opencl->facts.platform, 0};
        TRY(OPENCL_CREATE(opencl->context, clCreateContext, properties, 1, &id, NULL, NULL));
    }
    TRY(opencl_create_queue(opencl, &opencl->default_queue));
    return opencl_create_queue(opencl, (cl_command_queue *)&device->upload_stream);
}

static jitfft_status opencl_open(jitfft_device *device, int ordinal)
{
    return opencl_open_in(device, NULL, opencl_device_at(ordinal));
}

static void opencl_close(jitfft_device *device)
{
    struct opencl *opencl = device->state;
    opencl_trim(device, 0);
    opencl_release_all(opencl);
    OPENCL_RELEASE(clReleaseCommandQueue, device->upload_stream);
    OPENCL_RELEASE(clReleaseCommandQueue, opencl->default_queue);
    OPENCL_RELEASE(clReleaseContext, opencl->context);
    free(opencl);
}

const struct backend opencl_backend = {
    .name = "opencl",
    .count = opencl_count,
    .describe = opencl_describe,
    .is_cpu = opencl_is_cpu,
    .open = opencl_open,
    .close = opencl_close,
    .assemble = opencl_assemble,
    .load = opencl_load,
    .unload = opencl_unload,
    .limits = opencl_limits,
    .run = opencl_run,
    .trim = opencl_trim,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .copy = opencl_copy,
    .stream_create = opencl_stream_create,
    .stream_destroy = opencl_stream_destroy,
    .stream_wait = opencl_stream_wait,
    .time = opencl_time,
};
