/* The checker passes a right transform, and catches each way of spoiling it. */
#include "tests/checker/side.h"
#include "tests/suite.h"

#include <fftw3.h>
#include <float.h>

enum fault {
    NONE,
    IMPRECISE,
    ONE_OUTPUT_WRONG,
    ONE_INPUT_MISREAD,
    ONE_OUTPUT_MISSING,
    PAST_THE_END,
    INTO_A_GAP,
    INPUT_CHANGED,
};

/* One 1-D C2C in f32, by FFTW in long double, with the trial's context as its fault. */
static jitfft_status run_faulty(struct arena *arena, const struct trial *trial,
                                const struct arrays *arrays)
{
    const enum fault fault = *(const enum fault *)trial->context;
    const int n = (int)trial->desc.n[0];
    const int64_t stride = trial->desc.out.stride[0];
    float complex *in = (float complex *)arrays->data[BUFFER_IN].start;
    float complex *out = (float complex *)arrays->data[BUFFER_OUT].start;
    number *data = NEW_ARRAY(arena, number, n);
    for (int j = 0; j < n; j++) {
        data[j] = in[fault == ONE_INPUT_MISREAD && j == 5 ? 6 : j];
    }
    fftwl_plan plan = fftwl_plan_dft_1d(n, data, data, FFTW_FORWARD, FFTW_ESTIMATE);
    fftwl_execute(plan);
    fftwl_destroy_plan(plan);
    for (int k = fault == ONE_OUTPUT_MISSING; k < n; k++) {
        out[k * stride] =
            (float complex)(data[k] * (fault == IMPRECISE ? 1 + 20 * FLT_EPSILON : 1));
    }
    float complex *const victims[] = {
        [ONE_OUTPUT_WRONG] = &out[7 * stride],
        [PAST_THE_END] = &out[(n - 1) * stride + 1],
        [INTO_A_GAP] = &out[1],
        [INPUT_CHANGED] = &in[3],
    };
    if (victims[fault]) {
        *victims[fault] = 0;
    }
    return JITFFT_OK;
}

static jitfft_status check_fault(int64_t length, enum fault fault)
{
    const struct trial trial = {
        .desc = {.n = {length}, .out.stride = {2}},
        .run = run_faulty,
        .context = &fault,
    };
    return check_trial(&trial, NULL);
}

/* The longer one is judged by samples. */
static void wrong_values_are_caught(void **state)
{
    (void)state;
    static const int64_t lengths[] = {100, 5 << 18};
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        assert_ok(check_fault(lengths[i], NONE));
        for (enum fault fault = IMPRECISE; fault <= ONE_OUTPUT_MISSING; fault++) {
            assert_fails_with(check_fault(lengths[i], fault), "times its bound");
        }
    }
}

static void stray_stores_are_caught(void **state)
{
    (void)state;
    assert_fails_with(check_fault(100, PAST_THE_END), "byte 1592 of the output");
    assert_fails_with(check_fault(100, INTO_A_GAP), "byte 8 of the output");
    assert_fails_with(check_fault(100, INPUT_CHANGED), "of the input");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wrong_values_are_caught),
        cmocka_unit_test(stray_stores_are_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
