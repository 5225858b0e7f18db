/* Shapes: every description prints and parses back, and bad text is refused with its reason. */
#include "base/integers.h"
#include "tests/suite.h"

#include <stdlib.h>

static int64_t draw(unsigned short seed[3], int64_t limit)
{
    return nrand48(seed) % limit;
}

/* Of any size up to the largest, so that the longest shapes are met. */
static int64_t draw_number(unsigned short seed[3])
{
    return INT64_MAX >> draw(seed, 63);
}

static void draw_layout(unsigned short seed[3], int rank, jitfft_layout *layout)
{
    const bool strided = draw(seed, 2);
    for (int axis = 0; strided && axis < rank; axis++) {
        layout->stride[axis] = draw_number(seed);
    }
    layout->distance = draw(seed, 2) * draw_number(seed);
    layout->split = draw(seed, 2);
}

static void draw_desc(unsigned short seed[3], jitfft_desc *desc)
{
    const int rank = 1 + (int)draw(seed, JITFFT_MAX_AXES);
    desc->kind = (jitfft_kind)draw(seed, 3);
    desc->precision = (jitfft_precision)draw(seed, 4);
    for (int axis = 0; axis < rank; axis++) {
        desc->n[axis] = draw_number(seed);
        desc->skip[axis] = draw(seed, 3) == 0;
    }
    desc->batch = draw(seed, 2) * draw_number(seed);
    draw_layout(seed, rank, &desc->in);
    draw_layout(seed, rank, &desc->out);
    desc->norm = (jitfft_norm)draw(seed, 4);
    desc->inverse = draw(seed, 2);
    desc->inplace = draw(seed, 2);
    desc->unaligned = draw(seed, 2);
}

static void assert_same_layout(const jitfft_layout *a, const jitfft_layout *b)
{
    assert_memory_equal(a->stride, b->stride, sizeof a->stride);
    assert_int_equal(a->distance, b->distance);
    assert_int_equal(a->split, b->split);
}

static void every_description_parses_back(void **state)
{
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 5000; i++) {
        jitfft_desc desc = {0};
        jitfft_desc parsed;
        char shape[JITFFT_MAX_SHAPE];
        draw_desc(seed, &desc);
        assert_ok(jitfft_shape_print(&desc, shape, sizeof shape));
        assert_ok(jitfft_shape_parse(shape, &parsed));
        assert_int_equal(parsed.kind, desc.kind);
        assert_int_equal(parsed.precision, desc.precision);
        assert_memory_equal(parsed.n, desc.n, sizeof desc.n);
        assert_memory_equal(parsed.skip, desc.skip, sizeof desc.skip);
        assert_int_equal(parsed.batch, desc.batch);
        assert_same_layout(&parsed.in, &desc.in);
        assert_same_layout(&parsed.out, &desc.out);
        assert_int_equal(parsed.norm, desc.norm);
        assert_int_equal(parsed.inverse, desc.inverse);
        assert_int_equal(parsed.inplace, desc.inplace);
        assert_int_equal(parsed.unaligned, desc.unaligned);
    }
}

static void shapes_print_in_one_spelling(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"c2c:f32:6203:batch=12", "c2c:f32:6203:batch=12"},
        {" R2C : F64 : 64 X 64 x 52 : InPlace\r\n", "r2c:f64:64x64x52:inplace"},
        {"c2c:bf16:8:inverse:batch = 2:norm=none", "c2c:bf16:8:batch=2:inverse"},
        {"c2r:f16:4x5x6:ostride=1, 4, 20:skip=2,0", "c2r:f16:4x5x6:skip=0,2:ostride=1,4,20"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        jitfft_desc desc;
        char shape[JITFFT_MAX_SHAPE];
        assert_ok(jitfft_shape_parse(cases[i][0], &desc));
        assert_ok(jitfft_shape_print(&desc, shape, sizeof shape));
        assert_string_equal(shape, cases[i][1]);
    }
}

static void bad_shapes_name_the_field_and_value(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "KIND:PRECISION:DIMS"},
        {"c2c:1024", "KIND:PRECISION:DIMS"},
        {"fft:f32:8", "kind 'fft' is not one of c2c"},
        {"c2c:float:8", "precision 'float'"},
        {"c2c:f32:0", "length '0'"},
        {"c2c:f32:-8", "length '-8'"},
        {"c2c:f32:8x", "length ''"},
        {"c2c:f32:9223372036854775808", "63 bits"},
        {"c2c:f32:2x2x2x2x2x2x2x2x2", "more than 8 axes"},
        {"c2c:f32:8:fast", "option 'fast'"},
        {"c2c:f32:8:batch", "batch needs a value"},
        {"c2c:f32:8:batch=0", "batch '0'"},
        {"c2c:f32:8:batch=1:batch=2", "batch is given twice"},
        {"c2c:f32:8:inverse=no", "inverse takes no value"},
        {"c2c:f32:8x8:istride=1", "istride needs 2 values"},
        {"c2c:f32:8x8:skip=2", "skip names axis 2"},
        {"c2c:f32:8:norm=unit", "norm 'unit'"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        jitfft_desc desc = {.batch = 7};
        assert_fails_with(jitfft_shape_parse(cases[i][0], &desc), cases[i][1]);
        assert_int_equal(desc.batch, 7);
    }
}

static void bad_arguments_are_refused(void **state)
{
    (void)state;
    jitfft_desc desc = {.n = {8}};
    char shape[2 * JITFFT_MAX_SHAPE] = {0};
    memset(shape, '1', sizeof shape - 1);
    assert_int_equal(jitfft_shape_parse(shape, &desc), JITFFT_ERROR_INVALID);
    assert_int_equal(jitfft_shape_parse(NULL, &desc), JITFFT_ERROR_INVALID);
    assert_int_equal(jitfft_shape_parse("c2c:f32:8", NULL), JITFFT_ERROR_INVALID);
    assert_int_equal(jitfft_shape_print(NULL, shape, sizeof shape), JITFFT_ERROR_INVALID);
    assert_int_equal(jitfft_shape_print(&desc, shape, strlen("c2c:f32:8")), JITFFT_ERROR_INVALID);
    assert_ok(jitfft_shape_print(&desc, shape, sizeof "c2c:f32:8"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_description_parses_back),
        cmocka_unit_test(shapes_print_in_one_spelling),
        cmocka_unit_test(bad_shapes_name_the_field_and_value),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
