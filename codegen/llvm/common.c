/* Lowers the instructions that mean the same on every target. */
#include "codegen/llvm/lowering.h"

static LLVMValueRef resize(const struct lowering *l, LLVMValueRef x, enum ir_type type,
                           bool is_signed)
{
    return LLVMBuildIntCast2(l->builder, x, type_like(x, llvm_type(type)), is_signed, "");
}

/* LLVM would divide by a constant as if the dividend could be anything. */
static LLVMValueRef build_quotient(const struct lowering *l, enum ir_type type, LLVMValueRef x,
                                   int64_t most, int64_t divisor)
{
    if (most > INT32_MAX || divisor > INT32_MAX || (divisor & (divisor - 1)) == 0) {
        return LLVMBuildUDiv(l->builder, x, integer_like(l, x, divisor), "");
    }
    if (most < divisor) {
        return integer_like(l, x, 0);
    }
    const struct reciprocal reciprocal = reciprocal_of((int32_t)divisor, (int32_t)most);
    const bool is_narrow = most * reciprocal.multiplier <= UINT32_MAX;
    x = resize(l, x, is_narrow ? IR_I32 : IR_I64, false);
    x = LLVMBuildMul(l->builder, x, integer_like(l, x, reciprocal.multiplier), "");
    x = LLVMBuildLShr(l->builder, x, integer_like(l, x, reciprocal.shift), "");
    return resize(l, x, type, false);
}

static LLVMValueRef lower_division(const struct lowering *l,
                                   const struct ir_instruction *instruction, LLVMValueRef x)
{
    const int64_t most = l->ranges[instruction->operands[0]].most;
    const int64_t divisor = l->ranges[instruction->operands[1]].most;
    if (instruction->operation == IR_MOD && (divisor & (divisor - 1)) == 0) {
        return LLVMBuildAnd(l->builder, x, integer_like(l, x, divisor - 1), "");
    }
    LLVMValueRef quotient = build_quotient(l, instruction->type, x, most, divisor);
    if (instruction->operation == IR_DIV) {
        return quotient;
    }
    return LLVMBuildSub(l->builder, x,
                        LLVMBuildMul(l->builder, quotient, integer_like(l, x, divisor), ""), "");
}

/* Integers wrap, and promise LLVM nothing: threads that are off may compute with garbage. */
static LLVMValueRef lower_arithmetic(const struct lowering *l,
                                     const struct ir_instruction *instruction, LLVMValueRef *x)
{
    LLVMBuilderRef builder = l->builder;
    const bool is_real = ir_is_real(instruction->type);
    const bool takes_reals = ir_is_real(l->kernel->instructions[instruction->operands[0]].type);
    switch (instruction->operation) {
    case IR_ADD:
        return LLVMBuildBinOp(builder, is_real ? LLVMFAdd : LLVMAdd, x[0], x[1], "");
    case IR_SUB:
        return LLVMBuildBinOp(builder, is_real ? LLVMFSub : LLVMSub, x[0], x[1], "");
    case IR_MUL:
        return LLVMBuildBinOp(builder, is_real ? LLVMFMul : LLVMMul, x[0], x[1], "");
    case IR_NEG:
        return LLVMBuildFNeg(builder, x[0], "");
    case IR_FMA: /* fused wherever the processor can, and never a call */
        return build_intrinsic(l, "llvm.fmuladd", (LLVMTypeRef[]){LLVMTypeOf(x[0]), NULL}, x);
    case IR_DIV:
    case IR_MOD:
        return lower_division(l, instruction, x[0]);
    case IR_CONVERT:
        return resize(l, x[0], instruction->type,
                      l->kernel->instructions[instruction->operands[0]].type != IR_BOOL);
    case IR_LESS:
        return takes_reals ? LLVMBuildFCmp(builder, LLVMRealOLT, x[0], x[1], "")
                           : LLVMBuildICmp(builder, LLVMIntSLT, x[0], x[1], "");
    case IR_EQUAL:
        return takes_reals ? LLVMBuildFCmp(builder, LLVMRealOEQ, x[0], x[1], "")
                           : LLVMBuildICmp(builder, LLVMIntEQ, x[0], x[1], "");
    case IR_CAST:
        return LLVMBuildCast(builder, is_real ? LLVMSIToFP : LLVMFPToSI, x[0],
                             type_like(x[0], llvm_type(instruction->type)), "");
    case IR_CALL:
        return lower_call(l, instruction, x);
    case IR_AND:
        return LLVMBuildAnd(builder, x[0], x[1], "");
    default:
        return LLVMBuildSelect(builder, x[0], x[1], x[2], "");
    }
}

void find_operands(const struct lowering *l, const struct ir_instruction *instruction,
                   LLVMValueRef operands[IR_MAX_OPERANDS])
{
    for (int i = 0; i < IR_MAX_OPERANDS; i++) {
        operands[i] = l->values[instruction->operands[i]];
    }
    if (instruction->access.width && operands[IR_PREDICATE] == llvm_integer(IR_BOOL, 1)) {
        operands[IR_PREDICATE] = NULL;
    }
}

LLVMValueRef lower_common(struct lowering *l, ir_value value, LLVMValueRef *operands)
{
    const struct ir_instruction *instruction = &l->kernel->instructions[value];
    const struct range range = l->ranges[value];
    if (range.least == range.most && !ir_describe(instruction->operation)->has_effect) {
        return llvm_integer(instruction->type, range.least);
    }
    switch (instruction->operation) {
    case IR_CONSTANT:
        return LLVMConstReal(llvm_type(instruction->type), instruction->real);
    case IR_BLOCK:
        return l->block;
    case IR_BATCH:
        return l->batch;
    case IR_FACTOR:
        return l->factors[instruction->integer];
    case IR_SECOND:
        return l->seconds[instruction->operands[0]];
    case IR_IF:
        open_if(l, operands[0]);
        return NULL;
    case IR_LOOP:
        return open_loop(l, llvm_integer(IR_I32, 0),
                         operands[0] ? operands[0] : llvm_integer(IR_I32, instruction->integer));
    case IR_END:
        close_region(l);
        return NULL;
    default:
        return lower_arithmetic(l, instruction, operands);
    }
}
