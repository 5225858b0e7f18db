/* Covers a transfer's scalars with chunks, and moves those. */
#include "codegen/llvm/host_transfer.h"

#include <llvm/Config/llvm-config.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEW_MASKS = 4,
};

LLVMValueRef is_aligned(const struct host *h, LLVMValueRef address, int bytes)
{
    LLVMValueRef number = LLVMBuildPtrToInt(h->l->builder, address, LLVMInt64Type(), "");
    number = LLVMBuildAnd(h->l->builder, number, llvm_integer(IR_I64, bytes - 1), "");
    return LLVMBuildIsNull(h->l->builder, number, "");
}

LLVMValueRef is_whole(const struct transfer *t)
{
    return LLVMBuildICmp(t->h->l->builder, LLVMIntEQ, mask_bits(t->h, t->mask),
                         mask_bits(t->h, (struct mask){NULL, t->mask.possible}), "");
}

/* The intrinsic's arguments are an optional value to store, the address, the alignment up to LLVM
 * 21, the mask, and for a load what it yields where that is off. */
LLVMValueRef build_masked(const struct lowering *l, const struct transfer *t, LLVMValueRef address,
                          LLVMValueRef mask, LLVMValueRef stored)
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

LLVMValueRef address_of(const struct transfer *t, const struct scalar *s)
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
struct cover find_cover(const struct transfer *t)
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

void move_chunks(struct transfer *t, const struct cover *cover, LLVMValueRef bools)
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
