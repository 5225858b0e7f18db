/* Loads OpenCL's ICD loader on first use, so that one build runs with or without it. */
#include "runtime/opencl/driver.h"

#include "base/error.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

struct opencl_driver opencl_driver;
static char absence[256]; /* why there is no driver; empty if there is one */

static const char *result_name(cl_int result)
{
#define NAME(code)                                                                                 \
    case code:                                                                                     \
        return ", " #code
    switch (result) {
        NAME(CL_BUILD_PROGRAM_FAILURE);
        NAME(CL_COMPILER_NOT_AVAILABLE);
        NAME(CL_DEVICE_NOT_AVAILABLE);
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAME(CL_INVALID_BINARY);
        NAME(CL_INVALID_BUFFER_SIZE);
        NAME(CL_INVALID_COMMAND_QUEUE);
        NAME(CL_INVALID_CONTEXT);
        NAME(CL_INVALID_DEVICE);
        NAME(CL_INVALID_EVENT_WAIT_LIST);
        NAME(CL_INVALID_MEM_OBJECT);
        NAME(CL_INVALID_VALUE);
        NAME(CL_INVALID_WORK_GROUP_SIZE);
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAME(CL_OUT_OF_HOST_MEMORY);
        NAME(CL_OUT_OF_RESOURCES);
    default:
        return "";
    }
#undef NAME
}

jitfft_status opencl_status(cl_int result, const char *function)
{
    if (result == CL_SUCCESS) {
        return JITFFT_OK;
    }
    const bool is_shortage =
        result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY;
    return FAIL(is_shortage ? JITFFT_ERROR_OUT_OF_MEMORY : JITFFT_ERROR_DEVICE,
                "%s failed with error %d%s", function, result, result_name(result));
}

static void *find(void *library, const char *name)
{
    void *function = dlsym(library, name);
    if (!function) {
        (void)snprintf(absence, sizeof absence, "OpenCL has no %s: version 1.2 is needed", name);
    }
    return function;
}

static void load(void)
{
    /* The program's own OpenCL comes first, as its handles mean nothing to another. That may be a
     * board's library with another name, or a tool that stands in for the loader. */
    void *library = RTLD_DEFAULT;
    if (!dlsym(library, "clGetPlatformIDs")) {
        library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
        if (!library) {
            (void)snprintf(absence, sizeof absence, "no OpenCL: %s", dlerror());
            return;
        }
    }
#define X(name) opencl_driver.name = (__typeof__(opencl_driver.name))find(library, #name);
    OPENCL_FUNCTIONS(X)
#undef X
}

jitfft_status opencl_driver_load(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return absence[0] ? FAIL(JITFFT_ERROR_NO_DEVICE, "%s", absence) : JITFFT_OK;
}
