/* Runs kernel IR as a hostile device would, and reports what a real one might get away with: races,
 * deadlock, and accesses that are stray, misaligned or that use garbage. */
#ifndef JITFFT_TESTS_INTERPRETER_H
#define JITFFT_TESTS_INTERPRETER_H

#include "codegen/ir.h"

enum {
    DIRTY_BYTE = 0xff, /* fills memory that holds nothing: a NaN in every precision */
};

struct span {
    char *start;
    size_t bytes;
};

/* Memory that is aligned as a device's is, and filled with that byte. */
struct span span_alloc(struct arena *arena, size_t bytes, int fill);

/* What accesses cost, and the least that they could, summed over warps of 32 threads. */
struct cost {
    int64_t spent, least;
};

struct traffic {
    struct cost local;                 /* in turns of the 32 banks */
    struct cost loads, stores, tables; /* in sectors of 32 bytes */
    int64_t instructions;
};

struct interpretation {
    /* Arrays are equal or disjoint. The interpreter brings its own scratch and counters. */
    struct span buffers[BUFFER_LOCAL];
    int64_t batch;
    double factors[FACTOR_COUNT];
    uint64_t seed;           /* of the order of the blocks */
    bool in_lockstep;        /* as on the host, where a block's threads cannot race */
    struct traffic *traffic; /* optional: one for each launch, which is added to */
};

/* Validates and runs a kernel for each of the program's launches. */
jitfft_status interpret(const struct program *program, const struct ir_kernel *kernels,
                        const struct interpretation *interpretation);

#endif
