/* VkFFT as a rival. */
#include "tools/opencl_bench/rival.h"

#define VKFFT_BACKEND 3
#include <vkFFT.h>

static VkFFTApplication application;
static uint64_t buffer_bytes;

/* VkFFT's strides are those of the axis outside each, with the innermost axis packed. */
static bool set_strides(const struct transform *transform, const struct side *side,
                        uint64_t *strides)
{
    for (int i = 0; i < 3; i++) {
        const int outer = transform->rank - 2 - i;
        strides[i] = outer >= 0 ? side->layout.stride[outer] : side->layout.distance;
    }
    return side->layout.stride[transform->rank - 1] == 1;
}

static bool plan(struct task *task)
{
    const struct transform *transform = &task->transform;
    const jitfft_desc *desc = &transform->desc;
    application = (VkFFTApplication){0};
    buffer_bytes = transform_bytes(transform);
    /* The real side is what it calls the input, in both directions. */
    const bool is_c2r = desc->kind == JITFFT_C2R;
    VkFFTConfiguration configuration = {
        .FFTdim = transform->rank,
        .numberBatches = desc->batch,
        .platform = &task->platform,
        .device = &task->device,
        .context = &task->context,
        .doublePrecision = desc->precision == JITFFT_F64,
        .performR2C = desc->kind != JITFFT_C2C,
        .makeForwardPlanOnly = !task->is_inverse,
        .makeInversePlanOnly = task->is_inverse,
        .isInputFormatted = !desc->inplace,
        .inverseReturnToInputBuffer = is_c2r && !desc->inplace,
        .inputBuffer = is_c2r ? &task->out : &task->in,
        .inputBufferSize = &buffer_bytes,
        .buffer = is_c2r ? &task->in : &task->out,
        .bufferSize = &buffer_bytes,
    };
    for (int i = 0; i < transform->rank; i++) {
        configuration.size[i] = desc->n[transform->rank - 1 - i];
    }
    return set_strides(transform, is_c2r ? &transform->out : &transform->in,
                       configuration.inputBufferStride) &&
           set_strides(transform, is_c2r ? &transform->in : &transform->out,
                       configuration.bufferStride) &&
           initializeVkFFT(&application, configuration) == VKFFT_SUCCESS;
}

static jitfft_status queue_run(void *context, void *stream)
{
    (void)stream;
    struct task *task = context;
    VkFFTLaunchParams launch = {.commandQueue = &task->queue};
    const VkFFTResult result = VkFFTAppend(&application, task->is_inverse ? 1 : -1, &launch);
    return result == VKFFT_SUCCESS ? JITFFT_OK : JITFFT_ERROR_DEVICE;
}

static void release(void)
{
    deleteVkFFT(&application);
}

const struct rival vkfft_rival = {"vkfft", plan, queue_run, release};
