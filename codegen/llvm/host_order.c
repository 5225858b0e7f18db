/* Reorders straight runs of a kernel for a processor with few registers. A value is loaded only
 * when nothing else can be done, and a result is finished and stored as soon as it can be. */
#include "codegen/llvm/host.h"

enum {
    SEVERAL = -1,
};

struct node {
    ir_value source; /* the one load of data that it depends on: 0 for none, or SEVERAL */
    int height;      /* of the longest way from it to a store */
    int uses;        /* that are yet to be placed */
    int waits;       /* operands of SEVERAL loads that are yet to be placed */
    ir_value *users;
    int user_count;
    ir_value renamed; /* once it is placed */
};

struct order {
    struct arena *arena;
    const struct ir_instruction *instructions;
    struct node *nodes;
    struct ir_kernel result;
    ir_value *ready;
    int ready_count;
    int unplaced_loads[BUFFER_LOCAL + 1];
};

bool buffers_may_overlap(enum buffer a, enum buffer b)
{
    return a == b || (a <= BUFFER_OUT_IMAG && b <= BUFFER_OUT_IMAG && (a ^ b) != 1);
}

static bool meets_any(const int *counts, enum buffer buffer)
{
    bool meets = false;
    for (enum buffer other = 0; other <= BUFFER_LOCAL; other++) {
        meets |= counts[other] > 0 && buffers_may_overlap(buffer, other);
    }
    return meets;
}

static void place(struct order *o, ir_value value)
{
    struct node *node = &o->nodes[value];
    if (node->renamed || !value) {
        return;
    }
    struct ir_instruction instruction = o->instructions[value];
    for (int i = 0; i < IR_MAX_OPERANDS; i++) {
        place(o, instruction.operands[i]);
        o->nodes[instruction.operands[i]].uses--;
        instruction.operands[i] = o->nodes[instruction.operands[i]].renamed;
    }
    node->renamed = o->result.header.count++;
    o->result.instructions[node->renamed] = instruction;
    o->unplaced_loads[instruction.access.buffer] -= instruction.operation == IR_LOAD;
    for (int i = 0; i < node->user_count; i++) {
        if (--o->nodes[node->users[i]].waits == 0) {
            o->ready[o->ready_count++] = node->users[i];
        }
    }
}

/* Lower is sooner. */
static int64_t urgency(const struct order *o, ir_value value)
{
    const struct ir_instruction *instruction = &o->instructions[value];
    bool loads = instruction->operation == IR_STORE &&
                 meets_any(o->unplaced_loads, instruction->access.buffer);
    const int64_t last = (int64_t)loads << 62;
    int freed = instruction->operation == IR_STORE;
    for (int i = 0; i < IR_MAX_OPERANDS; i++) {
        const struct node *operand = &o->nodes[instruction->operands[i]];
        loads |= operand->source > 0 && !o->nodes[operand->source].renamed;
        freed += operand->source != 0 && operand->uses == 1;
    }
    if (loads) {
        return last + (INT64_C(1) << 60) + value;
    }
    return ((int64_t)(freed == 0) << 56) + ((int64_t)o->nodes[value].height << 32) + value;
}

static void link_nodes(struct order *o, ir_value first, ir_value end)
{
    for (ir_value value = first; value < end; value++) {
        const struct ir_instruction *instruction = &o->instructions[value];
        struct node *node = &o->nodes[value];
        if (instruction->operation == IR_LOAD) {
            o->unplaced_loads[instruction->access.buffer]++;
            node->source = instruction->access.buffer == BUFFER_TABLES ? 0 : value;
        }
        for (int i = 0; i < IR_MAX_OPERANDS; i++) {
            struct node *operand = &o->nodes[instruction->operands[i]];
            if (operand->renamed || !operand->source) {
                continue;
            }
            const bool is_same = !node->source || node->source == operand->source;
            node->source = is_same ? operand->source : SEVERAL;
            if (operand->source == SEVERAL) {
                APPEND(o->arena, operand->users, operand->user_count, value);
                node->waits++;
            }
        }
        node->source = instruction->operation == IR_STORE ? SEVERAL : node->source;
        if (node->source == SEVERAL && node->waits == 0) {
            o->ready[o->ready_count++] = value;
        }
    }
    for (ir_value value = end - 1; value >= first; value--) {
        for (int i = 0; i < IR_MAX_OPERANDS; i++) {
            struct node *operand = &o->nodes[o->instructions[value].operands[i]];
            operand->height = (int)max64(operand->height, o->nodes[value].height + 1);
            operand->uses++;
        }
    }
}

/* What depends on at most one load of data is placed when something needs it. Prefetches are
 * spread evenly, since a burst of them would stall the core. */
static void order_run(struct order *o, ir_value first, ir_value end)
{
    link_nodes(o, first, end);
    int64_t prefetches = 0;
    for (ir_value value = first; value < end; value++) {
        prefetches += o->instructions[value].operation == IR_PREFETCH;
    }
    ir_value next = first;
    for (int64_t asked = 0; o->ready_count > 0;) {
        for (; next < end && asked * (end - first) < prefetches * (o->result.header.count - first);
             next++) {
            if (o->instructions[next].operation == IR_PREFETCH) {
                place(o, next);
                asked++;
            }
        }
        int best = 0;
        int64_t least = INT64_MAX;
        for (int i = 0; i < o->ready_count; i++) {
            const int64_t own = urgency(o, o->ready[i]);
            best = own < least ? i : best;
            least = min64(least, own);
        }
        const ir_value value = o->ready[best];
        o->ready[best] = o->ready[--o->ready_count];
        const struct ir_instruction *instruction = &o->instructions[value];
        if (instruction->operation == IR_STORE &&
            meets_any(o->unplaced_loads, instruction->access.buffer)) {
            for (ir_value load = first; load < value; load++) {
                place(o, o->instructions[load].operation == IR_LOAD ? load : 0);
            }
        }
        place(o, value);
    }
    for (ir_value value = first; value < end; value++) {
        place(o, value);
    }
}

const struct ir_kernel *order_for_registers(struct arena *arena, const struct ir_kernel *kernel)
{
    const int count = kernel->header.count;
    struct order *o = NEW(arena, struct order);
    o->arena = arena;
    o->instructions = kernel->instructions;
    o->nodes = NEW_ARRAY(arena, struct node, count);
    o->ready = NEW_ARRAY(arena, ir_value, count);
    o->result = (struct ir_kernel){kernel->header, NEW_ARRAY(arena, struct ir_instruction, count)};
    o->result.header.count = 1;
    for (ir_value first = 1, end = 1; first < count; first = end) {
        int stores[BUFFER_LOCAL + 1] = {0};
        for (; end < count; end++) {
            const struct ir_instruction *next = &kernel->instructions[end];
            stores[next->access.buffer] += next->operation == IR_STORE;
            if (next->operation == IR_LOAD
                    ? meets_any(stores, next->access.buffer)
                    : next->operation != IR_STORE && next->operation != IR_PREFETCH &&
                          ir_describe(next->operation)->has_effect) {
                break;
            }
        }
        order_run(o, first, end);
        if (end < count && kernel->instructions[end].operation != IR_LOAD) {
            place(o, end++);
        }
    }
    return &o->result;
}
