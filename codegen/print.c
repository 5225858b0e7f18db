/* Prints kernel IR for a person. */
#include "codegen/ir.h"

#include <inttypes.h>

static const char *const type_names[] = {
    [IR_VOID] = "void", [IR_BOOL] = "bool", [IR_I32] = "i32", [IR_I64] = "i64", [IR_F32] = "f32",
    [IR_F64] = "f64",   [IR_U16] = "u16",   [IR_I16] = "i16", [IR_F16] = "f16", [IR_BF16] = "bf16",
};

static const char *const buffer_names[] = {
    [BUFFER_IN] = "in",
    [BUFFER_IN_IMAG] = "in_imag",
    [BUFFER_OUT] = "out",
    [BUFFER_OUT_IMAG] = "out_imag",
    [BUFFER_SCRATCH] = "scratch",
    [BUFFER_COUNTERS] = "counters",
    [BUFFER_TABLES] = "tables",
    [BUFFER_TALLIES] = "tallies",
    [BUFFER_NAMED] = "named0",
    "named1",
    "named2",
    "named3",
    "named4",
    "named5",
    "named6",
    "named7",
    [BUFFER_LOCAL] = "local",
};

static const char *const hint_names[] = {
    [IR_PLAIN] = "",
    [IR_STREAMING] = " streaming",
    [IR_AGAIN] = " again",
    [IR_COHERENT] = " coherent",
};

/* The validator quotes faulty instructions, so any field may be out of range. */
#define NAME(names, position)                                                                      \
    ((unsigned)(position) < (unsigned)COUNT_OF(names) ? (names)[position] : "?")

static void print_constant(struct text *text, const struct ir_instruction *constant)
{
    if (ir_is_real(constant->type)) {
        text_real(text, constant->real, constant->type == IR_F32 ? 9 : 17);
    } else {
        text_print(text, "%" PRId64, constant->integer);
    }
}

static void print_operand(struct text *text, const struct ir_kernel *kernel, const char *before,
                          ir_value value)
{
    if (!value) {
        return;
    }
    text_print(text, "%s", before);
    if (value > 0 && value < kernel->header.count &&
        kernel->instructions[value].operation == IR_CONSTANT) {
        print_constant(text, &kernel->instructions[value]);
    } else {
        text_print(text, "%%%d", value);
    }
}

static void print_access(struct text *text, const struct ir_kernel *kernel,
                         const struct ir_instruction *instruction)
{
    const struct ir_access access = instruction->access;
    text_print(text, " %dx%s %s[", access.width, NAME(type_names, access.storage),
               NAME(buffer_names, access.buffer));
    print_operand(text, kernel, "", instruction->operands[IR_INDEX]);
    if (instruction->integer) {
        text_print(text, " + %" PRId64, instruction->integer);
    }
    text_print(text, "]%s", NAME(hint_names, access.hint));
    print_operand(text, kernel, " of member ", instruction->operands[IR_MEMBER]);
    print_operand(text, kernel, " = ", instruction->operands[IR_FIRST]);
    print_operand(text, kernel, ", ", instruction->operands[IR_NEXT]);
    print_operand(text, kernel, " if ", instruction->operands[IR_PREDICATE]);
}

const char *ir_type_name(enum ir_type type)
{
    return NAME(type_names, type);
}

const char *ir_buffer_name(enum buffer buffer)
{
    return NAME(buffer_names, buffer);
}

void ir_print_instruction(struct text *text, const struct ir_kernel *kernel, ir_value value)
{
    const struct ir_instruction *instruction = &kernel->instructions[value];
    if (instruction->type != IR_VOID) {
        text_print(text, "%%%d: %s = ", value, NAME(type_names, instruction->type));
    }
    text_print(text, "%s", ir_describe(instruction->operation)->text);
    switch (instruction->operation) {
    case IR_CONSTANT:
        print_operand(text, kernel, " ", value);
        break;
    case IR_FACTOR:
    case IR_LOOP:
        text_print(text, " %" PRId64, instruction->integer);
        print_operand(text, kernel, ", or only ", instruction->operands[0]);
        break;
    case IR_CALL:
        text_print(text, " %s",
                   (uint64_t)instruction->integer < IR_FUNCTION_COUNT
                       ? ir_describe_function(instruction->integer)->name
                       : "?");
        print_operand(text, kernel, " ", instruction->operands[0]);
        print_operand(text, kernel, ", ", instruction->operands[1]);
        break;
    case IR_LOAD:
    case IR_STORE:
    case IR_PREFETCH:
        print_access(text, kernel, instruction);
        break;
    default:
        for (int i = 0; i < IR_MAX_OPERANDS; i++) {
            print_operand(text, kernel, i ? ", " : " ", instruction->operands[i]);
        }
    }
}

void ir_print(struct text *text, const struct ir_kernel *kernel)
{
    const struct ir_header *header = &kernel->header;
    text_print(text, "kernel %s, threads %d, local bytes %d, cluster %d, resident %d\n",
               NAME(type_names, header->real_type), header->threads, header->local_bytes,
               header->cluster_blocks, header->resident_blocks);
    int depth = 1;
    for (ir_value value = 1; value < header->count; value++) {
        const enum ir_operation operation = kernel->instructions[value].operation;
        if (operation == IR_CONSTANT) {
            continue; /* printed where it is used */
        }
        depth -= operation == IR_END;
        text_print(text, "%*s", 2 * depth, "");
        ir_print_instruction(text, kernel, value);
        text_print(text, "\n");
        depth += operation == IR_IF || operation == IR_LOOP;
    }
}
