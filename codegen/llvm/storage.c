/* Converts between values and the 16-bit types that store them, by integer arithmetic where the
 * processor cannot, as LLVM would call a run-time library. */
#include "codegen/llvm/lowering.h"

/* Bit patterns of f32. */
enum {
    MAGNITUDE = 0x7fffffff,
    INFINITE = 0x7f800000,
    ONE_HALF = 126 << 23,
    F16_SHIFT = 13,           /* from the last digit of an f32 to that of an f16 */
    F16_REBIAS = 112 << 23,   /* the difference of their exponents' biases */
    F16_NORMAL = 113 << 23,   /* 2^-14, the least normal f16 */
    F16_OVERFLOW = 143 << 23, /* 2^16 */
};

static LLVMValueRef with(const struct lowering *l, LLVMOpcode operation, LLVMValueRef x,
                         int64_t constant)
{
    return LLVMBuildBinOp(l->builder, operation, x, integer_like(l, x, constant), "");
}

static LLVMValueRef if_below(const struct lowering *l, LLVMValueRef x, int64_t limit,
                             LLVMValueRef below, LLVMValueRef otherwise)
{
    LLVMValueRef is_below = LLVMBuildICmp(l->builder, LLVMIntSLT, x, integer_like(l, x, limit), "");
    return LLVMBuildSelect(l->builder, is_below, below, otherwise, "");
}

static LLVMValueRef bits_as(const struct lowering *l, LLVMValueRef x, LLVMTypeRef scalar)
{
    return LLVMBuildBitCast(l->builder, x, type_like(x, scalar), "");
}

/* An operation on f32 values, given and yielded as bits. */
static LLVMValueRef with_real(const struct lowering *l, LLVMOpcode operation, LLVMValueRef bits,
                              int64_t constant)
{
    LLVMValueRef x = bits_as(l, bits, LLVMFloatType());
    LLVMValueRef y = bits_as(l, integer_like(l, bits, constant), LLVMFloatType());
    return bits_as(l, LLVMBuildBinOp(l->builder, operation, x, y, ""), LLVMInt32Type());
}

/* Drops the low `count` bits, rounding to nearest even. */
static LLVMValueRef round_off(const struct lowering *l, LLVMValueRef bits, int count)
{
    LLVMValueRef is_odd = with(l, LLVMAnd, with(l, LLVMLShr, bits, count), 1);
    LLVMValueRef nudge = with(l, LLVMAdd, is_odd, (1 << (count - 1)) - 1);
    return with(l, LLVMLShr, LLVMBuildAdd(l->builder, bits, nudge, ""), count);
}

/* The last digit of 0.5 is worth 2^-24, as is that of a subnormal f16: adding it converts. */
static LLVMValueRef widen_f16(const struct lowering *l, LLVMValueRef half)
{
    LLVMValueRef magnitude = with(l, LLVMAnd, half, 0x7fff);
    LLVMValueRef shifted = with(l, LLVMShl, magnitude, F16_SHIFT);
    LLVMValueRef subnormal = with_real(l, LLVMFSub, with(l, LLVMOr, magnitude, ONE_HALF), ONE_HALF);
    LLVMValueRef bits = if_below(l, magnitude, 0x7c00, with(l, LLVMAdd, shifted, F16_REBIAS),
                                 with(l, LLVMOr, shifted, INFINITE));
    bits = if_below(l, magnitude, 0x400, subnormal, bits);
    return LLVMBuildOr(l->builder, bits, with(l, LLVMShl, with(l, LLVMAnd, half, 0x8000), 16), "");
}

static LLVMValueRef narrow_f16(const struct lowering *l, LLVMValueRef bits)
{
    LLVMValueRef magnitude = with(l, LLVMAnd, bits, MAGNITUDE);
    LLVMValueRef subnormal =
        with(l, LLVMSub, with_real(l, LLVMFAdd, magnitude, ONE_HALF), ONE_HALF);
    LLVMValueRef normal = round_off(l, with(l, LLVMSub, magnitude, F16_REBIAS), F16_SHIFT);
    LLVMValueRef half = if_below(l, magnitude, INFINITE + 1, integer_like(l, bits, 0x7c00),
                                 integer_like(l, bits, 0x7e00));
    half = if_below(l, magnitude, F16_OVERFLOW, normal, half);
    half = if_below(l, magnitude, F16_NORMAL, subnormal, half);
    return LLVMBuildOr(l->builder, half, with(l, LLVMAnd, with(l, LLVMLShr, bits, 16), 0x8000), "");
}

static LLVMValueRef narrow_bf16(const struct lowering *l, LLVMValueRef bits)
{
    return if_below(l, with(l, LLVMAnd, bits, MAGNITUDE), INFINITE + 1, round_off(l, bits, 16),
                    integer_like(l, bits, 0x7fc0));
}

LLVMValueRef build_widening(const struct lowering *l, enum ir_type storage, LLVMValueRef stored)
{
    if (storage == ir_widened(storage)) {
        return stored;
    }
    if (storage == IR_F16 && l->converts_f16) {
        return LLVMBuildFPExt(l->builder, bits_as(l, stored, LLVMHalfType()),
                              type_like(stored, LLVMFloatType()), "");
    }
    LLVMValueRef bits = LLVMBuildIntCast2(l->builder, stored, type_like(stored, LLVMInt32Type()),
                                          storage == IR_I16, "");
    if (ir_widened(storage) == IR_I32) {
        return bits;
    }
    bits = storage == IR_F16 ? widen_f16(l, bits) : with(l, LLVMShl, bits, 16);
    return bits_as(l, bits, LLVMFloatType());
}

LLVMValueRef build_narrowing(const struct lowering *l, enum ir_type storage, LLVMValueRef value)
{
    if (storage == ir_widened(storage)) {
        return value;
    }
    if ((storage == IR_F16 && l->converts_f16) || (storage == IR_BF16 && l->converts_bf16)) {
        LLVMTypeRef type = type_like(value, storage == IR_F16 ? LLVMHalfType() : LLVMBFloatType());
        return bits_as(l, LLVMBuildFPTrunc(l->builder, value, type, ""), LLVMInt16Type());
    }
    LLVMValueRef bits = bits_as(l, value, LLVMInt32Type());
    if (ir_widened(storage) != IR_I32) {
        bits = storage == IR_F16 ? narrow_f16(l, bits) : narrow_bf16(l, bits);
    }
    return LLVMBuildTrunc(l->builder, bits, type_like(bits, LLVMInt16Type()), "");
}
