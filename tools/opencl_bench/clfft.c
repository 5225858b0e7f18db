/* clFFT as a rival. */
#include "tools/opencl_bench/rival.h"

#include <clFFT.h>

static clfftPlanHandle handle;

static clfftLayout layout_of(const struct transform *transform, const struct side *side)
{
    if (transform->desc.kind == JITFFT_C2C) {
        return CLFFT_COMPLEX_INTERLEAVED;
    }
    return side->is_complex ? CLFFT_HERMITIAN_INTERLEAVED : CLFFT_REAL;
}

static bool plan(struct task *task)
{
    const struct transform *transform = &task->transform;
    const jitfft_desc *desc = &transform->desc;
    size_t lengths[3];
    size_t in_strides[3];
    size_t out_strides[3];
    for (int i = 0; i < transform->rank; i++) {
        const int axis = transform->rank - 1 - i;
        lengths[i] = desc->n[axis];
        in_strides[i] = desc->in.stride[axis];
        out_strides[i] = desc->out.stride[axis];
    }
    const clfftDim rank = (clfftDim)transform->rank;
    clfftSetupData setup;
    return !(clfftInitSetupData(&setup) || clfftSetup(&setup) ||
             clfftCreateDefaultPlan(&handle, task->context, rank, lengths) ||
             clfftSetPlanPrecision(handle,
                                   desc->precision == JITFFT_F64 ? CLFFT_DOUBLE : CLFFT_SINGLE) ||
             clfftSetLayout(handle, layout_of(transform, &transform->in),
                            layout_of(transform, &transform->out)) ||
             clfftSetResultLocation(handle, desc->inplace ? CLFFT_INPLACE : CLFFT_OUTOFPLACE) ||
             clfftSetPlanInStride(handle, rank, in_strides) ||
             clfftSetPlanOutStride(handle, rank, out_strides) ||
             clfftSetPlanDistance(handle, desc->in.distance, desc->out.distance) ||
             clfftSetPlanBatchSize(handle, desc->batch) ||
             clfftSetPlanScale(handle, CLFFT_BACKWARD, 1) ||
             clfftBakePlan(handle, 1, &task->queue, NULL, NULL));
}

static jitfft_status queue_run(void *context, void *stream)
{
    (void)stream;
    struct task *task = context;
    const clfftStatus status =
        clfftEnqueueTransform(handle, task->is_inverse ? CLFFT_BACKWARD : CLFFT_FORWARD, 1,
                              &task->queue, 0, NULL, NULL, &task->in, &task->out, NULL);
    return status == CLFFT_SUCCESS ? JITFFT_OK : JITFFT_ERROR_DEVICE;
}

static void release(void)
{
    (void)clfftDestroyPlan(&handle);
}

const struct rival clfft_rival = {"clfft", plan, queue_run, release};
