/* Butterfly DAGs compute the DFT, in no more instructions than the known algorithms. */
#include "base/integers.h"
#include "planner/butterfly.h"
#include "tests/suite.h"

#include <math.h>

/* What output `row` takes of input `column`, both counting reals. */
static double coefficient(enum butterfly_kind kind, int radix, int row, int column)
{
    const int k = row / 2;
    const int j = column / 2;
    const double angle = -2 * M_PI * (j * k % radix) / radix;
    const double from_real = row % 2 ? sin(angle) : cos(angle);
    const double from_imaginary = row % 2 ? cos(angle) : -sin(angle);
    const double complex_one = column % 2 ? from_imaginary : from_real;
    if (kind == BUTTERFLY_FROM_REAL) {
        return column % 2 ? 0 : complex_one;
    }
    if (kind == BUTTERFLY_TO_REAL) {
        const int mirrors = j == 0 || 2 * j == radix ? 1 : 2;
        return row % 2 ? 0 : mirrors * complex_one;
    }
    return complex_one;
}

static void check_column(struct arena *arena, const struct dag *dag, enum butterfly_kind kind,
                         int radix, int column)
{
    double *values = NEW_ARRAY(arena, double, dag->node_count);
    values[dag_input(column).node] = 1;
    for (int i = dag->input_count + 1; i < dag->node_count; i++) {
        const struct dag_node node = dag->nodes[i];
        assert_true(node.augend < i && node.scaled < i);
        values[i] = values[node.augend] + node.factor * values[node.scaled];
    }
    for (int row = 0; row < dag->output_count; row++) {
        const double value = values[dag->outputs[row]];
        if (!(fabs(value - coefficient(kind, radix, row, column)) < 1e-14)) {
            fail_msg("kind %d, radix %d: output %d takes %g of input %d", kind, radix, row, value,
                     column);
        }
    }
}

static jitfft_status check_matrices(struct arena *arena, void *context)
{
    (void)context;
    struct butterflies made = {.arena = arena};
    for (enum butterfly_kind kind = 0; kind < BUTTERFLY_KINDS; kind++) {
        for (int radix = 1; radix <= MAX_RADIX; radix++) {
            const struct dag *dag = butterfly(&made, kind, radix);
            const int half = radix / 2 + 1;
            assert_int_equal(dag->input_count, 2 * (kind == BUTTERFLY_TO_REAL ? half : radix));
            assert_int_equal(dag->output_count, 2 * (kind == BUTTERFLY_FROM_REAL ? half : radix));
            for (int column = 0; column < dag->input_count; column++) {
                check_column(arena, dag, kind, radix, column);
            }
        }
    }
    return JITFFT_OK;
}

static void every_butterfly_is_its_dft(void **state)
{
    (void)state;
    assert_ok(arena_run(check_matrices, NULL));
}

/* With fused multiply-adds, split radix takes an instruction for each of its additions. */
static jitfft_status check_counts(struct arena *arena, void *context)
{
    (void)context;
    static const struct {
        int radix, complex_additions, real_additions;
    } split_radix[] = {{2, 4, 2},     {4, 16, 6},     {8, 52, 20},
                       {16, 144, 58}, {32, 372, 156}, {64, 912, 394}};
    struct butterflies made = {.arena = arena};
    for (int i = 0; i < COUNT_OF(split_radix); i++) {
        const int radix = split_radix[i].radix;
        assert_in_range(dag_instructions(butterfly(&made, BUTTERFLY_COMPLEX, radix)), 1,
                        split_radix[i].complex_additions);
        for (int kind = BUTTERFLY_FROM_REAL; kind <= BUTTERFLY_TO_REAL; kind++) {
            assert_in_range(dag_instructions(butterfly(&made, kind, radix)), 1,
                            split_radix[i].real_additions + radix / 2);
        }
    }
    return JITFFT_OK;
}

static void powers_of_two_cost_no_more_than_split_radix(void **state)
{
    (void)state;
    assert_ok(arena_run(check_counts, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_butterfly_is_its_dft),
        cmocka_unit_test(powers_of_two_cost_no_more_than_split_radix),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
