/* Turns the arguments of a planning call into descriptions, by cuFFT's rules. */
#include "base/integers.h"
#include "runtime/front/front.h"

#include <string.h>

/* ---- Types ---- */

static const struct precision_types {
    jitfft_precision precision;
    musaDataType real, complex;
} data_types[] = {
    {JITFFT_F32, MUSA_R_32F, MUSA_C_32F},
    {JITFFT_F64, MUSA_R_64F, MUSA_C_64F},
    {JITFFT_F16, MUSA_R_16F, MUSA_C_16F},
    {JITFFT_BF16, MUSA_R_16BF, MUSA_C_16BF},
};

static bool is_either(const struct precision_types *types, musaDataType type)
{
    return type == types->real || type == types->complex;
}

struct request request_of_data(musaDataType in, musaDataType out, musaDataType execution)
{
    for (int i = 0; i < COUNT_OF(data_types); i++) {
        const struct precision_types *types = &data_types[i];
        if (is_either(types, in) && is_either(types, out) && is_either(types, execution)) {
            const jitfft_kind of_complex = out == types->real ? JITFFT_C2R : JITFFT_C2C;
            return (struct request){.has_type = in == types->complex || out == types->complex,
                                    .kind = in == types->real ? JITFFT_R2C : of_complex,
                                    .precision = types->precision};
        }
    }
    return (struct request){0};
}

struct request request_of_type(mufftType type)
{
    switch (type) {
    case MUFFT_C2C:
        return request_of_data(MUSA_C_32F, MUSA_C_32F, MUSA_C_32F);
    case MUFFT_R2C:
        return request_of_data(MUSA_R_32F, MUSA_C_32F, MUSA_C_32F);
    case MUFFT_C2R:
        return request_of_data(MUSA_C_32F, MUSA_R_32F, MUSA_C_32F);
    case MUFFT_Z2Z:
        return request_of_data(MUSA_C_64F, MUSA_C_64F, MUSA_C_64F);
    case MUFFT_D2Z:
        return request_of_data(MUSA_R_64F, MUSA_C_64F, MUSA_C_64F);
    case MUFFT_Z2D:
        return request_of_data(MUSA_C_64F, MUSA_R_64F, MUSA_C_64F);
    default:
        return (struct request){0};
    }
}

/* ---- Layouts ---- */

/* The outermost length of an embedding locates nothing, so it may be anything. Nor do those inside
 * axes of length 1 alone. */
static bool locates_rows(const struct request *request, int axis)
{
    return axis > 0 && (request->n[axis - 1] > 1 || locates_rows(request, axis - 1));
}

static mufftResult lay_out(const struct request *request, const struct embedding *embedding,
                           jitfft_layout *layout)
{
    if (embedding->stride <= 0 || embedding->distance <= 0) {
        return REFUSE(MUFFT_INVALID_VALUE,
                      "a stride is %lld and its distance %lld, but both must be positive",
                      embedding->stride, embedding->distance);
    }
    layout->distance = request->batch > 1 ? embedding->distance : 0;
    layout->stride[request->rank - 1] = embedding->stride;
    for (int axis = request->rank - 1; axis > 0; axis--) {
        const long long length =
            locates_rows(request, axis) ? embedding->lengths[axis] : request->n[axis];
        if (length <= 0) {
            return REFUSE(MUFFT_INVALID_VALUE, "embed[%d] is %lld, but must be positive", axis,
                          length);
        }
        if (__builtin_mul_overflow(layout->stride[axis], length, &layout->stride[axis - 1])) {
            return REFUSE(MUFFT_INVALID_SIZE, "embed[%d] is %lld, which makes a stride overflow",
                          axis, length);
        }
    }
    return MUFFT_SUCCESS;
}

/* Whether the same number of bytes lies between neighbours in the input and in the output. */
static bool steps_match(jitfft_kind kind, int64_t in, int64_t out)
{
    return kind == JITFFT_C2C
               ? in == out
               : (uint64_t)in << (kind == JITFFT_C2R) == (uint64_t)out << (kind == JITFFT_R2C);
}

/* Whether each row of the output starts where that row of the input does, with the same stride.
 * Other layouts, such as STFT frames, are not meant to be run in place. */
static bool suits_in_place(const jitfft_desc *desc, int rank)
{
    bool suits = desc->in.stride[rank - 1] == desc->out.stride[rank - 1] &&
                 steps_match(desc->kind, desc->in.distance, desc->out.distance);
    for (int axis = 0; axis < rank - 1; axis++) {
        suits &= desc->n[axis] == 1 ||
                 steps_match(desc->kind, desc->in.stride[axis], desc->out.stride[axis]);
    }
    return suits && jitfft_desc_complete(desc, &(jitfft_desc){0}) == JITFFT_OK;
}

/* ---- Descriptions ---- */

static mufftResult describe(const struct request *request, jitfft_desc *desc)
{
    if (request->rank < 1 || request->rank > MAX_RANK) {
        return REFUSE(MUFFT_INVALID_VALUE, "rank is %d, but must be 1, 2 or 3", request->rank);
    }
    if (!request->has_lengths || request->in.is_given != request->out.is_given) {
        return REFUSE(MUFFT_INVALID_VALUE, "n is NULL, or only one of inembed and onembed is");
    }
    if (!request->has_type) {
        return REFUSE(MUFFT_INVALID_TYPE,
                      "the type is not C2C, R2C or C2R in f16, bf16, f32 or f64 throughout");
    }
    if (request->batch <= 0) {
        return REFUSE(MUFFT_INVALID_SIZE, "batch is %lld, but must be positive", request->batch);
    }
    *desc = (jitfft_desc){.kind = request->kind, .precision = request->precision};
    desc->batch = request->batch > 1 ? request->batch : 0;
    for (int axis = 0; axis < request->rank; axis++) {
        desc->n[axis] = request->n[axis];
        if (request->n[axis] <= 0) {
            return REFUSE(MUFFT_INVALID_SIZE, "n[%d] is %lld, but must be positive", axis,
                          request->n[axis]);
        }
    }
    if (request->in.is_given) {
        CHECK(lay_out(request, &request->in, &desc->in));
        CHECK(lay_out(request, &request->out, &desc->out));
    }
    return result_of(jitfft_desc_complete(desc, &(jitfft_desc){0}), MUFFT_INTERNAL_ERROR);
}

mufftResult request_describe(const struct request *request, jitfft_desc descs[PLACEMENT_COUNT])
{
    memset(descs, 0, PLACEMENT_COUNT * sizeof *descs);
    CHECK(describe(request, &descs[PLACEMENT_APART]));
    if (request->kind != JITFFT_C2C) {
        descs[PLACEMENT_UNALIGNED] = descs[PLACEMENT_APART];
        descs[PLACEMENT_UNALIGNED].unaligned = true;
    }
    jitfft_desc in_place = descs[PLACEMENT_APART];
    in_place.inplace = true;
    if (suits_in_place(&in_place, request->rank)) {
        descs[PLACEMENT_IN_PLACE] = in_place;
    }
    return MUFFT_SUCCESS;
}
