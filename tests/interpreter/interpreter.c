/* Runs a program's launches, with blocks in shuffled order and few of them resident at once. */
#include "tests/interpreter/machine.h"

#include "base/error.h"
#include "tests/random.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_RESIDENT = 3, /* clusters */
    MAX_THREADS = 1024,
    BUFFER_ALIGNMENT = 256,
};

struct job {
    const struct program *program;
    const struct ir_kernel *kernels;
    struct interpretation interpretation;
    int launch;
    uint64_t random;
};

static bool holds(const struct ir_kernel *kernel, enum ir_operation operation)
{
    for (ir_value value = 1; value < kernel->header.count; value++) {
        if (kernel->instructions[value].operation == (int32_t)operation) {
            return true;
        }
    }
    return false;
}

static void make_cluster(const struct machine *m, struct cluster *cluster)
{
    const int members = m->kernel->header.cluster_blocks;
    const bool has_counters = holds(m->kernel, IR_SIGNAL);
    for (int member = 0; member < members; member++) {
        struct block *block = &cluster->blocks[member];
        block->cluster = cluster;
        block->next = m->kernel->header.count;
        block->registers = NEW_ARRAY(m->arena, union lane, m->register_count * m->threads);
        block->masks = NEW_ARRAY(m->arena, bool, MAX_NESTING * m->threads);
        memset(block->masks, true, m->threads);
        watch_local_memory(m, &block->local);
        block->known =
            has_counters || members > 1 ? NEW_ARRAY(m->arena, uint32_t, m->blocks) : NULL;
        block->acquired = has_counters ? NEW_ARRAY(m->arena, uint32_t, m->blocks) : NULL;
    }
    for (int phase = 0; members > 1 && phase < COUNT_OF(cluster->barrier); phase++) {
        cluster->barrier[phase] = NEW_ARRAY(m->arena, uint32_t, m->blocks);
    }
}

static void forget(const struct machine *m, vector_clock clock)
{
    if (clock) {
        memset(clock, 0, m->blocks * sizeof *clock);
    }
}

static void start_cluster(const struct machine *m, struct cluster *cluster, int32_t position)
{
    cluster->running = m->kernel->header.cluster_blocks;
    forget(m, cluster->barrier[0]);
    forget(m, cluster->barrier[1]);
    for (int member = 0; member < cluster->running; member++) {
        struct block *block = &cluster->blocks[member];
        block->index = position * cluster->running + member;
        block->next = 1;
        block->epoch = block->settled = 1;
        block->arrivals = block->waits = 0;
        block->unreceived = 0;
        block->has_awaited_launch = false;
        memset(block->visits, 0, sizeof block->visits);
        forget(m, block->known);
        forget(m, block->acquired);
        reset_local_memory(&block->local);
    }
}

static int32_t *shuffled(struct arena *arena, int32_t count, uint64_t *random)
{
    int32_t *order = NEW_ARRAY(arena, int32_t, count);
    for (int32_t i = 0; i < count; i++) {
        const int64_t other = random_below(random, i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    return order;
}

/* Lets one of the resident blocks move. */
static jitfft_status run_any(const struct machine *m, struct cluster *clusters, int resident,
                             uint64_t *random)
{
    const int members = m->kernel->header.cluster_blocks;
    const int count = resident * members;
    const int first = (int)random_below(random, count);
    const struct block *stuck = clusters->blocks;
    for (int i = 0; i < count; i++) {
        const int position = (first + i) % count;
        struct block *block = &clusters[position / members].blocks[position % members];
        bool has_moved = false;
        TRY(run_block(m, block, &has_moved));
        if (has_moved) {
            return JITFFT_OK;
        }
        stuck = block->next < m->kernel->header.count ? block : stuck;
    }
    return machine_fault(m, stuck, "deadlock with %d blocks resident", count);
}

static jitfft_status run_grid(const struct machine *m, uint64_t *random)
{
    const int32_t count = m->blocks / m->kernel->header.cluster_blocks;
    const int32_t *order = shuffled(m->arena, count, random);
    const int resident = (int)min64(count, 1 + random_below(random, MAX_RESIDENT));
    struct cluster *clusters = NEW_ARRAY(m->arena, struct cluster, resident);
    for (int i = 0; i < resident; i++) {
        make_cluster(m, &clusters[i]);
    }
    for (int32_t started = 0;;) {
        int running = 0;
        for (int i = 0; i < resident; i++) {
            if (!clusters[i].running && started < count) {
                start_cluster(m, &clusters[i], order[started++]);
            }
            running += clusters[i].running;
        }
        if (!running) {
            return JITFFT_OK;
        }
        TRY(run_any(m, clusters, resident, random));
    }
}

static jitfft_status check_launch(const struct launch *launch, const struct ir_kernel *kernel,
                                  int64_t blocks)
{
    const struct ir_header *header = &kernel->header;
    if (launch->threads != header->threads || launch->local_bytes != header->local_bytes ||
        launch->cluster_blocks != header->cluster_blocks ||
        (launch->starts_early && !holds(kernel, IR_AWAIT_LAUNCH))) {
        return FAIL(JITFFT_ERROR_DEVICE, "the launch does not match its kernel");
    }
    if (blocks < 1 || blocks > INT32_MAX || blocks % header->cluster_blocks != 0 ||
        header->cluster_blocks > MAX_CLUSTER || header->threads > MAX_THREADS) {
        return FAIL(JITFFT_ERROR_DEVICE, "no grid has %" PRId64 " blocks of %d in clusters of %d",
                    blocks, header->threads, header->cluster_blocks);
    }
    return JITFFT_OK;
}

static jitfft_status run_launch(struct arena *arena, void *context)
{
    struct job *job = context;
    const struct interpretation *interpretation = &job->interpretation;
    const struct launch *launch = &job->program->launches[job->launch];
    const struct ir_kernel *kernel = &job->kernels[job->launch];
    const int64_t blocks = amount_for(launch->blocks, interpretation->batch);
    TRY(ir_validate(arena, kernel));
    TRY(check_launch(launch, kernel, blocks));

    const size_t counters = interpretation->buffers[BUFFER_COUNTERS].bytes / sizeof(int32_t);
    struct machine m = {
        .arena = arena,
        .kernel = kernel,
        .interpretation = interpretation,
        .traffic = interpretation->traffic ? &interpretation->traffic[job->launch] : NULL,
        .threads = launch->threads,
        .blocks = (int32_t)blocks,
        .starts_early = launch->starts_early,
        .released = NEW_ARRAY(arena, vector_clock, counters),
        .addresses = NEW_ARRAY(arena, char *, launch->threads),
    };
    place_values(&m);
    watch_global_memory(&m);
    return kernel->header.count > 1 ? run_grid(&m, &job->random) : JITFFT_OK;
}

struct span span_alloc(struct arena *arena, size_t bytes, int fill)
{
    char *start = NEW_ARRAY(arena, char, bytes + BUFFER_ALIGNMENT);
    start += -(uintptr_t)start % BUFFER_ALIGNMENT;
    return (struct span){memset(start, fill, bytes), bytes};
}

static jitfft_status run_program(struct arena *arena, void *context)
{
    struct job *job = context;
    const struct program *program = job->program;
    struct span *buffers = job->interpretation.buffers;
    const int64_t batch = job->interpretation.batch;
    buffers[BUFFER_SCRATCH] =
        span_alloc(arena, amount_for(program->scratch_bytes, batch), DIRTY_BYTE);
    buffers[BUFFER_COUNTERS] = span_alloc(arena, amount_for(program->counter_bytes, batch), 0);
    for (job->launch = 0; job->launch < program->launch_count; job->launch++) {
        const jitfft_status status = arena_run(run_launch, job);
        if (status != JITFFT_OK) {
            return FAIL(status, "launch %d: %s", job->launch, jitfft_last_error());
        }
    }
    return JITFFT_OK;
}

jitfft_status interpret(const struct program *program, const struct ir_kernel *kernels,
                        const struct interpretation *interpretation)
{
    struct job job = {program, kernels, *interpretation, .random = interpretation->seed};
    return arena_run(run_program, &job);
}
