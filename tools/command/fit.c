/* How a file's array becomes a transform's input, and its output an array again. */
#include "tools/command/fit.h"

#include "base/integers.h"
#include "tools/common/failure.h"
#include "tools/common/reals.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct lengths_text {
    char chars[21 * MAX_ARRAY_RANK + 1];
};

static struct lengths_text lengths_text(const int64_t *lengths, int rank)
{
    struct lengths_text text = {"1"};
    size_t used = 0;
    for (int axis = 0; axis < rank; axis++) {
        used += snprintf(text.chars + used, sizeof text.chars - used, "%s%" PRId64,
                         axis > 0 ? "x" : "", lengths[axis]);
    }
    return text;
}

static bool is_given(const jitfft_layout *layout)
{
    return layout->stride[0] != 0 || layout->distance != 0;
}

/* The offset of that element of a side, counting them in row-major order. */
static int64_t offset_of(const struct transform *transform, const struct side *side, int64_t index)
{
    int64_t offset = 0;
    for (int axis = transform->rank - 1; axis >= 0; axis--) {
        offset += index % side->lengths[axis] * side->layout.stride[axis];
        index /= side->lengths[axis];
    }
    return offset + index * side->layout.distance;
}

static int64_t extent_of(const struct transform *transform, const struct side *side)
{
    return offset_of(transform, side, side->elements - 1) + 1;
}

/* Whether the file's order differs from memory's, as it does for rows padded to work in place. */
static bool is_padded(const struct transform *transform, const struct side *side,
                      const jitfft_layout *layout)
{
    return !is_given(layout) && extent_of(transform, side) != side->elements;
}

static bool ends_with_input(const struct array *array, const struct transform *transform)
{
    return array->rank >= transform->rank &&
           memcmp(array->lengths + array->rank - transform->rank, transform->in.lengths,
                  transform->rank * sizeof(int64_t)) == 0;
}

static bool is_flat(const struct array *array)
{
    int long_axes = 0;
    for (int axis = 0; axis < array->rank; axis++) {
        long_axes += array->lengths[axis] > 1;
    }
    return long_axes <= 1;
}

bool desc_for_array(const struct array *array, jitfft_desc *desc)
{
    if (array->rank > JITFFT_MAX_AXES) {
        return FAILURE("it has %d axes, and a transform at most %d: give a shape for the last ones",
                       array->rank, JITFFT_MAX_AXES);
    }
    *desc = (jitfft_desc){.precision = array->precision, .n = {1}};
    memcpy(desc->n, array->lengths, array->rank * sizeof(int64_t));
    return true;
}

static bool check_fit(const struct transform *transform, const jitfft_desc *desc,
                      const struct array *array)
{
    const struct side *in = &transform->in;
    if (is_given(&desc->in)) {
        return array->elements >= extent_of(transform, in) ||
               FAILURE("it holds %" PRId64 " numbers, but the shape's strides reach over %" PRId64,
                       array->elements, extent_of(transform, in));
    }
    if (array->elements != in->elements || !(is_flat(array) || ends_with_input(array, transform))) {
        char batch[32] = "whole";
        if (desc->batch != 0) {
            (void)snprintf(batch, sizeof batch, "%" PRId64, desc->batch);
        }
        return FAILURE("it holds %s numbers, but the shape takes %s inputs of %s",
                       lengths_text(array->lengths, array->rank).chars, batch,
                       lengths_text(in->lengths, transform->rank).chars);
    }
    return true;
}

bool fit_transform(struct transform *transform, const jitfft_desc *desc, const struct array *array)
{
    REQUIRE(transform_init_fused(transform, desc));
    if (desc->batch == 0) {
        const struct side *in = &transform->in;
        jitfft_desc batched = *desc;
        batched.batch = is_given(&desc->in)
                            ? (array->elements - extent_of(transform, in)) / in->layout.distance + 1
                            : array->elements / in->elements;
        batched.batch = max64(batched.batch, 1);
        REQUIRE(transform_init_fused(transform, &batched));
    }
    return check_fit(transform, desc, array);
}

static bool store_part(jitfft_precision precision, jitfft_type type, void *buffer, int64_t at,
                       double value)
{
    const int bits = 8 * integer_bytes(type);
    if (bits) {
        if (value != rint(value) || value < -ldexp(1, bits - 1) || value >= ldexp(1, bits - 1)) {
            return FAILURE("%.17g is no %d-bit integer", value, bits);
        }
        scalar_store(precision, type, buffer, at, value);
        return true;
    }
    real_store(precision, buffer, at, value);
    return isinf(value) || !isinf(real_load(precision, buffer, at)) ||
           FAILURE("%g is too large for the shape's precision", value);
}

bool fit_input(const struct transform *transform, const jitfft_desc *desc,
               const struct array *array, void *buffer)
{
    const struct side *in = &transform->in;
    const bool padded = is_padded(transform, in, &desc->in);
    const int64_t count = is_given(&desc->in) ? extent_of(transform, in) : in->elements;
    const int parts = array->is_complex ? 2 : 1;
    for (int64_t i = 0; i < count; i++) {
        const int64_t at = (padded ? offset_of(transform, in, i) : i) * in->step;
        const double real = real_load(array->precision, array->reals, i * parts);
        const double imag = parts == 2 ? real_load(array->precision, array->reals, 2 * i + 1) : 0;
        REQUIRE(store_part(desc->precision, in->layout.type, buffer, at, real));
        if (in->is_complex) {
            REQUIRE(store_part(desc->precision, in->layout.type, buffer, at + in->to_imag, imag));
        } else if (imag != 0) {
            return FAILURE("%s takes reals, but number %" PRId64 " has the imaginary part %g",
                           in->layout.type ? "the shape" : "r2c", i + 1, imag);
        }
    }
    return true;
}

/* The batch keeps the axes that it had in the input. */
static void choose_lengths(struct array *array, const struct transform *transform,
                           const jitfft_desc *desc, const struct array *input)
{
    if (is_given(&desc->out)) {
        array->elements = extent_of(transform, &transform->out);
        array->lengths[array->rank++] = array->elements;
        return;
    }
    array->elements = transform->out.elements;
    if (desc->over_batch) {
        array->rank = 0;
    } else if (!is_given(&desc->in) && ends_with_input(input, transform)) {
        array->rank = input->rank - transform->rank;
        memcpy(array->lengths, input->lengths, array->rank * sizeof(int64_t));
    } else if (transform->desc.batch > 1) {
        array->lengths[array->rank++] = transform->desc.batch;
    }
    const bool has_axes = desc->over_batch || !output_is_reduced(desc);
    for (int axis = 0; has_axes && axis < transform->rank; axis++) {
        array->lengths[array->rank++] = transform->out.lengths[axis];
    }
}

struct array fit_output(const struct transform *transform, const jitfft_desc *desc,
                        const struct array *input, const void *buffer)
{
    const struct side *out = &transform->out;
    /* NumPy has no complex type of 16-bit parts, and no bfloat16. */
    const jitfft_type type = out->layout.type;
    const bool is_wide = desc->precision == JITFFT_F64 || integer_bytes(type) == 4;
    struct array array = {.is_complex = out->is_complex,
                          .precision = is_wide ? JITFFT_F64 : JITFFT_F32,
                          .integer_bytes = out->is_complex ? 0 : integer_bytes(type)};
    choose_lengths(&array, transform, desc, input);
    const bool padded = is_padded(transform, out, &desc->out);
    const int parts = array.is_complex ? 2 : 1;
    array.reals = allocate(array.elements * parts, real_bytes(array.precision));
    for (int64_t i = 0; i < array.elements; i++) {
        const int64_t at = (padded ? offset_of(transform, out, i) : i) * out->step;
        for (int part = 0; part < parts; part++) {
            real_store(array.precision, array.reals, i * parts + part,
                       scalar_load(desc->precision, type, buffer, at + part * out->to_imag));
        }
    }
    return array;
}
