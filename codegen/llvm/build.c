/* Short forms of what LLVM's C interface makes long. */
#include "codegen/llvm/lowering.h"

#include <string.h>

LLVMTypeRef llvm_type(enum ir_type type)
{
    switch (type) {
    case IR_VOID:
        return LLVMVoidType();
    case IR_BOOL:
        return LLVMInt1Type();
    case IR_F32:
        return LLVMFloatType();
    case IR_F64:
        return LLVMDoubleType();
    default:
        return LLVMIntType(8 * ir_type_bytes(type));
    }
}

LLVMTypeRef type_like(LLVMValueRef model, LLVMTypeRef scalar)
{
    return is_vector(model) ? LLVMVectorType(scalar, LLVMGetVectorSize(LLVMTypeOf(model))) : scalar;
}

LLVMValueRef llvm_integer(enum ir_type type, int64_t value)
{
    return LLVMConstTruncOrBitCast(LLVMConstInt(LLVMInt64Type(), value, true), llvm_type(type));
}

LLVMValueRef integer_like(const struct lowering *l, LLVMValueRef model, int64_t value)
{
    LLVMValueRef wide = llvm_integer(IR_I64, value);
    if (is_vector(model)) {
        wide = build_splat(l, wide, LLVMGetVectorSize(LLVMTypeOf(model)));
    }
    return LLVMBuildTruncOrBitCast(l->builder, wide, LLVMTypeOf(model), "");
}

LLVMValueRef build_splat(const struct lowering *l, LLVMValueRef scalar, unsigned lanes)
{
    LLVMValueRef empty = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), lanes));
    LLVMValueRef first =
        LLVMBuildInsertElement(l->builder, empty, scalar, llvm_integer(IR_I32, 0), "");
    return LLVMBuildShuffleVector(l->builder, first, empty,
                                  LLVMConstNull(LLVMVectorType(LLVMInt32Type(), lanes)), "");
}

LLVMValueRef build_intrinsic(const struct lowering *l, const char *name, LLVMTypeRef *overloads,
                             LLVMValueRef *arguments)
{
    size_t count = 0;
    while (overloads && overloads[count]) {
        count++;
    }
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(
        l->module, LLVMLookupIntrinsicID(name, strlen(name)), overloads, count);
    return LLVMBuildCall2(l->builder, LLVMGlobalGetValueType(callee), callee, arguments,
                          LLVMCountParams(callee), "");
}

LLVMAttributeRef llvm_attribute(const char *name)
{
    return LLVMCreateEnumAttribute(LLVMGetGlobalContext(),
                                   LLVMGetEnumAttributeKindForName(name, strlen(name)), 0);
}

void start_function(struct lowering *l, const char *name, LLVMTypeRef result,
                    LLVMTypeRef *parameters, int count)
{
    l->function =
        LLVMAddFunction(l->module, name, LLVMFunctionType(result, parameters, count, false));
    LLVMAddAttributeAtIndex(l->function, LLVMAttributeFunctionIndex, llvm_attribute("nounwind"));
    l->builder = LLVMCreateBuilder();
    LLVMPositionBuilderAtEnd(l->builder, LLVMAppendBasicBlock(l->function, ""));
}

static LLVMTypeRef parameter_type(const struct lowering *l, enum parameter_kind kind)
{
    if (kind == PARAMETER_BUFFER) {
        return LLVMPointerType(LLVMInt8Type(), GLOBAL_SPACE);
    }
    return llvm_type(kind == PARAMETER_FACTOR ? l->kernel->header.real_type : IR_I64);
}

static void take_parameter(struct lowering *l, struct parameter parameter, LLVMValueRef value)
{
    switch (parameter.kind) {
    case PARAMETER_BUFFER:
        l->buffers[parameter.which] = value;
        break;
    case PARAMETER_BATCH:
        l->batch = value;
        break;
    case PARAMETER_FACTOR:
        l->factors[parameter.which] = value;
        break;
    case PARAMETER_OFFSET:
        l->buffers[parameter.which] =
            LLVMBuildGEP2(l->builder, LLVMInt8Type(), l->buffers[parameter.which], &value, 1, "");
        break;
    }
}

void start_gpu_kernel(struct lowering *l, unsigned convention, int local_bytes)
{
    struct parameter parameters[MAX_PARAMETERS];
    LLVMTypeRef types[MAX_PARAMETERS];
    const int count =
        list_parameters(l->kernel->header.is_fused, l->profile->is_opencl, parameters);
    for (int i = 0; i < count; i++) {
        types[i] = parameter_type(l, parameters[i].kind);
    }
    start_function(l, KERNEL_NAME, LLVMVoidType(), types, count);
    LLVMSetFunctionCallConv(l->function, convention);
    for (int i = 0; i < count; i++) {
        take_parameter(l, parameters[i], LLVMGetParam(l->function, i));
    }

    LLVMTypeRef local_type = LLVMArrayType2(LLVMInt8Type(), local_bytes);
    LLVMValueRef local =
        LLVMAddGlobalInAddressSpace(l->module, local_type, "jitfft_local", LOCAL_SPACE);
    LLVMSetAlignment(local, 16);
    if (local_bytes) {
        LLVMSetInitializer(local, LLVMGetUndef(local_type));
        LLVMSetLinkage(local, LLVMInternalLinkage);
    }
    l->buffers[BUFFER_LOCAL] = local;
}

LLVMValueRef build_element(const struct lowering *l, enum ir_type storage, LLVMValueRef pointer,
                           LLVMValueRef index)
{
    return LLVMBuildGEP2(l->builder, llvm_type(storage), pointer, &index, 1, "");
}

static struct region *open_region(struct lowering *l)
{
    struct region *region = NEW(l->arena, struct region);
    region->outer = l->region;
    region->after = LLVMCreateBasicBlockInContext(LLVMGetGlobalContext(), "");
    l->region = region;
    return region;
}

void open_if(struct lowering *l, LLVMValueRef condition)
{
    LLVMBasicBlockRef body = LLVMAppendBasicBlock(l->function, "");
    LLVMBuildCondBr(l->builder, condition, body, open_region(l)->after);
    LLVMPositionBuilderAtEnd(l->builder, body);
}

LLVMValueRef open_loop(struct lowering *l, LLVMValueRef first, LLVMValueRef end)
{
    LLVMBasicBlockRef before = LLVMGetInsertBlock(l->builder);
    LLVMBasicBlockRef body = LLVMAppendBasicBlock(l->function, "");
    LLVMBuildBr(l->builder, body);
    LLVMPositionBuilderAtEnd(l->builder, body);
    struct region *loop = open_region(l);
    loop->counter = LLVMBuildPhi(l->builder, LLVMTypeOf(first), "");
    loop->end = end;
    LLVMAddIncoming(loop->counter, &first, &before, 1);
    return loop->counter;
}

void close_region(struct lowering *l)
{
    const struct region *region = l->region;
    if (region->counter) {
        LLVMBasicBlockRef last = LLVMGetInsertBlock(l->builder);
        LLVMValueRef next =
            LLVMBuildNSWAdd(l->builder, region->counter, integer_like(l, region->counter, 1), "");
        LLVMAddIncoming(region->counter, &next, &last, 1);
        LLVMBuildCondBr(l->builder, LLVMBuildICmp(l->builder, LLVMIntSLT, next, region->end, ""),
                        LLVMGetInstructionParent(region->counter), region->after);
    } else {
        LLVMBuildBr(l->builder, region->after);
    }
    LLVMAppendExistingBasicBlock(l->function, region->after);
    LLVMPositionBuilderAtEnd(l->builder, region->after);
    l->region = region->outer;
}
