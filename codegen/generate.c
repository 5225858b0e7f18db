/* A schedule's launches become kernel IR: which tile a block takes, and when it may start. */
#include "codegen/generate.h"

#include "codegen/steps.h"
#include "planner/tiling.h"

static ir_value integer(struct generator *g, int64_t value)
{
    return ir_integer(g->b, IR_I32, value);
}

static ir_value less(struct generator *g, ir_value x, ir_value y)
{
    return IR(g->b, IR_LESS, IR_BOOL, x, y);
}

static void generate_sweep(struct generator *g, const struct sweep *sweep)
{
    if (sweep->relays[0]) {
        generate_stage(g, sweep->relays[0]);
        ir_do(g->b, IR_BARRIER);
    }
    for (int i = 0; i < sweep->tile.stage_count; i++) {
        if (i > 0) {
            ir_do(g->b, IR_BARRIER);
        }
        generate_stage(g, &sweep->stages[i]);
    }
    if (sweep->relays[1]) {
        ir_do(g->b, IR_BARRIER);
        generate_stage(g, sweep->relays[1]);
    }
}

/* ---- Chains ---- */

static void if_first_thread(struct generator *g)
{
    ir_if(g->b, less(g, g->variables[VARIABLE_THREAD], integer(g, 1)));
}

static ir_value take_ticket(struct generator *g, const struct kernel *kernel)
{
    const struct ir_address spot = {
        .access = {BUFFER_LOCAL, IR_I32, 1, IR_PLAIN},
        .index = integer(g, 0),
        .offset = ((int64_t)kernel->load.local_bytes - TICKET_BYTES) / (int64_t)sizeof(int32_t),
    };
    if_first_thread(g);
    ir_store(g->b, spot, (struct ir_pair){IR(g->b, IR_TAKE, IR_I32, integer(g, 0)), 0});
    ir_do(g->b, IR_END);
    ir_do(g->b, IR_BARRIER);
    return ir_load(g->b, spot).re;
}

/* Counts the tiles of that group that the sweep has finished. */
static ir_value counter_of(struct generator *g, const struct kernel *kernel,
                           const struct sweep *sweep, ir_value group)
{
    const ir_value first = ir_mul(g->b, group, integer(g, kernel->sweep_count));
    return ir_add(g->b, first, integer(g, TICKET_COUNTERS + (sweep - kernel->sweeps)));
}

static void await_sweep(struct generator *g, const struct kernel *kernel, const struct sweep *sweep,
                        ir_value group)
{
    const ir_value counter = counter_of(g, kernel, sweep, group);
    IR(g->b, IR_AWAIT, IR_VOID, counter, integer(g, sweep->tile.count));
}

static void generate_link(struct generator *g, const struct kernel *kernel,
                          const struct sweep *sweep)
{
    struct builder *b = g->b;
    const ir_value group = g->variables[VARIABLE_GROUP];
    if (sweep > kernel->sweeps || sweep->evicts) {
        if_first_thread(g);
        if (sweep > kernel->sweeps) {
            await_sweep(g, kernel, sweep - 1, group);
        }
        if (sweep->evicts) {
            const ir_value evicted = ir_sub(b, group, integer(g, kernel->chain.ring));
            ir_if(b, less(g, integer(g, -1), evicted));
            await_sweep(g, kernel, sweep->evicts, evicted);
            ir_do(b, IR_END);
        }
        ir_do(b, IR_END);
        ir_do(b, IR_BARRIER);
    }
    generate_sweep(g, sweep);
    if (sweep + 1 < kernel->sweeps + kernel->sweep_count || kernel->chain.ring) {
        ir_do(b, IR_BARRIER);
        if_first_thread(g);
        IR(b, IR_SIGNAL, IR_VOID, counter_of(g, kernel, sweep, group));
        ir_do(b, IR_END);
    }
}

static void generate_chain(struct generator *g, const struct kernel *kernel)
{
    struct builder *b = g->b;
    const struct chain *chain = &kernel->chain;
    const ir_value ticket = take_ticket(g, kernel);
    const ir_value own_sweep = IR(b, IR_MOD, IR_I32, ticket, integer(g, kernel->sweep_count));
    const ir_value turn = IR(b, IR_DIV, IR_I32, ticket, integer(g, kernel->sweep_count));
    const ir_value slot = ir_sub(b, turn, ir_mul(b, own_sweep, integer(g, chain->lag)));
    const ir_value batch = ir_convert(b, IR_I32, g->variables[VARIABLE_BATCH]);
    const ir_value slots = ir_mul(b, batch, integer(g, chain->groups * chain->slots));
    const ir_value has_begun = less(g, integer(g, -1), slot);
    ir_if(b, ir_and(b, has_begun, less(g, slot, slots)));
    g->variables[VARIABLE_GROUP] = IR(b, IR_DIV, IR_I32, slot, integer(g, chain->slots));
    g->variables[VARIABLE_TILE] = IR(b, IR_MOD, IR_I32, slot, integer(g, chain->slots));
    for (int i = 0; i < kernel->sweep_count; i++) {
        const struct sweep *sweep = &kernel->sweeps[i];
        const ir_value is_this = less(g, integer(g, i - 1), own_sweep);
        const ir_value is_own = ir_and(b, is_this, less(g, own_sweep, integer(g, i + 1)));
        ir_if(b, ir_and(b, is_own,
                        less(g, g->variables[VARIABLE_TILE], integer(g, sweep->tile.count))));
        generate_link(g, kernel, sweep);
        ir_do(b, IR_END);
    }
    ir_do(b, IR_END);
}

struct ir_kernel generate_kernel(struct arena *arena, const struct schedule *schedule, int launch)
{
    const struct kernel *kernel = &schedule->kernels[launch];
    const struct launch *planned = &schedule->program.launches[launch];
    const struct ir_header header = {
        .real_type = schedule->problem->precision == JITFFT_F64 ? IR_F64 : IR_F32,
        .threads = planned->threads,
        .local_bytes = planned->local_bytes,
        .cluster_blocks = planned->cluster_blocks,
        .resident_blocks = (int32_t)kernel->load.resident,
    };
    struct builder *b = ir_begin(arena, header);
    /* Kernels are generated side by side, so each binds the schedule's maps in a table of its own.
     */
    struct maps maps = {intern_copy(arena, &schedule->maps->known)};
    struct generator g = {arena, b, schedule, &maps, planned->threads, {0}};
    g.variables[VARIABLE_BATCH] = IR(b, IR_BATCH, IR_I64, 0);
    g.variables[VARIABLE_THREAD] = IR(b, IR_THREAD, IR_I32, 0);
    g.variables[VARIABLE_TILE] = IR(b, IR_BLOCK, IR_I32, 0);
    if (planned->starts_early) {
        ir_do(b, IR_AWAIT_LAUNCH);
    }
    if (kernel->sweep_count > 1) {
        generate_chain(&g, kernel);
    } else {
        generate_sweep(&g, kernel->sweeps);
    }
    return ir_finish(b);
}
