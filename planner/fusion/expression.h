/* The expression language: text becomes a typed list of nodes. docs/fusion.md defines it. */
#ifndef JITFFT_PLANNER_FUSION_EXPRESSION_H
#define JITFFT_PLANNER_FUSION_EXPRESSION_H

#include "jitfft.h"

enum {
    MAX_EXPRESSION_NESTING = 32,
    /* The indices are those of the axes, and then these. */
    INDEX_BATCH = JITFFT_MAX_AXES,
    INDEX_FLAT = INDEX_BATCH + 1,
    INDEX_COUNT = INDEX_FLAT + 1,
};

/* Each converts to the later ones. */
enum value_type {
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_COMPLEX,
};

enum node_kind {
    NODE_NUMBER, /* an integer's `low`, or else `number`, which is imaginary if it is complex */
    NODE_X,
    NODE_INDEX, /* these three are the one at position `which` */
    NODE_SCALAR,
    NODE_ELEMENT,
    NODE_NEGATE,
    NODE_NOT,
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_MULTIPLY,
    NODE_DIVIDE,
    NODE_REMAINDER,
    NODE_LESS,
    NODE_GREATER,
    NODE_AT_MOST,
    NODE_AT_LEAST,
    NODE_EQUAL,
    NODE_UNEQUAL,
    NODE_AND,
    NODE_OR,
    NODE_CHOOSE,
    NODE_CONJ,
    NODE_REAL,
    NODE_IMAG,
    NODE_NORM,
    NODE_ABS,
    NODE_ARG,
    NODE_COMPLEX,
    NODE_EXP,
    NODE_MIN,
    NODE_MAX,
    NODE_INT,
    NODE_FLOOR,
    NODE_CEIL,
    NODE_MATHS, /* C's real function of that `name` */
};

struct node {
    enum node_kind kind;
    enum value_type type;
    int16_t operand_count, operands[3]; /* positions of earlier nodes */
    union {
        double number;
        int which;
        const char *name;
    };
    int64_t low, high; /* of an integer, inclusive */
};

/* Each node takes a character or more. */
struct expression {
    int count, result;
    bool uses_x;
    struct node nodes[JITFFT_MAX_EXPRESSION];
};

/* What the names of an expression mean. */
struct scope {
    const char *field; /* of the description, for errors */
    bool has_x;
    enum value_type x;
    int64_t counts[INDEX_COUNT]; /* of each index's values; 0 if there is no such axis */
    const jitfft_named_array *arrays;
    const char (*scalars)[JITFFT_MAX_NAME];
};

/* The text is shorter than JITFFT_MAX_EXPRESSION. */
jitfft_status expression_parse(const char *text, const struct scope *scope,
                               struct expression *expression);

/* Whether an array or a scalar can be called so: it is an identifier, and not the language's. */
bool name_is_free(const char *name);

static inline enum value_type expression_type(const struct expression *expression)
{
    return expression->nodes[expression->result].type;
}

static inline bool node_is_wide(const struct node *node)
{
    return node->type == VALUE_INTEGER && (node->low < INT32_MIN || node->high > INT32_MAX);
}

static inline bool type_is_complex(jitfft_type type)
{
    return type == JITFFT_COMPLEX || type == JITFFT_COMPLEX_I16 || type == JITFFT_COMPLEX_I32;
}

/* The bytes of each integer of the type, or 0 if it holds reals. */
static inline int type_integer_bytes(jitfft_type type)
{
    if (type == JITFFT_I16 || type == JITFFT_COMPLEX_I16) {
        return 2;
    }
    return type == JITFFT_I32 || type == JITFFT_COMPLEX_I32 ? 4 : 0;
}

#endif
