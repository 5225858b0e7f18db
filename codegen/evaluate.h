/* An expression becomes kernel IR, for one point of one item. */
#ifndef JITFFT_CODEGEN_EVALUATE_H
#define JITFFT_CODEGEN_EVALUATE_H

#include "codegen/indices.h"
#include "planner/fusion/ports.h"

/* Where an expression is evaluated. Where the element is not present, it loads nothing. */
struct site {
    struct item *item;
    int point;
    const struct fusion *fusion;
    const struct element *element;
};

/* The result as a complex number. */
struct ir_pair evaluate(const struct site *site, const struct expression *expression,
                        struct ir_pair x);

/* The result as the scalars of an element of that type. */
struct ir_pair evaluate_as(const struct site *site, const struct expression *expression,
                           struct ir_pair x, jitfft_type type);

/* Between a number and the scalars of an element of that type. Integers are rounded to the nearest,
 * and held within their range. A NaN becomes 0. */
struct ir_pair scalars_of(struct builder *b, struct ir_pair value, jitfft_type type);
struct ir_pair number_of(struct builder *b, struct ir_pair scalars, jitfft_type type);

/* The storage of an element of that type, where `reals` is that of reals. */
enum ir_type storage_for(jitfft_type type, enum ir_type reals);

/* The lesser or the greater of two integers or reals, or a NaN if either is one. */
ir_value extreme_of(struct builder *b, ir_value x, ir_value y, bool is_greater);

#endif
