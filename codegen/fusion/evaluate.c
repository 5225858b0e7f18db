/* An expression becomes kernel IR. Integers that are affine in the indices stay index maps, so that
 * an array is reached at a shared base plus a constant, as the transform's own are. */
#include "codegen/fusion/evaluate.h"

#include <string.h>

/* Larger integers leave the maps' arithmetic no room. */
static const int64_t MOST_MAPPED = INT64_C(1) << 40;

/* An integer has a map, a condition, or neither and then `re`. */
struct value {
    const struct node *node;
    const struct map *map;
    ir_value condition;
    struct ir_pair pair;
};

struct evaluation {
    const struct site *site;
    struct builder *b;
    struct maps *m;
    enum ir_type real_type;
};

/* ---- Conversions ---- */

static enum ir_type integer_type(const struct node *node)
{
    return node_is_wide(node) ? IR_I64 : IR_I32;
}

static ir_value as_integer(const struct evaluation *e, struct value x, enum ir_type type)
{
    if (x.map) {
        return point_value(e->site->item, x.map, e->site->point, type);
    }
    return ir_convert(e->b, type, x.condition ? x.condition : x.pair.re);
}

static struct ir_pair as_number(const struct evaluation *e, struct value x)
{
    if (x.node->type != VALUE_INTEGER) {
        return x.pair;
    }
    const ir_value re = x.node->low == x.node->high ? ir_real(e->b, (double)x.node->low)
                                                    : IR(e->b, IR_CAST, e->real_type,
                                                         as_integer(e, x, integer_type(x.node)));
    return (struct ir_pair){re, ir_real(e->b, 0)};
}

static ir_value as_condition(const struct evaluation *e, struct value x)
{
    if (x.condition) {
        return x.condition;
    }
    const ir_value scalar =
        x.node->type == VALUE_INTEGER ? as_integer(e, x, integer_type(x.node)) : x.pair.re;
    return ir_not(e->b, ir_equal(e->b, scalar, ir_like(e->b, scalar, 0)));
}

/* ---- Arrays ---- */

static struct ir_pair load_named(const struct evaluation *e, const struct node *node,
                                 struct value index)
{
    struct builder *b = e->b;
    const struct site *site = e->site;
    const jitfft_named_array *array = &site->fusion->arrays[node->which];
    const int parts = type_is_complex(array->type) ? 2 : 1;
    const struct access access = {
        .buffer = BUFFER_NAMED + node->which,
        .precision = site->item->g->schedule->problem->precision,
        .index = index.map ? map_affine(e->m, index.map, parts, 0) : map_constant(e->m, 0),
        .is_paired = parts == 2 && !site->item->g->schedule->problem->unaligned,
        .present = site->element->access.present,
    };
    struct ir_address address = point_address(site->item, &access, site->point);
    address.access.storage = storage_for(array->type, address.access.storage);
    const enum ir_type type = parts * array->length > INT32_MAX ? IR_I64 : IR_I32;
    const ir_value position = as_integer(e, index, node_is_wide(index.node) ? IR_I64 : type);
    if (index.node->low < 0) {
        address.predicate =
            ir_and(b, address.predicate, ir_less(b, ir_like(b, position, -1), position));
    }
    if (index.node->high >= array->length) {
        const ir_value length = ir_like(b, position, (double)array->length);
        address.predicate = ir_and(b, address.predicate, ir_less(b, position, length));
    }
    if (!index.map) {
        address.index = ir_mul(b, ir_convert(b, type, position), ir_integer(b, type, parts));
    }
    struct ir_pair scalars = ir_load(b, address);
    if (parts == 2 && !access.is_paired) {
        address.offset++;
        scalars.im = ir_load(b, address).re;
    }
    return node->type == VALUE_INTEGER ? scalars : number_of(b, scalars, array->type);
}

/* ---- Integers and conditions ---- */

static const struct map *mapped(const struct evaluation *e, const struct node *node,
                                const struct value *x)
{
    if (node->low < -MOST_MAPPED || node->high > MOST_MAPPED) {
        return NULL;
    }
    if (node->low == node->high) {
        return map_constant(e->m, node->low);
    }
    if (node->kind == NODE_INDEX) {
        return e->site->element->indices[node->which];
    }
    if (!x[0].map || (node->operand_count > 1 && !x[1].map)) {
        return NULL;
    }
    switch (node->kind) {
    case NODE_NEGATE:
        return map_affine(e->m, x[0].map, -1, 0);
    case NODE_ADD:
    case NODE_SUBTRACT:
        return map_add(e->m, x[0].map, x[1].map, node->kind == NODE_ADD ? 1 : -1);
    case NODE_MULTIPLY:
        return x[0].map->variables && x[1].map->variables ? NULL
                                                          : map_product(e->m, x[0].map, x[1].map);
    default:
        return NULL;
    }
}

/* As in C, except that dividing by zero yields zero. */
static ir_value divided(const struct evaluation *e, const struct node *node, const struct value *x,
                        ir_value top, ir_value bottom)
{
    struct builder *b = e->b;
    const enum ir_type type = ir_type_of(b, top);
    if (x[0].node->low >= 0 && x[1].node->low > 0 && x[1].node->low == x[1].node->high) {
        return IR(b, node->kind == NODE_DIVIDE ? IR_DIV : IR_MOD, type, top,
                  ir_integer(b, type, x[1].node->low));
    }
    const ir_value zero = ir_integer(b, type, 0);
    const ir_value is_undefined = ir_equal(b, bottom, zero);
    const ir_value divisor = ir_select(b, is_undefined, ir_like(b, top, 1), ir_abs(b, bottom));
    ir_value result = ir_call(b, IR_DIVIDE, ir_abs(b, top), divisor);
    result = ir_select(b, ir_is_negative(b, top), ir_negated(b, result), result);
    if (node->kind == NODE_DIVIDE) {
        result = ir_select(b, ir_is_negative(b, bottom), ir_negated(b, result), result);
    } else {
        result = ir_sub(b, top, ir_mul(b, result, divisor));
    }
    return ir_select(b, is_undefined, zero, result);
}

/* The type in which nothing that the node does with its integers overflows. */
static enum ir_type working_type(const struct node *node, const struct value *x)
{
    bool is_wide = node_is_wide(node);
    for (int i = 0; i < node->operand_count; i++) {
        const bool divides = node->kind == NODE_DIVIDE || node->kind == NODE_REMAINDER;
        is_wide |= node_is_wide(x[i].node) || (divides && x[i].node->low == INT32_MIN);
    }
    return is_wide ? IR_I64 : IR_I32;
}

static ir_value integer_result(const struct evaluation *e, const struct node *node,
                               const struct value *x)
{
    struct builder *b = e->b;
    const enum ir_type type = working_type(node, x);
    const int first = node->kind == NODE_CHOOSE;
    if (node->kind == NODE_NUMBER) {
        return ir_integer(b, type, node->low);
    }
    if (x[first].node->type == VALUE_REAL) {
        return ir_truncated(b, x[0].pair.re, INT32_MAX);
    }
    const ir_value p = as_integer(e, x[first], type);
    const ir_value q = node->operand_count > 1 ? as_integer(e, x[first + 1], type) : 0;
    switch (node->kind) {
    case NODE_NEGATE:
        return ir_negated(b, p);
    case NODE_ADD:
        return ir_add(b, p, q);
    case NODE_SUBTRACT:
        return ir_sub(b, p, q);
    case NODE_MULTIPLY:
        return ir_mul(b, p, q);
    case NODE_DIVIDE:
    case NODE_REMAINDER:
        return divided(e, node, x, p, q);
    case NODE_CHOOSE:
        return ir_select(b, as_condition(e, x[0]), p, q);
    case NODE_ABS:
        return ir_abs(b, p);
    case NODE_MIN:
    case NODE_MAX:
        return ir_extreme(b, p, q, node->kind == NODE_MAX);
    default:
        return p;
    }
}

static ir_value comparison(const struct evaluation *e, const struct node *node,
                           const struct value *x)
{
    struct builder *b = e->b;
    struct ir_pair sides[2];
    for (int i = 0; i < 2; i++) {
        sides[i] = x[0].node->type == VALUE_INTEGER && x[1].node->type == VALUE_INTEGER
                       ? (struct ir_pair){as_integer(e, x[i], working_type(node, x)), 0}
                       : as_number(e, x[i]);
    }
    ir_value is_equal = ir_equal(b, sides[0].re, sides[1].re);
    if (x[0].node->type == VALUE_COMPLEX || x[1].node->type == VALUE_COMPLEX) {
        is_equal = ir_and(b, is_equal, ir_equal(b, sides[0].im, sides[1].im));
    }
    if (node->kind == NODE_EQUAL || node->kind == NODE_UNEQUAL) {
        return node->kind == NODE_EQUAL ? is_equal : ir_not(b, is_equal);
    }
    const bool swaps = node->kind == NODE_GREATER || node->kind == NODE_AT_LEAST;
    const ir_value is_less = ir_less(b, sides[swaps].re, sides[!swaps].re);
    return node->kind == NODE_LESS || node->kind == NODE_GREATER ? is_less
                                                                 : ir_or(b, is_less, is_equal);
}

/* No value if the node is no condition. */
static ir_value condition_result(const struct evaluation *e, const struct node *node,
                                 const struct value *x)
{
    if (node->kind >= NODE_LESS && node->kind <= NODE_UNEQUAL) {
        return comparison(e, node, x);
    }
    if (node->kind == NODE_AND || node->kind == NODE_OR) {
        const ir_value first = as_condition(e, x[0]);
        return (node->kind == NODE_AND ? ir_and : ir_or)(e->b, first, as_condition(e, x[1]));
    }
    return node->kind == NODE_NOT ? ir_not(e->b, as_condition(e, x[0])) : 0;
}

/* ---- Reals and complex numbers ---- */

static struct ir_pair quotient(struct builder *b, const struct value *x, struct ir_pair p,
                               struct ir_pair q)
{
    if (x[1].node->type == VALUE_COMPLEX) {
        return ir_cdiv(b, p, q);
    }
    const ir_value re = ir_call(b, IR_DIVIDE, p.re, q.re);
    return (struct ir_pair){re, x[0].node->type == VALUE_COMPLEX ? ir_call(b, IR_DIVIDE, p.im, q.re)
                                                                 : p.im};
}

static struct ir_pair exponential(struct builder *b, const struct node *node, struct ir_pair z)
{
    const ir_value size = z.re == ir_real(b, 0) ? ir_real(b, 1) : ir_call(b, IR_EXP, z.re, 0);
    if (node->type == VALUE_REAL) {
        return (struct ir_pair){size, z.im};
    }
    const ir_value cosine = ir_call(b, IR_COS, z.im, 0);
    return ir_scaled(b, (struct ir_pair){cosine, ir_call(b, IR_SIN, z.im, 0)}, size);
}

static enum ir_function function_named(const char *name)
{
    enum ir_function function = IR_DIVIDE;
    while (strcmp(ir_describe_function(function)->name, name) != 0) {
        function++;
    }
    return function;
}

static ir_value real_result(const struct evaluation *e, const struct node *node,
                            const struct value *x, struct ir_pair p, struct ir_pair q)
{
    struct builder *b = e->b;
    switch (node->kind) {
    case NODE_SCALAR:
        return ir_emit(b, (struct ir_instruction){.operation = IR_FACTOR,
                                                  .type = e->real_type,
                                                  .integer = FACTOR_NAMED + node->which});
    case NODE_IMAG:
        return p.im;
    case NODE_NORM:
        return ir_norm(b, p);
    case NODE_ABS:
        return x[0].node->type == VALUE_COMPLEX ? ir_modulus(b, p) : ir_abs(b, p.re);
    case NODE_ARG:
        return ir_call(b, IR_ATAN2, p.im, p.re);
    case NODE_MIN:
    case NODE_MAX:
        return ir_extreme(b, p.re, q.re, node->kind == NODE_MAX);
    case NODE_FLOOR:
        return ir_floor(b, p.re);
    case NODE_CEIL:
        return ir_neg(b, ir_floor(b, ir_neg(b, p.re)));
    case NODE_MATHS:
        return ir_call(b, function_named(node->name), p.re, q.re);
    default:
        return p.re;
    }
}

/* A real's imaginary part is the constant zero, which the builder folds away. */
static struct ir_pair number_result(const struct evaluation *e, const struct node *node,
                                    const struct value *x)
{
    struct builder *b = e->b;
    const int first = node->kind == NODE_CHOOSE;
    const struct ir_pair none = {0, 0};
    const struct ir_pair p = node->operand_count > 0 ? as_number(e, x[first]) : none;
    const struct ir_pair q = node->operand_count > 1 ? as_number(e, x[first + 1]) : none;
    const ir_value zero = ir_real(b, 0);
    switch (node->kind) {
    case NODE_NUMBER:
        return node->type == VALUE_REAL ? (struct ir_pair){ir_real(b, node->number), zero}
                                        : (struct ir_pair){zero, ir_real(b, node->number)};
    case NODE_NEGATE:
        return (struct ir_pair){ir_neg(b, p.re), ir_neg(b, p.im)};
    case NODE_ADD:
        return ir_cadd(b, p, q);
    case NODE_SUBTRACT:
        return (struct ir_pair){ir_sub(b, p.re, q.re), ir_sub(b, p.im, q.im)};
    case NODE_MULTIPLY:
        return ir_cmul(b, p, q);
    case NODE_DIVIDE:
        return quotient(b, x, p, q);
    case NODE_CHOOSE: {
        const ir_value condition = as_condition(e, x[0]);
        return (struct ir_pair){ir_select(b, condition, p.re, q.re),
                                ir_select(b, condition, p.im, q.im)};
    }
    case NODE_CONJ:
        return (struct ir_pair){p.re, ir_neg(b, p.im)};
    case NODE_COMPLEX:
        return (struct ir_pair){p.re, q.re};
    case NODE_EXP:
        return exponential(b, node, p);
    default:
        return (struct ir_pair){real_result(e, node, x, p, q), zero};
    }
}

/* ---- Whole expressions ---- */

static struct value value_of_node(const struct evaluation *e, const struct node *node,
                                  const struct value *x)
{
    struct value value = {.node = node};
    if (node->kind == NODE_ELEMENT) {
        value.pair = load_named(e, node, x[0]);
    } else if (node->type != VALUE_INTEGER) {
        value.pair = number_result(e, node, x);
    } else {
        value.map = mapped(e, node, x);
        value.condition = value.map ? 0 : condition_result(e, node, x);
        value.pair.re = value.map || value.condition ? 0 : integer_result(e, node, x);
    }
    return value;
}

static struct value value_of(const struct evaluation *e, const struct expression *expression,
                             struct ir_pair x)
{
    struct value values[JITFFT_MAX_EXPRESSION];
    for (int i = 0; i < expression->count; i++) {
        const struct node *node = &expression->nodes[i];
        struct value operands[3] = {{.node = node}, {.node = node}, {.node = node}};
        for (int k = 0; k < node->operand_count; k++) {
            operands[k] = values[node->operands[k]];
        }
        values[i] = node->kind == NODE_X ? (struct value){.node = node, .pair = x}
                                         : value_of_node(e, node, operands);
        if (node->type == VALUE_REAL) {
            values[i].pair.im = ir_real(e->b, 0);
        }
    }
    return values[expression->result];
}

struct ir_pair evaluate_as(const struct site *site, const struct expression *expression,
                           struct ir_pair x, jitfft_type type)
{
    struct builder *b = site->item->g->b;
    const struct evaluation e = {site, b, site->item->g->m, ir_type_of(b, ir_real(b, 0))};
    const struct value value = value_of(&e, expression, x);
    if (value.node->type != VALUE_INTEGER || !type_integer_bytes(type)) {
        return scalars_of(b, as_number(&e, value), type);
    }
    ir_value held = as_integer(&e, value, integer_type(value.node));
    held = ir_extreme(b, held, ir_like(b, held, (double)largest_integer(type)), false);
    held = ir_extreme(b, held, ir_like(b, held, (double)-largest_integer(type) - 1), true);
    return (struct ir_pair){ir_convert(b, IR_I32, held), ir_integer(b, IR_I32, 0)};
}

struct ir_pair evaluate(const struct site *site, const struct expression *expression,
                        struct ir_pair x)
{
    return evaluate_as(site, expression, x, JITFFT_COMPLEX);
}
