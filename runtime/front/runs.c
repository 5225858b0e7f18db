/* The Exec calls: each picks the plan that suits its arrays, and queues it. */
#include "runtime/front/front.h"

static const uintptr_t real_bytes[] = {
    [JITFFT_F32] = 4, [JITFFT_F64] = 8, [JITFFT_F16] = 2, [JITFFT_BF16] = 2};

static mufftResult choose_plan(const struct handle *handle, const void *in, const void *out,
                               const jitfft_plan **plan)
{
    const bool is_in_off = (uintptr_t)in & real_bytes[handle->precision];
    const bool is_out_off = (uintptr_t)out & real_bytes[handle->precision];
    if ((is_in_off && handle->kind != JITFFT_R2C) || (is_out_off && handle->kind != JITFFT_C2R)) {
        return REFUSE(MUFFT_INVALID_VALUE,
                      "in is %p and out %p, but complex data must be aligned to its elements", in,
                      out);
    }
    const enum placement apart = is_in_off || is_out_off ? PLACEMENT_UNALIGNED : PLACEMENT_APART;
    *plan = handle->plans[in == out ? PLACEMENT_IN_PLACE : apart];
    *plan = *plan ? *plan : handle->plans[PLACEMENT_APART];
    return MUFFT_SUCCESS;
}

static mufftResult run(struct handle *handle, void *in, void *out, int direction)
{
    REQUIRE(in);
    REQUIRE(out);
    if (handle->kind != JITFFT_C2C) {
        direction = handle->kind == JITFFT_R2C ? MUFFT_FORWARD : MUFFT_INVERSE;
    }
    if (direction != MUFFT_FORWARD && direction != MUFFT_INVERSE) {
        return REFUSE(MUFFT_INVALID_VALUE, "direction is %d, but must be -1 or 1", direction);
    }
    const bool is_inverse = direction == MUFFT_INVERSE;
    jitfft_args args = {.in = in,
                        .out = out,
                        .stream = handle->stream,
                        .scale = is_inverse ? handle->inverse_scale : 1,
                        .direction = is_inverse ? JITFFT_INVERSE : JITFFT_FORWARD};
    const jitfft_plan *plan = NULL;
    CHECK(choose_plan(handle, in, out, &plan));
    CHECK(work_area_scratch(handle, &args.scratch));
    CHECK(result_of(jitfft_execute(plan, &args), MUFFT_EXEC_FAILED));
    if (!handle->has_run) {
        handle->has_run = true;
        report("handle %d first ran on %s", handle->number,
               jitfft_device_describe(handle->device)->name);
    }
    return MUFFT_SUCCESS;
}

static mufftResult run_as(mufftHandle plan, jitfft_kind kind, jitfft_precision precision, void *in,
                          void *out, int direction)
{
    struct handle *handle = NULL;
    CHECK(handle_find_planned(plan, &handle));
    if (handle->kind != kind || handle->precision != precision) {
        return REFUSE(MUFFT_INVALID_TYPE, "handle %d was planned for another type", plan);
    }
    return run(handle, in, out, direction);
}

mufftResult mufftXtExec(mufftHandle plan, void *in, void *out, int direction)
{
    struct handle *handle = NULL;
    CHECK(handle_find_planned(plan, &handle));
    return run(handle, in, out, direction);
}

mufftResult mufftExecC2C(mufftHandle plan, mufftComplex *in, mufftComplex *out, int direction)
{
    return run_as(plan, JITFFT_C2C, JITFFT_F32, in, out, direction);
}

mufftResult mufftExecR2C(mufftHandle plan, mufftReal *in, mufftComplex *out)
{
    return run_as(plan, JITFFT_R2C, JITFFT_F32, in, out, MUFFT_FORWARD);
}

mufftResult mufftExecC2R(mufftHandle plan, mufftComplex *in, mufftReal *out)
{
    return run_as(plan, JITFFT_C2R, JITFFT_F32, in, out, MUFFT_INVERSE);
}

mufftResult mufftExecZ2Z(mufftHandle plan, mufftDoubleComplex *in, mufftDoubleComplex *out,
                         int direction)
{
    return run_as(plan, JITFFT_C2C, JITFFT_F64, in, out, direction);
}

mufftResult mufftExecD2Z(mufftHandle plan, mufftDoubleReal *in, mufftDoubleComplex *out)
{
    return run_as(plan, JITFFT_R2C, JITFFT_F64, in, out, MUFFT_FORWARD);
}

mufftResult mufftExecZ2D(mufftHandle plan, mufftDoubleComplex *in, mufftDoubleReal *out)
{
    return run_as(plan, JITFFT_C2R, JITFFT_F64, in, out, MUFFT_INVERSE);
}
