/* A description, with what follows from it: where each number of its two arrays lies. */
#include "tools/common/transform.h"

#include "base/integers.h"
#include "tools/common/failure.h"
#include "tools/common/reals.h"

int desc_rank(const jitfft_desc *desc)
{
    int rank = 0;
    while (rank < JITFFT_MAX_AXES && desc->n[rank] != 0) {
        rank++;
    }
    return rank;
}

int desc_last_axis(const jitfft_desc *desc)
{
    int axis = desc_rank(desc) - 1;
    while (axis >= 0 && desc->skip[axis]) {
        axis--;
    }
    return axis;
}

static struct side make_side(const struct transform *transform, const jitfft_layout *layout,
                             bool is_complex, size_t extent, size_t split_bytes)
{
    const jitfft_desc *desc = &transform->desc;
    const bool is_reduced = layout == &desc->out && output_is_reduced(desc);
    if (layout->type) {
        is_complex = layout->type == JITFFT_COMPLEX || layout->type >= JITFFT_COMPLEX_I16;
    }
    struct side side = {.is_complex = is_complex,
                        .elements = is_reduced && desc->over_batch ? 1 : desc->batch,
                        .layout = *layout,
                        .step = is_complex ? 2 : 1,
                        .to_imag = 1,
                        .bytes = extent};
    for (int axis = 0; axis < transform->rank; axis++) {
        const bool halved = is_complex && desc->kind != JITFFT_C2C && axis == transform->last_axis;
        side.lengths[axis] = halved ? desc->n[axis] / 2 + 1 : desc->n[axis];
        if (layout->type) {
            side.lengths[axis] = is_reduced && !desc->over_batch ? 1 : layout->length[axis];
        }
        side.elements *= side.lengths[axis];
    }
    if (is_complex && layout->split) {
        side.step = 1;
        side.to_imag = (int64_t)(split_bytes / scalar_size(desc->precision, layout->type));
        side.bytes += split_bytes;
    }
    return side;
}

bool transform_init_fused(struct transform *transform, const jitfft_desc *desc)
{
    size_t in_extent = 0;
    size_t out_extent = 0;
    REQUIRE(succeeded(jitfft_desc_complete(desc, &transform->desc)));
    REQUIRE(succeeded(jitfft_desc_extents(desc, &in_extent, &out_extent)));
    transform->rank = desc_rank(desc);
    transform->last_axis = desc_last_axis(desc);
    transform->points = 1;
    for (int axis = 0; axis < transform->rank; axis++) {
        transform->points *= desc->skip[axis] ? 1 : desc->n[axis];
    }

    /* The same on both sides, so that a split array can be transformed in place. */
    const size_t split_bytes = round_up(max64((int64_t)in_extent, (int64_t)out_extent), 256);
    transform->in =
        make_side(transform, &transform->desc.in, desc->kind != JITFFT_R2C, in_extent, split_bytes);
    transform->out = make_side(transform, &transform->desc.out, desc->kind != JITFFT_C2R,
                               out_extent, split_bytes);
    return true;
}

bool transform_init(struct transform *transform, const jitfft_desc *desc)
{
    return transform_init_fused(transform, desc) &&
           (!transform->desc.in.type ||
            FAILURE("only plain transforms can be checked, and this is fused"));
}

size_t transform_bytes(const struct transform *transform)
{
    return max64((int64_t)transform->in.bytes, (int64_t)transform->out.bytes);
}

/* Gaps are not data, and overlapping elements count once. */
static int64_t data_bytes(const struct side *side, jitfft_precision precision)
{
    const int64_t reals = side->elements * (side->is_complex ? 2 : 1);
    return min64(reals * (int64_t)real_bytes(precision), (int64_t)side->bytes);
}

size_t transform_floor_bytes(const struct transform *transform)
{
    const jitfft_precision precision = transform->desc.precision;
    return (data_bytes(&transform->in, precision) + data_bytes(&transform->out, precision)) / 2;
}

static void *imaginary_array(const struct side *side, jitfft_precision precision, void *buffer)
{
    return side->layout.split
               ? (char *)buffer + side->to_imag * scalar_size(precision, side->layout.type)
               : NULL;
}

jitfft_args transform_args(const struct transform *transform, void *in, void *out)
{
    const jitfft_precision precision = transform->desc.precision;
    void *result = transform->desc.inplace ? in : out;
    return (jitfft_args){
        .in = in,
        .out = result,
        .in_imag = imaginary_array(&transform->in, precision, in),
        .out_imag = imaginary_array(&transform->out, precision, result),
    };
}
