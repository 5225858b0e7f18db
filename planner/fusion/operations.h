/* The operators and functions of the expression language: what each takes, and what it yields. */
#ifndef JITFFT_PLANNER_FUSION_OPERATIONS_H
#define JITFFT_PLANNER_FUSION_OPERATIONS_H

#include "planner/fusion/expression.h"

enum {
    MOST_INTEGER_BITS = 62,
};

struct operation {
    const char *name;
    enum node_kind kind;
    int operand_count;
    enum value_type takes; /* at most */
    /* Its result has the type of its widest operand, held within these two. */
    enum value_type least, most;
    int precedence; /* of a binary operator */
};

/* Each list ends with a NULL name. An operator stands before any that is its prefix. */
extern const struct operation unary_operators[], binary_operators[], functions[];
extern const struct operation choice;

/* Sets the type of the operation's node, and its bounds. False if an integer may grow too large. */
bool settle_node(const struct expression *expression, const struct operation *operation,
                 struct node *node);

#endif
