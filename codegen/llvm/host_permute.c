/* Any permutation of the lanes of several vectors, from shuffles of two. The sources are halved,
 * what the results need of each half is packed into as few vectors as hold it, and those are made
 * in the same way. For a transposition this is the usual network of n log n shuffles. */
#include "codegen/llvm/host.h"

LLVMValueRef build_shuffle(const struct host *h, LLVMValueRef a, LLVMValueRef b, const int *lanes,
                           int count)
{
    LLVMValueRef indices[MAX_LANES];
    bool is_identity = count == (int)LLVMGetVectorSize(LLVMTypeOf(a));
    for (int i = 0; i < count; i++) {
        indices[i] = lanes[i] < 0 ? LLVMGetPoison(LLVMInt32Type()) : llvm_integer(IR_I32, lanes[i]);
        is_identity &= lanes[i] < 0 || lanes[i] == i;
    }
    return is_identity
               ? a
               : LLVMBuildShuffleVector(h->l->builder, a, b ? b : LLVMGetPoison(LLVMTypeOf(a)),
                                        LLVMConstVector(indices, count), "");
}

/* What the results need of the sources [first, end). */
struct half {
    int first, end;
    int *bins; /* for each result, the packed vector that holds its share, or -1 */
    int bin_count;
    LLVMValueRef *packed;
};

static bool is_in(const struct half *half, struct pick pick)
{
    return pick.source >= half->first && pick.source < half->end;
}

static void choose_bins(const struct host *h, struct half *half, const struct pick *picks,
                        int result_count)
{
    int *shares = NEW_ARRAY(h->l->arena, int, result_count);
    int total = 0;
    for (int i = 0; i < result_count * h->lanes; i++) {
        shares[i / h->lanes] += is_in(half, picks[i]);
        total += is_in(half, picks[i]);
    }
    int *filled = NEW_ARRAY(h->l->arena, int, result_count);
    half->bins = NEW_ARRAY(h->l->arena, int, result_count);
    half->bin_count = (int)ceil_div(total, h->lanes);
    /* Dealt out in turn, distant results meet first, and the last shuffles stay within 128 bits. */
    for (int result = 0, turn = 0; result < result_count; result++) {
        half->bins[result] = -1;
        if (shares[result] == 0) {
            continue;
        }
        int tried = 0;
        while (tried < half->bin_count &&
               filled[(turn + tried) % half->bin_count] + shares[result] > h->lanes) {
            tried++;
        }
        const int bin =
            tried < half->bin_count ? (turn + tried) % half->bin_count : half->bin_count++;
        half->bins[result] = bin;
        filled[bin] += shares[result];
        turn++;
    }
}

/* The results of a bin take turns to put in a run of lanes. Sets where each pick ends up. */
static struct pick *pack(const struct host *h, const struct half *half, const struct pick *picks,
                         int result_count, int *places)
{
    const int lanes = h->lanes;
    struct pick *packed = NEW_ARRAY(h->l->arena, struct pick, half->bin_count * lanes);
    for (int i = 0; i < half->bin_count * lanes; i++) {
        packed[i].source = -1;
    }
    int *filled = NEW_ARRAY(h->l->arena, int, half->bin_count);
    int *next = NEW_ARRAY(h->l->arena, int, result_count);
    for (int turn = 0; turn < lanes * result_count; turn++) {
        const int result = turn % result_count;
        const int bin = half->bins[result];
        const struct pick *own = &picks[result * lanes];
        int lane = next[result];
        while (lane < lanes && !is_in(half, own[lane])) {
            lane++;
        }
        for (; lane < lanes && is_in(half, own[lane]); lane++) {
            places[result * lanes + lane] = (half->first ? lanes : 0) + filled[bin];
            packed[bin * lanes + filled[bin]++] =
                (struct pick){own[lane].source - half->first, own[lane].lane};
        }
        next[result] = lane;
    }
    return packed;
}

void build_permutation(const struct host *h, LLVMValueRef *sources, int source_count,
                       const struct pick *picks, LLVMValueRef *results, int result_count)
{
    const int lanes = h->lanes;
    int *places = NEW_ARRAY(h->l->arena, int, result_count *lanes);
    for (int i = 0; i < result_count * lanes; i++) {
        places[i] = picks[i].source < 0 ? -1 : picks[i].source * lanes + picks[i].lane;
    }
    if (source_count <= 2) {
        for (int result = 0; result < result_count; result++) {
            results[result] = build_shuffle(h, sources[0], source_count == 2 ? sources[1] : NULL,
                                            &places[result * lanes], lanes);
        }
        return;
    }
    const int middle = 1 << (31 - __builtin_clz(source_count - 1));
    struct half halves[] = {{.end = middle}, {.first = middle, .end = source_count}};
    for (struct half *half = halves; half < halves + 2; half++) {
        choose_bins(h, half, picks, result_count);
        half->packed = NEW_ARRAY(h->l->arena, LLVMValueRef, half->bin_count);
        build_permutation(h, sources + half->first, half->end - half->first,
                          pack(h, half, picks, result_count, places), half->packed,
                          half->bin_count);
    }
    for (int result = 0; result < result_count; result++) {
        LLVMValueRef parts[2];
        for (int i = 0; i < 2; i++) {
            const int bin = halves[i].bins[result];
            parts[i] = bin < 0 ? LLVMGetPoison(LLVMTypeOf(sources[0])) : halves[i].packed[bin];
        }
        results[result] = build_shuffle(h, parts[0], parts[1], &places[result * lanes], lanes);
    }
}
