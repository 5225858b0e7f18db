/* A load or store of the host, on its way to instructions. The scalars that its lanes reach are
 * covered by chunks, each one access of up to a vector, and permuted between chunks and lanes. */
#ifndef JITFFT_CODEGEN_LLVM_HOST_TRANSFER_H
#define JITFFT_CODEGEN_LLVM_HOST_TRANSFER_H

#include "codegen/llvm/host.h"

enum {
    LINE_BYTES = 64,
    MAX_COLUMNS = MAX_LANES,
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

static inline LLVMTypeRef vector_type(const struct transfer *t, int length)
{
    return LLVMVectorType(llvm_type(t->storage), length);
}

static inline bool can_mask(const struct transfer *t)
{
    return t->h->masks_accesses && ir_type_bytes(t->storage) > 2;
}

static inline LLVMValueRef advance(const struct transfer *t, LLVMValueRef address, int64_t scalars)
{
    return build_element(t->h->l, t->storage, address, llvm_integer(IR_I64, scalars));
}

LLVMValueRef is_aligned(const struct host *h, LLVMValueRef address, int bytes);

/* Whether every lane that can be on is. */
LLVMValueRef is_whole(const struct transfer *t);

/* A masked access at one address, or a gather or scatter at a vector of them. */
LLVMValueRef build_masked(const struct lowering *l, const struct transfer *t, LLVMValueRef address,
                          LLVMValueRef mask, LLVMValueRef stored);

LLVMValueRef address_of(const struct transfer *t, const struct scalar *s);

struct cover find_cover(const struct transfer *t);

/* Stores the transfer's vectors, or loads them. `bools` is optional: the lanes that are on. */
void move_chunks(struct transfer *t, const struct cover *cover, LLVMValueRef bools);

#endif
