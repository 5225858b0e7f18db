/* An expression becomes kernel IR, for one point of one item. */
#ifndef JITFFT_CODEGEN_FUSION_EVALUATE_H
#define JITFFT_CODEGEN_FUSION_EVALUATE_H

#include "codegen/fusion/numbers.h"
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

#endif
