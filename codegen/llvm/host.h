/* Lowering for the host, where a block is one vector and each thread is a lane of it. A value that
 * all lanes share is a scalar. */
#ifndef JITFFT_CODEGEN_LLVM_HOST_H
#define JITFFT_CODEGEN_LLVM_HOST_H

#include "codegen/llvm/lowering.h"

enum {
    MAX_LANES = 64,
};

/* A bit for each lane. */
typedef uint64_t lane_set;

/* An integer that is a shared base plus a known offset for each lane. */
struct pattern {
    LLVMValueRef base; /* an i64; NULL for zero */
    int64_t multiple;  /* the base is a multiple of this */
    int64_t offsets[MAX_LANES];
};

/* An integer that has one pattern in the lanes where a condition holds, and another elsewhere. */
struct fork {
    ir_value condition;            /* 0 for no fork */
    const struct pattern *ways[2]; /* by the condition's value */
};

/* Which lanes are on. */
struct mask {
    LLVMValueRef bools; /* a scalar or a vector; NULL if all of `possible` are on */
    lane_set possible;
};

struct tile;

struct host {
    struct lowering *l;
    int lanes;
    bool masks_accesses;             /* the processor does, at little cost */
    bool streams;                    /* the kernel has stores that pass the caches by */
    const struct pattern **patterns; /* for each integer; NULL if it has none */
    struct fork *forks;              /* for those that have none */
    lane_set *possible;              /* for each bool, the lanes in which it can be true */
    struct mask active;              /* under the enclosing conditions */
    struct tile **tiles;             /* for each access, once it is known */
};

/* The same kernel, with its instructions in an order that keeps fewer values alive. */
const struct ir_kernel *order_for_registers(struct arena *arena, const struct ir_kernel *kernel);

bool buffers_may_overlap(enum buffer a, enum buffer b);

LLVMValueRef as_vector(const struct host *h, LLVMValueRef value);

/* A constant vector. */
LLVMValueRef lane_constants(const struct host *h, enum ir_type type, const int64_t *values);

static inline LLVMValueRef lane_of_constant(LLVMValueRef constant, int lane)
{
    return is_vector(constant) ? LLVMGetAggregateElement(constant, lane) : constant;
}

/* The active lanes in which the predicate, if any, holds. */
struct mask mask_with(const struct host *h, ir_value predicate);

/* Those of the mask's lanes in which the condition has that value. */
struct mask mask_where(const struct host *h, struct mask mask, ir_value condition, bool holds);

/* The mask as a vector of bools, and as an integer with a bit for each lane. */
LLVMValueRef mask_vector(const struct host *h, struct mask mask);
LLVMValueRef mask_bits(const struct host *h, struct mask mask);

/* Two ways through the code, which are built one after the other. */
struct branch {
    const struct lowering *l;
    LLVMBasicBlockRef other, after;
    LLVMBasicBlockRef ends[2];
};

/* Starts the way that is taken if `condition` holds. */
struct branch open_branch(const struct lowering *l, LLVMValueRef condition, bool is_likely);
void turn_branch(struct branch *branch);
/* Each of `firsts` becomes the value of the way that was taken. */
void close_branch(struct branch *branch, LLVMValueRef *firsts, const LLVMValueRef *seconds,
                  int count);

/* The pattern of an instruction's result, or NULL. */
const struct pattern *derive_pattern(const struct host *h, ir_value value);
struct fork derive_fork(const struct host *h, ir_value value);
/* That of a scalar or a constant; otherwise NULL. */
const struct pattern *evident_pattern(const struct host *h, LLVMValueRef value);
LLVMValueRef pattern_value(const struct host *h, const struct pattern *pattern, enum ir_type type);
bool pattern_is_uniform(const struct host *h, const struct pattern *pattern);

/* Sets the values of a load itself. A store may wait for others to join it. */
void lower_host_access(struct host *h, ir_value value);
void lower_host_prefetch(const struct host *h, const struct ir_instruction *prefetch);

/* Accesses with one index and predicate, and consecutive offsets, which are made as one. */
struct tile {
    ir_value members[MAX_LANES]; /* by offset */
    int count;
    ir_value moment; /* the first load, or the last store */
};

struct tile *find_tile(struct host *h, ir_value access);

/* Where a lane of a result comes from. With a negative `source` it does not matter. */
struct pick {
    int source, lane;
};

/* Shuffles vectors into `result_count` others, each of which has `lanes` of the picks. */
void build_permutation(const struct host *h, LLVMValueRef *sources, int source_count,
                       const struct pick *picks, LLVMValueRef *results, int result_count);

/* `count` lanes from those of `a` and then `b`, which is optional. Negative ones do not matter. */
LLVMValueRef build_shuffle(const struct host *h, LLVMValueRef a, LLVMValueRef b, const int *lanes,
                           int count);

#endif
