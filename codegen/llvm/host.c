/* Lowers a kernel for the host: its function, its masks, and its arithmetic. */
#include "codegen/llvm/host.h"

#include <llvm-c/Support.h>
#include <string.h>

LLVMValueRef as_vector(const struct host *h, LLVMValueRef value)
{
    return is_vector(value) ? value : build_splat(h->l, value, h->lanes);
}

LLVMValueRef lane_constants(const struct host *h, enum ir_type type, const int64_t *values)
{
    LLVMValueRef constants[MAX_LANES];
    for (int lane = 0; lane < h->lanes; lane++) {
        constants[lane] = llvm_integer(type, values[lane]);
    }
    return LLVMConstVector(constants, h->lanes);
}

static lane_set all_lanes(const struct host *h)
{
    return UINT64_MAX >> (MAX_LANES - h->lanes);
}

static LLVMValueRef both(const struct host *h, LLVMValueRef a, LLVMValueRef b)
{
    if (!a || !b) {
        return a ? a : b;
    }
    if (is_vector(a) != is_vector(b)) {
        a = as_vector(h, a);
        b = as_vector(h, b);
    }
    return LLVMBuildAnd(h->l->builder, a, b, "");
}

struct mask mask_where(const struct host *h, struct mask mask, ir_value condition, bool holds)
{
    LLVMValueRef bools = h->l->values[condition];
    const lane_set possible = h->possible[condition];
    if (LLVMIsConstant(bools)) {
        return (struct mask){mask.bools, mask.possible & (holds ? possible : ~possible)};
    }
    return (struct mask){
        both(h, mask.bools, holds ? bools : LLVMBuildNot(h->l->builder, bools, "")),
        mask.possible & (holds ? possible : UINT64_MAX)};
}

struct mask mask_with(const struct host *h, ir_value predicate)
{
    return predicate ? mask_where(h, h->active, predicate, true) : h->active;
}

LLVMValueRef mask_vector(const struct host *h, struct mask mask)
{
    int64_t possible[MAX_LANES];
    for (int lane = 0; lane < h->lanes; lane++) {
        possible[lane] = (int64_t)(mask.possible >> lane & 1);
    }
    return both(h, mask.bools, lane_constants(h, IR_BOOL, possible));
}

LLVMValueRef mask_bits(const struct host *h, struct mask mask)
{
    return LLVMBuildBitCast(h->l->builder, mask_vector(h, mask), LLVMIntType(h->lanes), "");
}

static lane_set possible_lanes(const struct host *h, ir_value value)
{
    const struct ir_instruction *instruction = &h->l->kernel->instructions[value];
    LLVMValueRef bools = h->l->values[value];
    if (!LLVMIsConstant(bools)) {
        return instruction->operation == IR_AND
                   ? h->possible[instruction->operands[0]] & h->possible[instruction->operands[1]]
                   : all_lanes(h);
    }
    lane_set possible = 0;
    for (int lane = 0; lane < h->lanes; lane++) {
        possible |= (lane_set)!LLVMIsNull(lane_of_constant(bools, lane)) << lane;
    }
    return possible;
}

/* A region runs if any lane is on, so what all lanes would load in it may be loaded. */
static void lower_if(struct host *h, ir_value condition)
{
    h->active = mask_with(h, condition);
    LLVMValueRef any = h->active.bools;
    if (!any || is_vector(any) || !h->active.possible) {
        LLVMValueRef bits = mask_bits(h, h->active);
        any = LLVMBuildIsNotNull(h->l->builder, bits, "");
    } else {
        h->active.bools = NULL;
    }
    open_if(h->l, any);
}

static LLVMValueRef lower_lanewise(struct host *h, ir_value value)
{
    const struct ir_instruction *instruction = &h->l->kernel->instructions[value];
    h->patterns[value] = derive_pattern(h, value);
    if (h->patterns[value]) {
        return pattern_value(h, h->patterns[value], instruction->type);
    }
    h->forks[value] = derive_fork(h, value);
    LLVMValueRef operands[IR_MAX_OPERANDS];
    bool varies = false;
    for (int i = 0; i < IR_MAX_OPERANDS; i++) {
        operands[i] = h->l->values[instruction->operands[i]];
        varies |= operands[i] && is_vector(operands[i]);
    }
    for (int i = 0; varies && i < IR_MAX_OPERANDS && operands[i]; i++) {
        operands[i] = as_vector(h, operands[i]);
    }
    return lower_common(h->l, value, operands);
}

static void lower_instruction(struct host *h, ir_value value)
{
    const struct ir_instruction *instruction = &h->l->kernel->instructions[value];
    switch (instruction->operation) {
    case IR_LOAD:
    case IR_STORE:
        lower_host_access(h, value);
        break;
    case IR_PREFETCH:
        lower_host_prefetch(h, instruction);
        break;
    case IR_IF:
        lower_if(h, instruction->operands[0]);
        break;
    case IR_BARRIER:
        break;
    default:
        h->l->values[value] = lower_lanewise(h, value);
    }
    if (instruction->type == IR_BOOL) {
        h->possible[value] = possible_lanes(h, value);
    }
    if (ir_is_integer(instruction->type) && !h->patterns[value]) {
        h->patterns[value] = evident_pattern(h, h->l->values[value]);
    }
}

static LLVMValueRef load_argument(const struct lowering *l, LLVMTypeRef type, size_t offset)
{
    LLVMValueRef bytes = llvm_integer(IR_I64, (int64_t)offset);
    LLVMValueRef field =
        LLVMBuildGEP2(l->builder, LLVMInt8Type(), LLVMGetParam(l->function, 0), &bytes, 1, "");
    return LLVMBuildLoad2(l->builder, type, field, "");
}

/* Opens two regions, for the loop over blocks. */
static void start_kernel(struct lowering *l)
{
    LLVMTypeRef pointer = LLVMPointerType(LLVMInt8Type(), 0);
    LLVMTypeRef types[] = {pointer, pointer, LLVMInt32Type(), LLVMInt32Type()};
    start_function(l, KERNEL_NAME, LLVMVoidType(), types, COUNT_OF(types));
    /* Or else every vector that is spilled would straddle two lines of the cache. */
    const unsigned kind = LLVMGetEnumAttributeKindForName("alignstack", strlen("alignstack"));
    LLVMAddAttributeAtIndex(
        l->function, LLVMAttributeFunctionIndex,
        LLVMCreateEnumAttribute(LLVMGetGlobalContext(), kind, HOST_LOCAL_ALIGNMENT));
    for (int i = 0; i < BUFFER_LOCAL; i++) {
        l->buffers[i] = load_argument(l, pointer, offsetof(struct host_arguments, buffers[i]));
    }
    l->buffers[BUFFER_LOCAL] = LLVMGetParam(l->function, 1);
    l->host_maths = load_argument(l, pointer, offsetof(struct host_arguments, maths));
    l->batch = load_argument(l, LLVMInt64Type(), offsetof(struct host_arguments, batch));
    for (int i = 0; i < FACTOR_COUNT; i++) {
        LLVMValueRef factor =
            load_argument(l, LLVMDoubleType(), offsetof(struct host_arguments, factors[i]));
        l->factors[i] =
            LLVMBuildFPCast(l->builder, factor, llvm_type(l->kernel->header.real_type), "");
    }
    LLVMValueRef first = LLVMGetParam(l->function, 2);
    LLVMValueRef end = LLVMGetParam(l->function, 3);
    open_if(l, LLVMBuildICmp(l->builder, LLVMIntSLT, first, end, ""));
    l->block = open_loop(l, first, end);
}

static bool is_x86(const struct profile *profile)
{
    return strncmp(profile->triple, "x86", strlen("x86")) == 0;
}

/* An x86 processor reorders instructions itself, so LLVM's doing so would only add spills. */
static void keep_order(const struct profile *profile)
{
    static const char *const options[] = {"jitfft", "-enable-misched=false",
                                          "-disable-machine-licm"};
    if (is_x86(profile)) {
        LLVMParseCommandLineOptions(COUNT_OF(options), options, "");
    }
}

static void lower_kernel(struct lowering *l)
{
    l->kernel = order_for_registers(l->arena, l->kernel);
    l->ranges = ir_find_ranges(l->arena, l->kernel);
    keep_order(l->profile);
    const int count = l->kernel->header.count;
    struct host h = {
        .l = l,
        .lanes = l->kernel->header.threads,
        .masks_accesses = strncmp(l->profile->processor, "x86-64-v", strlen("x86-64-v")) == 0,
        .patterns = NEW_ARRAY(l->arena, const struct pattern *, count),
        .forks = NEW_ARRAY(l->arena, struct fork, count),
        .possible = NEW_ARRAY(l->arena, lane_set, count),
        .tiles = NEW_ARRAY(l->arena, struct tile *, count),
    };
    h.active.possible = all_lanes(&h);
    l->converts_f16 = strcmp(l->profile->processor, "x86-64") != 0;
    for (ir_value value = 1; is_x86(l->profile) && value < count; value++) {
        const struct ir_instruction *instruction = &l->kernel->instructions[value];
        h.streams |= instruction->operation == IR_STORE && instruction->access.hint == IR_STREAMING;
    }
    start_kernel(l);

    struct mask *outer = NEW_ARRAY(l->arena, struct mask, count);
    for (ir_value value = 1; value < count; value++) {
        const enum ir_operation operation = l->kernel->instructions[value].operation;
        if (operation == IR_IF || operation == IR_LOOP) {
            *outer++ = h.active;
        } else if (operation == IR_END) {
            h.active = *--outer;
        }
        lower_instruction(&h, value);
    }
    close_region(l);
    close_region(l);
    if (h.streams) {
        build_intrinsic(l, "llvm.x86.sse.sfence", NULL, NULL);
    }
    LLVMBuildRetVoid(l->builder);
}

static const char *features(const struct profile *profile)
{
    (void)profile;
    return "";
}

const struct llvm_target host_target = {
    .lower = lower_kernel,
    .features = features,
    .is_linked = true,
};
