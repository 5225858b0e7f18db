/* Lowers the host's loads and stores. The scalars that a tile's lanes reach are covered by chunks,
 * each one access of up to a vector, and permuted between chunks and lanes in registers. */
#include "codegen/llvm/host.h"

#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINE_BYTES = 64,
    MAX_COLUMNS = MAX_LANES,
    FEW_MASKS = 4,
};

/* A tile as a matrix: each lane reaches `columns` consecutive scalars. */
struct transfer {
    const struct host *h;
    bool is_load, streams;
    enum ir_type storage;
    LLVMValueRef array;
    LLVMValueRef start; /* the address of column 0 at index 0 */
    LLVMValueRef index;
    const struct pattern *pattern; /* of the index, if it has one */
    struct mask mask;
    bool is_predicated; /* lane by lane, so those that are off must load zeros */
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

static bool can_mask(const struct transfer *t)
{
    return t->h->masks_accesses && ir_type_bytes(t->storage) > 2;
}

static LLVMValueRef is_aligned(const struct host *h, LLVMValueRef address, int bytes)
{
    LLVMValueRef number = LLVMBuildPtrToInt(h->l->builder, address, LLVMInt64Type(), "");
    number = LLVMBuildAnd(h->l->builder, number, llvm_integer(IR_I64, bytes - 1), "");
    return LLVMBuildIsNull(h->l->builder, number, "");
}

static LLVMValueRef is_whole(const struct transfer *t)
{
    return LLVMBuildICmp(t->h->l->builder, LLVMIntEQ, mask_bits(t->h, t->mask),
                         mask_bits(t->h, (struct mask){NULL, t->mask.possible}), "");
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

static LLVMValueRef address_of(const struct transfer *t, const struct scalar *s)
{
    const struct lowering *l = t->h->l;
    LLVMValueRef base = t->pattern ? t->pattern->base
                                   : LLVMBuildExtractElement(l->builder, t->index,
                                                             llvm_integer(IR_I32, s->lane), "");
    return advance(t, base ? build_element(l, t->storage, t->start, base) : t->start,
                   t->pattern ? s->position : s->column);
}

/* A load may pass over holes, since both ends of a chunk are there to be read. Without a pattern,
 * each lane has chunks of its own. */
static struct cover find_cover(const struct transfer *t)
{
    const struct host *h = t->h;
    struct cover cover = {
        .scalars = NEW_ARRAY(h->l->arena, struct scalar, t->columns * h->lanes),
        .chunks = NEW_ARRAY(h->l->arena, struct chunk, t->columns * h->lanes),
    };
    for (int lane = 0; lane < h->lanes; lane++) {
        for (int column = 0; t->mask.possible >> lane & 1 && column < t->columns; column++) {
            const int64_t start = t->pattern ? t->pattern->offsets[lane] : 2 * MAX_COLUMNS * lane;
            cover.scalars[cover.scalar_count++] =
                (struct scalar){.position = start + column, .column = column, .lane = lane};
        }
    }
    qsort(cover.scalars, cover.scalar_count, sizeof *cover.scalars, by_position);

    struct chunk *chunk = NULL;
    int64_t first = 0;
    for (struct scalar *s = cover.scalars; s < cover.scalars + cover.scalar_count; s++) {
        if (!chunk || s->position >= first + h->lanes ||
            (s->position > first + chunk->length && !t->is_load && !can_mask(t))) {
            chunk = &cover.chunks[cover.chunk_count++];
            first = s->position;
            chunk->address = address_of(t, s);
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
    if (bools || (is_ragged && can_mask(t))) {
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

static bool can_stream(const struct transfer *t, const struct cover *cover)
{
    const int lanes = t->h->lanes;
    const int bytes = lanes * ir_type_bytes(t->storage);
    bool can = t->streams && t->pattern && bytes >= 16 && (bytes & (bytes - 1)) == 0 &&
               cover->scalar_count == cover->chunk_count * lanes && !cover->shares_scalars;
    for (int i = 0; can && i < cover->scalar_count; i += lanes) {
        can = (cover->scalars[i].position - cover->scalars[0].position) % lanes == 0;
    }
    return can;
}

/* Stores that pass the caches by must be aligned, which only the run can tell. */
static void access_whole_chunks(const struct transfer *t, const struct cover *cover,
                                LLVMValueRef *chunks)
{
    const struct lowering *l = t->h->l;
    const int bytes = t->h->lanes * ir_type_bytes(t->storage);
    const bool streams = can_stream(t, cover);
    struct branch branch = {0};
    if (streams) {
        LLVMValueRef may = LLVMBuildAnd(l->builder, is_aligned(t->h, t->array, LINE_BYTES),
                                        is_aligned(t->h, cover->chunks[0].address, bytes), "");
        branch = open_branch(l, may, true);
        for (int i = 0; i < cover->chunk_count; i++) {
            LLVMValueRef store = LLVMBuildStore(l->builder, chunks[i], cover->chunks[i].address);
            LLVMSetAlignment(store, bytes);
            LLVMSetMetadata(store, LLVMGetMDKindID("nontemporal", strlen("nontemporal")),
                            LLVMMDNode((LLVMValueRef[]){llvm_integer(IR_I32, 1)}, 1));
        }
        turn_branch(&branch);
    }
    for (int i = 0; i < cover->chunk_count; i++) {
        chunks[i] = access_chunk(t, &cover->chunks[i], NULL, chunks[i]);
    }
    if (streams) {
        close_branch(&branch, NULL, NULL, 0);
    }
}

/* Many chunks would need as many masks, which whole vectors can do without. */
static void access_chunks(const struct transfer *t, const struct cover *cover, LLVMValueRef bools,
                          LLVMValueRef *chunks)
{
    const int count = cover->chunk_count;
    if (!bools) {
        access_whole_chunks(t, cover, chunks);
        return;
    }
    const bool has_two_ways = count > FEW_MASKS || can_stream(t, cover);
    LLVMValueRef *whole = NEW_ARRAY(t->h->l->arena, LLVMValueRef, count);
    struct branch branch = {0};
    if (has_two_ways) {
        branch = open_branch(t->h->l, is_whole(t), true);
        access_whole_chunks(
            t, cover, (LLVMValueRef *)memcpy((void *)whole, (void *)chunks, count * sizeof *whole));
        turn_branch(&branch);
    }
    for (int i = 0; i < count; i++) {
        chunks[i] = access_chunk(t, &cover->chunks[i], bools, chunks[i]);
    }
    if (has_two_ways) {
        close_branch(&branch, whole, chunks, t->is_load ? count : 0);
        memcpy((void *)chunks, (void *)whole, count * sizeof *whole);
    }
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
    access_chunks(t, cover, bools, chunks);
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
        if (!t->mask.bools || (can_mask(t) && !t->pattern && h->l->profile->lanes > 8)) {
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
