/* The OpenCL 1.2 functions that jitfft calls, found in the ICD loader on first use. */
#ifndef JITFFT_RUNTIME_OPENCL_DRIVER_H
#define JITFFT_RUNTIME_OPENCL_DRIVER_H

#include "jitfft_opencl.h"

#define OPENCL_FUNCTIONS(X)                                                                        \
    X(clGetPlatformIDs)                                                                            \
    X(clGetPlatformInfo)                                                                           \
    X(clGetDeviceIDs)                                                                              \
    X(clGetDeviceInfo)                                                                             \
    X(clCreateContext)                                                                             \
    X(clRetainContext)                                                                             \
    X(clReleaseContext)                                                                            \
    X(clCreateCommandQueue)                                                                        \
    X(clGetCommandQueueInfo)                                                                       \
    X(clReleaseCommandQueue)                                                                       \
    X(clFlush)                                                                                     \
    X(clFinish)                                                                                    \
    X(clCreateBuffer)                                                                              \
    X(clGetMemObjectInfo)                                                                          \
    X(clReleaseMemObject)                                                                          \
    X(clCreateProgramWithSource)                                                                   \
    X(clCreateProgramWithBinary)                                                                   \
    X(clBuildProgram)                                                                              \
    X(clGetProgramBuildInfo)                                                                       \
    X(clGetProgramInfo)                                                                            \
    X(clReleaseProgram)                                                                            \
    X(clCreateKernel)                                                                              \
    X(clGetKernelWorkGroupInfo)                                                                    \
    X(clSetKernelArg)                                                                              \
    X(clReleaseKernel)                                                                             \
    X(clEnqueueNDRangeKernel)                                                                      \
    X(clEnqueueFillBuffer)                                                                         \
    X(clEnqueueReadBuffer)                                                                         \
    X(clEnqueueWriteBuffer)                                                                        \
    X(clEnqueueCopyBuffer)                                                                         \
    X(clEnqueueMarkerWithWaitList)                                                                 \
    X(clEnqueueBarrierWithWaitList)                                                                \
    X(clWaitForEvents)                                                                             \
    X(clGetEventInfo)                                                                              \
    X(clGetEventProfilingInfo)                                                                     \
    X(clRetainEvent)                                                                               \
    X(clReleaseEvent)

struct opencl_driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): this is a declarator
#define X(name) __typeof__(name) *name;
    OPENCL_FUNCTIONS(X)
#undef X
};

/* Filled in once opencl_driver_load() has succeeded. */
extern struct opencl_driver opencl_driver;

jitfft_status opencl_driver_load(void);

/* For a failure, records what it was and returns the matching status. */
jitfft_status opencl_status(cl_int result, const char *function);

/* Calls a function that returns its result code, and yields a jitfft_status. */
#define OPENCL(function, ...) opencl_status(opencl_driver.function(__VA_ARGS__), #function)

/* The same for one that returns an object, and takes the place for its result code last. */
#define OPENCL_CREATE(object, function, ...)                                                       \
    __extension__({                                                                                \
        cl_int created = CL_SUCCESS;                                                               \
        (object) = opencl_driver.function(__VA_ARGS__, &created);                                  \
        opencl_status(created, #function);                                                         \
    })

/* The same for a clGet...Info function, whose answer fills `value`. */
#define OPENCL_GET(value, function, ...)                                                           \
    OPENCL(function, __VA_ARGS__, sizeof(__typeof__(value)), &(value), NULL)

/* Releases an object unless it is NULL. If that fails there is nothing more to be done. */
#define OPENCL_RELEASE(function, object) (void)((object) && opencl_driver.function(object))

#endif
