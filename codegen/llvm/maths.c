/* Lowers IR_CALL. What no instruction does comes from libclc on a GPU, and on the host from the C
 * library, through a pointer among the arguments. */
#include "codegen/llvm/lowering.h"

#include "base/error.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <string.h>

enum {
    MOST_INLINED = 64, /* instructions */
};

/* The build takes the functions out of libclc, so that none has to be found or searched here. */
#define EMBED(name, file)                                                                          \
    __asm__(".pushsection .rodata\n.balign 8\n" #name ": .incbin \"" JITFFT_LIBCLC_DIR "/" file    \
            "\"\n" #name "_end:\n.popsection");                                                    \
    extern const char name[], name##_end[] // NOLINT(bugprone-macro-parentheses): a declarator

EMBED(nvptx_maths, "nvptx64--nvidiacl.bc");
EMBED(amdgpu_maths, "amdgcn--amdhsa.bc");

static LLVMValueRef call_libclc(const struct lowering *l, const struct ir_instruction *call,
                                LLVMValueRef *x)
{
    const struct ir_function_info *info = ir_describe_function(call->integer);
    struct text name = {.arena = l->arena};
    text_print(&name, "_Z%zu%s%.*s", strlen(info->name), info->name, info->operand_count,
               call->type == IR_F32 ? "ff" : "dd");
    LLVMTypeRef real = llvm_type(call->type);
    LLVMTypeRef type =
        LLVMFunctionType(real, (LLVMTypeRef[]){real, real}, info->operand_count, false);
    LLVMValueRef callee = LLVMGetNamedFunction(l->module, name.chars);
    callee = callee ? callee : LLVMAddFunction(l->module, name.chars, type);
    return LLVMBuildCall2(l->builder, type, callee, x, info->operand_count, "");
}

/* In the entry block, so that a loop does not grow the stack. */
static LLVMValueRef build_slot(const struct lowering *l, LLVMTypeRef type)
{
    LLVMBuilderRef builder = LLVMCreateBuilder();
    LLVMPositionBuilderBefore(builder,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(l->function)));
    LLVMValueRef slot = LLVMBuildAlloca(builder, type, "");
    LLVMDisposeBuilder(builder);
    return slot;
}

static LLVMValueRef call_host(const struct lowering *l, const struct ir_instruction *call,
                              LLVMValueRef *x)
{
    LLVMTypeRef type = LLVMTypeOf(x[0]);
    LLVMValueRef arguments[] = {
        build_slot(l, type),
        x[1] ? build_slot(l, type) : NULL,
        llvm_integer(IR_I32, is_vector(x[0]) ? LLVMGetVectorSize(type) : 1),
        llvm_integer(IR_I32, call->type),
        llvm_integer(IR_I32, call->integer),
    };
    LLVMBuildStore(l->builder, x[0], arguments[0]);
    if (x[1]) {
        LLVMBuildStore(l->builder, x[1], arguments[1]);
    } else {
        arguments[1] = arguments[0];
    }
    LLVMTypeRef types[COUNT_OF(arguments)];
    for (int i = 0; i < COUNT_OF(arguments); i++) {
        types[i] = LLVMTypeOf(arguments[i]);
    }
    LLVMBuildCall2(l->builder, LLVMFunctionType(LLVMVoidType(), types, COUNT_OF(types), false),
                   l->host_maths, arguments, COUNT_OF(arguments), "");
    return LLVMBuildLoad2(l->builder, type, arguments[0], "");
}

LLVMValueRef lower_call(const struct lowering *l, const struct ir_instruction *call,
                        LLVMValueRef *x)
{
    LLVMTypeRef overloads[] = {LLVMTypeOf(x[0]), NULL};
    if (call->integer == IR_DIVIDE) {
        return LLVMBuildBinOp(l->builder, ir_is_real(call->type) ? LLVMFDiv : LLVMUDiv, x[0], x[1],
                              "");
    }
    if (call->integer == IR_SQRT) {
        return build_intrinsic(l, "llvm.sqrt", overloads, x);
    }
    if (call->integer == IR_RINT && strcmp(l->profile->processor, "x86-64") != 0) {
        return build_intrinsic(l, "llvm.rint", overloads, x);
    }
    return l->host_maths ? call_host(l, call, x) : call_libclc(l, call, x);
}

bool needs_libclc(LLVMModuleRef module)
{
    for (LLVMValueRef f = LLVMGetFirstFunction(module); f; f = LLVMGetNextFunction(f)) {
        if (LLVMIsDeclaration(f) && !LLVMGetIntrinsicID(f)) {
            return true;
        }
    }
    return false;
}

static int count_instructions(LLVMValueRef function)
{
    int count = 0;
    for (LLVMBasicBlockRef b = LLVMGetFirstBasicBlock(function); b; b = LLVMGetNextBasicBlock(b)) {
        for (LLVMValueRef i = LLVMGetFirstInstruction(b); i; i = LLVMGetNextInstruction(i)) {
            count++;
        }
    }
    return count;
}

/* libclc was built for one old processor, and names it. A butterfly calls a function for each of
 * its points, so only the shortest are inlined. */
static void adopt_function(LLVMValueRef function)
{
    static const char *const names[] = {"target-cpu", "target-features"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, names[i],
                                         strlen(names[i]));
    }
    LLVMSetLinkage(function, LLVMInternalLinkage);
    if (count_instructions(function) > MOST_INLINED) {
        LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                       LLVMGetEnumAttributeKind(llvm_attribute("alwaysinline")));
        LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, llvm_attribute("noinline"));
    }
}

jitfft_status link_libclc(const struct lowering *l)
{
    const bool is_amd = l->profile->target == TARGET_AMDGPU;
    const char *start = is_amd ? amdgpu_maths : nvptx_maths;
    const size_t size = (uintptr_t)(is_amd ? amdgpu_maths_end : nvptx_maths_end) - (uintptr_t)start;
    LLVMModuleRef library = NULL;
    if (LLVMParseBitcode2(LLVMCreateMemoryBufferWithMemoryRange(start, size, "", false),
                          &library)) {
        return FAIL(JITFFT_ERROR_COMPILE,
                    "this LLVM cannot read the libclc that it was built with");
    }
    LLVMSetTarget(library, l->profile->triple);
    LLVMSetDataLayout(library, LLVMGetDataLayoutStr(l->module));
    if (LLVMLinkModules2(l->module, library)) {
        return FAIL(JITFFT_ERROR_COMPILE, "libclc does not link for %s", l->profile->name);
    }
    for (LLVMValueRef f = LLVMGetFirstFunction(l->module); f; f = LLVMGetNextFunction(f)) {
        if (f != l->function && !LLVMIsDeclaration(f)) {
            adopt_function(f);
        }
    }
    for (LLVMValueRef g = LLVMGetFirstGlobal(l->module); g; g = LLVMGetNextGlobal(g)) {
        if (!LLVMIsDeclaration(g)) {
            LLVMSetLinkage(g, LLVMInternalLinkage);
        }
    }
    return JITFFT_OK;
}
