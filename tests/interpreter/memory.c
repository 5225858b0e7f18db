/* The interpreter's loads and stores, with their checks of bounds, alignment and order. */
#include "tests/interpreter/machine.h"

#include "base/error.h"
#include "tests/scalars.h"

#include <inttypes.h>

static size_t history_count(const struct memory *memory)
{
    return (memory->span.bytes >> memory->grain_log2) + 1;
}

/* The size of the smallest scalar that the kernel stores to these buffers, or 0 if none. */
static int smallest_store(const struct ir_kernel *kernel, unsigned buffers)
{
    int smallest = 0;
    for (ir_value value = 1; value < kernel->header.count; value++) {
        const struct ir_instruction *instruction = &kernel->instructions[value];
        if (instruction->operation == IR_STORE && buffers >> instruction->access.buffer & 1) {
            const int bytes = ir_type_bytes(instruction->access.storage);
            smallest = smallest && smallest < bytes ? smallest : bytes;
        }
    }
    return smallest;
}

static void watch(const struct machine *m, struct memory *memory, unsigned buffers)
{
    const int grain = smallest_store(m->kernel, buffers);
    if (grain) {
        memory->grain_log2 = __builtin_ctz(grain);
        memory->history = NEW_ARRAY(m->arena, struct history, history_count(memory));
    }
}

void watch_global_memory(struct machine *m)
{
    const struct span *spans = m->interpretation->buffers;
    for (int buffer = 0; buffer < BUFFER_LOCAL; buffer++) {
        struct memory memory = {.span = spans[buffer]};
        unsigned aliases = 0;
        for (int other = 0; other < BUFFER_LOCAL; other++) {
            if (spans[other].start == memory.span.start) {
                aliases |= 1U << other;
                memory.span.bytes = max64((int64_t)memory.span.bytes, (int64_t)spans[other].bytes);
            }
        }
        const int first = __builtin_ctz(aliases);
        if (first == buffer) {
            watch(m, &memory, aliases);
        } else {
            memory = m->memories[first];
        }
        m->memories[buffer] = memory;
    }
}

void watch_local_memory(const struct machine *m, struct memory *local)
{
    local->span.bytes = m->kernel->header.local_bytes;
    local->span.start = NEW_ARRAY(m->arena, char, local->span.bytes);
    watch(m, local, 1U << BUFFER_LOCAL);
}

void reset_local_memory(struct memory *local)
{
    memset(local->span.start, DIRTY_BYTE, local->span.bytes);
    if (local->history) {
        memset(local->history, 0, history_count(local) * sizeof *local->history);
    }
}

/* The epoch of a store to a member, until it is received. */
static const uint32_t UNDER_WAY = (1 << 22) - 1;

void receive_stores(struct memory *local)
{
    for (size_t i = 0; local->history && i < history_count(local); i++) {
        if (local->history[i].writer.epoch == UNDER_WAY) {
            local->history[i] = (struct history){0};
        }
    }
}

bool is_complete(const struct block *block, struct stamp access)
{
    if (access.epoch == 0 || (access.block == block->index && access.epoch < block->settled)) {
        return true;
    }
    return block->known && access.epoch < block->known[access.block];
}

/* One thread's part in the current access. */
struct reach {
    const struct machine *m;
    struct block *block;
    const struct ir_instruction *instruction;
    int thread;
    int bytes; /* of one scalar */
    const struct memory *memory;
    int64_t offset;
};

#define FAULT(reach, format, ...)                                                                  \
    machine_fault((reach)->m, (reach)->block, "thread %d " format,                                 \
                  (reach)->thread __VA_OPT__(, ) __VA_ARGS__)

static union lane operand(const struct reach *r, int which)
{
    return lanes_of(r->m, r->block, r->instruction->operands[which], 0)[r->thread];
}

static struct stamp stamp_of(const struct reach *r)
{
    return (struct stamp){r->block->index, r->thread, r->block->epoch};
}

static bool comes_before(const struct reach *r, struct stamp earlier)
{
    return is_complete(r->block, earlier) ||
           (earlier.block == r->block->index && earlier.epoch != UNDER_WAY &&
            (earlier.thread == r->thread || r->m->interpretation->in_lockstep));
}

static jitfft_status race(const struct reach *r, const char *what, struct stamp other)
{
    return FAULT(r, "races at byte %" PRId64 " with a %s by thread %d of block %d in epoch %d",
                 r->offset, what, other.thread, other.block, other.epoch);
}

static jitfft_status record_load(const struct reach *r, struct history *history)
{
    if (!comes_before(r, history->writer)) {
        return race(r, "store", history->writer);
    }
    const struct ir_access access = r->instruction->access;
    if (history->writer.epoch && history->writer.block != r->block->index &&
        access.buffer != BUFFER_LOCAL && access.hint != IR_COHERENT) {
        return FAULT(r, "loads what block %d stored, but not coherently", history->writer.block);
    }
    /* Of many loads that are unordered, two are remembered, from different blocks if possible. */
    const struct stamp latest = history->readers[0];
    if (!comes_before(r, latest) &&
        (latest.block != r->block->index || comes_before(r, history->readers[1]))) {
        history->readers[1] = latest;
    }
    history->readers[0] = stamp_of(r);
    return JITFFT_OK;
}

/* Unordered stores of the same bits are harmless. */
static jitfft_status record_store(const struct reach *r, struct history *history, bool changes)
{
    if (changes && !comes_before(r, history->writer)) {
        return race(r, "store", history->writer);
    }
    for (int i = 0; i < COUNT_OF(history->readers); i++) {
        if (!comes_before(r, history->readers[i])) {
            return race(r, "load", history->readers[i]);
        }
    }
    /* Where barriers are not needed, only they and loads keep two stores in order. */
    if (changes && r->m->interpretation->in_lockstep && !history->readers[0].epoch &&
        !is_complete(r->block, history->writer)) {
        return race(r, "store that nothing has loaded,", history->writer);
    }
    *history = (struct history){.writer = stamp_of(r)};
    if (r->instruction->operands[IR_MEMBER]) {
        history->writer.epoch = UNDER_WAY;
    }
    return JITFFT_OK;
}

static jitfft_status record(const struct reach *r, bool changes)
{
    const struct memory *memory = r->memory;
    const int64_t last = (r->offset + r->bytes - 1) >> memory->grain_log2;
    for (int64_t i = r->offset >> memory->grain_log2; memory->history && i <= last; i++) {
        TRY(r->instruction->operation == IR_LOAD ? record_load(r, &memory->history[i])
                                                 : record_store(r, &memory->history[i], changes));
    }
    return JITFFT_OK;
}

static jitfft_status load_scalar(const struct reach *r, union lane *value)
{
    const struct ir_access access = r->instruction->access;
    const char *address = r->memory->span.start + r->offset;
    uint64_t bits = 0;
    memcpy(&bits, address, r->bytes);
    const bool is_real = ir_is_real(r->instruction->type);
    const bool may_be_dirty =
        is_real || access.buffer == BUFFER_LOCAL || access.buffer == BUFFER_SCRATCH;
    if (may_be_dirty && bits == UINT64_MAX >> (64 - 8 * r->bytes)) {
        *value = garbage_of(r->instruction->type, r->block->next);
    } else if (is_real) {
        value->real = read_real(access.storage, address);
    } else if (access.storage == IR_I16) {
        value->integer = (int16_t)bits;
    } else {
        value->integer = access.storage == IR_I32 ? (int32_t)bits : (int64_t)bits;
    }
    return record(r, false);
}

static jitfft_status store_scalar(const struct reach *r, union lane value)
{
    const struct ir_access access = r->instruction->access;
    char bits[sizeof value];
    if (ir_is_real(ir_widened(access.storage))) {
        if (access.buffer <= BUFFER_OUT_IMAG && garbage_origin(value)) {
            return FAULT(r, "stores at byte %" PRId64 " a value made of uninitialised %%%d",
                         r->offset, garbage_origin(value));
        }
        write_real(access.storage, bits, value.real);
    } else if (value.integer == GARBAGE) {
        return FAULT(r, "stores an integer that overflowed or is uninitialised");
    } else {
        memcpy(bits, &value, sizeof value);
    }
    char *address = r->memory->span.start + r->offset;
    TRY(record(r, memcmp(address, bits, r->bytes) != 0));
    memcpy(address, bits, r->bytes);
    return JITFFT_OK;
}

static jitfft_status find_member(struct reach *r)
{
    const int64_t member = operand(r, IR_MEMBER).integer;
    const int members = r->m->kernel->header.cluster_blocks;
    if (member < 0 || member >= members) {
        return FAULT(r, "reaches member %" PRId64 " of a cluster of %d", member, members);
    }
    struct block *host = &r->block->cluster->blocks[member];
    if (r->block->waits == 0 || host->next == r->m->kernel->header.count) {
        return FAULT(r, "reaches member %" PRId64 ", which may not be running", member);
    }
    if (r->instruction->operation == IR_STORE) {
        host->unreceived += ir_access_bytes(r->instruction->access);
    } else if (host != r->block) {
        host->visits[r->block->index % members] = stamp_of(r);
    }
    r->memory = &host->local;
    return JITFFT_OK;
}

static jitfft_status find_address(struct reach *r)
{
    const struct ir_access access = r->instruction->access;
    const bool is_local = access.buffer == BUFFER_LOCAL;
    r->memory = is_local ? &r->block->local : &r->m->memories[access.buffer];
    if (r->instruction->operands[IR_MEMBER]) {
        TRY(find_member(r));
    }
    const int64_t index = operand(r, IR_INDEX).integer;
    if (index == GARBAGE) {
        return FAULT(r, "has an index that overflowed, is uninitialised or divides a negative");
    }
    const int64_t size = (int64_t)r->bytes * access.width;
    const bool has_inbox = is_local && r->m->kernel->header.cluster_blocks > 1;
    const int64_t limit = (int64_t)r->memory->span.bytes - (has_inbox ? LINK_BYTES : 0);
    if (__builtin_mul_overflow(index + r->instruction->integer, r->bytes, &r->offset) ||
        r->offset < 0 || r->offset > limit - size) {
        return FAULT(r, "is out of bounds, at byte %" PRId64 " of %" PRId64, r->offset, limit);
    }
    if (((uintptr_t)r->memory->span.start + r->offset) & (size - 1)) {
        return FAULT(r, "is misaligned, at byte %" PRId64, r->offset);
    }
    if (r->m->starts_early && !r->block->has_awaited_launch && !is_local &&
        access.buffer != BUFFER_TABLES) {
        return FAULT(r, "does not wait for the launch before");
    }
    return JITFFT_OK;
}

static jitfft_status run_thread(struct reach *r, bool is_active)
{
    const struct ir_instruction *instruction = r->instruction;
    const bool is_load = instruction->operation == IR_LOAD;
    int64_t is_on = is_active;
    if (is_active && instruction->operands[IR_PREDICATE]) {
        is_on = operand(r, IR_PREDICATE).integer;
    }
    if (is_on == GARBAGE) {
        return FAULT(r, "has a predicate that overflowed, is uninitialised or divides a negative");
    }
    if (is_on) {
        TRY(find_address(r));
    }
    r->m->addresses[r->thread] = is_on ? r->memory->span.start + r->offset : NULL;
    for (int part = 0; part < instruction->access.width; part++) {
        union lane *loaded = &lanes_of(r->m, r->block, r->block->next, part)[r->thread];
        if (is_on) {
            TRY(is_load ? load_scalar(r, loaded) : store_scalar(r, operand(r, IR_FIRST + part)));
            r->offset += r->bytes;
        } else if (is_load) {
            loaded->integer = 0;
        }
    }
    return JITFFT_OK;
}

jitfft_status run_access(const struct machine *m, struct block *block)
{
    const struct ir_instruction *instruction = &m->kernel->instructions[block->next];
    const bool *active = active_threads(m, block);
    struct reach reach = {
        .m = m,
        .block = block,
        .instruction = instruction,
        .bytes = ir_type_bytes(instruction->access.storage),
    };
    for (reach.thread = 0; reach.thread < m->threads; reach.thread++) {
        TRY(run_thread(&reach, active[reach.thread]));
    }
    if (m->traffic) {
        count_access(m, instruction);
    }
    return JITFFT_OK;
}
