/* Interval arithmetic over kernel IR. */
#include "codegen/ranges.h"

static struct range whole_range(enum ir_type type)
{
    switch (type) {
    case IR_BOOL:
        return (struct range){0, 1};
    case IR_U16:
        return (struct range){0, UINT16_MAX};
    case IR_I16:
        return (struct range){INT16_MIN, INT16_MAX};
    case IR_I32:
        return (struct range){INT32_MIN, INT32_MAX};
    default:
        return (struct range){INT64_MIN, INT64_MAX};
    }
}

static bool overflows(enum ir_operation operation, int64_t a, int64_t b, int64_t *result)
{
    if (operation == IR_ADD) {
        return __builtin_add_overflow(a, b, result);
    }
    return operation == IR_SUB ? __builtin_sub_overflow(a, b, result)
                               : __builtin_mul_overflow(a, b, result);
}

/* Sums, differences and products are extreme at the corners. */
static struct range corner_range(enum ir_operation operation, struct range a, struct range b)
{
    struct range range = {INT64_MAX, INT64_MIN};
    for (int corner = 0; corner < 4; corner++) {
        int64_t result = 0;
        if (overflows(operation, corner & 1 ? a.most : a.least, corner & 2 ? b.most : b.least,
                      &result)) {
            return whole_range(IR_I64);
        }
        range = (struct range){min64(range.least, result), max64(range.most, result)};
    }
    return range;
}

static struct range range_of(const struct ir_kernel *kernel, const struct range *ranges,
                             const struct ir_instruction *instruction)
{
    const struct range a = ranges[instruction->operands[0]];
    const struct range b = ranges[instruction->operands[1]];
    const struct range c = ranges[instruction->operands[2]];
    switch (instruction->operation) {
    case IR_CONSTANT:
        return (struct range){instruction->integer, instruction->integer};
    case IR_THREAD:
        return (struct range){0, kernel->header.threads - 1};
    case IR_LOOP:
        return (struct range){0, instruction->integer - 1};
    case IR_BLOCK:
    case IR_TAKE:
        return (struct range){0, INT32_MAX};
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
        return corner_range(instruction->operation, a, b);
    case IR_DIV:
        return (struct range){max64(a.least, 0) / b.most, max64(a.most, 0) / b.most};
    case IR_MOD:
        return (struct range){0, min64(max64(a.most, 0), b.most - 1)};
    case IR_CONVERT:
    case IR_SECOND:
        return a;
    case IR_LESS:
        return (struct range){a.most < b.least, a.least < b.most};
    case IR_AND:
        return (struct range){a.least & b.least, a.most & b.most};
    case IR_SELECT:
        return (struct range){min64(b.least, c.least), max64(b.most, c.most)};
    case IR_LOAD:
        return whole_range(instruction->access.storage);
    default:
        return whole_range(instruction->type);
    }
}

const struct range *ir_find_ranges(struct arena *arena, const struct ir_kernel *kernel)
{
    struct range *ranges = NEW_ARRAY(arena, struct range, kernel->header.count);
    for (ir_value value = 1; value < kernel->header.count; value++) {
        const struct ir_instruction *instruction = &kernel->instructions[value];
        const struct range whole = whole_range(instruction->type);
        const struct range range =
            ir_is_real(instruction->type) ? whole : range_of(kernel, ranges, instruction);
        ranges[value] = range.least < whole.least || range.most > whole.most ? whole : range;
    }
    return ranges;
}

/* With m = ceil(2^s / d), x m / 2^s exceeds x / d by x (m d - 2^s) / (d 2^s), which is harmless
 * while it is under 1 / d. That holds at the latest for s = 31 + ceil(log2 d), where m < 2^32. */
struct reciprocal reciprocal_of(int32_t divisor, int32_t most)
{
    for (int shift = 0;; shift++) {
        const int64_t power = INT64_C(1) << shift;
        const int64_t multiplier = ceil_div(power, divisor);
        if (most * (multiplier * divisor - power) < power) {
            return (struct reciprocal){(uint32_t)multiplier, shift};
        }
    }
}
