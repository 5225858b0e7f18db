/* Transforms a signal on a small OpenCL device, in the program's own context and queue, and says
 * how long each kernel took.
 *
 *     board SIGNAL.csv > SPECTRUM.csv
 *
 * Both files have a line "re,im" for each sample. `jitfft run` reads CSV in its other forms. */
#include <jitfft_opencl.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SAMPLES = 1 << 20,
    MAX_PLATFORMS = 8,
};

static cl_float2 samples[MAX_SAMPLES];

static void require(bool condition, const char *complaint)
{
    if (!condition) {
        (void)fprintf(stderr, "board: %s\n", complaint);
        exit(EXIT_FAILURE);
    }
}

static void check(jitfft_status status)
{
    require(status == JITFFT_OK, jitfft_last_error());
}

static bool parse_sample(const char *line, cl_float2 *sample)
{
    char *comma = NULL;
    char *end = NULL;
    sample->s[0] = strtof(line, &comma);
    if (comma == line || *comma != ',') {
        return false;
    }
    sample->s[1] = strtof(comma + 1, &end);
    return end != comma + 1 && end[strspn(end, " \r\n")] == '\0';
}

static int read_samples(const char *path)
{
    FILE *file = fopen(path, "r");
    require(file, "the signal cannot be opened");
    int count = 0;
    char line[256];
    for (int number = 1; fgets(line, sizeof line, file); number++) {
        if (line[strspn(line, " \r\n")] == '\0') {
            continue;
        }
        require(count < MAX_SAMPLES, "the signal has more than 2^20 samples");
        if (!parse_sample(line, &samples[count++])) {
            (void)fprintf(stderr, "board: line %d is not two numbers like 0.5,-1\n", number);
            exit(EXIT_FAILURE);
        }
    }
    require(count > 0 && !ferror(file), "the signal is empty or cannot be read");
    (void)fclose(file);
    return count;
}

/* The first GPU, or else any device. */
static cl_device_id choose_device(void)
{
    static const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    cl_device_id id = NULL;
    clGetPlatformIDs(MAX_PLATFORMS, platforms, &count);
    for (int type = 0; type < 2; type++) {
        for (cl_uint i = 0; i < count && i < MAX_PLATFORMS; i++) {
            if (clGetDeviceIDs(platforms[i], types[type], 1, &id, NULL) == CL_SUCCESS) {
                return id;
            }
        }
    }
    return NULL;
}

int main(int argc, char **argv)
{
    require(argc == 2, "usage: board SIGNAL.csv > SPECTRUM.csv");
    const int count = read_samples(argv[1]);
    const size_t bytes = count * sizeof *samples;

    cl_device_id id = choose_device();
    require(id, "there is no OpenCL device");
    cl_context context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    require(context, "the device cannot be opened");
    cl_command_queue queue = clCreateCommandQueue(context, id, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_mem signal = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, samples, NULL);
    cl_mem spectrum = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
    require(queue && signal && spectrum, "the device has no room for the signal");

    jitfft_device *device = NULL;
    jitfft_plan *plan = NULL;
    jitfft_kernel_times times;
    check(jitfft_opencl_open(context, id, NULL, &device));
    check(jitfft_plan_create(device, &(jitfft_desc){.n = {count}}, &plan));
    check(jitfft_opencl_execute(
        plan, &(jitfft_opencl_args){
                  .in = {signal, 0}, .out = {spectrum, 0}, .queue = queue, .times = &times}));
    require(clEnqueueReadBuffer(queue, spectrum, CL_TRUE, 0, bytes, samples, 0, NULL, NULL) ==
                CL_SUCCESS,
            "the spectrum cannot be read");

    for (int i = 0; i < count; i++) {
        printf("%.9g,%.9g\n", samples[i].s[0], samples[i].s[1]);
    }
    require(fflush(stdout) == 0 && !ferror(stdout), "the spectrum cannot be written");
    for (int i = 0; i < times.count; i++) {
        (void)fprintf(stderr, "kernel %d: %.1f us, work-groups of %d, %d bytes of local memory\n",
                      i, 1e6 * times.kernels[i].seconds, times.kernels[i].threads,
                      times.kernels[i].local_bytes);
    }

    jitfft_plan_destroy(plan);
    jitfft_device_close(device);
    clReleaseMemObject(signal);
    clReleaseMemObject(spectrum);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return EXIT_SUCCESS;
}
