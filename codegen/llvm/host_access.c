/* Lowers the host's loads and stores. The scalars that a tile's lanes reach are covered by chunks,
 * each one access of up to a vector, and permuted between chunks and lanes in registers. */
#include "codegen/llvm/host.h"

#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_BYTES = 64,
    MAX_COLUMNS = MAX_LANES,
};

/* A tile as a matrix: each lane reaches `columns` consecutive scalars. */
struct transfer {
    const struct host *h;
    bool is_load;
    enum ir_type storage;
    LLVMValueRef start; /* the address of column 0 at index 0 */
    LLVMValueRef index;
    const struct pattern *pattern; /* of the index, if it has one */
    struct mask mask;
    int columns;
    LLVMValueRef vectors[MAX_COLUMNS]; /* as stored */
};

struct scalar {
    int64_t position; /* from the pattern's base */
    int column, lane;
    struct pick place; /* among the chunks */
};

struct chunk {
    LLVMValueRef address;
    int length;
    int owners[MAX_LANES]; /* the lane that reaches each scalar, or -1 in a hole */
    bool has_holes;
};

struct cover {
    struct scalar *scalars;
    int scalar_count;
    struct chunk *chunks;
    int chunk_count;
    bool shares_scalars; /* between lanes */
};

static LLVMTypeRef vector_type(const struct transfer *t, int length)
{
    return LLVMVectorType(llvm_type(t->storage), length);
}

static LLVMValueRef advance(const struct transfer *t, LLVMValueRef address, int64_t scalars)
{
    return build_element(t->h->l, t->storage, address, llvm_integer(IR_I64, scalars));
}

/* The intrinsic's arguments are an optional value to store, the address, the alignment up to LLVM
 * 21, the mask, and for a load what it yields where that is off. */
static LLVMValueRef build_masked(const struct lowering *l, const struct transfer *t,
                                 LLVMValueRef address, LLVMValueRef mask, LLVMValueRef stored)
{
    static const char *const names[2][2] = {{"llvm.masked.store", "llvm.masked.load"},
                                            {"llvm.masked.scatter", "llvm.masked.gather"}};
    LLVMTypeRef type = vector_type(t, t->h->lanes);
    LLVMValueRef arguments[5] = {stored};
    int count = !t->is_load;
    arguments[count++] = address;
    if (LLVM_VERSION_MAJOR < 22) {
        arguments[count++] = llvm_integer(IR_I32, ir_type_bytes(t->storage));
    }
    arguments[count++] = mask;
    arguments[count] = LLVMConstNull(type);
    return build_intrinsic(l, names[is_vector(address)][t->is_load],
                           (LLVMTypeRef[]){type, LLVMTypeOf(address), NULL}, arguments);
}

static int by_position(const void *first, const void *second)
{
    const struct scalar *a = first;
    const struct scalar *b = second;
    if (a->position != b->position) {
        return a->position < b->position ? -1 : 1;
    }
    return a->lane - b->lane;
}

/* A load may pass over holes, since both ends of a chunk are there to be read. */
static struct cover find_cover(const struct transfer *t)
{
    const struct host *h = t->h;
    struct cover cover = {
        .scalars = NEW_ARRAY(h->l->arena, struct scalar, t->columns * h->lanes),
        .chunks = NEW_ARRAY(h->l->arena, struct chunk, t->columns * h->lanes),
    };
    for (int lane = 0; lane < h->lanes; lane++) {
        for (int column = 0; t->mask.possible >> lane & 1 && column < t->columns; column++) {
            cover.scalars[cover.scalar_count++] = (struct scalar){
                .position = t->pattern->offsets[lane] + column, .column = column, .lane = lane};
        }
    }
    qsort(cover.scalars, cover.scalar_count, sizeof *cover.scalars, by_position);

    LLVMValueRef base =
        t->pattern->base ? build_element(h->l, t->storage, t->start, t->pattern->base) : t->start;
    struct chunk *chunk = NULL;
    int64_t first = 0;
    for (struct scalar *s = cover.scalars; s < cover.scalars + cover.scalar_count; s++) {
        if (!chunk || s->position >= first + h->lanes ||
            (s->position > first + chunk->length && !t->is_load && !h->masks_accesses)) {
            chunk = &cover.chunks[cover.chunk_count++];
            first = s->position;
            chunk->address = advance(t, base, first);
            memset(chunk->owners, -1, sizeof chunk->owners);
        }
        s->place = (struct pick){cover.chunk_count - 1, (int)(s->position - first)};
        cover.shares_scalars |= s->place.lane < chunk->length;
        chunk->has_holes |= s->place.lane > chunk->length;
        chunk->owners[s->place.lane] = s->lane;
        chunk->length = s->place.lane + 1;
    }
    return cover;
}

/* `bools` is optional: the lanes that are on. */
static LLVMValueRef access_chunk(const struct transfer *t, const struct chunk *chunk,
                                 LLVMValueRef bools, LLVMValueRef stored)
{
    const struct host *h = t->h;
    int lanes[MAX_LANES];
    const bool is_ragged = chunk->length & (chunk->length - 1) || (chunk->has_holes && stored);
    if (bools || (is_ragged && h->masks_accesses)) {
        for (int i = 0; i < h->lanes; i++) {
            lanes[i] = chunk->owners[i] < 0 ? h->lanes : chunk->owners[i];
        }
        bools = as_vector(h, bools ? bools : llvm_integer(IR_BOOL, 1));
        LLVMValueRef mask =
            build_shuffle(h, bools, LLVMConstNull(LLVMTypeOf(bools)), lanes, h->lanes);
        return build_masked(h->l, t, chunk->address, mask, stored);
    }
    for (int i = 0; i < h->lanes; i++) {
        lanes[i] = i < chunk->length ? i : -1;
    }
    LLVMValueRef access =
        stored ? LLVMBuildStore(h->l->builder, build_shuffle(h, stored, NULL, lanes, chunk->length),
                                chunk->address)
               : LLVMBuildLoad2(h->l->builder, vector_type(t, chunk->length), chunk->address, "");
    LLVMSetAlignment(access, ir_type_bytes(t->storage));
    return stored ? NULL : build_shuffle(h, access, NULL, lanes, h->lanes);
}

static void move_chunks(struct transfer *t, const struct cover *cover, LLVMValueRef bools)
{
    const struct host *h = t->h;
    const int pick_count = (t->is_load ? t->columns : cover->chunk_count) * h->lanes;
    struct pick *picks = NEW_ARRAY(h->l->arena, struct pick, pick_count);
    memset(picks, -1, pick_count * sizeof *picks);
    for (const struct scalar *s = cover->scalars; s < cover->scalars + cover->scalar_count; s++) {
        if (t->is_load) {
            picks[s->column * h->lanes + s->lane] = s->place;
        } else {
            picks[s->place.source * h->lanes + s->place.lane] = (struct pick){s->column, s->lane};
        }
    }
    LLVMValueRef *chunks = NEW_ARRAY(h->l->arena, LLVMValueRef, cover->chunk_count);
    if (!t->is_load) {
        build_permutation(h, t->vectors, t->columns, picks, chunks, cover->chunk_count);
    }
    for (int i = 0; i < cover->chunk_count; i++) {
        chunks[i] = access_chunk(t, &cover->chunks[i], bools, chunks[i]);
    }
    if (t->is_load) {
        build_permutation(h, chunks, cover->chunk_count, picks, t->vectors, t->columns);
        LLVMValueRef possible = mask_vector(h, (struct mask){NULL, t->mask.possible});
        for (int i = 0; __builtin_popcountll(t->mask.possible) < h->lanes && i < t->columns; i++) {
            t->vectors[i] = LLVMBuildSelect(h->l->builder, possible, t->vectors[i],
                                            LLVMConstNull(vector_type(t, h->lanes)), "");
        }
    }
}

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
        if (!t->mask.bools || (h->masks_accesses && !t->pattern && ir_type_bytes(t->storage) > 2)) {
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
    const struct lowering *l = t->h->l;
    LLVMValueRef is_whole =
        LLVMBuildICmp(l->builder, LLVMIntEQ, mask_bits(t->h, t->mask),
                      mask_bits(t->h, (struct mask){NULL, t->mask.possible}), "");
    LLVMBasicBlockRef ways[] = {LLVMAppendBasicBlock(l->function, ""),
                                LLVMAppendBasicBlock(l->function, "")};
    LLVMBasicBlockRef after = LLVMAppendBasicBlock(l->function, "");
    LLVMValueRef weights[] = {LLVMMDString("branch_weights", strlen("branch_weights")),
                              llvm_integer(IR_I32, 1000), llvm_integer(IR_I32, 1)};
    LLVMSetMetadata(LLVMBuildCondBr(l->builder, is_whole, ways[0], ways[1]),
                    LLVMGetMDKindID("prof", strlen("prof")),
                    LLVMMDNode(weights, COUNT_OF(weights)));

    struct transfer slow = *t;
    LLVMPositionBuilderAtEnd(l->builder, ways[0]);
    move_chunks(t, cover, NULL);
    LLVMBuildBr(l->builder, after);
    LLVMPositionBuilderAtEnd(l->builder, ways[1]);
    move_lanes(&slow);
    LLVMBuildBr(l->builder, after);
    LLVMPositionBuilderAtEnd(l->builder, after);
    for (int i = 0; t->is_load && i < t->columns; i++) {
        LLVMValueRef results[] = {t->vectors[i], slow.vectors[i]};
        t->vectors[i] = LLVMBuildPhi(l->builder, LLVMTypeOf(results[0]), "");
        LLVMAddIncoming(t->vectors[i], results, ways, COUNT_OF(ways));
    }
}

static void move(struct transfer *t)
{
    const struct host *h = t->h;
    if (!t->pattern || !t->mask.possible) {
        move_lanes(t);
        return;
    }
    const struct cover cover = find_cover(t);
    if (!t->mask.bools) {
        move_chunks(t, &cover, NULL);
    } else if (h->masks_accesses && !cover.shares_scalars) {
        move_chunks(t, &cover, t->mask.bools);
    } else {
        move_either_way(t, &cover);
    }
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

static struct transfer start_transfer(const struct host *h, const struct ir_instruction *access)
{
    struct transfer t = {
        .h = h,
        .is_load = access->operation == IR_LOAD,
        .storage = access->access.storage,
        .index = as_vector(h, h->l->values[access->operands[IR_INDEX]]),
        .pattern = h->patterns[access->operands[IR_INDEX]],
        .mask = mask_with(h, access->operands[IR_PREDICATE]),
    };
    t.start = advance(&t, h->l->buffers[access->access.buffer], access->integer);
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
    const ir_value predicate = first->operands[IR_PREDICATE];
    if (t.is_load && t.pattern && pattern_is_uniform(h, t.pattern) &&
        (!predicate || l->ranges[predicate].least)) {
        load_uniform(&t);
    } else {
        move(&t);
    }
    for (int i = 0; t.is_load && i < t.columns; i++) {
        LLVMValueRef *results = i % width ? l->seconds : l->values;
        results[tile->members[i / width]] = build_widening(l, t.storage, t.vectors[i]);
    }
}

/* Prefetching any address is harmless, so the predicate is ignored. */
void lower_host_prefetch(const struct host *h, const struct ir_instruction *prefetch)
{
    const struct transfer t = start_transfer(h, prefetch);
    if (!t.pattern) {
        return;
    }
    LLVMValueRef base =
        t.pattern->base ? build_element(h->l, t.storage, t.start, t.pattern->base) : t.start;
    for (int lane = 0, latest = 0; lane < h->lanes; lane++) {
        const int64_t gap = llabs(t.pattern->offsets[lane] - t.pattern->offsets[latest]);
        if (lane == 0 || gap * ir_type_bytes(t.storage) >= LINE_BYTES) {
            /* For reading, into the second-level cache, as data. */
            LLVMValueRef arguments[] = {advance(&t, base, t.pattern->offsets[lane]),
                                        llvm_integer(IR_I32, 0), llvm_integer(IR_I32, 2),
                                        llvm_integer(IR_I32, 1)};
            build_intrinsic(h->l, "llvm.prefetch", (LLVMTypeRef[]){LLVMTypeOf(base), NULL},
                            arguments);
            latest = lane;
        }
    }
}
