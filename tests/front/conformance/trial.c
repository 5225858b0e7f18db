/* Runs a plan on noise, and checks it against sums taken from the definition. */
#include "conformance.h"

#include "tests/random.h"
#include "tools/common/reals.h"

#include <complex.h>
#include <stdlib.h>
#include <string.h>

enum {
    TERMS = 1 << 20, /* summed for one trial, if that gives enough samples */
    MIN_SAMPLES = 12,
    AXES = 4, /* the batch, and then three, of which the first may have length 1 */
    NAN_BYTE = 0xff,
};

static const double tolerances[] = {
    [JITFFT_F32] = 3e-6, [JITFFT_F64] = 1e-12, [JITFFT_F16] = 5e-3, [JITFFT_BF16] = 4e-2};

static uint64_t seed;

static void *allocate(size_t bytes)
{
    void *memory = malloc(bytes);
    if (!memory) {
        abort();
    }
    return memory;
}

/* ---- Where the elements are, by cuFFT's rules ---- */

int rank_of(const struct transform *transform)
{
    return 1 + (transform->n[1] > 0) + (transform->n[2] > 0);
}

static long long length_of(const struct transform *transform, int axis)
{
    const int position = axis - (AXES - rank_of(transform));
    return position < 0 ? 1 : transform->n[position];
}

static struct array lay_out(const struct trial *trial, const struct layout *layout, bool is_real)
{
    const struct transform *transform = trial->transform;
    struct array array = {.parts = is_real ? 1 : 2, .lengths = {max64(transform->batch, 1)}};
    const long long bins = length_of(transform, AXES - 1) / 2 + 1;
    long long stride = max64(layout->stride, 1) * array.parts;
    for (int axis = AXES - 1; axis > 0; axis--) {
        const bool is_halved = axis == AXES - 1 && transform->kind != JITFFT_C2C;
        array.lengths[axis] = is_halved && !is_real ? bins : length_of(transform, axis);
        array.strides[axis] = stride;
        const long long packed =
            is_halved && is_real && trial->is_in_place ? 2 * bins : array.lengths[axis];
        const int position = axis - (AXES - rank_of(transform));
        stride *= layout->stride && position > 0 ? layout->embed[position] : packed;
    }
    array.strides[0] = layout->stride ? layout->distance * array.parts : stride;

    long long reals = array.parts;
    for (int axis = 0; axis < AXES; axis++) {
        reals += (array.lengths[axis] - 1) * array.strides[axis];
    }
    array.bytes = (size_t)reals * real_bytes(transform->precision);
    return array;
}

static long long count_of(const struct array *array)
{
    return array->lengths[0] * array->lengths[1] * array->lengths[2] * array->lengths[3];
}

/* The offset in reals of the element at that position in row-major order, and its indices. */
static long long locate(const struct array *array, long long position, long long *indices)
{
    long long offset = 0;
    for (int axis = AXES - 1; axis >= 0; axis--) {
        indices[axis] = position % array->lengths[axis];
        position /= array->lengths[axis];
        offset += indices[axis] * array->strides[axis];
    }
    return offset;
}

static double complex load(const struct trial *trial, const struct array *array, const char *data,
                           long long offset)
{
    const jitfft_precision precision = trial->transform->precision;
    return real_load(precision, data, offset) +
           I * (array->parts == 2 ? real_load(precision, data, offset + 1) : 0);
}

/* Whether a bin of a C2R's input is its own mirror image on the last axis. */
static bool is_unpaired(const struct transform *transform, long long bin)
{
    return 2 * bin % length_of(transform, AXES - 1) == 0;
}

/* ---- Before the run ---- */

static void fill_input(const struct trial *trial)
{
    const struct transform *transform = trial->transform;
    const struct array *in = &trial->arrays[0];
    for (long long position = 0; position < count_of(in); position++) {
        long long indices[AXES];
        const long long offset = locate(in, position, indices);
        /* A real constant is Hermitian. */
        const bool is_constant = transform->kind == JITFFT_C2R && !trial->is_arbitrary &&
                                 is_unpaired(transform, indices[AXES - 1]);
        for (int part = 0; part < in->parts; part++) {
            real_store(transform->precision, in->before, offset + part,
                       is_constant ? 0.25 * (1 - part) : 2 * random_fraction(&seed) - 1);
        }
    }
}

static void *upload(const struct trial *trial, struct array *array)
{
    const size_t skew =
        trial->is_skewed && array->parts == 1 ? real_bytes(trial->transform->precision) : 0;
    EXPECT_OK(cudaMalloc(&array->allocation, array->bytes + skew));
    void *data = (char *)array->allocation + skew;
    EXPECT_OK(cudaMemcpy(data, array->before, array->bytes, cudaMemcpyHostToDevice));
    return data;
}

void trial_begin(struct trial *trial)
{
    const struct transform *transform = trial->transform;
    struct array *arrays = trial->arrays;
    trial->is_inverse |= transform->kind == JITFFT_C2R;
    arrays[0] = lay_out(trial, &transform->in, transform->kind == JITFFT_R2C);
    arrays[1] = lay_out(trial, &transform->out, transform->kind == JITFFT_C2R);
    if (trial->is_in_place) {
        arrays[0].bytes = arrays[0].bytes > arrays[1].bytes ? arrays[0].bytes : arrays[1].bytes;
    }
    for (int i = 0; i < 2; i++) {
        arrays[i].before = memset(allocate(arrays[i].bytes), NAN_BYTE, arrays[i].bytes);
    }
    fill_input(trial);
    trial->in = upload(trial, &arrays[0]);
    trial->out = trial->is_in_place ? trial->in : upload(trial, &arrays[1]);
    EXPECT_OK(cudaDeviceSynchronize());
}

cufftResult trial_exec(const struct trial *trial, cufftHandle plan)
{
    const int direction = trial->is_inverse ? CUFFT_INVERSE : CUFFT_FORWARD;
    const jitfft_precision precision = trial->transform->precision;
    const bool is_f64 = precision == JITFFT_F64;
    void *in = trial->in;
    void *out = trial->out;
    if (precision == JITFFT_F16 || precision == JITFFT_BF16) {
        return cufftXtExec(plan, in, out, direction);
    }
    switch (trial->transform->kind) {
    case JITFFT_R2C:
        return is_f64 ? cufftExecD2Z(plan, in, out) : cufftExecR2C(plan, in, out);
    case JITFFT_C2R:
        return is_f64 ? cufftExecZ2D(plan, in, out) : cufftExecC2R(plan, in, out);
    default:
        return is_f64 ? cufftExecZ2Z(plan, in, out, direction)
                      : cufftExecC2C(plan, in, out, direction);
    }
}

/* ---- After it ---- */

static double complex sum_for(const struct trial *trial, const long long *wanted)
{
    const struct transform *transform = trial->transform;
    const struct array *in = &trial->arrays[0];
    const long long terms = count_of(in) / in->lengths[0];
    double complex sum = 0;
    for (long long term = 0; term < terms; term++) {
        long long indices[AXES];
        const long long offset = locate(in, wanted[0] * terms + term, indices);
        double turns = 0;
        for (int axis = 1; axis < AXES; axis++) {
            const long long n = length_of(transform, axis);
            turns += (double)(indices[axis] * wanted[axis] % n) / (double)n;
        }
        const bool has_mirror =
            transform->kind == JITFFT_C2R && !is_unpaired(transform, indices[AXES - 1]);
        sum += (has_mirror ? 2 : 1) * load(trial, in, in->before, offset) *
               cexp((trial->is_inverse ? 2 : -2) * M_PI * turns * I);
    }
    sum *= trial->scale != 0 ? trial->scale : 1;
    return transform->kind == JITFFT_C2R ? creal(sum) : sum;
}

/* Relative, in the L2 norm, over all the outputs or a sample that ends with the last. */
static double error_of(const struct trial *trial, const char *result)
{
    const struct array *out = &trial->arrays[1];
    const long long count = count_of(out);
    const long long samples = min64(count, max64(MIN_SAMPLES, TERMS * out->lengths[0] / count));
    double difference = 0;
    double size = 0;
    for (long long i = 0; i < samples; i++) {
        long long indices[AXES];
        const long long position = samples == count || i == 0 ? i : random_below(&seed, count);
        const long long offset = locate(out, count - 1 - position, indices);
        const double complex expected = sum_for(trial, indices);
        difference += pow(cabs(load(trial, out, result, offset) - expected), 2);
        size += pow(cabs(expected), 2);
    }
    return sqrt(difference / size);
}

/* Counts the outputs that are not finite, and turns all back into what was there before. */
static long long erase_outputs(const struct trial *trial, char *result)
{
    const struct array *out = &trial->arrays[1];
    const size_t bytes = real_bytes(trial->transform->precision);
    long long missing = 0;
    for (long long position = 0; position < count_of(out); position++) {
        const long long offset = locate(out, position, (long long[AXES]){0});
        missing += !isfinite(cabs(load(trial, out, result, offset)));
        memset(result + (size_t)offset * bytes, NAN_BYTE, (size_t)out->parts * bytes);
    }
    return missing;
}

static char *download(const void *data, size_t bytes)
{
    char *copy = allocate(bytes);
    EXPECT_OK(cudaMemcpy(copy, data, bytes, cudaMemcpyDeviceToHost));
    return copy;
}

void trial_end(struct trial *trial)
{
    const char *name = trial->transform->name;
    struct array *arrays = trial->arrays;
    EXPECT_OK(cudaDeviceSynchronize());
    char *input = download(trial->in, arrays[0].bytes);
    char *result = download(trial->out, arrays[1].bytes);
    const double error = error_of(trial, result);
    const long long missing = erase_outputs(trial, result);
    expect(error <= tolerances[trial->transform->precision] && missing == 0,
           "%s, %s%s%s: the error is %.2g, and %lld outputs are missing", name,
           trial->is_inverse ? "inverse" : "forward", trial->is_in_place ? ", in place" : "",
           trial->is_skewed ? ", skewed" : "", error, missing);
    if (is_jitfft && !trial->is_in_place) {
        expect(memcmp(input, arrays[0].before, arrays[0].bytes) == 0, "%s: the input changed",
               name);
        expect(memcmp(result, arrays[1].before, arrays[1].bytes) == 0, "%s: a gap changed", name);
    }
    free(input);
    free(result);
    for (int i = 0; i < 2; i++) {
        free(arrays[i].before);
        EXPECT_OK(cudaFree(arrays[i].allocation));
    }
}

void trial_run(struct trial trial, cufftHandle plan)
{
    trial_begin(&trial);
    const cufftResult result = trial_exec(&trial, plan);
    expect(result == CUFFT_SUCCESS, "%s: Exec gave %d", trial.transform->name, result);
    trial_end(&trial);
}
