/* The interpreter's registers, and the operations on them that have no effect. */
#include "tests/interpreter/machine.h"

#include <math.h>
#include <string.h>

/* A quiet NaN with a mark, above a position that survives rounding to f32. */
#define GARBAGE_NAN INT64_C(0x7ffc000000000000)
enum {
    ORIGIN_SHIFT = 29,
    ORIGIN_MASK = (1 << 21) - 1,
};

union lane garbage_of(enum ir_type type, ir_value origin)
{
    const int64_t nan = GARBAGE_NAN | (int64_t)(origin & ORIGIN_MASK) << ORIGIN_SHIFT;
    return (union lane){.integer = ir_is_real(type) ? nan : GARBAGE};
}

ir_value garbage_origin(union lane real)
{
    const bool is_garbage = (real.integer & GARBAGE_NAN) == GARBAGE_NAN;
    return is_garbage ? (ir_value)(real.integer >> ORIGIN_SHIFT & ORIGIN_MASK) : 0;
}

/* For each value, the instruction after which it is dead. */
static ir_value *find_deaths(struct machine *m)
{
    const struct ir_instruction *instructions = m->kernel->instructions;
    const int count = m->kernel->header.count;
    ir_value *deaths = NEW_ARRAY(m->arena, ir_value, count);
    ir_value *open = NEW_ARRAY(m->arena, ir_value, count);
    int depth = 0;
    for (ir_value value = 1; value < count; value++) {
        const enum ir_operation operation = instructions[value].operation;
        deaths[value] = value;
        for (int i = 0; i < IR_MAX_OPERANDS; i++) {
            deaths[instructions[value].operands[i]] = value;
        }
        if (operation == IR_IF || operation == IR_LOOP) {
            open[depth++] = value;
        } else if (operation == IR_END) {
            const ir_value start = open[--depth];
            m->placements[start].partner = value;
            m->placements[value].partner = start;
            /* The next turn of a loop needs its counter, and what it uses from outside. */
            for (ir_value outer = 1; instructions[start].operation == IR_LOOP && outer <= start;
                 outer++) {
                deaths[outer] = deaths[outer] >= start ? value : deaths[outer];
            }
        }
    }
    return deaths;
}

static int registers_needed(const struct ir_instruction *instruction)
{
    if (instruction->operation == IR_LOAD) {
        return instruction->access.width;
    }
    return instruction->type != IR_VOID;
}

void place_values(struct machine *m)
{
    const int count = m->kernel->header.count;
    m->placements = NEW_ARRAY(m->arena, struct placement, count);
    const ir_value *deaths = find_deaths(m);
    ir_value *first_dying = NEW_ARRAY(m->arena, ir_value, count);
    ir_value *next_dying = NEW_ARRAY(m->arena, ir_value, count);
    int *spare = NEW_ARRAY(m->arena, int, 2 * count);
    int spare_count = 0;
    m->register_count = 1;
    for (ir_value value = 1; value < count; value++) {
        for (int i = 0; i < registers_needed(&m->kernel->instructions[value]); i++) {
            m->placements[value].registers[i] =
                spare_count ? spare[--spare_count] : m->register_count++;
        }
        next_dying[value] = first_dying[deaths[value]];
        first_dying[deaths[value]] = value;
        for (ir_value dead = first_dying[value]; dead; dead = next_dying[dead]) {
            for (int i = 0; i < registers_needed(&m->kernel->instructions[dead]); i++) {
                spare[spare_count++] = m->placements[dead].registers[i];
            }
        }
    }
}

static int64_t integer_result(enum ir_operation operation, int64_t a, int64_t b)
{
    if (operation == IR_AND && (a == 0 || b == 0)) {
        return 0;
    }
    if (a == GARBAGE || b == GARBAGE) {
        return GARBAGE;
    }
    int64_t result = 0;
    switch (operation) {
    case IR_ADD:
        return __builtin_add_overflow(a, b, &result) ? GARBAGE : result;
    case IR_SUB:
        return __builtin_sub_overflow(a, b, &result) ? GARBAGE : result;
    case IR_MUL:
        return __builtin_mul_overflow(a, b, &result) ? GARBAGE : result;
    case IR_DIV:
        return a < 0 ? GARBAGE : a / b;
    case IR_MOD:
        return a < 0 ? GARBAGE : a % b;
    case IR_LESS:
        return a < b;
    case IR_EQUAL:
        return a == b;
    case IR_CALL:
        return a < 0 || b <= 0 ? GARBAGE : a / b;
    default:
        return a;
    }
}

/* Two roundings equal one for a sum or product of f32, as a double has over twice their digits. */
static double real_result(enum ir_operation operation, bool is_f32, double a, double b, double c)
{
    switch (operation) {
    case IR_ADD:
        return is_f32 ? (float)(a + b) : a + b;
    case IR_SUB:
        return is_f32 ? (float)(a - b) : a - b;
    case IR_MUL:
        return is_f32 ? (float)(a * b) : a * b;
    case IR_NEG:
        return -a;
    default:
        return is_f32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    }
}

#define CALL_1(function) function(a)
#define CALL_2(function) function(a, b)

static double call_result(enum ir_function function, double a, double b)
{
    switch (function) {
#define X(name, text, operands)                                                                    \
    case IR_##name:                                                                                \
        return CALL_##operands(text);
        IR_MATHS(X)
#undef X
    default:
        return a / b;
    }
}

/* Of the operations that only expressions use, on reals or to them. */
static union lane mixed_result(const struct ir_instruction *instruction, ir_value value,
                               union lane a, union lane b)
{
    const bool is_f32 = instruction->type == IR_F32;
    if (instruction->operation == IR_CALL) {
        const double result = call_result(instruction->integer, a.real, b.real);
        return (union lane){.real = is_f32 ? (float)result : result};
    }
    if (instruction->operation != IR_CAST) {
        return (union lane){.integer = instruction->operation == IR_LESS ? a.real < b.real
                                                                         : a.real == b.real};
    }
    if (instruction->type == IR_I32) {
        const bool fits = a.real > INT32_MIN - 1.0 && a.real < INT32_MAX + 1.0;
        return (union lane){.integer = fits ? (int32_t)a.real : GARBAGE};
    }
    return a.integer == GARBAGE
               ? garbage_of(instruction->type, value)
               : (union lane){.real = is_f32 ? (float)a.integer : (double)a.integer};
}

static bool is_mixed(const struct machine *m, const struct ir_instruction *instruction)
{
    const enum ir_operation operation = instruction->operation;
    return operation == IR_CAST ||
           ((operation == IR_CALL || operation == IR_LESS || operation == IR_EQUAL) &&
            ir_is_real(m->kernel->instructions[instruction->operands[0]].type));
}

static union lane uniform_result(const struct machine *m, const struct block *block,
                                 const struct ir_instruction *instruction)
{
    if (instruction->operation == IR_BLOCK) {
        return (union lane){.integer = block->index};
    }
    if (instruction->operation == IR_BATCH) {
        return (union lane){.integer = m->interpretation->batch};
    }
    if (!ir_is_real(instruction->type)) {
        return (union lane){.integer = instruction->integer};
    }
    const double real = instruction->operation == IR_FACTOR
                            ? m->interpretation->factors[instruction->integer]
                            : instruction->real;
    return (union lane){.real = instruction->type == IR_F32 ? (float)real : real};
}

/* Threads that are off compute too: their values end with the region, and nothing here traps. */
void run_arithmetic(const struct machine *m, struct block *block)
{
    const struct ir_instruction *instruction = &m->kernel->instructions[block->next];
    const enum ir_operation operation = instruction->operation;
    const enum ir_type type = instruction->type;
    const int threads = m->threads;
    union lane *result = lanes_of(m, block, block->next, 0);
    const union lane *a = lanes_of(m, block, instruction->operands[0], operation == IR_SECOND);
    const union lane *b = lanes_of(m, block, instruction->operands[1], 0);
    const union lane *c = lanes_of(m, block, instruction->operands[2], 0);

    if (operation == IR_THREAD) {
        for (int t = 0; t < threads; t++) {
            result[t].integer = t;
        }
    } else if (!instruction->operands[0]) {
        const union lane uniform = uniform_result(m, block, instruction);
        for (int t = 0; t < threads; t++) {
            result[t] = uniform;
        }
    } else if (operation == IR_SECOND) {
        memcpy(result, a, threads * sizeof *result);
    } else if (operation == IR_SELECT) {
        for (int t = 0; t < threads; t++) {
            const union lane chosen = a[t].integer ? b[t] : c[t];
            result[t] = a[t].integer == GARBAGE ? garbage_of(type, block->next) : chosen;
        }
    } else if (is_mixed(m, instruction)) {
        for (int t = 0; t < threads; t++) {
            result[t] = mixed_result(instruction, block->next, a[t], b[t]);
        }
    } else if (ir_is_real(type)) {
        for (int t = 0; t < threads; t++) {
            result[t].real =
                real_result(operation, type == IR_F32, a[t].real, b[t].real, c[t].real);
        }
    } else {
        for (int t = 0; t < threads; t++) {
            const int64_t exact = integer_result(operation, a[t].integer, b[t].integer);
            result[t].integer = type == IR_I32 && exact != (int32_t)exact ? GARBAGE : exact;
        }
    }
}
