/* Branches with two ways, inside what the kernel IR has as one instruction. */
#include "codegen/llvm/host.h"

#include <string.h>

struct branch open_branch(const struct lowering *l, LLVMValueRef condition, bool is_likely)
{
    LLVMBasicBlockRef first = LLVMAppendBasicBlock(l->function, "");
    struct branch branch = {.l = l, .other = LLVMAppendBasicBlock(l->function, "")};
    branch.after = LLVMAppendBasicBlock(l->function, "");
    LLVMValueRef jump = LLVMBuildCondBr(l->builder, condition, first, branch.other);
    LLVMValueRef weights[] = {LLVMMDString("branch_weights", strlen("branch_weights")),
                              llvm_integer(IR_I32, is_likely ? 1000 : 1), llvm_integer(IR_I32, 1)};
    LLVMSetMetadata(jump, LLVMGetMDKindID("prof", strlen("prof")),
                    LLVMMDNode(weights, COUNT_OF(weights)));
    LLVMPositionBuilderAtEnd(l->builder, first);
    return branch;
}

static void end_way(struct branch *branch, int way, LLVMBasicBlockRef next)
{
    branch->ends[way] = LLVMGetInsertBlock(branch->l->builder);
    LLVMBuildBr(branch->l->builder, branch->after);
    LLVMPositionBuilderAtEnd(branch->l->builder, next);
}

void turn_branch(struct branch *branch)
{
    end_way(branch, 0, branch->other);
}

void close_branch(struct branch *branch, LLVMValueRef *firsts, const LLVMValueRef *seconds,
                  int count)
{
    end_way(branch, 1, branch->after);
    for (int i = 0; i < count; i++) {
        LLVMValueRef values[] = {firsts[i], seconds[i]};
        firsts[i] = LLVMBuildPhi(branch->l->builder, LLVMTypeOf(values[0]), "");
        LLVMAddIncoming(firsts[i], values, branch->ends, COUNT_OF(values));
    }
}
