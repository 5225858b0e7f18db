/* The interpreter's state during one launch. */
#ifndef JITFFT_TESTS_MACHINE_H
#define JITFFT_TESTS_MACHINE_H

#include "tests/interpreter/interpreter.h"

enum {
    MAX_NESTING = 16,
    MAX_CLUSTER = 16,
    WARP = 32,
};

/* One thread's value. An f32 is held as the double that equals it. */
union lane {
    int64_t integer;
    double real;
};

/* Garbage may be computed with, but must decide nothing. As an integer or bool it is this value. As
 * a real it is a NaN that carries the position of the instruction that made it. */
#define GARBAGE INT64_MIN
union lane garbage_of(enum ir_type type, ir_value origin);
ir_value garbage_origin(union lane real);

/* Who made an access, and when. An epoch ends at each barrier; the first is 1, and 0 is no one. */
struct stamp {
    int32_t block;
    uint32_t thread : 10, epoch : 22;
};

/* The latest accesses to one scalar. */
struct history {
    struct stamp writer, readers[2];
};

struct memory {
    struct span span;
    struct history *history; /* NULL where the kernel stores nothing */
    int grain_log2;          /* of the bytes that have one history */
};

/* For each block of the grid, the epoch before which its accesses are known to be complete. */
typedef uint32_t *vector_clock;

struct cluster;

struct block {
    struct cluster *cluster;
    int32_t index;
    ir_value next;
    union lane *registers;
    struct memory local;
    bool *masks; /* the active threads, for each depth of IR_IF */
    int depth;

    uint32_t epoch, settled; /* its own accesses before `settled` are complete for all threads */
    vector_clock known;      /* NULL unless the kernel has counters or clusters */
    vector_clock acquired;   /* by some threads, and known to all after the next barrier */
    int arrivals, waits;     /* at the cluster's barrier */
    struct stamp visits[MAX_CLUSTER]; /* each member's latest load from this local memory */
    int64_t unreceived; /* bytes that members have stored to it since it last received */
    bool has_awaited_launch;
};

struct cluster {
    struct block blocks[MAX_CLUSTER];
    vector_clock barrier[2]; /* a member can be one phase ahead of the others */
    int running;
};

/* Where an instruction finds and leaves its values. */
struct placement {
    int registers[2]; /* of its result, and of a load's second scalar */
    ir_value partner; /* the IR_END of a region, and the reverse */
};

struct machine {
    struct arena *arena;
    const struct ir_kernel *kernel;
    const struct interpretation *interpretation;
    struct traffic *traffic; /* optional */
    int threads;
    int32_t blocks;
    bool starts_early;
    struct placement *placements;
    int register_count;
    struct memory memories[BUFFER_LOCAL];
    vector_clock *released; /* by each counter */
    char **addresses;       /* of the current access, for each thread; NULL where it is off */
};

static inline union lane *lanes_of(const struct machine *m, const struct block *block,
                                   ir_value value, int part)
{
    return block->registers + (ptrdiff_t)m->placements[value].registers[part] * m->threads;
}

static inline bool *active_threads(const struct machine *m, const struct block *block)
{
    return block->masks + (ptrdiff_t)block->depth * m->threads;
}

/* Fails, quoting the block's current instruction. */
__attribute__((format(printf, 3, 4))) jitfft_status machine_fault(const struct machine *m,
                                                                  const struct block *block,
                                                                  const char *format, ...);

/* Sets the placements, reusing the registers of dead values. */
void place_values(struct machine *m);

/* Runs the block until it ends, must wait, or is at a good point to let another run. */
jitfft_status run_block(const struct machine *m, struct block *block, bool *has_moved);

/* Each runs the block's current instruction. */
void run_arithmetic(const struct machine *m, struct block *block);
jitfft_status run_access(const struct machine *m, struct block *block);

/* Gives a history to the memory, if the kernel stores to it by any name. */
void watch_global_memory(struct machine *m);
void watch_local_memory(const struct machine *m, struct memory *local);
void reset_local_memory(struct memory *local);

/* Whether all of the block's threads know that the access is complete. */
bool is_complete(const struct block *block, struct stamp access);

/* Completes the stores that members have made to it. */
void receive_stores(struct memory *local);

/* Adds the cost of the current `addresses` to the traffic. */
void count_access(const struct machine *m, const struct ir_instruction *instruction);

#endif
