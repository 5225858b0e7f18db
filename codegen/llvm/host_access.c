/* Lowers the host's loads, stores and prefetches: by chunks where it can, else lane by lane. */
#include "codegen/llvm/host_transfer.h"

#include <stdlib.h>

/* A gather or scatter under any mask, which most processors spell out as a branch for each lane:
 * so it is written once, as a function of (start, index, mask, value). */
static LLVMValueRef lanewise_function(const struct transfer *t, LLVMValueRef *arguments)
{
    struct lowering l = *t->h->l;
    struct text name = {.arena = l.arena};
    text_print(&name, "%s.%d.%u", t->is_load ? "gather" : "scatter", t->storage,
               LLVMGetIntTypeWidth(LLVMGetElementType(LLVMTypeOf(arguments[1]))));
    LLVMValueRef known = LLVMGetNamedFunction(l.module, name.chars);
    if (known) {
        return known;
    }
    LLVMTypeRef vector = vector_type(t, t->h->lanes);
    LLVMTypeRef types[] = {LLVMTypeOf(arguments[0]), LLVMTypeOf(arguments[1]),
                           LLVMTypeOf(arguments[2]), vector};
    start_function(&l, name.chars, t->is_load ? vector : LLVMVoidType(), types, 3 + !t->is_load);
    LLVMSetLinkage(l.function, LLVMInternalLinkage);
    LLVMValueRef x[COUNT_OF(types)] = {0};
    LLVMGetParams(l.function, x);
    LLVMValueRef mask = LLVMBuildBitCast(l.builder, x[2], type_like(x[1], LLVMInt1Type()), "");
    LLVMValueRef result =
        build_masked(&l, t, build_element(&l, t->storage, x[0], x[1]), mask, x[3]);
    if (t->is_load) {
        LLVMBuildRet(l.builder, result);
    } else {
        LLVMBuildRetVoid(l.builder);
    }
    return l.function;
}

static void move_lanes(struct transfer *t)
{
    const struct host *h = t->h;
    for (int column = 0; column < t->columns; column++) {
        LLVMValueRef start = advance(t, t->start, column);
        LLVMValueRef *vector = &t->vectors[column];
        const bool has_scatter = h->l->profile->lanes == 16; /* as only AVX-512 does */
        if (!t->mask.bools || (can_mask(t) && !t->pattern && has_scatter)) {
            *vector = build_masked(h->l, t, build_element(h->l, t->storage, start, t->index),
                                   mask_vector(h, t->mask), *vector);
        } else {
            LLVMValueRef arguments[] = {start, t->index, mask_bits(h, t->mask), *vector};
            LLVMValueRef callee = lanewise_function(t, arguments);
            *vector = LLVMBuildCall2(h->l->builder, LLVMGlobalGetValueType(callee), callee,
                                     arguments, LLVMCountParams(callee), "");
        }
    }
}

/* Masks mostly cut off the tail of a batch or a loop: whole vectors take the fast way. */
static void move_either_way(struct transfer *t, const struct cover *cover)
{
    struct transfer slow = *t;
    struct branch branch = open_branch(t->h->l, is_whole(t), true);
    move_chunks(t, cover, NULL);
    turn_branch(&branch);
    move_lanes(&slow);
    close_branch(&branch, t->vectors, slow.vectors, t->is_load ? t->columns : 0);
}

static void load_uniform(struct transfer *t)
{
    const struct lowering *l = t->h->l;
    LLVMValueRef address =
        t->pattern->base ? build_element(l, t->storage, t->start, t->pattern->base) : t->start;
    for (int column = 0; column < t->columns; column++) {
        t->vectors[column] =
            LLVMBuildLoad2(l->builder, llvm_type(t->storage),
                           advance(t, address, t->pattern->offsets[0] + column), "");
    }
}

static void move(struct transfer *t);

/* The lanes agree on whether to move anything. */
static void move_or_not(struct transfer *t)
{
    struct branch branch = open_branch(t->h->l, t->mask.bools, false);
    t->mask.bools = NULL;
    move(t);
    turn_branch(&branch);
    LLVMValueRef zeros[MAX_COLUMNS];
    for (int i = 0; t->is_load && i < t->columns; i++) {
        zeros[i] = LLVMConstNull(LLVMTypeOf(t->vectors[i]));
    }
    close_branch(&branch, t->vectors, zeros, t->is_load ? t->columns : 0);
}

static void move(struct transfer *t)
{
    const struct host *h = t->h;
    if (t->mask.bools && !is_vector(t->mask.bools)) {
        move_or_not(t);
        return;
    }
    if (t->is_load && t->pattern && pattern_is_uniform(h, t->pattern) && !t->is_predicated) {
        load_uniform(t);
        return;
    }
    if (!t->mask.possible || (!t->pattern && t->columns == 1)) {
        move_lanes(t);
        return;
    }
    const struct cover cover = find_cover(t);
    if (!t->mask.bools || (can_mask(t) && !cover.shares_scalars)) {
        move_chunks(t, &cover, t->mask.bools);
    } else {
        move_either_way(t, &cover);
    }
}

/* Each way's lanes are moved by that way's pattern. */
static void move_forked(struct transfer *t, const struct fork *fork)
{
    const struct host *h = t->h;
    struct transfer ways[2] = {*t, *t};
    for (int way = 0; way < 2; way++) {
        ways[way].pattern = fork->ways[way];
        ways[way].mask = mask_where(h, t->mask, fork->condition, way);
        ways[way].is_predicated = true;
        move(&ways[way]);
    }
    for (int i = 0; t->is_load && i < t->columns; i++) {
        t->vectors[i] = LLVMBuildSelect(h->l->builder, h->l->values[fork->condition],
                                        ways[1].vectors[i], ways[0].vectors[i], "");
    }
}

static struct transfer start_transfer(const struct host *h, const struct ir_instruction *access)
{
    struct transfer t = {
        .h = h,
        .is_load = access->operation == IR_LOAD,
        .streams =
            h->streams && access->access.hint == IR_STREAMING && access->operation != IR_LOAD,
        .storage = access->access.storage,
        .array = h->l->buffers[access->access.buffer],
        .index = as_vector(h, h->l->values[access->operands[IR_INDEX]]),
        .pattern = h->patterns[access->operands[IR_INDEX]],
        .mask = mask_with(h, access->operands[IR_PREDICATE]),
    };
    const ir_value predicate = access->operands[IR_PREDICATE];
    t.is_predicated = predicate && is_vector(h->l->values[predicate]);
    t.is_predicated |= !t.mask.possible;
    t.start = advance(&t, t.array, access->integer);
    return t;
}

void lower_host_access(struct host *h, ir_value value)
{
    struct lowering *l = h->l;
    const struct tile *tile = find_tile(h, value);
    if (tile->moment != value) {
        return;
    }
    const struct ir_instruction *first = &l->kernel->instructions[tile->members[0]];
    const int width = first->access.width;
    struct transfer t = start_transfer(h, first);
    t.columns = tile->count * width;
    for (int i = 0; !t.is_load && i < t.columns; i++) {
        const struct ir_instruction *store = &l->kernel->instructions[tile->members[i / width]];
        LLVMValueRef stored = l->values[store->operands[IR_FIRST + i % width]];
        t.vectors[i] = build_narrowing(l, t.storage, as_vector(h, stored));
    }
    if (h->forks[first->operands[IR_INDEX]].condition) {
        move_forked(&t, &h->forks[first->operands[IR_INDEX]]);
    } else {
        move(&t);
    }
    for (int i = 0; t.is_load && i < t.columns; i++) {
        LLVMValueRef *results = i % width ? l->seconds : l->values;
        results[tile->members[i / width]] = build_widening(l, t.storage, t.vectors[i]);
    }
}

/* Prefetching any address is harmless, so the predicate is ignored. What will be streamed to is
 * asked for only if its array is not aligned for that: otherwise the arguments stand in. */
void lower_host_prefetch(const struct host *h, const struct ir_instruction *prefetch)
{
    const struct transfer t = start_transfer(h, prefetch);
    if (!t.pattern) {
        return;
    }
    for (int lane = 0, latest = 0; lane < h->lanes; lane++) {
        const int64_t gap = llabs(t.pattern->offsets[lane] - t.pattern->offsets[latest]);
        if (lane == 0 || gap * ir_type_bytes(t.storage) >= LINE_BYTES) {
            LLVMValueRef address =
                address_of(&t, &(struct scalar){.position = t.pattern->offsets[lane]});
            if (t.streams) {
                address = LLVMBuildSelect(h->l->builder, is_aligned(h, t.array, LINE_BYTES),
                                          LLVMGetParam(h->l->function, 0), address, "");
            }
            /* For reading, into the second-level cache, as data. */
            LLVMValueRef arguments[] = {address, llvm_integer(IR_I32, 0), llvm_integer(IR_I32, 2),
                                        llvm_integer(IR_I32, 1)};
            build_intrinsic(h->l, "llvm.prefetch", (LLVMTypeRef[]){LLVMTypeOf(t.start), NULL},
                            arguments);
            latest = lane;
        }
    }
}
