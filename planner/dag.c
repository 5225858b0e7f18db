/* Builds, prunes, transposes and prints DAGs of real linear arithmetic. */
#include "planner/dag.h"

#include <float.h>
#include <math.h>

struct dag_builder dag_begin(struct arena *arena, int input_count)
{
    struct dag_builder b = {.arena = arena, .dag.input_count = input_count, .known.arena = arena};
    while (b.dag.node_count <= input_count) {
        APPEND(arena, b.dag.nodes, b.dag.node_count, (struct dag_node){0});
    }
    return b;
}

struct scalar dag_input(int position)
{
    return (struct scalar){1 + position, 1};
}

/* Constants that should be 0 or +-1 can miss it by a rounding. */
static long double snapped(long double x)
{
    const long double whole = roundl(x);
    return fabsl(x - whole) < 64 * LDBL_EPSILON ? whole : x;
}

struct scalar dag_times(struct scalar x, long double factor)
{
    const long double scale = snapped(x.scale * factor);
    return (struct scalar){scale == 0 ? DAG_ZERO : x.node, scale};
}

static int node_for(struct dag_builder *b, struct dag_node node)
{
    struct interned *known = intern(&b->known, &node, sizeof node);
    if (!known->number) {
        known->number = b->dag.node_count;
        APPEND(b->arena, b->dag.nodes, b->dag.node_count, node);
    }
    return (int)known->number;
}

/* Whose constant a sum keeps: best none at all, otherwise the larger, which bounds the ratio. */
static long double claim_to_lead(struct scalar x)
{
    if (fabsl(x.scale) == 1) {
        return x.scale > 0 ? LDBL_MAX : LDBL_MAX / 2;
    }
    return fabsl(x.scale);
}

struct scalar dag_sum(struct dag_builder *b, struct scalar x, struct scalar y)
{
    if (x.node == DAG_ZERO || y.node == DAG_ZERO) {
        return x.node == DAG_ZERO ? y : x;
    }
    if (x.node == y.node) {
        return dag_times((struct scalar){x.node, 1}, x.scale + y.scale);
    }
    const bool swap = claim_to_lead(y) > claim_to_lead(x);
    const struct scalar lead = swap ? y : x;
    const struct scalar other = swap ? x : y;
    const double ratio = (double)snapped(other.scale / lead.scale);
    return (struct scalar){node_for(b, (struct dag_node){lead.node, other.node, ratio}),
                           lead.scale};
}

static void drop_unused(struct arena *arena, struct dag *dag)
{
    bool *used = NEW_ARRAY(arena, bool, dag->node_count);
    for (int i = 0; i < dag->output_count; i++) {
        used[dag->outputs[i]] = true;
    }
    for (int i = dag->node_count - 1; i > dag->input_count; i--) {
        used[dag->nodes[i].augend] |= used[i];
        used[dag->nodes[i].scaled] |= used[i];
    }

    int *renamed = NEW_ARRAY(arena, int, dag->node_count);
    int kept = 0;
    for (int i = 0; i < dag->node_count; i++) {
        if (used[i] || i <= dag->input_count) {
            const struct dag_node node = dag->nodes[i];
            renamed[i] = kept;
            dag->nodes[kept++] =
                (struct dag_node){renamed[node.augend], renamed[node.scaled], node.factor};
        }
    }
    dag->node_count = kept;
    for (int i = 0; i < dag->output_count; i++) {
        dag->outputs[i] = renamed[dag->outputs[i]];
    }
}

const struct dag *dag_finish(struct dag_builder *b, const struct scalar *outputs, int count)
{
    b->dag.outputs = NEW_ARRAY(b->arena, int, count);
    b->dag.output_count = count;
    for (int i = 0; i < count; i++) {
        const struct scalar x = outputs[i];
        const bool settled = x.node == DAG_ZERO || x.scale == 1;
        b->dag.outputs[i] =
            settled ? x.node : node_for(b, (struct dag_node){DAG_ZERO, x.node, (double)x.scale});
    }
    struct dag *dag = NEW(b->arena, struct dag);
    *dag = b->dag;
    drop_unused(b->arena, dag);
    return dag;
}

void dag_transposed(struct dag_builder *b, const struct dag *dag, const struct scalar *at_outputs,
                    struct scalar *at_inputs)
{
    struct scalar *at = NEW_ARRAY(b->arena, struct scalar, dag->node_count);
    for (int i = 0; i < dag->output_count; i++) {
        at[dag->outputs[i]] = dag_sum(b, at[dag->outputs[i]], at_outputs[i]);
    }
    for (int i = dag->node_count - 1; i > dag->input_count; i--) {
        const struct dag_node node = dag->nodes[i];
        at[node.augend] = dag_sum(b, at[node.augend], at[i]);
        at[node.scaled] = dag_sum(b, at[node.scaled], dag_times(at[i], node.factor));
    }
    for (int i = 0; i < dag->input_count; i++) {
        at_inputs[i] = at[1 + i];
    }
}

void dag_print(struct text *text, const struct dag *dag, const char *name)
{
    text_print(text, "digraph \"%s\" {\n  rankdir=LR\n", name);
    for (int i = 0; i < dag->input_count; i++) {
        text_print(text, "  n%d [shape=box, label=\"x%d.%s\"]\n", 1 + i, i / 2,
                   i % 2 ? "im" : "re");
    }
    for (int i = dag->input_count + 1; i < dag->node_count; i++) {
        const struct dag_node node = dag->nodes[i];
        text_print(text, "  n%d [label=\"+\"]\n", i);
        if (node.augend != DAG_ZERO) {
            text_print(text, "  n%d -> n%d\n", node.augend, i);
        }
        text_print(text, "  n%d -> n%d [label=\"", node.scaled, i);
        text_real(text, node.factor, 6);
        text_print(text, "\"]\n");
    }
    for (int i = 0; i < dag->output_count; i++) {
        if (dag->outputs[i] != DAG_ZERO) {
            text_print(text, "  y%d [shape=box, label=\"y%d.%s\"]\n  n%d -> y%d\n", i, i / 2,
                       i % 2 ? "im" : "re", dag->outputs[i], i);
        }
    }
    text_print(text, "}\n");
}
