/* Follows integers whose lanes differ by known amounts, so that accesses need no gathers. */
#include "codegen/llvm/host.h"

static int64_t wrapping_product(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static int64_t floor_div(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

bool pattern_is_uniform(const struct host *h, const struct pattern *pattern)
{
    for (int lane = 1; lane < h->lanes; lane++) {
        if (pattern->offsets[lane] != pattern->offsets[0]) {
            return false;
        }
    }
    return true;
}

static struct pattern *new_pattern(const struct host *h, LLVMValueRef base, int64_t multiple)
{
    struct pattern *pattern = NEW(h->l->arena, struct pattern);
    pattern->base = base;
    pattern->multiple = base ? multiple : 0;
    return pattern;
}

const struct pattern *evident_pattern(const struct host *h, LLVMValueRef value)
{
    if (!LLVMIsConstant(value)) {
        return is_vector(value)
                   ? NULL
                   : new_pattern(
                         h, LLVMBuildSExtOrBitCast(h->l->builder, value, LLVMInt64Type(), ""), 1);
    }
    struct pattern *pattern = new_pattern(h, NULL, 0);
    for (int lane = 0; lane < h->lanes; lane++) {
        pattern->offsets[lane] = LLVMConstIntGetSExtValue(lane_of_constant(value, lane));
    }
    return pattern;
}

LLVMValueRef pattern_value(const struct host *h, const struct pattern *pattern, enum ir_type type)
{
    const bool is_uniform = pattern_is_uniform(h, pattern);
    LLVMValueRef offsets = is_uniform ? llvm_integer(type, pattern->offsets[0])
                                      : lane_constants(h, type, pattern->offsets);
    if (!pattern->base) {
        return offsets;
    }
    LLVMValueRef base = LLVMBuildTruncOrBitCast(h->l->builder, pattern->base, llvm_type(type), "");
    return LLVMBuildAdd(h->l->builder, is_uniform ? base : as_vector(h, base), offsets, "");
}

static LLVMValueRef base_with(const struct host *h, LLVMOpcode operation, LLVMValueRef base,
                              int64_t constant)
{
    return base ? LLVMBuildBinOp(h->l->builder, operation, base, llvm_integer(IR_I64, constant), "")
                : NULL;
}

static const struct pattern *sum(const struct host *h, const struct pattern *a,
                                 const struct pattern *b)
{
    LLVMValueRef base = a->base ? a->base : b->base;
    if (a->base && b->base) {
        base = LLVMBuildAdd(h->l->builder, a->base, b->base, "");
    }
    struct pattern *result = new_pattern(h, base, gcd(a->multiple, b->multiple));
    for (int lane = 0; lane < h->lanes; lane++) {
        result->offsets[lane] = (int64_t)((uint64_t)a->offsets[lane] + (uint64_t)b->offsets[lane]);
    }
    return result;
}

static const struct pattern *scaled(const struct host *h, const struct pattern *a, int64_t factor)
{
    int64_t multiple = 0;
    if (__builtin_mul_overflow(a->multiple, factor, &multiple)) {
        multiple = 1;
    }
    struct pattern *result = new_pattern(h, base_with(h, LLVMMul, a->base, factor), multiple);
    for (int lane = 0; lane < h->lanes; lane++) {
        result->offsets[lane] = wrapping_product(a->offsets[lane], factor);
    }
    return result;
}

static const struct pattern *product(const struct host *h, const struct pattern *a,
                                     const struct pattern *b)
{
    if (!b->base && pattern_is_uniform(h, b)) {
        return scaled(h, a, b->offsets[0]);
    }
    return !a->base && pattern_is_uniform(h, a) ? scaled(h, b, a->offsets[0]) : NULL;
}

static const struct pattern *quotient(const struct host *h, const struct pattern *a,
                                      int64_t divisor)
{
    const int64_t step = gcd(a->multiple, divisor);
    if (step == divisor) {
        struct pattern *result =
            new_pattern(h, base_with(h, LLVMSDiv, a->base, divisor), a->multiple / divisor);
        for (int lane = 0; lane < h->lanes; lane++) {
            result->offsets[lane] = floor_div(a->offsets[lane], divisor);
        }
        return result;
    }
    /* Lanes that no multiple of `step` parts have the same quotient. */
    const int64_t steps = floor_div(a->offsets[0], step);
    for (int lane = 1; lane < h->lanes; lane++) {
        if (floor_div(a->offsets[lane], step) != steps) {
            return NULL;
        }
    }
    LLVMValueRef dividend = base_with(h, LLVMAdd, a->base, steps * step);
    return new_pattern(h, base_with(h, LLVMUDiv, dividend, divisor), 1);
}

static const struct pattern *combine(const struct host *h, enum ir_operation operation,
                                     const struct pattern *a, const struct pattern *b)
{
    if (!a || !b) {
        return operation == IR_CONVERT ? a : NULL;
    }
    switch (operation) {
    case IR_ADD:
        return sum(h, a, b);
    case IR_SUB:
        return sum(h, a, scaled(h, b, -1));
    case IR_MUL:
        return product(h, a, b);
    case IR_DIV:
        return quotient(h, a, b->offsets[0]);
    case IR_MOD: {
        const struct pattern *whole = quotient(h, a, b->offsets[0]);
        return whole ? sum(h, a, scaled(h, whole, -b->offsets[0])) : NULL;
    }
    default:
        return NULL;
    }
}

const struct pattern *derive_pattern(const struct host *h, ir_value value)
{
    const struct ir_instruction *instruction = &h->l->kernel->instructions[value];
    if (instruction->operation == IR_THREAD) {
        struct pattern *lanes = new_pattern(h, NULL, 0);
        for (int lane = 0; lane < h->lanes; lane++) {
            lanes->offsets[lane] = lane;
        }
        return lanes;
    }
    return combine(h, instruction->operation, h->patterns[instruction->operands[0]],
                   h->patterns[instruction->operands[1]]);
}

struct fork derive_fork(const struct host *h, ir_value value)
{
    const struct ir_instruction *instruction = &h->l->kernel->instructions[value];
    const ir_value *x = instruction->operands;
    struct fork fork = {0};
    if (instruction->operation == IR_SELECT) {
        fork = (struct fork){x[0], {h->patterns[x[2]], h->patterns[x[1]]}};
    } else if (instruction->operation == IR_CONVERT &&
               h->l->kernel->instructions[x[0]].type == IR_BOOL) {
        fork = (struct fork){
            x[0], {new_pattern(h, NULL, 0), evident_pattern(h, llvm_integer(IR_I64, 1))}};
    } else if (h->forks[x[0]].condition || h->forks[x[1]].condition) {
        fork.condition = h->forks[x[h->forks[x[0]].condition ? 0 : 1]].condition;
        for (int way = 0; way < 2; way++) {
            const struct pattern *operands[2];
            for (int i = 0; i < 2; i++) {
                const struct fork *own = &h->forks[x[i]];
                operands[i] = own->condition == fork.condition ? own->ways[way] : h->patterns[x[i]];
            }
            fork.ways[way] = combine(h, instruction->operation, operands[0], operands[1]);
        }
    }
    return fork.ways[0] && fork.ways[1] ? fork : (struct fork){0};
}
