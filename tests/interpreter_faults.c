/* The validator and the interpreter pass small right kernels, and catch each with one fault. */
#include "base/error.h"
#include "codegen/builder.h"
#include "tests/interpreter/interpreter.h"
#include "tests/suite.h"

enum {
    THREADS = 64,
    BLOCKS = 8,
    SEEDS = 8,
};

enum fault {
    NONE,
    NO_BARRIER,
    DIVERGENT_BARRIER,
    PAST_THE_END,
    MISALIGNED,
    UNINITIALISED,
    OVERFLOWING,
    WRONG_TYPE,
    OUT_OF_SIGHT,
    NO_AWAIT,
    NO_RELEASE,
    NO_TICKET,
    INCOHERENT,
    EARLY_VISIT,
    NO_RECEIPT,
};

struct sample {
    void (*build)(struct builder *b, enum fault fault);
    enum fault fault;
    int cluster_blocks;
    struct traffic traffic;
    float out[BLOCKS * THREADS];
};

static ir_value i32(struct builder *b, int value)
{
    return ir_integer(b, IR_I32, value);
}

static ir_value thread(struct builder *b)
{
    return IR(b, IR_THREAD, IR_I32, 0);
}

static ir_value own_element(struct builder *b, ir_value block)
{
    return ir_add(b, ir_mul(b, block, i32(b, THREADS)), thread(b));
}

static struct ir_address at(enum buffer buffer, ir_value index)
{
    return (struct ir_address){.access = {buffer, IR_F32, 1, IR_PLAIN}, .index = index};
}

/* Each block reverses its elements, through every other word of local memory. */
static void build_reversal(struct builder *b, enum fault fault)
{
    const ir_value element = own_element(b, IR(b, IR_BLOCK, IR_I32, 0));
    struct ir_address from = at(BUFFER_IN, element);
    from.offset = fault == PAST_THE_END;
    from.access.width = fault == MISALIGNED ? 2 : 1;
    if (fault == OVERFLOWING) {
        const ir_value large = i32(b, INT32_MAX);
        from.index = ir_sub(b, ir_add(b, element, large), large);
    }
    const ir_value slot = ir_mul(b, thread(b), i32(b, 2));
    ir_store(b, at(BUFFER_LOCAL, slot), ir_load(b, from));

    ir_if(b, IR(b, IR_LESS, IR_BOOL, thread(b), i32(b, fault == DIVERGENT_BARRIER ? 9 : THREADS)));
    if (fault != NO_BARRIER) {
        ir_do(b, IR_BARRIER);
    }
    const ir_value last = i32(b, 2 * THREADS - (fault == UNINITIALISED ? 1 : 2));
    const struct ir_pair value = ir_load(b, at(BUFFER_LOCAL, ir_sub(b, last, slot)));
    if (fault == OUT_OF_SIGHT) {
        ir_do(b, IR_END);
    }
    ir_store(b, at(BUFFER_OUT, element), fault == WRONG_TYPE ? (struct ir_pair){slot, 0} : value);
    if (fault != OUT_OF_SIGHT) {
        ir_do(b, IR_END);
    }
}

/* Each block waits for the one before it, and doubles that one's output. */
static void build_chain(struct builder *b, enum fault fault)
{
    const ir_value is_first = IR(b, IR_LESS, IR_BOOL, thread(b), i32(b, 1));
    const struct ir_address shared = {.access = {BUFFER_LOCAL, IR_I32, 1, 0}, .index = i32(b, 0)};
    ir_if(b, is_first);
    const ir_value taken =
        fault == NO_TICKET ? IR(b, IR_BLOCK, IR_I32, 0) : IR(b, IR_TAKE, IR_I32, i32(b, 0));
    ir_store(b, shared, (struct ir_pair){taken, 0});
    if (fault != NO_AWAIT) {
        IR(b, IR_AWAIT, IR_VOID, i32(b, 1), taken);
    }
    ir_do(b, IR_END);
    ir_do(b, IR_BARRIER);

    const ir_value ticket = ir_load(b, shared).re;
    struct ir_address before = at(BUFFER_OUT, own_element(b, ticket));
    before.offset = -THREADS;
    before.access.hint = fault == INCOHERENT ? IR_PLAIN : IR_COHERENT;
    before.predicate = IR(b, IR_LESS, IR_BOOL, i32(b, 0), ticket);
    const ir_value next = ir_fma(b, ir_load(b, before).re, ir_real(b, 2), ir_real(b, 1));
    ir_store(b, at(BUFFER_OUT, own_element(b, ticket)), (struct ir_pair){next, 0});
    if (fault != NO_RELEASE) {
        ir_do(b, IR_BARRIER);
    }
    ir_if(b, is_first);
    IR(b, IR_SIGNAL, IR_VOID, i32(b, 1));
    ir_do(b, IR_END);
}

static void cluster_barrier(struct builder *b, bool is_there)
{
    if (is_there) {
        ir_do(b, IR_CLUSTER_ARRIVE);
        ir_do(b, IR_CLUSTER_WAIT);
    }
}

/* The two members of a cluster swap their elements. */
static void build_swap(struct builder *b, enum fault fault)
{
    const ir_value block = IR(b, IR_BLOCK, IR_I32, 0);
    cluster_barrier(b, fault != EARLY_VISIT);
    struct ir_address remote = at(BUFFER_LOCAL, thread(b));
    remote.member = IR(b, IR_MOD, IR_I32, ir_add(b, block, i32(b, 1)), i32(b, 2));
    ir_store(b, remote, ir_load(b, at(BUFFER_IN, own_element(b, block))));
    if (fault == NO_RECEIPT) {
        cluster_barrier(b, true);
    } else {
        IR(b, IR_RECEIVE, IR_VOID, i32(b, (int64_t)sizeof(float) * THREADS));
    }
    ir_store(b, at(BUFFER_OUT, own_element(b, block)), ir_load(b, at(BUFFER_LOCAL, thread(b))));
}

static jitfft_status run_sample(struct arena *arena, void *context)
{
    struct sample *sample = context;
    const struct ir_header header = {IR_F32, THREADS, 8 * THREADS, sample->cluster_blocks, 1, 0, 0};
    struct builder *b = ir_begin(arena, header);
    sample->build(b, sample->fault);
    const struct ir_kernel kernel = ir_finish(b);
    const struct program program = {
        .counter_bytes.fixed = 2 * sizeof(int32_t),
        .launch_count = 1,
        .launches = {{{.fixed = BLOCKS},
                      THREADS,
                      header.local_bytes,
                      header.cluster_blocks,
                      .starts_early = 0}},
    };
    const struct span in = span_alloc(arena, sizeof sample->out, 0);
    const struct span out = span_alloc(arena, sizeof sample->out, DIRTY_BYTE);
    for (int i = 0; i < BLOCKS * THREADS; i++) {
        ((float *)in.start)[i] = (float)i;
    }
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        sample->traffic = (struct traffic){0};
        TRY(interpret(&program, &kernel,
                      &(struct interpretation){.buffers = {[BUFFER_IN] = in, [BUFFER_OUT] = out},
                                               .seed = seed,
                                               .traffic = &sample->traffic}));
    }
    memcpy(sample->out, out.start, out.bytes);
    return JITFFT_OK;
}

static void right_kernels_give_right_values(void **state)
{
    (void)state;
    struct sample reversal = {.build = build_reversal, .cluster_blocks = 1};
    struct sample chain = {.build = build_chain, .cluster_blocks = 1};
    struct sample swap = {.build = build_swap, .cluster_blocks = 2};
    assert_ok(arena_run(run_sample, &reversal));
    assert_ok(arena_run(run_sample, &chain));
    assert_ok(arena_run(run_sample, &swap));
    for (int i = 0; i < BLOCKS * THREADS; i++) {
        assert_int_equal(reversal.out[i], i ^ (THREADS - 1));
        assert_int_equal(chain.out[i], (2 << i / THREADS) - 1);
        assert_int_equal(swap.out[i], i ^ THREADS);
    }
    assert_int_equal(reversal.traffic.local.spent, 2 * reversal.traffic.local.least);
    assert_int_equal(swap.traffic.local.spent, swap.traffic.local.least);
    assert_int_equal(reversal.traffic.loads.spent, sizeof reversal.out / 32);
}

static void each_fault_is_caught(void **state)
{
    (void)state;
    static const struct {
        void (*build)(struct builder *b, enum fault fault);
        enum fault fault;
        const char *words;
    } cases[] = {
        {build_reversal, NO_BARRIER, "races"},
        {build_reversal, DIVERGENT_BARRIER, "do not reach the barrier"},
        {build_reversal, PAST_THE_END, "out of bounds"},
        {build_reversal, MISALIGNED, "misaligned"},
        {build_reversal, UNINITIALISED, "made of uninitialised"},
        {build_reversal, OVERFLOWING, "overflowed"},
        {build_reversal, WRONG_TYPE, "do not match the storage"},
        {build_reversal, OUT_OF_SIGHT, "region has ended"},
        {build_chain, NO_AWAIT, "thread 0 "},
        {build_chain, NO_RELEASE, "races"},
        {build_chain, NO_TICKET, "deadlock"},
        {build_chain, INCOHERENT, "not coherently"},
        {build_swap, EARLY_VISIT, "may not be running"},
        {build_swap, NO_RECEIPT, "thread 0 "},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        struct sample sample = {.build = cases[i].build,
                                .fault = cases[i].fault,
                                .cluster_blocks = cases[i].build == build_swap ? 2 : 1};
        assert_fails_with(arena_run(run_sample, &sample), cases[i].words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_kernels_give_right_values),
        cmocka_unit_test(each_fault_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
