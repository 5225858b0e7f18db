/* Has the driver build programs, from source or from binaries, and loads their kernels. */
#include "runtime/opencl/opencl.h"

#include "codegen/opencl_c.h"

#include <stdlib.h>
#include <string.h>

static bool is_source(struct bytes code)
{
    return strncmp(code.data, OPENCL_C_BANNER, strlen(OPENCL_C_BANNER)) == 0;
}

static jitfft_status add_build_log(const struct opencl *opencl, cl_program program,
                                   jitfft_status status)
{
    size_t size = 0;
    (void)opencl_driver.clGetProgramBuildInfo(program, opencl->id, CL_PROGRAM_BUILD_LOG, 0, NULL,
                                              &size);
    char *log = calloc(size + 1, 1);
    if (log) {
        (void)opencl_driver.clGetProgramBuildInfo(program, opencl->id, CL_PROGRAM_BUILD_LOG, size,
                                                  log, NULL);
        error_set("%s. %s", jitfft_last_error(), log);
    }
    free(log);
    return status;
}

/* The caller releases the program, after a failure too. */
static jitfft_status build(const struct opencl *opencl, struct bytes code, cl_program *program)
{
    const char *text = code.data;
    const unsigned char *binary = (const unsigned char *)code.data;
    TRY(is_source(code)
            ? OPENCL_CREATE(*program, clCreateProgramWithSource, opencl->context, 1, &text, NULL)
            : OPENCL_CREATE(*program, clCreateProgramWithBinary, opencl->context, 1, &opencl->id,
                            &code.size, &binary, NULL));
    /* Some drivers print how many warnings there were. */
    const char *options = is_source(code) ? "-w" : "";
    const jitfft_status status =
        OPENCL(clBuildProgram, *program, 1, &opencl->id, options, NULL, NULL);
    return status == JITFFT_OK ? status : add_build_log(opencl, *program, status);
}

struct extraction {
    const struct opencl *opencl;
    cl_program program;
    struct bytes *binary;
};

/* A program has a binary, perhaps empty, for each device of its context. */
static jitfft_status extract(struct arena *arena, void *context)
{
    const struct extraction *job = context;
    cl_uint count = 0;
    TRY(OPENCL_GET(count, clGetProgramInfo, job->program, CL_PROGRAM_NUM_DEVICES));
    cl_device_id *ids = NEW_ARRAY(arena, cl_device_id, count);
    size_t *sizes = NEW_ARRAY(arena, size_t, count);
    char **binaries = NEW_ARRAY(arena, char *, count);
    TRY(OPENCL(clGetProgramInfo, job->program, CL_PROGRAM_DEVICES, count * sizeof(cl_device_id),
               ids, NULL));
    TRY(OPENCL(clGetProgramInfo, job->program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes,
               sizes, NULL));
    for (cl_uint i = 0; i < count; i++) {
        binaries[i] = NEW_ARRAY(arena, char, sizes[i] + 1);
    }
    TRY(OPENCL(clGetProgramInfo, job->program, CL_PROGRAM_BINARIES, count * sizeof *binaries,
               (void *)binaries, NULL));
    for (cl_uint i = 0; i < count; i++) {
        if (ids[i] == job->opencl->id && sizes[i] > 0) {
            return bytes_copy(binaries[i], sizes[i], job->binary) ? OUT_OF_HOST_MEMORY()
                                                                  : JITFFT_OK;
        }
    }
    return JITFFT_ERROR_UNSUPPORTED;
}

/* Where the driver hands out no binary, the code itself stands in for one. */
jitfft_status opencl_assemble(jitfft_device *device, struct bytes code, struct bytes *binary)
{
    struct extraction job = {device->state, NULL, binary};
    jitfft_status status = is_source(code) ? build(job.opencl, code, &job.program) : JITFFT_OK;
    if (status == JITFFT_OK && (!job.program || arena_run(extract, &job) != JITFFT_OK)) {
        status = bytes_copy(code.data, code.size, binary) ? OUT_OF_HOST_MEMORY() : JITFFT_OK;
    }
    OPENCL_RELEASE(clReleaseProgram, job.program);
    return status;
}

static jitfft_status find_limits(const jitfft_device *device, const struct launch *launch,
                                 struct opencl_kernel *kernel)
{
    const struct opencl *opencl = device->state;
    /* NVIDIA's driver reports 256 threads for any kernel, and fits the registers to the size that
     * the kernel states. */
    if (opencl->facts.native_target == TARGET_NVPTX) {
        kernel->limits =
            (struct block_limits){device->profile.block_threads, device->profile.block_local, 1};
        return JITFFT_OK;
    }
    size_t threads = 0;
    cl_ulong local_bytes = 0;
    TRY(OPENCL_GET(threads, clGetKernelWorkGroupInfo, kernel->handle, opencl->id,
                   CL_KERNEL_WORK_GROUP_SIZE));
    TRY(OPENCL_GET(local_bytes, clGetKernelWorkGroupInfo, kernel->handle, opencl->id,
                   CL_KERNEL_LOCAL_MEM_SIZE));
    const int64_t drivers_share = max64((int64_t)local_bytes - launch->local_bytes, 0);
    const int64_t left = max64((int64_t)opencl->facts.local_bytes - drivers_share, 0);
    kernel->limits = (struct block_limits){(int32_t)min64((int64_t)threads, INT32_MAX),
                                           (int32_t)min64(left, INT32_MAX), 1};
    return JITFFT_OK;
}

static jitfft_status load_kernel(const jitfft_device *device, struct bytes binary,
                                 const struct launch *launch, struct opencl_kernel *kernel)
{
    TRY(build(device->state, binary, &kernel->program));
    TRY(OPENCL_CREATE(kernel->handle, clCreateKernel, kernel->program, KERNEL_NAME));
    return find_limits(device, launch, kernel);
}

jitfft_status opencl_load(jitfft_device *device, struct bytes binary, const struct launch *launch,
                          void **loaded)
{
    struct opencl_kernel *kernel = malloc(sizeof *kernel);
    if (!kernel) {
        return OUT_OF_HOST_MEMORY();
    }
    *kernel = (struct opencl_kernel){.mutex = PTHREAD_MUTEX_INITIALIZER};
    const jitfft_status status = load_kernel(device, binary, launch, kernel);
    if (status != JITFFT_OK) {
        opencl_unload(device, kernel);
        return status;
    }
    *loaded = kernel;
    return JITFFT_OK;
}

/* OpenCL keeps an object for as long as queued commands use it. */
void opencl_unload(jitfft_device *device, void *loaded)
{
    (void)device;
    struct opencl_kernel *kernel = loaded;
    OPENCL_RELEASE(clReleaseKernel, kernel->handle);
    OPENCL_RELEASE(clReleaseProgram, kernel->program);
    free(kernel);
}

struct block_limits opencl_limits(const void *loaded)
{
    return ((const struct opencl_kernel *)loaded)->limits;
}
