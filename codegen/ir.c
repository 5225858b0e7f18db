/* Facts about the kernel IR's operations and types. */
#include "codegen/ir.h"

const struct ir_operation_info *ir_describe(enum ir_operation operation)
{
    static const struct ir_operation_info operations[] = {
#define X(name, text, operands, effect) {text, operands, effect},
        IR_OPERATIONS(X)
#undef X
    };
    return &operations[operation];
}

const struct ir_function_info *ir_describe_function(enum ir_function function)
{
    static const struct ir_function_info functions[] = {{"divide", 2},
#define X(name, text, operands) {#text, operands},
                                                        IR_MATHS(X)
#undef X
    };
    return &functions[function];
}

int ir_type_bytes(enum ir_type type)
{
    static const int bytes[] = {
        [IR_BOOL] = 1, [IR_I32] = 4, [IR_I64] = 8, [IR_F32] = 4,  [IR_F64] = 8,
        [IR_U16] = 2,  [IR_I16] = 2, [IR_F16] = 2, [IR_BF16] = 2,
    };
    return bytes[type];
}

enum ir_type ir_widened(enum ir_type storage)
{
    if (storage == IR_F16 || storage == IR_BF16) {
        return IR_F32;
    }
    return storage == IR_U16 || storage == IR_I16 ? IR_I32 : storage;
}
