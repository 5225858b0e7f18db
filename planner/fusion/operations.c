/* The operators and functions of the expression language: what each takes, and what it yields. */
#include "planner/fusion/operations.h"

#include "base/integers.h"

#define ANY VALUE_COMPLEX, VALUE_INTEGER, VALUE_COMPLEX
#define ORDERED VALUE_REAL, VALUE_INTEGER, VALUE_REAL
#define TO_INTEGER(takes) takes, VALUE_INTEGER, VALUE_INTEGER
#define TO_REAL(takes) takes, VALUE_REAL, VALUE_REAL
#define MATHS(name, operands) {name, NODE_MATHS, operands, TO_REAL(VALUE_REAL), 0}

const struct operation unary_operators[] = {
    {"-", NODE_NEGATE, 1, ANY, 0},
    {"!", NODE_NOT, 1, TO_INTEGER(VALUE_REAL), 0},
    {0},
};

const struct operation binary_operators[] = {
    {"||", NODE_OR, 2, TO_INTEGER(VALUE_REAL), 1},
    {"&&", NODE_AND, 2, TO_INTEGER(VALUE_REAL), 2},
    {"==", NODE_EQUAL, 2, TO_INTEGER(VALUE_COMPLEX), 3},
    {"!=", NODE_UNEQUAL, 2, TO_INTEGER(VALUE_COMPLEX), 3},
    {"<=", NODE_AT_MOST, 2, TO_INTEGER(VALUE_REAL), 4},
    {">=", NODE_AT_LEAST, 2, TO_INTEGER(VALUE_REAL), 4},
    {"<", NODE_LESS, 2, TO_INTEGER(VALUE_REAL), 4},
    {">", NODE_GREATER, 2, TO_INTEGER(VALUE_REAL), 4},
    {"+", NODE_ADD, 2, ANY, 5},
    {"-", NODE_SUBTRACT, 2, ANY, 5},
    {"*", NODE_MULTIPLY, 2, ANY, 6},
    {"/", NODE_DIVIDE, 2, ANY, 6},
    {"%", NODE_REMAINDER, 2, TO_INTEGER(VALUE_INTEGER), 6},
    {0},
};

const struct operation choice = {"?:", NODE_CHOOSE, 3, ANY, 0};

const struct operation functions[] = {
    {"conj", NODE_CONJ, 1, VALUE_COMPLEX, VALUE_REAL, VALUE_COMPLEX, 0},
    {"real", NODE_REAL, 1, TO_REAL(VALUE_COMPLEX), 0},
    {"imag", NODE_IMAG, 1, TO_REAL(VALUE_COMPLEX), 0},
    {"norm", NODE_NORM, 1, TO_REAL(VALUE_COMPLEX), 0},
    {"abs", NODE_ABS, 1, VALUE_COMPLEX, VALUE_INTEGER, VALUE_REAL, 0},
    {"arg", NODE_ARG, 1, TO_REAL(VALUE_COMPLEX), 0},
    {"complex", NODE_COMPLEX, 2, VALUE_REAL, VALUE_COMPLEX, VALUE_COMPLEX, 0},
    {"exp", NODE_EXP, 1, VALUE_COMPLEX, VALUE_REAL, VALUE_COMPLEX, 0},
    {"min", NODE_MIN, 2, ORDERED, 0},
    {"max", NODE_MAX, 2, ORDERED, 0},
    {"int", NODE_INT, 1, TO_INTEGER(VALUE_REAL), 0},
    {"floor", NODE_FLOOR, 1, TO_REAL(VALUE_REAL), 0},
    {"ceil", NODE_CEIL, 1, TO_REAL(VALUE_REAL), 0},
    MATHS("rint", 1),
    MATHS("sqrt", 1),
    MATHS("pow", 2),
    MATHS("log", 1),
    MATHS("log2", 1),
    MATHS("log10", 1),
    MATHS("sin", 1),
    MATHS("cos", 1),
    MATHS("tan", 1),
    MATHS("asin", 1),
    MATHS("acos", 1),
    MATHS("atan", 1),
    MATHS("atan2", 2),
    MATHS("sinh", 1),
    MATHS("cosh", 1),
    MATHS("tanh", 1),
    MATHS("erf", 1),
    MATHS("erfc", 1),
    {0},
};

/* Wide enough for any sum or product of bounds. */
struct bounds {
    __int128 low, high;
};

static struct bounds joined(struct bounds a, __int128 value)
{
    return (struct bounds){value < a.low ? value : a.low, value > a.high ? value : a.high};
}

static int64_t reach(const struct node *a)
{
    return max64(-a->low, a->high);
}

static struct bounds product_bounds(const struct node *a, const struct node *b)
{
    const __int128 first = (__int128)a->low * b->low;
    struct bounds bounds = joined((struct bounds){first, first}, (__int128)a->low * b->high);
    return joined(joined(bounds, (__int128)a->high * b->low), (__int128)a->high * b->high);
}

static struct bounds quotient_bounds(const struct node *a, const struct node *b)
{
    const int64_t most = reach(a) / max64(b->low, 1);
    return (struct bounds){a->low >= 0 && b->low >= 0 ? 0 : -most, most};
}

static struct bounds remainder_bounds(const struct node *a, const struct node *b)
{
    const int64_t most = min64(reach(a), max64(reach(b) - 1, 0));
    return (struct bounds){a->low >= 0 ? 0 : -most, most};
}

static struct bounds bounds_of(enum node_kind kind, const struct node *a, const struct node *b,
                               const struct node *c)
{
    switch (kind) {
    case NODE_NEGATE:
        return (struct bounds){-a->high, -a->low};
    case NODE_ADD:
        return (struct bounds){(__int128)a->low + b->low, (__int128)a->high + b->high};
    case NODE_SUBTRACT:
        return (struct bounds){(__int128)a->low - b->high, (__int128)a->high - b->low};
    case NODE_MULTIPLY:
        return product_bounds(a, b);
    case NODE_DIVIDE:
        return quotient_bounds(a, b);
    case NODE_REMAINDER:
        return remainder_bounds(a, b);
    case NODE_CHOOSE:
        return (struct bounds){min64(b->low, c->low), max64(b->high, c->high)};
    case NODE_ABS:
        return (struct bounds){0, reach(a)};
    case NODE_MIN:
        return (struct bounds){min64(a->low, b->low), min64(a->high, b->high)};
    case NODE_MAX:
        return (struct bounds){max64(a->low, b->low), max64(a->high, b->high)};
    case NODE_INT:
        return a->type == VALUE_INTEGER ? (struct bounds){a->low, a->high}
                                        : (struct bounds){INT32_MIN, INT32_MAX};
    default:
        return (struct bounds){0, 1};
    }
}

bool settle_node(const struct expression *expression, const struct operation *operation,
                 struct node *node)
{
    const struct node *nodes = expression->nodes;
    int64_t widest = operation->least;
    for (int i = node->kind == NODE_CHOOSE; i < node->operand_count; i++) {
        widest = max64(widest, nodes[node->operands[i]].type);
    }
    node->type = (enum value_type)min64(widest, operation->most);
    if (node->type != VALUE_INTEGER) {
        return true;
    }
    const struct bounds bounds = bounds_of(node->kind, &nodes[node->operands[0]],
                                           &nodes[node->operands[1]], &nodes[node->operands[2]]);
    const int64_t limit = INT64_C(1) << MOST_INTEGER_BITS;
    node->low = (int64_t)bounds.low;
    node->high = (int64_t)bounds.high;
    return bounds.low >= -limit && bounds.high <= limit;
}
