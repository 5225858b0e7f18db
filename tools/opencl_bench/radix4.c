/* A kernel for each radix-4 pass as a rival, which is how boards without an FFT library transform:
 * Stockham's passes with a table of twiddles, and one of radix 2 if the length needs it. */
#include "tools/opencl_bench/rival.h"

#include "base/integers.h"
#include "tools/common/failure.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

/* A work-item does one butterfly. Transforms of `done` points become `radix` times as long. */
static const char source[] =
    "#define PASS(name, radix) __kernel void name(__global const float2 *x, \\\n"
    "    __global float2 *y, __global const float2 *w, int done, int step) { \\\n"
    "    const int gap = N / radix, item = get_global_id(0), i = item & (gap - 1); \\\n"
    "    const int k = i & (done - 1), first = (item - i) * radix; \\\n"
    "    x += first + i; y += first + (i - k) * radix + k;\n"
    "float2 times(float2 a, float2 b)\n"
    "{ return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }\n"
    "PASS(radix2, 2)\n"
    "    const float2 a = x[0], b = times(x[gap], w[k * step]);\n"
    "    y[0] = a + b; y[done] = a - b;\n"
    "}\n"
    "PASS(radix4, 4)\n"
    "    const float2 a = x[0], b = times(x[gap], w[k * step]);\n"
    "    const float2 c = times(x[2 * gap], w[2 * k * step]);\n"
    "    const float2 d = times(x[3 * gap], w[3 * k * step]);\n"
    "    const float2 turned = (float2)(b.y - d.y, d.x - b.x);\n"
    "    y[0] = (a + c) + (b + d); y[done] = (a - c) + turned;\n"
    "    y[2 * done] = (a + c) - (b + d); y[3 * done] = (a - c) - turned;\n"
    "}\n";

static cl_kernel radix2, radix4;
static cl_mem twiddles, spare;

static bool build(const struct task *task, int64_t length)
{
    const char *text = source;
    char *options = allocate_text("-DN=%d", (int)length);
    cl_program program = clCreateProgramWithSource(task->context, 1, &text, NULL, NULL);
    clBuildProgram(program, 1, &task->device, options, NULL, NULL);
    free(options);
    radix2 = clCreateKernel(program, "radix2", NULL);
    radix4 = clCreateKernel(program, "radix4", NULL);
    clReleaseProgram(program);
    return radix2 && radix4;
}

static bool plan(struct task *task)
{
    const jitfft_desc *desc = &task->transform.desc;
    const int64_t n = desc->n[0];
    REQUIRE(desc->kind == JITFFT_C2C && desc->precision == JITFFT_F32 && !desc->inplace &&
            !desc->inverse && task->transform.rank == 1 && n >= 4 && (n & (n - 1)) == 0 &&
            desc->in.distance == n && desc->out.distance == n && n * desc->batch <= INT32_MAX);
    float complex *table = allocate(n, sizeof *table);
    for (int64_t k = 0; k < n; k++) {
        table[k] = cexp(-2 * M_PI * I * (double)k / (double)n);
    }
    twiddles = clCreateBuffer(task->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                              n * sizeof *table, table, NULL);
    free(table);
    spare = clCreateBuffer(task->context, CL_MEM_READ_WRITE, task->transform.out.bytes, NULL, NULL);
    return twiddles && spare && build(task, n);
}

static jitfft_status queue_run(void *context, void *stream)
{
    (void)stream;
    const struct task *task = context;
    const cl_int n = (cl_int)task->transform.desc.n[0];
    cl_mem from = task->in;
    cl_int done = 1;
    for (int left = (__builtin_ctz(n) + 1) / 2; left > 0; left--) {
        const cl_int radix = 4 * done <= n ? 4 : 2;
        const cl_int step = n / (radix * done);
        const size_t items = task->transform.in.elements / radix;
        const size_t group = gcd((int64_t)items, (int64_t)task->group_size);
        cl_kernel kernel = radix == 4 ? radix4 : radix2;
        cl_mem to = left % 2 ? task->out : spare;
        if (clSetKernelArg(kernel, 0, sizeof(cl_mem), &from) ||
            clSetKernelArg(kernel, 1, sizeof(cl_mem), &to) ||
            clSetKernelArg(kernel, 2, sizeof(cl_mem), &twiddles) ||
            clSetKernelArg(kernel, 3, sizeof done, &done) ||
            clSetKernelArg(kernel, 4, sizeof step, &step) ||
            clEnqueueNDRangeKernel(task->queue, kernel, 1, NULL, &items, &group, 0, NULL, NULL)) {
            return JITFFT_ERROR_DEVICE;
        }
        from = to;
        done *= radix;
    }
    return JITFFT_OK;
}

static void release(void)
{
    clReleaseKernel(radix2);
    clReleaseKernel(radix4);
    clReleaseMemObject(twiddles);
    clReleaseMemObject(spare);
}

const struct rival radix4_rival = {"radix4", plan, queue_run, release};
