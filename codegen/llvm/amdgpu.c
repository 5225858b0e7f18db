/* Lowers a kernel for AMD GPUs, whose blocks never wait for each other. */
#include "codegen/llvm/lowering.h"

#include <llvm-c/IRReader.h>
#include <string.h>

enum {
    AMDGPU_KERNEL_CONVENTION = 91,
    CODE_OBJECT_VERSION = 500, /* what ROCm 5.3 and all later ones load */
};

/* The block's fences. LLVM 19's C interface can only build those of the whole system, which flush
 * caches, so these are parsed and then copied. */
struct fences {
    LLVMValueRef release, acquire;
};

static struct fences parse_fences(void)
{
    static const char text[] = "define void @fences() {\n"
                               "  fence syncscope(\"workgroup\") release\n"
                               "  fence syncscope(\"workgroup\") acquire\n"
                               "  ret void\n"
                               "}\n";
    LLVMModuleRef module = NULL;
    LLVMParseIRInContext(LLVMGetGlobalContext(),
                         LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), "", true),
                         &module, NULL);
    LLVMValueRef first =
        LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(LLVMGetFirstFunction(module)));
    return (struct fences){first, LLVMGetNextInstruction(first)};
}

static void lower_barrier(const struct lowering *l, struct fences fences)
{
    LLVMInsertIntoBuilder(l->builder, LLVMInstructionClone(fences.release));
    build_intrinsic(l, "llvm.amdgcn.s.barrier", NULL, NULL);
    LLVMInsertIntoBuilder(l->builder, LLVMInstructionClone(fences.acquire));
}

static void set_metadata(LLVMValueRef value, const char *kind, LLVMValueRef *fields, int count)
{
    LLVMValueRef node = LLVMMDNode(fields, count);
    if (LLVMIsAInstruction(value)) {
        LLVMSetMetadata(value, LLVMGetMDKindID(kind, strlen(kind)), node);
    } else {
        LLVMGlobalSetMetadata(value, LLVMGetMDKindID(kind, strlen(kind)),
                              LLVMValueAsMetadata(node));
    }
}

/* ---- Memory ---- */

static LLVMTypeRef access_type(struct ir_access access)
{
    return LLVMVectorType(llvm_type(access.storage), access.width);
}

static LLVMValueRef build_address(const struct lowering *l,
                                  const struct ir_instruction *instruction, LLVMValueRef index)
{
    const struct ir_access access = instruction->access;
    LLVMValueRef element = build_element(l, access.storage, l->buffers[access.buffer], index);
    return build_element(l, access.storage, element, llvm_integer(IR_I64, instruction->integer));
}

static void describe_access(LLVMValueRef instruction, struct ir_access access)
{
    LLVMSetAlignment(instruction, ir_access_bytes(access));
    if (access.hint == IR_STREAMING && access.buffer != BUFFER_LOCAL) {
        set_metadata(instruction, "nontemporal", &(LLVMValueRef){llvm_integer(IR_I32, 1)}, 1);
    }
    if (access.buffer == BUFFER_TABLES) {
        set_metadata(instruction, "invariant.load", NULL, 0);
    }
}

static LLVMValueRef lower_load(struct lowering *l, ir_value value, LLVMValueRef *operands)
{
    const struct ir_instruction *load = &l->kernel->instructions[value];
    LLVMTypeRef type = access_type(load->access);
    LLVMBasicBlockRef ways[] = {LLVMGetInsertBlock(l->builder), NULL};
    if (operands[IR_PREDICATE]) {
        open_if(l, operands[IR_PREDICATE]);
    }
    LLVMValueRef loaded =
        LLVMBuildLoad2(l->builder, type, build_address(l, load, operands[IR_INDEX]), "");
    describe_access(loaded, load->access);
    if (operands[IR_PREDICATE]) {
        ways[1] = LLVMGetInsertBlock(l->builder);
        close_region(l);
        LLVMValueRef outcomes[] = {LLVMConstNull(type), loaded};
        loaded = LLVMBuildPhi(l->builder, type, "");
        LLVMAddIncoming(loaded, outcomes, ways, COUNT_OF(ways));
    }
    LLVMValueRef scalars[2] = {NULL, NULL};
    for (int part = 0; part < load->access.width; part++) {
        LLVMValueRef stored =
            LLVMBuildExtractElement(l->builder, loaded, llvm_integer(IR_I32, part), "");
        scalars[part] = build_widening(l, load->access.storage, stored);
    }
    l->seconds[value] = scalars[1];
    return scalars[0];
}

static void lower_store(struct lowering *l, const struct ir_instruction *store,
                        LLVMValueRef *operands)
{
    if (operands[IR_PREDICATE]) {
        open_if(l, operands[IR_PREDICATE]);
    }
    LLVMValueRef scalars = LLVMGetPoison(access_type(store->access));
    for (int part = 0; part < store->access.width; part++) {
        LLVMValueRef stored = build_narrowing(l, store->access.storage, operands[IR_FIRST + part]);
        scalars =
            LLVMBuildInsertElement(l->builder, scalars, stored, llvm_integer(IR_I32, part), "");
    }
    describe_access(
        LLVMBuildStore(l->builder, scalars, build_address(l, store, operands[IR_INDEX])),
        store->access);
    if (operands[IR_PREDICATE]) {
        close_region(l);
    }
}

/* ---- The kernel ---- */

static LLVMValueRef lower_instruction(struct lowering *l, ir_value value, struct fences fences)
{
    const struct ir_instruction *instruction = &l->kernel->instructions[value];
    LLVMValueRef operands[IR_MAX_OPERANDS];
    find_operands(l, instruction, operands);
    switch (instruction->operation) {
    case IR_THREAD:
        return build_intrinsic(l, "llvm.amdgcn.workitem.id.x", NULL, NULL);
    case IR_LOAD:
        return lower_load(l, value, operands);
    case IR_STORE:
        lower_store(l, instruction, operands);
        return NULL;
    case IR_BARRIER:
        lower_barrier(l, fences);
        return NULL;
    case IR_PREFETCH:
        return NULL;
    default:
        return lower_common(l, value, operands);
    }
}

/* Unless it is told, LLVM has the launch prepare all of these. */
static void waive_inputs(const struct lowering *l)
{
    static const char *const inputs[] = {
        "completion-action", "default-queue",   "dispatch-id",   "dispatch-ptr",       "heap-ptr",
        "hostcall-ptr",      "implicitarg-ptr", "lds-kernel-id", "multigrid-sync-arg", "queue-ptr",
        "workgroup-id-y",    "workgroup-id-z",  "workitem-id-y", "workitem-id-z",
    };
    for (int i = 0; i < COUNT_OF(inputs); i++) {
        struct text attribute = {.arena = l->arena};
        text_print(&attribute, "amdgpu-no-%s", inputs[i]);
        LLVMAddTargetDependentFunctionAttr(l->function, attribute.chars, "");
    }
}

static void start_kernel(struct lowering *l)
{
    static const char version_flag[] = "amdhsa_code_object_version";
    const struct ir_header *header = &l->kernel->header;
    LLVMAddModuleFlag(l->module, LLVMModuleFlagBehaviorError, version_flag, strlen(version_flag),
                      LLVMValueAsMetadata(llvm_integer(IR_I32, CODE_OBJECT_VERSION)));
    start_gpu_kernel(l, AMDGPU_KERNEL_CONVENTION, header->local_bytes);
    LLVMSetVisibility(l->function, LLVMProtectedVisibility);
    waive_inputs(l);

    struct text range = {.arena = l->arena};
    text_print(&range, "%d,%d", header->threads, header->threads);
    LLVMAddTargetDependentFunctionAttr(l->function, "amdgpu-flat-work-group-size", range.chars);
    LLVMAddTargetDependentFunctionAttr(l->function, "uniform-work-group-size", "true");
    LLVMValueRef size[] = {llvm_integer(IR_I32, header->threads), llvm_integer(IR_I32, 1),
                           llvm_integer(IR_I32, 1)};
    set_metadata(l->function, "reqd_work_group_size", size, COUNT_OF(size));

    l->block = build_intrinsic(l, "llvm.amdgcn.workgroup.id.x", NULL, NULL);
    l->converts_f16 = true;
}

static void lower_kernel(struct lowering *l)
{
    const struct fences fences = parse_fences();
    start_kernel(l);
    for (ir_value value = 1; value < l->kernel->header.count; value++) {
        l->values[value] = lower_instruction(l, value, fences);
    }
    LLVMBuildRetVoid(l->builder);
}

/* Each processor's default wave is its profile's, and its code loads in any XNACK and ECC mode. */
static const char *features(const struct profile *profile)
{
    (void)profile;
    return "";
}

const struct llvm_target amdgpu_target = {
    .lower = lower_kernel, .features = features, .is_linked = true};
