/* Index maps keep their meaning and their bounds through simplification. */
#include "base/integers.h"
#include "planner/map.h"
#include "tests/random.h"
#include "tests/suite.h"

enum {
    ITEMS = 24,
    POINTS = 7,
    PLACES = ITEMS * POINTS,
    FORMULAS = 600,
    STEPS = 10,
    LARGEST = 1 << 24,
};

/* A map, and what plain arithmetic gives for it at each place. */
struct formula {
    const struct map *map;
    int64_t values[PLACES];
};

enum operation {
    ADD,
    AFFINE,
    PRODUCT,
    QUOTIENT,
    REMAINDER,
    LESS,
    AT_LEAST,
    OPERATION_COUNT,
};

static int64_t on_numbers(enum operation operation, int64_t x, int64_t y, int64_t a, int64_t b)
{
    const int64_t results[] = {x + a * y, a * x + b, x * y, x / b, x % b, x < b, x >= b};
    return results[operation];
}

static const struct map *on_maps(struct maps *m, enum operation operation, const struct map *x,
                                 const struct map *y, int64_t a, int64_t b)
{
    switch (operation) {
    case ADD:
        return map_add(m, x, y, a);
    case AFFINE:
        return map_affine(m, x, a, b);
    case PRODUCT:
        return map_product(m, x, y);
    case QUOTIENT:
        map_take_digit(m, &x, b);
        return x;
    case REMAINDER:
        return map_take_digit(m, &x, b);
    case LESS:
        return map_less(m, x, b);
    default:
        return map_at_least(m, x, b);
    }
}

static void check_formula(struct maps *m, const struct formula *formula)
{
    for (int place = 0; place < PLACES; place++) {
        const int64_t value = formula->values[place];
        const struct map *x = formula->map;
        assert_true(x->low <= value && value <= x->high);
        x = map_bind(m, x, VARIABLE_POINT, map_constant(m, place % POINTS));
        assert_true(x->low <= value && value <= x->high);
        x = map_bind(m, x, VARIABLE_ITEM, map_constant(m, place / POINTS));
        assert_true(map_is(x, value));
    }
}

static jitfft_status check_drawn_formula(struct arena *arena, void *context)
{
    uint64_t *random = context;
    struct maps m = {.known.arena = arena};
    struct formula formulas[2 + STEPS] = {{.map = map_variable(&m, VARIABLE_ITEM, ITEMS)},
                                          {.map = map_variable(&m, VARIABLE_POINT, POINTS)}};
    for (int place = 0; place < PLACES; place++) {
        formulas[0].values[place] = place / POINTS;
        formulas[1].values[place] = place % POINTS;
    }
    for (int count = 2; count < COUNT_OF(formulas);) {
        const enum operation operation = (enum operation)random_below(random, OPERATION_COUNT);
        const struct formula *x =
            &formulas[one_in(random, 2) ? count - 1 : random_below(random, count)];
        const struct formula *y = &formulas[random_below(random, count)];
        const int64_t a = random_below(random, 16) - 3;
        const int64_t b = random_size(random, 1, 48);
        bool is_allowed = true;
        for (int place = 0; place < PLACES; place++) {
            const int64_t value = on_numbers(operation, x->values[place], y->values[place], a, b);
            formulas[count].values[place] = value;
            is_allowed &= -LARGEST < value && value < LARGEST;
            is_allowed &=
                x->values[place] >= 0 || (operation != QUOTIENT && operation != REMAINDER);
        }
        if (is_allowed) {
            formulas[count].map = on_maps(&m, operation, x->map, y->map, a, b);
            check_formula(&m, &formulas[count++]);
        }
    }
    return JITFFT_OK;
}

static void maps_agree_with_arithmetic(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (int i = 0; i < FORMULAS; i++) {
        assert_ok(arena_run(check_drawn_formula, &random));
    }
}

static jitfft_status check_simplifications(struct arena *arena, void *context)
{
    (void)context;
    struct maps m = {.known.arena = arena};
    const struct map *item = map_variable(&m, VARIABLE_ITEM, ITEMS);
    const struct map *point = map_variable(&m, VARIABLE_POINT, POINTS);
    assert_ptr_equal(map_add(&m, item, point, 1), map_add(&m, point, item, 1));
    assert_true(map_is(map_add(&m, item, item, -1), 0));

    const struct map *index = map_add(&m, point, item, POINTS);
    assert_true(map_is(map_less(&m, index, PLACES), 1));
    assert_false(map_is(map_less(&m, index, PLACES - 1), 1));
    assert_ptr_equal(map_take_digit(&m, &index, POINTS), point);
    assert_ptr_equal(index, item);
    return JITFFT_OK;
}

static void equal_maps_are_one_object(void **state)
{
    (void)state;
    assert_ok(arena_run(check_simplifications, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_agree_with_arithmetic),
        cmocka_unit_test(equal_maps_are_one_object),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
