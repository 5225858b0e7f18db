/* Sampled outputs of a transform of the noise, summed from the definition in long double.
 *
 * One output costs a pass over the whole transform, so a pass is made to yield several. Let the
 * last axis have length n = a m, and index it by t = t1 m + t2. For the m frequencies k = k0 + j a,
 * the root w^(k t1 m) does not depend on j. A probe therefore folds the input into m sums, one for
 * each t2, and the m outputs follow from these alone. */
#include "tools/common/reference.h"

#include "base/integers.h"
#include "tools/common/failure.h"
#include "tools/common/noise.h"
#include "tools/common/reals.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef long double complex precise;

enum {
    MAX_FOLD = 64,
    MIN_SAMPLES = 96,      /* taken whatever they cost */
    POINT_BUDGET = 1 << 24 /* input points to read for any more */
};

/* The powers of one root of unity, each the product of a coarse and a fine one. */
struct roots {
    int shift;
    precise *coarse, *fine;
};

struct probe {
    const struct transform *transform;
    struct roots roots[JITFFT_MAX_AXES];
    int64_t index[JITFFT_MAX_AXES]; /* an output's; on the last axis, k0 */
    int fold;                       /* m */
    precise sums[MAX_FOLD];
};

static bool is_inverse(const jitfft_desc *desc)
{
    return desc->kind == JITFFT_C2R || (desc->kind == JITFFT_C2C && desc->inverse);
}

static struct roots make_roots(int64_t length, bool inverse)
{
    struct roots roots = {.shift = (ilogb((double)length) + 2) / 2};
    const int64_t count = INT64_C(1) << roots.shift;
    const long double angle = (inverse ? 2 : -2) * M_PIl / (long double)length;
    roots.coarse = allocate(count, sizeof(precise));
    roots.fine = allocate(count, sizeof(precise));
    for (int64_t i = 0; i < count; i++) {
        roots.coarse[i] = cexpl(I * angle * (long double)(i * count));
        roots.fine[i] = cexpl(I * angle * (long double)i);
    }
    return roots;
}

static precise root(const struct roots *roots, int64_t power)
{
    const int64_t high = power >> roots->shift;
    return roots->coarse[high] * roots->fine[power - (high << roots->shift)];
}

/* Adds the m inputs that start at `position` of the last axis to their sums. A C2R transform is the
 * real part of a complex one in which each input also stands in for its mirror image. */
static void fold_inputs(struct probe *probe, int64_t offset, int64_t position, precise weight)
{
    const struct transform *transform = probe->transform;
    const struct side *in = &transform->in;
    const jitfft_desc *desc = &transform->desc;
    const int axis = transform->last_axis;
    const int64_t count = min64(probe->fold, in->lengths[axis] - position);
    for (int64_t i = 0; i < count; i++) {
        const int64_t t = position + i;
        const int64_t at = (offset + i * in->layout.stride[axis]) * in->step;
        const double copies = desc->kind == JITFFT_C2R && t != 0 && 2 * t != desc->n[axis] ? 2 : 1;
        const double real = noise_at(desc->precision, at);
        const double imag = in->is_complex ? noise_at(desc->precision, at + in->to_imag) : 0;
        probe->sums[i] += weight * (copies * real + copies * imag * I);
    }
}

static void fold_axis(struct probe *probe, int axis, int64_t offset, precise weight)
{
    const struct transform *transform = probe->transform;
    if (transform->desc.skip[axis]) {
        fold_axis(probe, axis + 1, offset, weight);
        return;
    }
    const bool last = axis == transform->last_axis;
    const int64_t step = last ? probe->fold : 1;
    int64_t power = 0;
    for (int64_t t = 0; t < transform->in.lengths[axis]; t += step) {
        const int64_t at = offset + t * transform->in.layout.stride[axis];
        const precise turned = weight * root(&probe->roots[axis], power);
        if (last) {
            fold_inputs(probe, at, t, turned);
        } else {
            fold_axis(probe, axis + 1, at, turned);
        }
        power = (power + probe->index[axis] * step) % transform->desc.n[axis];
    }
}

static long double norm_factor(const struct transform *transform)
{
    const jitfft_norm divided =
        is_inverse(&transform->desc) ? JITFFT_NORM_BACKWARD : JITFFT_NORM_FORWARD;
    if (transform->desc.norm == JITFFT_NORM_ORTHO) {
        return 1 / sqrtl((long double)transform->points);
    }
    return transform->desc.norm == divided ? 1 / (long double)transform->points : 1;
}

/* `offset` is that of the output at index 0 of the last axis. */
static void add_samples(struct reference *reference, const struct probe *probe, int64_t offset)
{
    const struct transform *transform = probe->transform;
    const int axis = transform->last_axis;
    const int64_t length = transform->desc.n[axis];
    for (int64_t k = probe->index[axis];
         k < transform->out.lengths[axis] && reference->count < MAX_SAMPLES;
         k += length / probe->fold) {
        precise value = 0;
        for (int t = 0; t < probe->fold; t++) {
            value += probe->sums[t] * root(&probe->roots[axis], k * t % length);
        }
        value *= norm_factor(transform);
        const int i = reference->count++;
        reference->samples[i].offset = offset + k * transform->out.layout.stride[axis];
        reference->samples[i].real = creall(value);
        reference->samples[i].imag = transform->out.is_complex ? cimagl(value) : 0;
    }
}

static void run_probe(struct reference *reference, struct probe *probe, uint64_t *random)
{
    const struct transform *transform = probe->transform;
    const jitfft_desc *desc = &transform->desc;
    /* The first probe is of the batch's tail, where mistakes gather. */
    const int64_t member =
        reference->count == 0 ? desc->batch - 1 : random_below(random, desc->batch);
    int64_t in_offset = member * desc->in.distance;
    int64_t out_offset = member * desc->out.distance;
    for (int axis = 0; axis < transform->rank; axis++) {
        const bool last = axis == transform->last_axis;
        const int64_t choices = desc->n[axis] / (last ? probe->fold : 1);
        probe->index[axis] = random_below(random, min64(choices, transform->out.lengths[axis]));
        in_offset += desc->skip[axis] ? probe->index[axis] * desc->in.stride[axis] : 0;
        out_offset += last ? 0 : probe->index[axis] * desc->out.stride[axis];
    }
    for (int i = 0; i < probe->fold; i++) {
        probe->sums[i] = 0;
    }
    fold_axis(probe, 0, in_offset, 1);
    add_samples(reference, probe, out_offset);
}

void reference_compute(struct reference *reference, const struct transform *transform)
{
    reference->count = 0;
    if (transform->last_axis < 0) {
        return;
    }
    struct probe probe = {.transform = transform, .fold = MAX_FOLD};
    while (transform->desc.n[transform->last_axis] % probe.fold != 0) {
        probe.fold--;
    }
    for (int axis = 0; axis < transform->rank; axis++) {
        probe.roots[axis] = make_roots(transform->desc.n[axis], is_inverse(&transform->desc));
    }

    uint64_t random = 1;
    int64_t spent = 0;
    while (reference->count < (spent < POINT_BUDGET ? MAX_SAMPLES : MIN_SAMPLES)) {
        run_probe(reference, &probe, &random);
        spent += transform->points;
    }

    for (int axis = 0; axis < transform->rank; axis++) {
        free(probe.roots[axis].coarse);
        free(probe.roots[axis].fine);
    }
}

double error_bound(const struct transform *transform)
{
    static const double storage_rounding[] = {[JITFFT_F16] = 0x1p-11, [JITFFT_BF16] = 0x1p-8};
    const jitfft_precision precision = transform->desc.precision;
    const double epsilon = precision == JITFFT_F64 ? DBL_EPSILON : FLT_EPSILON;
    return epsilon * sqrt(fmax(2, log2((double)transform->points))) + storage_rounding[precision];
}

/* Each copy waits for the device, so an interleaved element comes in one. */
static bool fetch_element(const struct transform *transform, jitfft_device *device, void *stream,
                          const void *out, int64_t offset, double parts[2])
{
    const jitfft_precision precision = transform->desc.precision;
    const struct side *side = &transform->out;
    const size_t size = real_bytes(precision);
    const char *element = (const char *)out + offset * side->step * size;
    _Alignas(double) char stored[2 * sizeof(double)] = {0};
    REQUIRE(succeeded(
        jitfft_copy(device, stored, element, side->step * size, JITFFT_FROM_DEVICE, stream)));
    if (side->layout.split) {
        REQUIRE(succeeded(jitfft_copy(device, stored + size, element + side->to_imag * size, size,
                                      JITFFT_FROM_DEVICE, stream)));
    }
    parts[0] = real_load(precision, stored, 0);
    parts[1] = real_load(precision, stored, 1);
    return true;
}

bool reference_check(const struct reference *reference, const struct transform *transform,
                     jitfft_device *device, void *stream, const void *out, double *error)
{
    if (reference->count == 0) {
        return FAILURE("no axis is transformed, so there is nothing to check");
    }
    long double wrong = 0;
    long double total = 0;
    for (int i = 0; i < reference->count; i++) {
        double parts[2];
        REQUIRE(fetch_element(transform, device, stream, out, reference->samples[i].offset, parts));
        wrong += powl(parts[0] - reference->samples[i].real, 2);
        wrong += powl(parts[1] - reference->samples[i].imag, 2);
        total += powl(reference->samples[i].real, 2) + powl(reference->samples[i].imag, 2);
    }
    *error = wrong == 0 ? 0 : (double)sqrtl(wrong / total);
    return *error <= error_bound(transform) ||
           FAILURE("the error is %.3g, above the bound of %.3g", *error, error_bound(transform));
}
