/* A DAG of real linear arithmetic in which every node is one instruction.
 *
 * A value under construction is a node times a pending constant. Multiplying it only changes that
 * constant, and the next addition absorbs it in a fused multiply-add. So a butterfly takes as many
 * instructions as its algorithm has additions. */
#ifndef JITFFT_PLANNER_DAG_H
#define JITFFT_PLANNER_DAG_H

#include "base/intern.h"
#include "base/text.h"

enum {
    DAG_ZERO = 0, /* the node that is always zero; inputs follow it */
};

/* augend + factor * scaled. */
struct dag_node {
    int augend, scaled;
    double factor;
};

struct dag {
    int input_count, output_count, node_count;
    struct dag_node *nodes; /* each after its operands; those up to the last input are blank */
    int *outputs;
};

struct scalar {
    int node;
    long double scale;
};

struct dag_builder {
    struct arena *arena;
    struct dag dag;
    struct intern known;
};

struct dag_builder dag_begin(struct arena *arena, int input_count);
struct scalar dag_input(int position);
struct scalar dag_times(struct scalar x, long double factor);
struct scalar dag_sum(struct dag_builder *b, struct scalar x, struct scalar y);

/* The DAG of what those outputs need. */
const struct dag *dag_finish(struct dag_builder *b, const struct scalar *outputs, int count);

/* Adds the transpose of `dag`, fed with a value for each of its outputs, and gives one for each of
 * its inputs. */
void dag_transposed(struct dag_builder *b, const struct dag *dag, const struct scalar *at_outputs,
                    struct scalar *at_inputs);

static inline int dag_instructions(const struct dag *dag)
{
    return dag->node_count - dag->input_count - 1;
}

/* Prints it as a Graphviz digraph. */
void dag_print(struct text *text, const struct dag *dag, const char *name);

#endif
